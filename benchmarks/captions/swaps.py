"""Does grounding flag a sentence that has the right names in the wrong places?

The faithful sentences are of two kinds: the extractive captioner's rewordings of an article's own,
and sentences of the captions in generated_train.csv, some of which are not in fact faithful. Each
is then spoilt: two people change places, or another person of the article takes one's place.
"""

import random
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.captions.gold import Truth, read_truths
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.grounding import Grounds
from eventa_search.captioning.meaning import MeaningCheck
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.text.entities import with_names
from eventa_search.text.sentences import split_sentences

# Between two people, these make the sentence as true with them swapped.
_ALIKE = re.compile(r"\b(?:and|or|with|alongside|versus|vs|met|meets|&)\b|^, $")


class Case(NamedTuple):
    origin: str
    kind: str
    text: str
    grounds: Grounds


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--articles", default=60, show_default=True)
@click.option("--half", type=click.IntRange(0, 1), default=1, help="Thresholds were set on 0.")
def main(data: Path, articles: int, half: int) -> None:
    (truth,) = read_truths(data, "generated_train.csv")
    check = MeaningCheck(ModelPool().entailment(EntailmentSettings()).probabilities)
    flags, seconds = defaultdict(list), []
    for case in cases(truth, half, articles):
        start, by_words = time.perf_counter(), case.grounds.sentence(case.text)
        by_meaning = case.grounds.by_meaning(by_words, check)
        flags[case.origin, case.kind].append([bool(s.unsupported) for s in (by_words, by_meaning)])
        seconds.append(time.perf_counter() - start)
    print("| Sentences | Kind | Count | Flagged by words | And by meaning |\n|---|---|---|---|---|")
    for (origin, kind), found in sorted(flags.items()):
        shares = " | ".join(f"{share:.0%}" for share in np.mean(found, axis=0))
        print(f"| {origin} | {kind} | {len(found)} | {shares} |")
    print(f"\nThe median sentence took {np.median(seconds):.2f} s.")


def cases(truth: Truth, half: int, articles: int) -> Iterator[Case]:
    """A sentence of each origin from each article, if it names someone and passes by its words."""
    rows = {row.article.id: row for row in truth.rows if int(row.article.id, 16) % 2 == half}
    for row in islice(rows.values(), articles):
        evidence, chance = gather_evidence(row.article), random.Random(row.article.id)
        grounds, story = Grounds(evidence, row.article, None), Story(evidence.text)
        reworded = [
            fact.text
            for fact in story.facts()
            if fact.text not in story.sentences and not fact.leans_on_previous
        ]
        generated = split_sentences(truth.references[row.reference])
        for origin, texts in (("reworded", reworded), ("generated", generated)):
            usable = [
                text
                for text in texts
                if story.people.mentions(text) and not grounds.sentence(text).unsupported
            ]
            if usable:
                text = chance.choice([t for t in usable if _swapped(t, story)] or usable)
                spoilt = {"swapped": _swapped(text, story), "replaced": _replaced(text, story)}
                for kind, wording in {"faithful": text, **spoilt}.items():
                    if wording:
                        yield Case(origin, kind, wording, grounds)


def _swapped(text: str, story: Story) -> str | None:
    for one, other in combinations(story.people.mentions(text).values(), 2):
        if not _ALIKE.search(text[one.end : other.start]):
            return with_names(text, {one: other.text, other: one.text})
    return None


def _replaced(text: str, story: Story) -> str | None:
    first = next(iter(story.people.mentions(text).values()))
    others = (name for last, name in story.people.full_names.items() if last not in text)
    return next((with_names(text, {first: name}) for name in others), None)


if __name__ == "__main__":
    main()
