"""Made-up archives of any size, and what an index of one shows to its readers."""

import random
from contextlib import closing, contextmanager
from datetime import date, timedelta

from eventa_search import Article, Index, IndexWriter, Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from tests.support.tiny_text import WORDS

QUERIES = ["river rocket", "violin", "wheat tunnel falcon copper"]


def article(number, edition=0):
    """Article n is dated n days into 2020. Each edition of it has other words."""
    chance = random.Random(f"{number} {edition}")
    sentences = [" ".join(chance.choices(WORDS, k=chance.randint(6, 9))) for _ in range(2)]
    return Article(
        f"a{number}",
        f"Report {number} edition {edition}",
        " ".join(f"{sentence.capitalize()}." for sentence in sentences),
        date=date(2020, 1, 1) + timedelta(number),
        images=[f"p{number}"],
    )


def articles(numbers, edition=0):
    return [article(number, edition) for number in numbers]


def write(path, added=(), *, deleted=(), images=None, restore=False, prune=False, **options):
    with IndexWriter(path, **options) as writer:
        writer.add(added, images=images, restore=restore, prune=prune)
        writer.delete(deleted)
    return path


def info(path):
    return Index(path).info()


def check(path):
    return Index(path).check()


def repair(path):
    return Index(path).check(repair=True)


def compact(path):
    Index(path).compact()


def held(path):
    """The live articles, in order of id. One that is live twice is listed twice."""
    with closing(Snapshot.newest(IndexFolder(path))) as snapshot:
        rows = snapshot.tables.articles.live.nonzero()[0]
        return by_id(snapshot.tables.given_articles(rows))


def by_id(items):
    return sorted(items, key=lambda article: article.id)


def ranked(path, **options):
    """For each of `QUERIES`, every hit with each ranker's score."""
    with Searcher(path, **options) as searcher:
        return [
            [(hit.article_id, _ranker_scores(hit)) for hit in hits]
            for hits in searcher.batch_search_articles(QUERIES, k=1000)
        ]


def files(folder):
    found = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".lock")
    return {file.relative_to(folder): file.read_bytes() for file in found}


def _ranker_scores(hit):
    return {n: round(hit.signals[n].score, 4) for n in ("bm25", "passages") if n in hit.signals}


@contextmanager
def unmounted(folder):
    """A folder that other tests share is not where its index expects it, for a while."""
    away = folder.rename(folder.with_name(f"{folder.name}-away"))
    try:
        yield
    finally:
        away.rename(folder)
