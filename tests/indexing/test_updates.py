import dataclasses
from datetime import UTC, date, datetime

import pytest

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from tests.support.samples.archives import (
    article,
    articles,
    by_id,
    compact,
    files,
    held,
    info,
    ranked,
    write,
)
from tests.support.samples.news import ids


def test_only_new_and_changed_passages_are_encoded(tiny_index, encoded):
    first, _, second = article(3).content.partition(". ")
    corrected = dataclasses.replace(article(3), content=f"{first}. {second[:-1]} violin.")
    redated = dataclasses.replace(article(4), date="1999-01-01")
    added = Article("new", "Falcon", "River goal.")
    write(tiny_index, [*articles(range(3)), corrected, redated, added])
    assert encoded == [f"Report 3 edition 0\n{second[:-1]} violin.", "Falcon\nRiver goal."]
    assert held(tiny_index) == by_id(
        [*articles([0, 1, 2, *range(5, 12)]), corrected, redated, added]
    )


def test_adding_the_same_articles_again_changes_no_file(tiny_index):
    before = files(tiny_index)
    write(tiny_index, articles(range(12)))
    assert files(tiny_index) == before


def test_overwrite_and_compact_encode_nothing_twice(tiny_index, tiny_recipe, encoded):
    write(tiny_index, articles(range(6)), recipe=tiny_recipe, overwrite=True)
    compact(tiny_index)
    assert encoded == []
    assert held(tiny_index) == articles(range(6))


def test_many_small_adds_rank_as_one_build_and_need_few_parts(tmp_path, tiny_index, tiny_recipe):
    for number in range(12):
        write(tmp_path / "daily", articles([number]), recipe=tiny_recipe)
    assert ranked(tmp_path / "daily") == ranked(tiny_index)
    for folder in (tmp_path / "daily").glob("store-*/built/00000[1-7]"):
        folder.rename(folder.with_suffix(".unused"))
    assert ranked(tmp_path / "daily") == ranked(tiny_index)


def test_a_corrected_article_is_found_only_by_its_new_text(tiny_index):
    write(tiny_index, [Article("x", content="Falcon.")])
    write(tiny_index, [Article("x", content="Violin.")])
    with Searcher(tiny_index) as searcher:
        old, new = (
            next(hit for hit in searcher.search_articles(word, k=99) if hit.article_id == "x")
            for word in ("falcon", "violin")
        )
    assert "bm25" not in old.signals
    assert old.signals["passages"].score < 0.6
    assert new.signals["bm25"].rank == new.signals["passages"].rank == 1


def test_after_many_deletes_compact_returns_the_space(tiny_index):
    write(tiny_index, articles(range(12, 600)))
    write(tiny_index, deleted=[f"a{number}" for number in range(3, 600)])
    with Searcher(tiny_index, settings={"articles.depth": 3}) as searcher:
        hits = searcher.search_articles("report", k=3)
    assert sorted(ids(hits)) == ["a0", "a1", "a2"]
    assert all({"bm25", "passages"} <= hit.signals.keys() for hit in hits)
    before = info(tiny_index)["bytes"]
    compact(tiny_index)
    # What stays is mostly SQLite's empty pages, and a hash for each takedown.
    assert info(tiny_index)["bytes"] < min(before / 2, 450_000)


def test_compact_erases_deleted_replaced_and_abandoned_text(tiny_index, tiny_recipe):
    def secret(id):
        return Article(id, "zqxjk", "Falcon zqxjk.", images=["zqxjk"], metadata={"a": "zqxjk"})

    def traces():
        return {name.suffix for name, data in files(tiny_index).items() if b"zqxjk" in data}

    write(tiny_index, [secret("zqxjk"), secret("a1")])
    with pytest.raises(RuntimeError), IndexWriter(tiny_index) as writer:
        writer.add([secret("abandoned")])
        raise RuntimeError
    write(tiny_index, articles([1]), deleted=["zqxjk"])
    assert {".sqlite", ".cfs"} <= traces()
    compact(tiny_index)
    assert traces() == set()
    fresh = write(tiny_index.with_name("fresh"), articles(range(12)), recipe=tiny_recipe)
    [kept], [needed] = tiny_index.rglob("*.vec"), fresh.rglob("*.vec")
    assert kept.stat().st_size == needed.stat().st_size


def _then_failing(items, error):
    yield from items
    raise error


def test_an_add_that_fails_adds_none_and_the_writer_goes_on(tiny_index):
    with IndexWriter(tiny_index) as writer:
        writer.add(articles([12]))
        with pytest.raises(ValueError, match="feed"):
            writer.add(_then_failing(articles(range(1100), edition=1), ValueError("feed")))
        with pytest.raises(EventaError, match="'a99'"):
            writer.delete(["a0", "a99"])
        writer.add(articles([13]))
    assert held(tiny_index) == by_id(articles(range(14)))


def test_a_caught_ctrl_c_does_not_publish_half_an_add(tiny_index):
    writer = IndexWriter(tiny_index)
    with pytest.raises(KeyboardInterrupt):
        writer.add(_then_failing(articles(range(600), edition=1), KeyboardInterrupt))
    with pytest.raises(EventaError, match="nothing was published"):
        writer.close()
    write(tiny_index, articles([12]))
    assert held(tiny_index) == by_id(articles(range(13)))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda writer: writer.add(article(1)), r"add\(\[article\]\)"),
        (lambda writer: writer.add([{"id": "a"}]), "not dict"),
        (lambda writer: writer.add("absent.jsonl"), "absent.jsonl"),
        (lambda writer: writer.add([], images="absent"), "absent is not a folder"),
        (lambda writer: writer.add([Article("x", metadata={"a": {1}})]), "x: metadata"),
        (lambda writer: writer.add([Article("x", content="a" * 5_000_001)]), "5,000,000"),
        (lambda writer: writer.delete(None), "no article"),
        (lambda writer: writer.delete(["a\ud83d"]), "no article"),
        (lambda writer: IndexWriter(writer.folder), "another writer"),
        (lambda writer: writer.close() or writer.add([]), "closed"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(tiny_index, mistake, message):
    before = files(tiny_index)
    with IndexWriter(tiny_index) as writer, pytest.raises(EventaError, match=message):
        writer.folder = tiny_index
        mistake(writer)
    assert files(tiny_index) == before


def test_an_article_comes_back_as_it_was_given(tiny_index):
    photo = Photo("p", "x/p.jpg", "A caption", 0.5, date(2020, 1, 2), {"credit": "Agency"})
    given = [
        Article("full", " T ", "a\r\nb\0\ud83d", datetime(2020, 1, 1, tzinfo=UTC), "u", [photo]),
        Article("naive", date=datetime(2020, 1, 1, 5), metadata={"tags": ["x", {"y": None}]}),
        Article("empty"),
    ]
    compact(write(tiny_index, given))
    with Searcher(tiny_index) as searcher:
        assert [searcher.article(each.id) for each in given] == given
        assert len(searcher.search_articles("river", k=99)) == 13
