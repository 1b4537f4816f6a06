import json

import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.archive.articles.html_text import read_html
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.values import Photo


@pytest.fixture
def article(tmp_path):
    def article(content, **fields):
        (tmp_path / "a.json").write_text(json.dumps([{"id": "a", "content": content, **fields}]))
        return next(read_articles(tmp_path / "a.json"))

    return article


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>One\n  <b>t</b>wo</p><p>Caf&eacute;&nbsp;&#x1F30A;", "One two\n\nCafé 🌊"),
        ("One<br>Two<BR/><br>Three", "One\nTwo\n\nThree"),
        ("An <em>old</em> post.\n\nIts second part.", "An old post.\n\nIts second part."),
        ("<h2>Head</h2><ul><li>A<li>B</ul>", "Head\n\nA\n\nB"),
        ("<table><tr><td>A<td>1<tr><td>B<td>2</table>", "A 1\n\nB 2"),
        ("<p>A<script>if (a<b) x('</p>')</script><!-- no -->B</p><p hidden>C</p>", "AB"),
        ("<!DOCTYPE html><html><head><title>T</title><meta charset=latin1></head><p>é</p>", "é"),
        ('<?xml version="1.0" encoding="latin1"?><p>é</p>', "é"),
        ("<p>1 < 2, <3, <jo@example.org> &lt;b&gt;</p>", "1 < 2, <3, <jo@example.org> <b>"),
        ("<figure><table><td>7</table><figcaption>Rain</figcaption></figure>", "7\n\nRain"),
        ("<p>A</p></body></html><p>B</p>", "A\n\nB"),
        ("<div>" * 1998 + "Deep" + "</div>" * 1998 + "<p>After", "Deep\n\nAfter"),
        ("<![CDATA[<p>A</p><p>B</p>]]>", "A\n\nB"),
        (
            "<p>If x<y and a>b, or y<z then</p><p>So <inaudible>",
            "If x<y and a>b, or y<z then\n\nSo <inaudible>",
        ),
        ('<p>A <a title="x<y" href=z>link</a><input disabled=1></p>', "A link"),
        ('One.\n\n[gallery ids="1,2"]\n\n[gallery]\n\nTwo.', "One.\n\nTwo."),
        ("[vc_row][pull side=left]Words[/pull][/vc_row] [embed]https://x.org/v[/embed]", "Words"),
        ("Tom &amp; Jo&#8217;s", "Tom & Jo’s"),
    ],
    ids=lambda value: value[:20],
)
def test_the_text_that_a_reader_sees(markup, text):
    assert read_html(markup).text == text


@pytest.mark.parametrize(
    "text",
    [
        "If a<b and c>d,  then\n x <y.",
        "Write to <jo@example.org> or see <https://example.org/?a=1&copy=2>.",
        "He [the minister] saw the [video] at the [gallery] [sic], where [x = 2].",
        "The <p> tag, AT&T; R&D &notice; p<0.05 <<quoted>>",
    ],
)
def test_plain_text_is_unharmed(text):
    assert read_html(text).text == text


def test_pictures_become_photos_with_a_caption_and_a_place(article):
    found = article(
        '<img src="a.jpg" alt="A boat"><p>First half.</p>'
        '<figure><img src="data:," data-src="//x.org/b%201.png?w=9" alt="x">'
        "<figcaption>The <i>bridge</i>.<p>Photo: AP</p></figcaption></figure><p>Other half.</p>"
        '<img src="pixel.gif" width="1"><img src="logo.svg"><img src="data:image/png;base64,AA">'
    )
    assert found.content == "First half.\n\nOther half."
    assert [(p.id, p.caption, round(p.position, 1)) for p in found.images] == [
        ("a.jpg", "A boat", 0),
        ("//x.org/b 1.png", "The bridge. Photo: AP", 0.5),
    ]


def test_a_picture_that_is_also_listed_is_one_photo_and_no_caption_is_lost(article):
    figure = '<figure><img src="/up/{}"><figcaption>{}</figcaption></figure>'.format
    found = article(
        figure("2021/a-800x600.jpg", "On the page") + figure("b.jpg", "B") + figure("c.svg", "Map"),
        images=[{"id": "p", "path": "2021/a.jpg", "caption": "Listed"}, "b"],
    )
    assert [(photo.id, photo.caption) for photo in found.images] == [("p", "Listed"), ("b", "B")]
    assert found.content == "On the page\n\nMap"


@pytest.mark.parametrize(
    ("given", "title"),
    [
        ("Why a <b> tag and x<y matter", "Why a <b> tag and x<y matter"),
        ("Why a <b> tag and x<y <i>matter</i>", "Why a <b> tag and x<y matter"),
        ("Why a <b>tag</b> and x<y matter", "Why a tag and x<y matter"),
        ("<div> and <script> <em>explained</em>", "<div> and <script> explained"),
        ("Two<br>lines", "Two lines"),
    ],
)
def test_a_title_keeps_its_words(article, given, title):
    assert article("", title=given).title == title


@pytest.mark.parametrize(
    "figure",
    [
        '[caption id="attachment_9" width="300"]<img src="a.jpg" alt="x" /> The pier[/caption]',
        '[caption]<a href="/a"><img src="a.jpg"></a> The <i>pier</i>[/caption]',
        '[caption id="a" caption="The pier"]<img src="a.jpg">[/caption]',
        '<div class="wp-caption"><img src="a.jpg"><p class="wp-caption-text">The pier</p></div>',
    ],
)
def test_a_wordpress_caption_is_the_photos_and_not_the_storys(article, figure):
    found = article(f"One.\n\n{figure}\n\nTwo.")
    assert found.content == "One.\n\nTwo."
    assert [(photo.id, photo.caption) for photo in found.images] == [("a.jpg", "The pier")]


@pytest.mark.parametrize("tag", ["button", "noscript"])
def test_a_photo_in_a_control_is_still_a_photo(article, tag):
    found = article(f'<p>A</p><{tag}>Enlarge<img src="a.jpg"></{tag}>')
    assert (found.content, [photo.id for photo in found.images]) == ("A", ["a.jpg"])


def test_a_credit_in_a_figure_is_the_photos(article):
    found = article(
        '<figure><img src="a.jpg"><figcaption>Pier <span class="credit">Jo/PA</span></figcaption>'
        "</figure><p>Story.</p>"
    )
    (photo,) = found.images
    assert (found.content, photo.caption, photo.metadata) == ("Story.", "Pier", {"credit": "Jo/PA"})


@pytest.mark.parametrize("listed", [[], ["pier-scaled.jpg"], ["https://x.org/up/pier-scaled.jpg"]])
def test_the_sizes_of_one_upload_are_one_photo(article, listed):
    body = '<img src="/up/pier-1024x683.jpg"><p>A</p><img src="http://x.org/up/pier-300x200.jpg">'
    assert len(article(body, images=listed).images) == 1


@pytest.mark.parametrize("folder", ["", "2021/", "https://x.org/uploads/2021/"])
@pytest.mark.parametrize("name", ["pier-1024x683.jpg", "pier.jpg"])
def test_a_size_finds_the_scaled_upload(tmp_path, folder, name):
    (tmp_path / "2021").mkdir()
    (tmp_path / "2021/pier-scaled.jpg").touch()
    assert PhotoFolder(tmp_path).locate(Photo(folder + name)) == "2021/pier-scaled.jpg"
