"""Captioners side by side: CIDEr-D, CLIPScore, unsupported names and numbers, and time.

DATA holds database.json.gz, captioning_dev.csv, and the organisers' gold rows in sample/. Every row
is captioned from its known article. Models are slow, so they caption only the first few gold rows.
"""

import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import numpy as np

from eventa_search import Article, CaptionRequest, EventaError, IndexWriter, Searcher
from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.evaluation.cider import CiderD
from eventa_search.evaluation.clipscore import CHALLENGE_CLIP, ClipScore
from eventa_search.evaluation.significance import confidence_interval
from eventa_search.text.cleaning import clean_article
from eventa_search.text.ngrams import count_words

_WORDS = 105
_COLUMNS = "Captioner | CIDEr-D | Times the first row (95% interval) | CLIPScore | Words"
_MORE_COLUMNS = "Unsupported a caption | Captions with any | Seconds a caption"

# The table counts what each captioner invents, so nothing may be dropped first.
FLAG = {"caption.unsupported": "flag"}


@dataclass(frozen=True)
class Row:
    article: Article
    photo: Path | None
    reference: int


@dataclass(frozen=True)
class Arm:
    name: str
    captioner: object | None = None
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Written:
    texts: list[str]
    unsupported: list[int] | None = None
    seconds: float | None = None


class Summary:
    """A captioner that takes no care over length, to show what normalising it is worth."""

    def caption(self, request: CaptionRequest) -> str:
        return request.evidence.summary or request.evidence.title


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--local", "models", multiple=True, metavar="MODEL", help="May be repeated.")
@click.option("--server", nargs=2, metavar="URL MODEL", help="A running server and its model.")
@click.option("--sample", default=5, show_default=True, help="Gold rows for the models.")
@click.option("--clip", default=CHALLENGE_CLIP, show_default=True, help="The model for CLIPScore.")
def main(
    data: Path, models: tuple[str, ...], server: tuple[str, str] | None, sample: int, clip: str
) -> None:
    dev, gold = data / "captioning_dev.csv", data / "sample/gt.csv"
    wanted = {row.article_id for path in (dev, gold) for row in read_labelled_queries(path)}
    articles = {a.id: a for a in read_articles(data / "database.json.gz") if a.id in wanted}
    gaussian = {"caption.length": "gaussian", "caption.words": 104}
    quick = [
        Arm("extractive"),
        Arm("extractive, Gaussian length", settings=gaussian),
        Arm("The first three statements", Summary()),
        Arm("The first three statements, Gaussian length", Summary(), gaussian),
    ]
    slow = [Arm(f"local: {model}", "local", {"caption.model": model}) for model in models]
    if server:
        address = {"caption.endpoint": server[0], "caption.model": server[1]}
        slow.append(Arm(f"server: {server[1]}", "server", address))
    with tempfile.TemporaryDirectory() as folder:
        with IndexWriter(Path(folder) / "index", stages=["bm25"]) as writer:
            writer.add(articles.values())
        bench = Bench(Path(folder) / "index", articles, clip)
        bench.table(dev, quick)
        bench.table(gold, quick)
        if slow:
            bench.table(gold, quick[:1] + slow, sample)


class Bench:
    def __init__(self, index: Path, articles: dict[str, Article], clip: str) -> None:
        self._index, self._articles = index, articles
        self._clip: ClipScore | None = ClipScore(clip)

    def table(self, truth: Path, arms: Sequence[Arm], limit: int | None = None) -> None:
        """The n-gram weights come from all the file's references, whichever rows are captioned."""
        cider = CiderD([row.text for row in read_labelled_queries(truth)])
        rows = list(self._rows(truth))[:limit]
        raw = Written([_first_words(row.article.content) for row in rows])
        clean = (clean_article(row.article.title, row.article.content) for row in rows)
        lead = Written([_first_words(f"{article.title} {article.body}") for article in clean])
        print(f"\n{truth.name}: {len(rows)} rows\n\n| {_COLUMNS} | {_MORE_COLUMNS} |")
        print("|---" * 8 + "|")
        self._print(f"First {_WORDS} words", raw, raw, rows, cider)
        self._print(f"Title and cleaned lead, cut at {_WORDS}", lead, raw, rows, cider)
        for arm in arms:
            self._print(arm.name, self._written(arm, rows), raw, rows, cider)

    def _rows(self, truth: Path) -> Iterator[Row]:
        for number, row in enumerate(read_labelled_queries(truth)):
            files = (truth.parent / "images" / f"{name}.jpg" for name in (row.id, row.image_id))
            if row.article_id in self._articles:
                photo = next(filter(Path.exists, files), None)
                yield Row(self._articles[row.article_id], photo, number)

    def _written(self, arm: Arm, rows: list[Row]) -> Written:
        ids, photos = [row.article.id for row in rows], [row.photo for row in rows]
        with Searcher(self._index, settings={**arm.settings, **FLAG}) as searcher:
            # Loads the model, which is not timed.
            searcher.caption_article(ids[0], captioner=arm.captioner)
            start = time.perf_counter()
            captions = searcher.batch_caption_article(
                ids, photos, captioner=arm.captioner, trust=True
            )
            seconds = (time.perf_counter() - start) / len(rows)
        unsupported = [sum(len(s.unsupported) for s in caption.sentences) for caption in captions]
        return Written([caption.text for caption in captions], unsupported, seconds)

    def _print(
        self, name: str, ours: Written, raw: Written, rows: list[Row], cider: CiderD
    ) -> None:
        scores = np.array([_ciders(written, rows, cider) for written in (ours, raw)]).T
        low, high = confidence_interval(scores, _ratio)
        cells = [
            name,
            f"{scores[:, 0].mean():.3f}",
            f"{_ratio(scores.mean(axis=0)):.2f} ({low:.2f}–{high:.2f})",
            self._clip_score(ours, rows),
            f"{np.mean([count_words(text) for text in ours.texts]):.0f}",
            f"{np.mean(ours.unsupported):.2f}" if ours.unsupported else "–",
            f"{np.count_nonzero(ours.unsupported)} of {len(rows)}" if ours.unsupported else "–",
            f"{ours.seconds:.3f}" if ours.seconds else "–",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)

    def _clip_score(self, written: Written, rows: list[Row]) -> str:
        photos = [row.photo for row in rows if row.photo]
        if self._clip is None or len(photos) < len(rows):
            return "–"
        try:
            return f"{self._clip.scores(written.texts, photos).mean():.3f}"
        except EventaError as error:
            click.echo(f"No CLIPScore: {error}", err=True)
            self._clip = None
            return "–"


def _first_words(text: str) -> str:
    return " ".join(text.split()[:_WORDS])


def _ciders(written: Written, rows: list[Row], cider: CiderD) -> list[float]:
    return [cider.score(text, row.reference) for text, row in zip(written.texts, rows, strict=True)]


def _ratio(means: Any) -> Any:
    return means[..., 0] / np.maximum(means[..., 1], 1e-9)


if __name__ == "__main__":
    main()
