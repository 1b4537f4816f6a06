import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from threadpoolctl import threadpool_info, threadpool_limits

from eventa_search import EventaError, Searcher
from tests.support.samples import tracing
from tests.support.samples.archives import unmounted
from tests.support.samples.news import ids
from tests.support.samples.tracing import copy_of, photo

ONLY = {"frame": {"depth": 0}, "sift": {"depth": 0}, "patches": {"depth": 0}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return tracing.build(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def searcher(built):
    with Searcher(built[0]) as searcher:
        yield searcher


def search_with(built, query, **settings):
    with Searcher(built[0], settings={"source": settings}) as searcher:
        return searcher.search_by_image(query)


def verified(hits):
    return [hit.article_id for hit in hits if hit.verified]


@pytest.mark.parametrize(
    "edits",
    [
        ("crop", "mirror", "recolour", "screenshot"),
        ("stretch", "quarter_turn", "blur", "pixelate"),
        ("perspective", "tilt", "noise", "overlay"),
    ],
)
def test_a_heavily_edited_copy_is_found_and_verified(searcher, edits):
    hits = searcher.search_by_image(copy_of("motorcycle", *edits))
    assert verified(hits) == ids(hits)[:1] == ["garage"]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_every_use_is_listed_earliest_first_under_any_id(searcher):
    hits = searcher.search_by_image(copy_of("cat", "mirror", "recolour"))
    assert verified(hits) == ids(hits)[:4] == ["pets-first", "pets", "pets-again", "pets-undated"]
    one = searcher.search_by_image(photo("cat"), 1)
    assert (ids(one), ids(one.copies)) == (["pets-first"], verified(hits))
    assert (one.found, one.earliest.hit, one.earliest.sure) == (True, one[0], False)


def test_copies_can_be_ordered_by_closeness(built):
    hits = search_with(built, photo("cat"), copies="closest")
    assert verified(hits) == ["pets", "pets-again", "pets-undated", "pets-first"]


def test_the_proof_outlines_the_crop_and_pairs_the_same_points(searcher):
    query = ImageOps.mirror(photo("coffee").crop((120, 32, 360, 256)))
    proof = searcher.search_by_image(query)[0].proof
    outline, (here, there) = np.array(proof.outline), np.array(proof.matches).transpose(1, 0, 2)
    assert [*outline.min(0), *outline.max(0)] == pytest.approx([0.25, 0.1, 0.75, 0.8], abs=0.01)
    assert len(here) >= 15
    np.testing.assert_allclose(there, (0.75, 0.1) + here * (-0.5, 0.7), atol=0.01)


def test_another_frame_is_the_first_look_alike_but_is_not_verified(searcher):
    hits = searcher.search_by_image(photo("motorcycle-again"))
    assert hits[0].article_id == "garage"
    assert {(hit.verified, hit.proof) for hit in hits} == {(False, None)}
    assert sorted(ids(hits)) == sorted(article.id for article in tracing.ARTICLES)
    assert sum(s.contribution for s in hits[0].signals.values()) == pytest.approx(
        hits[0].score, abs=1e-4
    )


@pytest.mark.parametrize("name", ["frame", "orb", "sift", "patches"])
def test_each_reranker_can_verify_a_mirrored_copy_alone(built, name):
    hits = search_with(built, copy_of("coffee", "mirror"), rerankers=ONLY | {name: {"depth": 1}})
    assert verified(hits) == ["cafe"]
    assert set(hits[0].signals) == {"photos", name, "agreement"}


def test_the_gate_spares_an_easy_query_the_deep_search(built, searcher):
    def reranked(hits):
        return any("patches" in hit.signals for hit in hits)

    gated = searcher.search_by_image(photo("coffee"))
    deepest = search_with(built, photo("coffee"), gate={"enabled": False})
    assert verified(gated) == verified(deepest) == ["cafe"]
    assert (reranked(gated), reranked(deepest)) == (False, True)


def test_a_short_shortlist_still_gives_k_articles_and_no_check_gives_no_verdict(built):
    hits = search_with(built, photo("rocket"), shortlist=1, verify=False, views=[["whole"]])
    assert (hits[0].image_id, len(hits), hits.warnings) == ("rocket", 7, ())
    assert {hit.verified for hit in hits} == {None}


def test_a_search_leaves_the_programs_thread_pools_as_they_were(searcher):
    searcher.search_by_image(photo("coffee"))
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        searcher.search_by_image(photo("coffee"))
        assert threadpool_info() == before


def test_a_batch_gives_what_single_searches_give(searcher):
    queries = [copy_of("astronaut", "quarter_turn"), copy_of("coffee", "crop")]
    batch = searcher.batch_search_by_image(queries, 3)
    assert [ids(hits) for hits in batch] == [ids(searcher.search_by_image(q, 3)) for q in queries]
    assert [verified(hits) for hits in batch] == [["crew"], ["cafe"]]


def test_missing_or_replaced_files_are_not_checked_and_a_moved_folder_is(built, tmp_path):
    moved = shutil.copytree(built[1], tmp_path / "moved")
    with (
        unmounted(built[1]),
        Searcher(built[0], images=moved, settings={"source.views": [["picture"]]}) as searcher,
    ):
        assert searcher.search_by_image(photo("coffee"))[0].verified
        for spoil in (photo("coffee").save, lambda file: file.unlink()):
            spoil(moved / "coffee.jpg")
            hits = searcher.search_by_image(photo("coffee"))
            assert (hits[0].article_id, hits[0].verified) == ("cafe", None)
            assert (hits.found, ids(hits.unchecked)) == (None, ["cafe"])
            assert "--images" in hits.warnings[0]


@pytest.mark.parametrize("size", [(1, 1), (3000, 2)])
def test_a_sliver_gets_an_answer(built, size):
    rerankers = {"orb": {"depth": 1}, "patches": {"depth": 1}}
    hits = search_with(built, Image.new("RGB", size), views=[["picture"]], rerankers=rerankers)
    assert [hit.verified for hit in hits] == [False] * 7


def test_an_index_with_no_photo_stage_says_how_to_add_it(news_index):
    with Searcher(news_index) as searcher, pytest.raises(EventaError, match="--stages photos"):
        searcher.search_by_image(photo("cat"))
