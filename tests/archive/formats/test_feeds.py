import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.errors import InputError
from eventa_search.values import Article, Photo
from tests.support.samples.exports import saved

RSS = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:media="http://search.yahoo.com/mrss/"
 xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/" xmlns:wp="http://wordpress.org/export/1.2/">
<channel><title>The Paper</title>{}</channel></rss>"""
ITEM = """<item><title>Café &amp; pier</title><link>https://x.org/1</link><guid>a1</guid>
<pubDate>Thu, 04 Mar 2021 18:30:00 +0100</pubDate><dc:creator>Jo</dc:creator>
<category>Sea</category><description>&lt;p&gt;It fell.&lt;/p&gt;</description>
<enclosure url="https://x.org/a.mp3" type="audio/mpeg"/>
<media:content url="https://x.org/p.jpg?w=1" medium="image"><media:credit>PA</media:credit>
<media:description>The pier</media:description></media:content>
<media:content url="https://x.org/p.jpg?w=2"/></item>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://x.org/"><entry><id>a1</id>
<title>Close &lt;b&gt; with &lt;/b&gt;</title><link rel="self" href="no"/><link href="1"/>
<link rel="enclosure" type="image/jpeg" href="p.jpg"/><author><name>Jo</name></author>
<updated>2022-01-01T00:00:00Z</updated><published>2021-03-04T18:30:00+01:00</published>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>One</p><p>Two</p></div></content>
</entry></feed>"""
DATE = "2021-03-04T18:30:00+01:00"


@pytest.fixture
def read(tmp_path):
    return lambda content, **options: list(
        read_articles(saved(tmp_path / "a.xml", content), **options)
    )


def post(id, content="", status="publish", kind="post", more=""):
    return f"""<item><title>Post {id}</title><link>https://x.org/{id}</link>
    <content:encoded><![CDATA[{content}]]></content:encoded><wp:post_id>{id}</wp:post_id>
    <wp:post_date>2021-03-04 18:30:00</wp:post_date><wp:status>{status}</wp:status>
    <wp:post_date_gmt>2021-03-04 17:30:00</wp:post_date_gmt><wp:post_type>{kind}</wp:post_type>
    {more}</item>"""


def upload(id, name, caption):
    more = f"""<wp:attachment_url>https://x.org/{name}</wp:attachment_url>
    <excerpt:encoded>{caption}</excerpt:encoded><wp:post_parent>1</wp:post_parent>"""
    return post(id, status="inherit", kind="attachment", more=more)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (RSS.format(ITEM), {}),
        ("\n  " + RSS.format(ITEM.replace("It fell", "It\x0bfell")), {}),
        (RSS.format(ITEM).encode("utf-16"), {}),
        (RSS.format(ITEM).replace("UTF-8", "ISO-8859-1").encode("latin-1"), {}),
        (RSS.format(ITEM).encode("cp1252"), {"encoding": "cp1252"}),
    ],
    ids=["clean", "untidy", "marked", "declared", "named"],
)
def test_rss(read, data, options):
    photo = Photo("https://x.org/p.jpg", caption="The pier", metadata={"credit": "PA"})
    metadata = {"author": "Jo", "categories": ["Sea"]}
    assert read(data, **options) == [
        Article("a1", "Café & pier", "It fell.", DATE, "https://x.org/1", [photo], metadata)
    ]


def test_atom(read):
    photos, title = [Photo("https://x.org/p.jpg")], "Close <b> with </b>"
    assert read(ATOM) == [
        Article("a1", title, "One\n\nTwo", DATE, "https://x.org/1", photos, {"author": "Jo"})
    ]


def test_wordpress_gives_public_posts_with_their_photos(read, caplog):
    more = """<category domain="post_tag">Sea</category><wp:postmeta>
    <wp:meta_key>_thumbnail_id</wp:meta_key><wp:meta_value>7</wp:meta_value></wp:postmeta>
    <wp:comment><wp:comment_content>Spam</wp:comment_content></wp:comment>"""
    body = 'One.\n\n<img src="https://x.org/pier-1024x683.jpg">\n\n[gallery ids="8, 99"]\n\nTwo.'
    items = [
        post(1, body, more=more),
        post(2, "Secret", "draft"),
        post(3, "Secret", more="<wp:post_password>x</wp:post_password>"),
        post(4, kind="nav_menu_item"),
        upload(7, "pier-scaled.jpg", "The pier"),
        upload(8, "boat.jpg", "A boat"),
    ]
    (article,) = read(RSS.format("".join(items)))
    assert (article.id, article.content, article.date) == ("1", "One.\n\nTwo.", DATE)
    assert article.metadata == {"type": "post", "tags": ["Sea"]}
    assert [(photo.id, photo.caption) for photo in article.images] == [
        ("https://x.org/pier-scaled.jpg", "The pier"),
        ("https://x.org/boat.jpg", "A boat"),
    ]
    assert "left out: 1 draft, 1 with a password" in caplog.text


def test_no_entity_is_expanded_and_no_other_file_is_read(read, tmp_path):
    outside = saved(tmp_path / "outside.dtd", '<!ENTITY e "SECRET">').as_uri()
    feed = "<!DOCTYPE rss {}><rss><item><guid>a</guid><title>A &e; &eacute;</title></item></rss>"
    assert read(feed.format(f'SYSTEM "{outside}"'))[0].title == "A &e; é"
    for entity in ('"inside"', f'SYSTEM "{outside}"'):
        with pytest.raises(InputError, match="declares XML entities"):
            read(feed.format(f'SYSTEM "{outside}" [<!ENTITY e {entity}>]'))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RSS.format(ITEM)[:-9], "cut short or not valid XML"),
        (RSS.format(ITEM).encode("cp1252"), "--encoding"),
        (RSS.format(""), "holds no articles"),
        ("<html><p>", "not RSS, Atom or a WordPress export"),
        ("<rss><item>" + "<a>" * 100, "deeper than the limit"),
    ],
    ids=lambda value: value[-12:],
)
def test_faults(read, content, message):
    with pytest.raises(InputError, match=f"a.xml.*{message}"):
        read(content)
