"""Whatever has happened to a folder and its articles, a scan leaves what a fresh build would."""

import random
from contextlib import closing

import pytest

from eventa_search import Article, Photo
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from tests.support.samples.archives import compact, write
from tests.support.samples.tagged import save
from tests.support.tiny_text import WORDS

NAMES = ["quay", "mill", "park", "dock"]


def contents(index):
    """Each usable photo with its articles and cards, and every live row's text."""
    with closing(Snapshot.newest(IndexFolder(index))) as snapshot:
        tables, links = snapshot.tables, snapshot.tables.links
        photos = [(p.id, p.path, p.loose, p.embedded) for p in tables.stored_photos(links.photo)]
        ids = [tables.articles.ids[row] for row in links.article]
        texts = [(a.id, a.text) for a in tables.stored_articles(tables.articles.live.nonzero()[0])]
        return sorted(zip(ids, photos, strict=True)), sorted(texts), tables.usable_photos.sum()


@pytest.mark.parametrize("seed", range(3))
def test_random_nights(tmp_path, seed):
    chance, articles, photos = random.Random(seed), {}, tmp_path / "photos"
    photos.mkdir()
    index = write(tmp_path / "index", images=photos, stages=["bm25"])
    for night in range(8):
        shown = chance.sample(NAMES, chance.randint(0, 2))
        images = [Photo(name, caption=chance.choice([None, "Given"])) for name in shown]
        article = Article(chance.choice("ab"), "Story", images=images)
        articles[article.id] = article
        name = chance.choice(NAMES)
        if chance.random() < 0.3 and all(p.id != name for a in articles.values() for p in a.images):
            (photos / f"old/{name}.jpg").unlink(missing_ok=True)
        else:
            words = chance.choices(WORDS, k=chance.randint(0, 1))
            save(photos, f"old/{name}.jpg", caption=" ".join(words))
        if chance.random() < 0.5:
            write(index, [article])
        write(index, [article], images=photos, prune=True)
        if night == 4:
            compact(index)
        fresh = write(tmp_path / f"{night}", articles.values(), images=photos, stages=["bm25"])
        assert contents(index) == contents(fresh)
