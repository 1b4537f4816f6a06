import json
from dataclasses import replace

import pytest

from eventa_search import Article, IndexWriter, Photo, Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.search.context import SearchContext
from eventa_search.search.evidence import photo_record
from tests.support.samples import illustrated, news
from tests.support.samples.illustrated import TOPICS, photo_id, topics_of
from tests.support.samples.news import image_ids

CASES = [(number, section) for number in range(10) for section in range(illustrated.SECTIONS)]


def share_right(index, *off, cases=CASES):
    texts = [f"Report code{n}. A {TOPICS[topics_of(n)[section]]}." for n, section in cases]
    with Searcher(index, settings={f"photos.weights.{name}": 0 for name in off}) as searcher:
        firsts = [hits[0].image_id for hits in searcher.batch_search_images(texts)]
    return sum(first == photo_id(*case) for first, case in zip(firsts, cases, strict=True)) / len(
        cases
    )


def info(cli, index):
    return json.loads(cli("index", "info", index, "--json").stdout)


def test_position_and_the_adapter_each_choose_the_photo(cli, illustrated_index):
    assert info(cli, illustrated_index)["position_trust"] == 1
    assert share_right(illustrated_index, "adapter") > 0.9
    assert share_right(illustrated_index, "position") > 0.9
    assert share_right(illustrated_index, "position", "adapter") == pytest.approx(1 / 3, abs=0.05)


def test_with_photo_order_shuffled_position_has_no_weight(cli, illustrated_files, tmp_path):
    index = illustrated.build(illustrated_files, tmp_path, illustrated.articles(shuffled=True))
    assert info(cli, index)["position_trust"] == 0
    with Searcher(index) as searcher:
        assert "position" not in searcher.search_images("Report code1. A river.")[0].signals
    assert share_right(index) > 0.8


def test_where_order_means_nothing_the_adapter_places_a_photo(illustrated_files, tmp_path):
    index = illustrated.build(illustrated_files, tmp_path, illustrated.articles(shuffled=True))
    context = SearchContext(Snapshot.newest(IndexFolder(index)), ModelPool())
    sections = [
        int(3 * photo_record(context, context.article(f"a{n}"), photo_id(n, section)).position)
        for n, section in CASES
    ]
    assert sum(found == case[1] for found, case in zip(sections, CASES, strict=True)) > 24


def test_stated_positions_count_in_an_archive_too_small_to_fit_on(cli, illustrated_files, tmp_path):
    def placed(article):
        photos = [Photo(id, position=(int(id[-1]) + 0.5) / 3) for id in article.images]
        return replace(article, images=photos)

    given = map(placed, illustrated.articles(10, shuffled=True))
    index = illustrated.build(illustrated_files, tmp_path, given)
    assert info(cli, index)["adapter"] is None
    assert share_right(index) > 0.9


def test_the_publishers_caption_chooses_the_photo(tmp_path):
    photos = [
        Photo("boat", caption="Rescuers row a boat past the church."),
        Photo("plain"),
        Photo("dog", caption="A farmer carries his dog through the water."),
    ]
    with IndexWriter(tmp_path, stages=["bm25"]) as writer:
        writer.add([replace(news.ARTICLES[0], images=photos)])
    with Searcher(tmp_path) as searcher:
        assert image_ids(searcher.search_images("flood: farmer with a dog")) == [
            "dog",
            "plain",
            "boat",
        ]


def test_a_photo_that_two_articles_use_appears_once_under_the_better(news_index):
    with Searcher(news_index) as searcher:
        hits = searcher.search_images("A rocket lifts a telescope into orbit")
    assert sorted(image_ids(hits)) == ["final-1", "flood-1", "flood-2", "launch-1"]
    assert {hit.image_id: hit.article_id for hit in hits}["flood-2"] == "launch"


def test_more_photos_than_are_reranked_keep_the_first_ten_and_fall_in_score(illustrated_index):
    with Searcher(illustrated_index, settings={"articles.depth": 20}) as searcher:
        few, every = (searcher.search_images("A river.", k) for k in (10, 500))
    assert every[:10] == few
    assert len(set(image_ids(every))) == illustrated.ARTICLES * illustrated.SECTIONS
    assert [hit.score for hit in every] == sorted((hit.score for hit in every), reverse=True)


def test_the_baseline_lists_photos_in_article_order(tmp_path):
    with IndexWriter(tmp_path, recipe="pyserini") as writer:
        writer.add(
            [
                Article("weak", content="A flood, and much else besides.", images=["b", "a"]),
                Article("strong", content="Flood, flood.", images=["z", "y", "b"]),
            ]
        )
    with Searcher(tmp_path) as searcher:
        assert image_ids(searcher.search_images("flood")) == ["z", "y", "b", "a"]


def test_contributions_add_up_to_the_score(illustrated_index):
    with Searcher(illustrated_index) as searcher:
        hits = [*searcher.search_images("code3 river"), *searcher.search_articles("code3 river")]
    for hit in hits:
        assert sum(s.contribution for s in hit.signals.values()) == pytest.approx(hit.score)
