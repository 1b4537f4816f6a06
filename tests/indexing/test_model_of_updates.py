"""Any series of updates agrees with a plain dictionary."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from eventa_search import Article, EventaError, IndexWriter, Searcher
from tests.support.samples.archives import by_id, check, compact, held, info, ranked, write
from tests.support.tiny_text import WORDS

IDS = ["a", "b", "c", "d", "é", "😀"]
SOME_WORDS = WORDS[:3] + WORDS[7:10]
SINCE = "2021-01-01"

sentences = st.lists(st.sampled_from(SOME_WORDS), min_size=4, max_size=7).map(
    lambda words: " ".join(words).capitalize() + "."
)
new_articles = st.builds(
    Article,
    id=st.sampled_from(IDS),
    content=st.lists(sentences, min_size=1, max_size=3).map(" ".join),
    date=st.sampled_from([None, "2020-06-01", "2021-06-01T12:00:00+02:00"]),
    images=st.lists(st.sampled_from(["p", "q", "r"]), max_size=2),
)


class Updates(RuleBasedStateMachine):
    def __init__(self, recipe, parent):
        super().__init__()
        self.recipe = recipe
        self.path = write(Path(tempfile.mkdtemp(dir=parent), "index"), recipe=recipe)
        self.searcher = Searcher(self.path)
        self.published = {}

    @rule(batches=st.lists(st.lists(new_articles, max_size=4), min_size=1, max_size=2))
    def add_or_replace(self, batches):
        with IndexWriter(self.path) as writer:
            for batch in batches:
                writer.add(batch, restore=bool(batch))
                self.published |= {article.id: article for article in batch}

    @precondition(lambda self: self.published)
    @rule(data=st.data(), added=st.lists(new_articles, max_size=2), deleting_first=st.booleans())
    def delete(self, data, added, deleting_first):
        ids = data.draw(st.sets(st.sampled_from(sorted(self.published)), min_size=1))
        before, after = ([], added) if deleting_first else (added, [])
        with IndexWriter(self.path) as writer:
            writer.add(before, restore=bool(before))
            writer.delete(ids)
            writer.add(after, restore=bool(after))
        earlier = self.published | {article.id: article for article in before}
        self.published = {id: article for id, article in earlier.items() if id not in ids}
        self.published |= {article.id: article for article in after}

    @rule(added=st.lists(new_articles, min_size=1, max_size=3))
    def abandon_a_write(self, added):
        with pytest.raises(RuntimeError), IndexWriter(self.path) as writer:
            writer.delete(list(self.published)[:1])
            writer.add(added)
            raise RuntimeError

    @rule()
    def reopen(self):
        self.searcher.close()
        self.searcher = Searcher(self.path)

    @rule()
    def compact(self):
        compact(self.path)
        fresh = self.path.with_name("fresh")
        write(fresh, by_id(self.published.values()), recipe=self.recipe, overwrite=True)
        assert ranked(self.path) == ranked(fresh)
        assert info(self.path)["removed_articles"] == 0

    @invariant()
    def holds_the_dictionary(self):
        assert held(self.path) == by_id(self.published.values())
        self.searcher.refresh()
        for id in IDS:
            if id in self.published:
                assert self.searcher.article(id) == self.published[id]
            else:
                with pytest.raises(EventaError, match="no article"):
                    self.searcher.article(id)

    @invariant()
    def finds_what_the_dictionary_holds(self):
        self.searcher.refresh()
        articles = self.published.values()
        for word, hits in zip(
            SOME_WORDS, self.searcher.batch_search_articles(SOME_WORDS), strict=True
        ):
            having = [a.id for a in articles if word in a.content.lower()]
            assert sorted(h.article_id for h in hits if "bm25" in h.signals) == sorted(having)
            assert sorted(h.article_id for h in hits) == sorted(self.published)
            assert all(h.passage in self.published[h.article_id].content for h in hits)
        recent = [a for a in articles if (a.date or "") >= SINCE]
        photos = self.searcher.search_images("river", since=SINCE)
        assert sorted(h.image_id for h in photos) == sorted({p for a in recent for p in a.images})

    def teardown(self):
        self.searcher.close()
        assert check(self.path) == []


def test_any_series_of_updates_agrees_with_a_dictionary(tiny_recipe, tmp_path):
    run_state_machine_as_test(
        seed(7)(lambda: Updates(tiny_recipe, tmp_path)),
        settings=settings(
            max_examples=10,
            stateful_step_count=12,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
