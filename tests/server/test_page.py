"""The page, in real headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from eventa_search import Article
from tests.support.samples import tagged, tracing
from tests.support.samples.archives import write
from tests.support.serving import MARKUP, TOKEN, edited_cat, jpeg, serving, serving_index

LOADED = "selector => [...document.querySelectorAll(selector)].every(image => image.naturalWidth)"
HAND_OVER = """([how, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "photo.jpg", {type: "image/jpeg"}));
    document.body.dispatchEvent(how === "drop"
        ? new DragEvent("drop", {dataTransfer: data, bubbles: true})
        : new ClipboardEvent("paste", {clipboardData: data, bubbles: true}));
}"""


def headlines(page):
    return page.locator(".card h3")


def pick(page, content):
    page.get_by_label("Choose a photo").set_input_files(
        {"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": content}
    )


def copied(page, label):
    page.get_by_role("button", name=label).click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def fits(page):
    return page.evaluate(
        "[document.documentElement, document.querySelector('dialog')]"
        ".every(box => box.scrollWidth <= box.clientWidth)"
    )


def test_a_search_is_filtered_switched_shared_and_gone_back_to(page, site):
    page.goto(site.url)
    expect(page.get_by_text("4 articles · 4 photos")).to_be_visible()
    page.get_by_label("Description").fill("a tabby cat on a roof & a gantry")
    page.get_by_role("button", name="Search").click()
    hits = site.get("/api/images", q="a tabby cat on a roof & a gantry").json()["hits"]
    expect(headlines(page)).to_have_text([hit["title"] for hit in hits])
    page.wait_for_function(LOADED, arg=".card img")
    card = page.locator(".card").filter(has=page.get_by_alt_text("Cat found on a roof"))
    expect(card.locator("time")).to_have_text("30 Jun 2012")
    expect(card.get_by_role("link")).to_have_attribute("href", "https://example.org/found")

    page.get_by_text("Articles", exact=True).click()
    page.get_by_role("textbox", name="Since").fill("2013-01-01")
    expect(headlines(page)).to_have_text(["Cat wins again"])
    link = copied(page, "Copy link")
    page.go_back()
    expect(page.get_by_role("textbox", name="Since")).to_have_value("")
    page.go_back()
    expect(page.locator(".card img")).to_have_count(len(hits))
    page.goto(link)
    expect(headlines(page)).to_have_text(["Cat wins again"])
    expect(page.get_by_role("textbox", name="Since")).to_have_value("2013-01-01")


def test_a_hit_is_found_opened_and_closed_by_keyboard_on_a_phone(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{site.url}/?view=trace")
    page.keyboard.press("/")
    page.keyboard.type("gantry\n")
    expect(headlines(page)).to_have_count(2)
    assert fits(page)
    page.get_by_role("button", name="Copy link").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    detail = page.get_by_role("dialog", name="Crew named for the shuttle")
    expect(detail.locator("mark")).to_contain_text("beside the gantry")
    expect(detail.locator("mark")).not_to_contain_text("named a pilot")
    expect(detail.get_by_role("button", name=re.compile(r"Photo \d of 2"))).to_have_count(2)
    expect(detail.get_by_text("How few photos the article has")).to_be_visible()
    assert fits(page)
    page.keyboard.press("ArrowRight")
    expect(detail.locator("#detail-place")).to_have_text("2 of 2")
    page.keyboard.press("Escape")
    expect(page.locator(".opener").nth(1)).to_be_focused()


def test_an_edited_photo_is_traced_proved_and_captioned(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="Trace a photo").click()
    pick(page, edited_cat())
    expect(page.get_by_role("heading", name="has this photo, in 2 places")).to_be_visible()
    expect(page.get_by_text("Earliest use, 30 Jun 2012: Cat found on a roof")).to_be_visible()
    expect(headlines(page)).to_have_text(["Cat found on a roof", "Cat wins again"])

    page.wait_for_function(LOADED, arg=".pair img")
    expect(page.locator(".pair .outline")).to_be_visible()
    # The copy was cut from x = 60 to 420 of 451.
    page.wait_for_function("""() => {
        const [photo, outline] = [".pair figure + figure img", ".pair .outline"]
            .map(selector => document.querySelector(selector).getBoundingClientRect());
        const near = (x, share) => Math.abs((x - photo.left) / photo.width - share) < 0.03;
        return near(outline.left, 60 / 451) && near(outline.right, 420 / 451);
    }""")

    story = site.searcher.caption(edited_cat()).sentences
    expect(page.locator(".sentences a")).to_have_text([sentence.text for sentence in story])
    page.locator(".sentences a").last.click()
    [span] = story[-1].spans
    assert span.field == "content"
    expect(page.locator("#evidence")).to_contain_text(span.text)
    page.get_by_role("button", name="Show in the article").click()
    expect(page.locator("dialog mark")).to_have_text(span.text)
    page.get_by_role("button", name="Close").click()

    page.get_by_text("Alt text").click()
    alt = site.searcher.caption(edited_cat(), style="alt").text
    expect(page.locator(".sentences")).to_have_text(alt)
    assert copied(page, "Copy caption") == alt
    page.set_viewport_size({"width": 360, "height": 700})
    assert fits(page)


@pytest.mark.parametrize("how", ["drop", "paste"])
def test_an_unknown_photo_gets_look_alikes_and_no_borrowed_caption(page, site, how):
    page.goto(site.url)
    page.evaluate(HAND_OVER, [how, list(jpeg(tracing.photo("clock")))])
    expect(page.get_by_role("heading", name="No copy found")).to_be_visible()
    expect(headlines(page)).to_have_count(4)
    expect(page.locator(".pair")).to_have_count(0)
    page.get_by_role("button", name="Describe what it shows").click()
    expect(page.locator(".caption .notice")).to_contain_text("nothing to write from")
    expect(page.get_by_role("button", name="Copy caption")).to_have_count(0)


def test_the_archives_markup_and_scripts_stay_text(page, site):
    page.goto(f"{site.url}/?q=espresso")
    expect(headlines(page)).to_contain_text(["<script>"])
    page.locator(".opener").click()
    expect(page.locator("dialog figcaption")).to_contain_text(MARKUP)
    expect(page.locator("dialog .byline").first).to_have_text("javascript:window.ran = 1")
    page.wait_for_function(LOADED, arg="dialog figure img")
    page.evaluate(HAND_OVER, ["drop", list(jpeg(tracing.photo("coffee")))])
    expect(page.locator(".sentences")).to_contain_text("A cup")
    expect(page.locator("body script, img[src=x], [href^=javascript]")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_waiting_finding_nothing_and_failing_are_each_said(page, site, tmp_path):
    held = []
    page.route("**/api/images?*", lambda route: held.append(route), times=1)
    page.goto(f"{site.url}/?q=zeppelin")
    expect(page.get_by_text("Searching…")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", name="No photos found")).to_be_visible()
    page.get_by_role("link", name="Trace a photo").click()
    pick(page, b"plain text")
    expect(page.get_by_role("alert")).to_contain_text("it is not a JPEG")
    (tmp_path / "huge.jpg").write_bytes(bytes(40_000_000))
    page.get_by_label("Choose a photo").set_input_files(tmp_path / "huge.jpg")
    expect(page.get_by_role("alert")).to_contain_text("32 MB")


def test_a_shared_link_asks_for_the_token_and_then_opens(page, site):
    with serving(site.searcher, token=TOKEN) as locked:
        page.goto(f"{locked.url}/?q=roof")
        page.get_by_label("access token").fill("barley")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("not accepted")
        page.get_by_label("access token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(headlines(page)).to_have_text(["Cat found on a roof"])
        page.wait_for_function(LOADED, arg=".card img")


def test_the_reference_lists_every_route_in_light_and_dark(page, site):
    page.goto(f"{site.url}/docs")
    paths = site.get("/openapi.json").json()["paths"]
    expect(page.locator("h2 code")).to_contain_text(list(paths))
    expect(page.locator("section", has_text="POST /api/caption")).to_contain_text("cutline")
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light


def test_a_photos_description_and_an_articles_columns_are_shown_as_text(page, tmp_path):
    photos = tmp_path / "photos"
    tagged.save(photos, "used.jpg", keywords=["tram", MARKUP], credit="Nordfoto")
    tagged.save(photos, "old.jpg", caption="A tram in the snow", credit=MARKUP, date="1968-02")
    evening, columns = "2020-12-31T21:30-05:00", {"rights": MARKUP, "n": [1, 2]}
    story = Article("a", "Line closes", "", evening, images=["used"], metadata=columns)
    with serving_index(write(tmp_path / "index", [story], images=photos, stages=["bm25"])) as site:
        page.goto(f"{site.url}/?q=tram")
        expect(page.get_by_text("1 article · 2 photos")).to_be_visible()
        expect(page.locator(".card time", has_text="31 Dec 2020")).to_be_visible()
        page.get_by_role("button", name="Line closes").click()
        expect(page.locator(".prose")).to_be_attached()
        expect(page.locator("header dd")).to_have_text([MARKUP, "1, 2"])
        expect(page.locator("figure dd")).to_have_text(["Nordfoto", f"tram, {MARKUP}"])
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#detail-title")).to_have_text("A tram in the snow")
        expect(page.locator("figure dd")).to_have_text(["Feb 1968", MARKUP])
        expect(page.get_by_text("No article in the archive uses this photo.")).to_be_visible()
        assert page.evaluate("window.ran") is None
