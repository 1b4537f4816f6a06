"""Captioners side by side: CIDEr-D, CLIPScore, the share of their own words, and time.

DATA holds database.json.gz, captioning_dev.csv, and the organisers' gold rows in sample/. Every row
is captioned from its known article, and the gold rows with their photos. Indexes, captions and
local models' answers are kept in WORK, so a second run generates nothing.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.captions.gold import Row, Truth, build_index, read_truths
from benchmarks.captions.remembered import remembered_answers
from eventa_search import Caption, EventaError, Searcher
from eventa_search.evaluation.clipscore import CHALLENGE_CLIP, ClipScore
from eventa_search.evaluation.significance import confidence_interval
from eventa_search.evaluation.treebank import tokenise
from eventa_search.text.ngrams import count_words

TWINS = ("cerebro-small", "sodabread-small", "rezero-small", "zsecap-small")
_WORDS, _LENGTH_SIGMA = 105, 6
_COLUMNS = (
    *("Captioner", "CIDEr-D", "Times the first row (95% interval)", "Over all lengths"),
    *("CLIPScore", "Words", "The captioner's own", "Failed", "Seconds"),
)


@dataclass(frozen=True)
class Arm:
    name: str
    recipe: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    texts: list[str]
    own_share: float | None = None
    seconds: float | None = None


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--recipe", default="default", show_default=True, help="Gives the clip stage.")
@click.option("--dev/--no-dev", default=True, help="Caption captioning_dev.csv too.")
@click.option("--twins", is_flag=True, help="Run the Track 1 -small recipes on the gold rows.")
@click.option("--server", nargs=2, metavar="URL MODEL", help="A running server and its model.")
@click.option("--clip", default=CHALLENGE_CLIP, show_default=True, help="The model for CLIPScore.")
def main(
    data: Path,
    work: Path,
    recipe: str,
    dev: bool,
    twins: bool,
    server: tuple[str, str] | None,
    clip: str,
) -> None:
    of_dev, of_gold = read_truths(data, "captioning_dev.csv", "sample/gt.csv")
    bench = Bench(work, ClipScore(clip))
    if dev:
        bench.table(of_dev, {build_index(work / "dev", of_dev.rows): [Arm("`default`")]})
    seeing = [Arm("`default`"), Arm("With `look` off", settings={"caption.look": False})]
    if server:
        address = {"captioner": "server", "endpoint": server[0], "model": server[1]}
        seeing.append(Arm("`server`", settings={"caption": address}))
    arms = {build_index(work / "gold-clip", of_gold.rows, recipe): seeing}
    if twins:
        arms[build_index(work / "gold", of_gold.rows)] = [Arm(f"`{name}`", name) for name in TWINS]
    bench.table(of_gold, arms)


class Bench:
    def __init__(self, work: Path, clip: ClipScore) -> None:
        self._work = work
        self._clip: ClipScore | None = clip

    def table(self, truth: Truth, arms: dict[Path, list[Arm]]) -> None:
        raw = Written([" ".join(row.article.content.split()[:_WORDS]) for row in truth.rows])
        print(f"\n{truth.name}: {len(truth.rows)} rows\n\n| {' | '.join(_COLUMNS)} |")
        print("|---" * len(_COLUMNS) + "|")
        self._print(f"The first {_WORDS} words", raw, raw, truth)
        for index, on_it in arms.items():
            for arm in on_it:
                written = self._written(index, arm, truth.rows)
                file = self._work / f"{index.name} {arm.name.replace('`', '')}.txt"
                file.write_text("\n".join(written.texts) + "\n", encoding="utf-8")
                self._print(arm.name, written, raw, truth)

    def _written(self, index: Path, arm: Arm, rows: Sequence[Row]) -> Written:
        """The time is the median by the clock, with kept answers at what they first cost."""
        captions, seconds = [], []
        with (
            remembered_answers(self._work / "answers") as bill,
            Searcher(index, recipe=arm.recipe, settings=arm.settings) as searcher,
        ):
            for row in rows:
                start = time.perf_counter() + bill.seconds
                captions.append(_caption(searcher, row))
                seconds.append(time.perf_counter() + bill.seconds - start)
        sentences = [sentence for caption in captions if caption for sentence in caption.sentences]
        own = sum(count_words(sentence.text) for sentence in sentences if not sentence.added)
        share = own / max(1, sum(count_words(sentence.text) for sentence in sentences))
        texts = [caption.text if caption else "" for caption in captions]
        return Written(texts, share, float(np.median(seconds)))

    def _print(self, name: str, ours: Written, raw: Written, truth: Truth) -> None:
        scores = np.array([_ciders(written, truth) for written in (ours, raw)]).T
        low, high = confidence_interval(scores, _ratio)
        cells = [
            name,
            f"{scores[:, 0].mean():.3f}",
            f"{_ratio(scores.mean(axis=0)):.2f} ({low:.2f}–{high:.2f})",
            f"{_over_all_lengths(ours, truth) / _over_all_lengths(raw, truth):.2f}",
            self._clip_score(ours, truth.rows),
            f"{np.mean([count_words(text) for text in ours.texts]):.0f}",
            "–" if ours.own_share is None else f"{ours.own_share:.0%}",
            str(ours.texts.count("")),
            "–" if ours.seconds is None else f"{ours.seconds:.2f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)

    def _clip_score(self, written: Written, rows: Sequence[Row]) -> str:
        photos = [row.photo for row in rows if row.photo]
        if self._clip is None or len(photos) < len(rows):
            return "–"
        try:
            return f"{self._clip.scores(written.texts, photos).mean():.3f}"
        except EventaError as error:
            click.echo(f"No CLIPScore: {error}", err=True)
            self._clip = None
            return "–"


def _caption(searcher: Searcher, row: Row) -> Caption | None:
    try:
        return searcher.caption_article(row.article.id, row.photo, trust=True)
    except EventaError as error:
        click.echo(f"{row.article.id}: {error}", err=True)
        return None


def _ciders(written: Written, truth: Truth) -> list[float]:
    pairs = zip(written.texts, truth.rows, strict=True)
    return [truth.cider.score(text, row.reference) for text, row in pairs]


def _over_all_lengths(written: Written, truth: Truth) -> float:
    """CIDEr-D with its length penalty averaged over every reference, which takes out most luck."""
    lengths = np.array([len(tokenise(reference)) for reference in truth.references])
    return math.fsum(
        truth.cider.likeness(text, row.reference)
        * np.exp(-((lengths - len(tokenise(text))) ** 2) / (2 * _LENGTH_SIGMA**2)).mean()
        for text, row in zip(written.texts, truth.rows, strict=True)
    )


def _ratio(means: Any) -> Any:
    return means[..., 0] / np.maximum(means[..., 1], 1e-9)


if __name__ == "__main__":
    main()
