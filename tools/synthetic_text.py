"""Make a large synthetic archive out of a small real one, for timing.

    python tools/synthetic_text.py database.json.gz archive.jsonl --articles 202803

The real articles are all kept, so that their queries still have answers. Each other article joins
runs of raw text from three real articles on one subject. `synthetic_vectors.py` gives it vectors.
"""

import argparse
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from eventa_search import Article
from eventa_search.archive.articles import read_articles
from eventa_search.dates import time_span

# The challenge's archive has 202,803 articles and 416,000 photos.
ARTICLES, PHOTOS_AN_ARTICLE = 202_803, 2.05
SOURCES, NEIGHBOURS = 3, 30
LEAD_CHARACTERS, MOST_DAYS_APART = 1000, 180
SENTENCE_END = re.compile(r"\.(?= ?[A-Z])")


def neighbours(real: list[Article]) -> np.ndarray:
    """For each article, the others whose title and lead are most like its own."""
    leads = [f"{article.title} {article.content[:LEAD_CHARACTERS]}" for article in real]
    words = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(leads)
    found = []
    for start in range(0, len(real), 1000):
        likeness = (words[start : start + 1000] @ words.T).toarray()
        found.append(np.argsort(-likeness, axis=1)[:, 1 : NEIGHBOURS + 1].copy())
    return np.vstack(found)


def excerpt(text: str, start: float) -> str:
    """A source's share of its text, from this far into it, moved on to whole sentences."""

    def sentence_start(share: float) -> int:
        end = SENTENCE_END.search(text, int(share * len(text)))
        return end.end() if end else len(text)

    return text[sentence_start(start) : sentence_start(start + 1 / SOURCES)]


def desk_of(number: int) -> str:
    """A field to filter by, whose values keep 0.01%, 1%, 50% and the rest of the articles."""
    if number % 2:
        return "half"
    return "rare" if number % 10_000 == 2 else "few" if number % 100 == 0 else "other"


def records(real: list[Article], count: int, seed: int) -> Iterator[dict[str, Any]]:
    rng, nearest = np.random.default_rng(seed), neighbours(real)
    for number in rng.permutation(count).tolist():
        first = real[number % len(real)]
        record: dict[str, Any] = {"id": first.id, "title": first.title, "content": first.content}
        days = 0
        if number >= len(real):
            others = rng.choice(nearest[number % len(real)], SOURCES - 1, replace=False)
            sources = [first, *(real[other] for other in others)]
            starts = rng.uniform(0, 1 - 1 / SOURCES, SOURCES).round(3).tolist()
            texts = [excerpt(s.content, start) for s, start in zip(sources, starts, strict=True)]
            record |= {"id": f"synthetic-{number}", "content": "".join(texts)}
            record["sources"] = [
                [source.id, start, len(text)]
                for source, start, text in zip(sources, starts, texts, strict=True)
            ]
            days = int(rng.integers(-MOST_DAYS_APART, MOST_DAYS_APART))
        if first.date is not None:
            published = datetime.fromtimestamp(time_span(first.date)[0], UTC)
            record["date"] = (published + timedelta(days)).isoformat()
        photos = 1 + rng.poisson(PHOTOS_AN_ARTICLE - 1)
        images = [f"photo-{number}-{place}" for place in range(photos)]
        yield record | {"images": images, "desk": desk_of(number)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("real", type=Path, help="an archive, such as OpenEvents' database.json")
    parser.add_argument("output", type=Path, help="the JSON Lines file to write")
    parser.add_argument("--articles", type=int, default=ARTICLES)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    real = list(read_articles(arguments.real))[: arguments.articles]
    with arguments.output.open("w", encoding="utf-8") as file:
        for record in records(real, arguments.articles, arguments.seed):
            file.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main()
