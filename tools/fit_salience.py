"""Fit the extractive captioner's weights, and print them for captioning/extractive/salience.py.

python tools/fit_salience.py ARTICLES CAPTIONS
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import click
import numpy as np

from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.extractive.salience import (
    MOST_MENTIONS,
    WEIGHTS,
    Floats,
    Salience,
    first_sentences,
)
from eventa_search.captioning.extractive.story import Story
from eventa_search.text.ngrams import LONGEST_GRAM, Gram, lower_tokens, ngrams
from eventa_search.values import Article

_WORDS, _LOG_COUNT = list(WEIGHTS).index("words"), list(WEIGHTS).index("log count")


class Examples(NamedTuple):
    """One row for each n-gram of each caption's article."""

    features: Floats
    worth: Floats
    mentions: Floats
    rarity: Floats
    rarity_class: Floats


@click.command(help=__doc__)
@click.argument("articles")
@click.argument("captions")
def main(articles: str, captions: str) -> None:
    rows = read_labelled_queries(captions)
    wanted = {row.article_id for row in rows}
    archive = {article.id: article for article in read_articles(articles) if article.id in wanted}
    pairs = [(archive[row.article_id], row.text) for row in rows if row.article_id in archive]
    examples = Examples(*map(np.concatenate, zip(*_examples(pairs), strict=True)))
    print("WEIGHTS =", _weights(examples))
    print("REPEATS =", _repeats(examples))
    print("RARITY =", _rarity(examples))


def poisson_regression(features: Floats, targets: Floats, scale: Floats | float = 1.0) -> Floats:
    """Newton's method for E[target] = scale * exp(features @ weights), with a light ridge."""
    weights = np.zeros(features.shape[1])
    for _ in range(30):
        means = scale * np.exp(features @ weights)
        curvature = (features.T * means) @ features + np.eye(len(weights))
        step = np.linalg.solve(curvature, features.T @ (targets - means) - weights)
        weights += step / max(1.0, np.abs(step).max())
    return weights


def _examples(pairs: list[tuple[Article, str]]) -> Iterator[Examples]:
    references = [Counter(ngrams(lower_tokens(caption))) for _, caption in pairs]
    frequency = Counter(gram for reference in references for gram in reference)

    def squared_weight(gram: Gram) -> float:
        return (1 - math.log(frequency.get(gram, 1), len(pairs))) ** 2

    for (article, _), reference in zip(pairs, references, strict=True):
        evidence = gather_evidence(article)
        story = Story(evidence.story, today=evidence.date)
        if not (grams := first_sentences(story.facts())):
            continue
        salience = Salience(story, evidence.title, evidence.gallery)
        squares = [squared_weight(gram) * count**2 for gram, count in reference.items()]
        norms = np.sqrt(np.bincount([len(gram) for gram in reference], squares, LONGEST_GRAM + 1))
        mentions = np.array([reference[gram] for gram in grams], dtype=float)
        rarity = np.array([squared_weight(gram) for gram in grams])
        yield Examples(
            salience.features(grams),
            mentions * rarity / np.maximum(norms[[len(gram) for gram in grams]], 1),
            mentions,
            rarity,
            np.array([salience.rarity_class(gram) for gram in grams]),
        )


def _weights(examples: Examples) -> dict[str, tuple[float, ...]]:
    is_word = examples.features[:, _WORDS] == 1
    fits = [
        poisson_regression(examples.features[rows], examples.worth[rows]).round(2).tolist()
        for rows in (is_word, ~is_word)
    ]
    return dict(zip(WEIGHTS, zip(*fits, strict=True), strict=True))


def _repeats(examples: Examples) -> tuple[tuple[float, float], ...]:
    """A further mention counts only where the reference has it too."""
    used = examples.worth > 0
    features, worth = examples.features[used][:, [0, _LOG_COUNT]], examples.worth[used]
    fits = (
        poisson_regression(features, worth * (examples.mentions[used] > earlier), worth)
        for earlier in range(1, MOST_MENTIONS)
    )
    return tuple((round(math.exp(share), 3), round(float(power), 2)) for share, power in fits)


def _rarity(examples: Examples) -> tuple[tuple[float, ...], ...]:
    sizes = np.minimum(examples.features[:, _WORDS], 3)

    def mean(rarity_class: int, size: int) -> float:
        rows = (examples.rarity_class == rarity_class) & (sizes == size)
        return round(float(examples.rarity[rows].mean()), 2) if rows.any() else 1.0

    return tuple(tuple(mean(kind, size) for size in (1, 2, 3)) for kind in range(4))


if __name__ == "__main__":
    main()
