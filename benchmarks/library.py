"""A large photo folder beside real articles: what it costs, and what loose photos do to ranking.

    python -m benchmarks.library $DATA/openevents WORK [--photos N] [--stages bm25,passages]

The files are 16 pixels wide, so the times leave out reading and encoding real pictures. An index
already in WORK/index lends its vectors.
"""

import argparse
import io
import json
import random
import re
import shutil
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from eventa_search import Article, IndexWriter, Searcher
from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.text.sentences import split_sentences
from eventa_search.values import photos_of

NAMES, NIGHTLY = 200, 100
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,} [A-Z][a-z]{2,}(?=,| [a-z])")
_XMP = (
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description '
    'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description>{}</dc:description>'
    "</rdf:Description></rdf:RDF>"
)


class Folder:
    """Writes photos into dated subfolders, 200 to a day."""

    def __init__(self, root: Path) -> None:
        shutil.rmtree(root, ignore_errors=True)
        self.root, self.count = root, 0

    def save(self, name: str, caption: str = "") -> str:
        day = np.datetime64("2020-01-01") + self.count // 200
        file = self.root / str(day).replace("-", "/") / f"{name}.jpg"
        file.parent.mkdir(parents=True, exist_ok=True)
        packet = _XMP.format(escape(caption)).encode(errors="replace") if caption else b""
        Image.new("L", (16, 16)).save(data := io.BytesIO(), "JPEG", xmp=packet, comment=name)
        file.write_bytes(data.getvalue())
        self.count += 1
        return file.relative_to(self.root).with_suffix("").as_posix()

    def fill(self, count: int, articles: Sequence[Article]) -> None:
        """Loose photos, each captioned with a sentence from some article."""
        chance = random.Random(self.count)
        for _ in range(count):
            start = chance.randrange(1000)
            sentences = split_sentences(chance.choice(articles).content[start : start + 600])
            self.save(f"IMG_{self.count:06d}", " ".join(sentences[1:2]))


def timed_add(index: Path, photos: Path) -> float:
    started = time.perf_counter()
    with IndexWriter(index) as writer:
        writer.add(images=photos)
    return round(time.perf_counter() - started, 1)


def scores(rankings: Iterable[Sequence[str | None]], answers: Iterable[object]) -> dict[str, float]:
    pairs = zip(rankings, answers, strict=True)
    ranks = np.array([ids.index(right) + 1 if right in ids else np.inf for ids, right in pairs])
    found = {"mrr": 1 / ranks, "r@1": ranks == 1, "r@10": ranks <= 10}
    return {name: round(float(values.mean()), 3) for name, values in found.items()}


def article_scores(index: Path, truth: Path) -> dict[str, float]:
    queries = read_labelled_queries(truth)
    with Searcher(index) as searcher:
        found = searcher.batch_search_articles([query.text for query in queries])
    rankings = ([hit.article_id for hit in hits] for hits in found)
    return scores(rankings, (query.article_id for query in queries))


def name_scores(index: Path, named: dict[str, str]) -> dict[str, float]:
    with Searcher(index) as searcher:
        found = searcher.batch_search_images(list(named))
    return scores(([hit.image_id for hit in hits] for hits in found), named.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=80_000)
    parser.add_argument("--stages", default="bm25")
    chosen = parser.parse_args()
    index, folder = chosen.work / "index", Folder(chosen.work / "photos")
    articles, truth = list(read_articles(chosen.data)), chosen.data / "editorial_test.csv"
    for id in dict.fromkeys(photo.id for article in articles for photo in photos_of(article)):
        folder.save(id)
    with IndexWriter(index, stages=chosen.stages, overwrite=True) as writer:
        writer.add(articles, images=folder.root, prune=True)
    report: dict[str, object] = {"in_articles": folder.count}
    report["articles_before"] = article_scores(index, truth)

    # These names are in the archive's news, so articles and their photos compete for them.
    captions = read_labelled_queries(chosen.data / "editorial_train.csv")
    names = sorted({name for query in captions for name in _NAME.findall(query.text)})
    named = {n: folder.save(n.replace(" ", "-")) for n in random.Random(0).sample(names, NAMES)}
    folder.fill(chosen.photos - folder.count, articles)
    report["photos"] = folder.count
    report["seconds_to_add_the_loose"] = timed_add(index, folder.root)
    report["seconds_with_nothing_new"] = timed_add(index, folder.root)
    folder.fill(NIGHTLY, articles)
    report[f"seconds_to_add_{NIGHTLY}"] = timed_add(index, folder.root)
    report["articles_after"] = article_scores(index, truth)
    report["by_name"] = name_scores(index, named)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
