"""A `Searcher` that follows its index."""

import random
import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields

import numpy as np
import pytest
from PIL import Image

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from eventa_search.index.catalogue.connection import Catalogue
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from tests.support.samples.archives import articles, write
from tests.support.samples.news import ids

WORDS_ONLY = "stages.bm25.kind = 'lucene'\narticles.rankers.bm25 = 1.0"


@pytest.fixture
def index(tmp_path):
    return write(tmp_path / "index", articles(range(3)), stages=["bm25"])


def found(searcher):
    return sorted(ids(searcher.search_articles("report", k=999)))


def test_it_sees_each_generation_whatever_becomes_of_its_recipes_file(index, tmp_path):
    recipe = tmp_path / "words.toml"
    recipe.write_text(WORDS_ONLY)
    with Searcher(index, recipe=recipe, follow=True) as searcher:
        assert found(searcher) == ["a0", "a1", "a2"]
        recipe.write_text("[broken")
        write(index, articles([3]), deleted=["a1"])
        assert found(searcher) == ["a0", "a2", "a3"]


def test_it_gives_no_answer_while_the_newest_generation_cannot_be_opened(index):
    with Searcher(index, follow=True) as searcher:
        write(index, deleted=["a1"])
        [file] = index.glob("*/catalogue.sqlite")
        with closing(sqlite3.connect(file, isolation_level=None)) as sql:
            sql.execute("UPDATE generations SET manifest = '?' || manifest")
            with pytest.raises(EventaError, match=r"newest state cannot be opened: .* damaged"):
                searcher.article("a1")
            sql.execute("UPDATE generations SET manifest = substr(manifest, 2)")
        assert found(searcher) == ["a0", "a2"]


def test_a_backup_that_is_copied_over_the_index_is_read_afresh(index, tmp_path):
    backup = shutil.copytree(index, tmp_path / "backup")
    write(backup, deleted=["a0"])
    write(index, deleted=["a1"])
    with Searcher(index, follow=True) as searcher:
        assert found(searcher) == ["a0", "a2"]
        # SQLite tells a changed file by a count of its transactions, which these two could share.
        write(backup, deleted=["a2"])
        shutil.copytree(backup, index, dirs_exist_ok=True)
        assert found(searcher) == ["a1"]


def test_following_reads_only_the_rows_that_changed(index, monkeypatch):
    write(index, articles(range(3, 200)))
    lengths, query = [], Catalogue.query

    def counted(*arguments):
        rows = query(*arguments)
        lengths.append(len(rows))
        return rows

    with Searcher(index, follow=True) as searcher:
        searcher.search_images("report")
        write(index, [Article("new", "A zeppelin", images=["ice"])], deleted=["a1"])
        monkeypatch.setattr(Catalogue, "query", counted)
        assert [hit.image_id for hit in searcher.search_images("zeppelin")] == ["ice"]
    assert max(lengths) < 20


def test_tables_that_are_carried_over_equal_those_read_whole(tmp_path):
    chance, photos, index = random.Random(0), tmp_path / "photos", tmp_path / "index"
    photos.mkdir()

    def story(number):
        shown = chance.sample(range(8), chance.randint(0, 3))
        images = [Photo(f"p{n}", position=chance.choice([None, 0.3])) for n in shown]
        date = chance.choice([None, f"202{chance.randrange(5)}-01-01"])
        return Article(f"a{number}", "Title", "Word. " * chance.randint(0, 300), date, None, images)

    carried, live = None, set()
    for _ in range(10):
        for number in chance.sample(range(10), 2):
            Image.new("L", (40, 40), chance.randrange(256)).save(photos / f"p{number}.png")
        with IndexWriter(index, stages=["bm25"]) as writer:
            added = [story(number) for number in chance.sample(range(8), 3)]
            writer.add(added, images=photos, restore=True)
            live |= {article.id for article in added}
            writer.delete([gone := chance.choice(sorted(live))])
            live.remove(gone)
        if chance.random() < 0.25:
            continue
        earlier, (carried, whole) = carried, (Snapshot.newest(IndexFolder(index)) for _ in "12")
        if earlier:
            carried.carry_over(earlier)
            assert {"articles", "links", "usable_photos"} <= vars(carried.tables).keys()
        np.testing.assert_equal(columns(carried.tables), columns(whole.tables))


def columns(tables):
    parts = (tables.articles, tables.links)
    return [tables.usable_photos, *({f.name: getattr(p, f.name) for f in fields(p)} for p in parts)]
