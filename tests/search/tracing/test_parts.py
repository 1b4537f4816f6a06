"""Queries that hold more than one of the archive's photos."""

import pytest
from PIL import Image, ImageOps

from eventa_search import Searcher
from tests.support.samples import tracing
from tests.support.samples.news import ids
from tests.support.serving import QUICK


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    index, _ = tracing.build(tmp_path_factory.getbasetemp())
    with Searcher(index, settings=QUICK) as searcher:
        yield searcher


def test_a_splice_names_its_host_first_and_then_its_older_donor(searcher):
    hits = searcher.search_by_image(tracing.spliced())
    host, donor = hits.copies
    assert (ids(hits)[:2], hits.earliest.hit, hits.differs) == (["garage", "crew"], host, True)
    assert host.proof.altered[0] == pytest.approx(tracing.SPLICE, abs=0.03)
    assert (donor.proof.region, donor.proof.edits) == (host.proof.altered[0], ("pasted",))
    assert min(x for x, _ in donor.proof.outline) == pytest.approx(120 / 480, abs=0.03)
    assert hits.summary.startswith("Differs") and "another frame" in hits.pictures[0].notes[0]


def test_a_doctored_photos_caption_says_that_it_differs(searcher):
    [warning] = searcher.caption(tracing.spliced()).warnings
    assert "differs from the archive's photo at the right" in warning
    assert warning in searcher.caption_article("garage", tracing.spliced()).warnings


def test_each_picture_of_a_collage_has_its_own_uses(searcher):
    hits = searcher.search_by_image(tracing.side_by_side("coffee", "camera", "motorcycle"))
    assert [ids(picture.copies) for picture in hits.pictures] == [["cafe"], [], ["garage"]]
    assert hits[1].proof.region == pytest.approx((2 / 3, 0, 1, 1), abs=0.02)
    assert (hits.earliest.hit.article_id, hits.differs) == ("cafe", False)
    assert hits.summary == "This holds 3 pictures. The archive has 2 of them."


def test_two_pictures_from_one_article_are_two_hits(searcher):
    hits = searcher.search_by_image(tracing.side_by_side("astronaut", "rocket"))
    assert [(hit.article_id, hit.image_id) for hit in hits.copies] == [
        ("crew", "astronaut"),
        ("crew", "rocket"),
    ]


def test_a_strange_neighbour_is_no_change_to_a_cropped_picture(searcher):
    page = Image.new("RGB", (612, 300), "white")
    for left, name in ((0, "coffee"), (312, "camera")):
        page.paste(ImageOps.fit(tracing.photo(name), (300, 300)), (left, 0))
    hits = searcher.search_by_image(page)
    assert (ids(hits.copies), hits.differs) == (["cafe"], False)
