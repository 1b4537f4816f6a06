"""A `Searcher` that is kept open while its index changes."""

import shutil

import pytest

from eventa_search import Article, EventaError, IndexWriter, Searcher
from tests.support.samples.archives import article, articles, compact, write
from tests.support.samples.news import ids


def _asked(searcher):
    return searcher.search_articles("river violin", k=99), searcher.search_images("river", k=99)


@pytest.mark.parametrize("has_searched", [True, False])
def test_it_keeps_its_state_across_a_replace_and_a_delete(tiny_index, has_searched):
    with Searcher(tiny_index) as other:
        before = _asked(other)
    with Searcher(tiny_index) as searcher:
        if has_searched:
            _asked(searcher)
        with IndexWriter(tiny_index) as writer:
            writer.add([article(1, edition=1), *articles(range(12, 30))])
            writer.delete(["a2"])
            searcher.refresh()
            assert searcher.article("a1") == article(1)
        assert _asked(searcher) == before
        assert searcher.article("a2") == article(2)

        searcher.refresh()
        assert searcher.article("a1") == article(1, edition=1)
        for hits in _asked(searcher):
            assert set(ids(hits)) == {f"a{n}" for n in range(30) if n != 2}


@pytest.mark.parametrize("has_searched", [True, False])
def test_it_moves_on_by_itself_after_a_compaction(tiny_index, has_searched):
    with Searcher(tiny_index) as searcher:
        if has_searched:
            _asked(searcher)
        compact(write(tiny_index, deleted=["a2"]))
        with Searcher(tiny_index) as fresh:
            assert _asked(searcher) == _asked(fresh)
        with pytest.raises(EventaError, match="no article"):
            searcher.article("a2")


def test_it_moves_on_when_another_index_is_put_in_the_folder(tiny_index, tiny_recipe):
    with Searcher(tiny_index) as searcher:
        shutil.rmtree(tiny_index)
        write(tiny_index, [Article("other", content="River.")], recipe=tiny_recipe)
        assert ids(searcher.search_articles("river")) == ["other"]


def test_once_closed_it_says_so(tiny_index):
    with Searcher(tiny_index) as searcher:
        pass
    searcher.close()
    for use in (searcher.refresh, lambda: searcher.search_articles("river")):
        with pytest.raises(EventaError, match="closed"):
            use()
