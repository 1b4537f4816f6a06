"""A page that is left open while the archive changes."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from eventa_search import Article, Photo
from tests.support.samples import tagged
from tests.support.samples.archives import write
from tests.support.serving import serving_index

STORY = Article("a", "Tram line closes", "The tram ran on Monday.", images=["front", "side"])
IS_UNCUT = """row => {
    row.closest("dialog").scrollTop += row.getBoundingClientRect().top - 300;
    const {left, top, height} = row.getBoundingClientRect();
    return document.elementFromPoint(left + 1, top + height / 2) === row;
}"""


@pytest.fixture
def index(page, tmp_path):
    """An index whose grid is open, on the story's two photos and on a loose one."""
    photos = tmp_path / "photos"
    tagged.save(photos, "front.jpg", credit="Nordfoto")
    tagged.save(photos, "side.jpg", credit="Sydfoto")
    tagged.save(photos, "old.jpg", caption="A tram in the snow")
    index = write(tmp_path / "index", [STORY], images=photos, stages=["bm25"])
    with serving_index(index) as site:
        page.goto(f"{site.url}/?q=tram")
        expect(page.locator(".card")).to_have_count(3)
        yield index


def opened(page, image_id):
    page.keyboard.press("Escape")
    page.locator(f".card:has(img[src*='id={image_id}&']) .opener").click()
    return page.get_by_role("dialog")


def test_a_tile_never_opens_another_photo_or_one_that_is_gone(page, index):
    for image_id in ("front", "old"):
        expect(opened(page, image_id).get_by_text(f"Photo {image_id}")).to_be_visible()
    write(index, [replace(STORY, images=["side"])], deleted=["old"])
    for image_id, said in (
        ("old", "no longer in the archive"),
        ("front", "no longer in the article"),
    ):
        detail = opened(page, image_id)
        expect(detail.get_by_role("alert")).to_contain_text(said)
        expect(detail.locator("figure img, a[href^='/api/photo']")).to_have_count(0)
    write(index, deleted=["a"])
    detail = opened(page, "side")
    expect(detail.get_by_role("alert")).to_contain_text("article is no longer in the archive")
    expect(detail.locator("img, a[href^='/api/photo']")).to_have_count(0)


def test_an_opened_hit_has_todays_headline_and_all_its_rights(page, index):
    columns = {f"column {n}": "x" for n in range(12)}
    front = Photo("front", metadata=columns | {"copyright": "Editorial use only"})
    rights = columns | {"Rights": "WITHDRAWN"}
    corrected = Article("a", "Tram line stays", "It runs on.", images=[front], metadata=rights)
    write(index, [corrected, Article("b", "Winter", images=[Photo("old", metadata=rights)])])
    detail = opened(page, "front")
    expect(detail.locator(".prose")).to_have_text("It runs on.")
    expect(detail.locator("#detail-title")).to_have_text("Tram line stays")
    for words in ("WITHDRAWN", "Editorial use only"):
        assert detail.locator("dd", has_text=words).evaluate(IS_UNCUT)
    expect(opened(page, "old").locator("figure")).to_contain_text("WITHDRAWN")


def test_a_captions_evidence_is_not_marked_in_a_text_that_has_changed(page, index):
    write(index, [replace(STORY, content="No tram ran at all on Monday.")])
    span = {"start": 0, "end": len(STORY.content), "text": STORY.content}
    page.evaluate(
        "async (s) => (await import('/static/shared/detail.js'))"
        ".openHit([{article_id: 'a'}], 0, [s])",
        span,
    )
    expect(page.get_by_role("alert")).to_contain_text("has changed since this caption")
    expect(page.locator("dialog mark")).to_have_count(0)
