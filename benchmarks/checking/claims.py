"""How often `check` contradicts false claims, and true ones.

Each claim is set against the article that its photo would be traced to, so that the figures are of
the judgement alone. DATA holds verite/, openevents/, textbook/ and newsphotos/. The model's
answers are kept in WORK, so delete that folder to measure another model.
"""

import csv
import gzip
import json
import random
import shelve
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np

from benchmarks.support.tables import print_table
from eventa_search import PhotoHit
from eventa_search.arrays import Floats
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.search.checking.judging import judge
from eventa_search.search.checking.testimony import Testimony, Use
from eventa_search.search.checking.verdicts import Finding, Verdict, combined
from eventa_search.text.cleaning import clean_article
from eventa_search.text.sentences import split_sentences

Case = tuple[str, dict[str, Any]]
VERDICTS = get_args(Verdict)


class KeptAnswers:
    def __init__(self, work: Path) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self._file, self._models = str(work / "entailment"), ModelPool()

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        with shelve.open(self._file) as kept:
            if new := [pair for pair in pairs if repr(pair) not in kept]:
                rows = self._models.entailment(EntailmentSettings()).probabilities(new)
                kept.update(zip(map(repr, new), rows, strict=True))
            return np.array([kept[repr(pair)] for pair in pairs])


def findings(case: Case, answers: KeptAnswers) -> list[Finding]:
    claim, article = case
    heading = clean_article(article["title"], "").title, article.get("date"), None
    hit = PhotoHit("photo", None, "article", 0, *heading, "", {}, caption=article.get("caption"))
    return judge(claim, Testimony([Use(hit, article["content"])]), answers)


def sets_of_cases(data: Path, editorial: str, most: int) -> Iterator[tuple[str, list[Case]]]:
    verite = {a["images"][0]: a for a in _articles(data / "verite").values()}
    false = [
        (r["claim"], verite[Path(r["photo"]).stem]) for r in _rows(data / "verite/false_claims.csv")
    ]
    yield "False claims, first half", false[::2]
    yield "False claims, second half", false[1::2]
    news = _articles(data / "openevents")
    rows = _rows(data / "openevents" / editorial)[:most]
    yield "True captions", [(r["query_text"], news[r["retrieved_article_id"]]) for r in rows]
    # A query is a picture's caption and then a description of it, so both ends are true of it.
    # A figure with a part (a) holds several pictures.
    queries = _rows(data / "textbook" / editorial.removeprefix("editorial_"))
    texts = [split_sentences(row["caption"]) for row in queries if "(a)" not in row["caption"]]
    pairs = [(s[-1], {"title": "", "content": "", "caption": s[0]}) for s in texts if len(s) > 1]
    yield "True descriptions, against the photo's caption", pairs[: most // 3]
    for name, articles in (("openevents", news), ("newsphotos", _articles(data / "newsphotos"))):
        titled = [article for article in articles.values() if article["title"].strip()]
        yield f"Headlines, {name}", [(a["title"], a) for a in random.Random(0).sample(titled, most)]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--editorial", default="editorial_test.csv", show_default=True)
@click.option("--most", default=500, show_default=True, help="Captions, and headlines.")
def main(data: Path, work: Path, editorial: str, most: int) -> None:
    answers, rows = KeptAnswers(work), []
    for name, cases in sets_of_cases(data, editorial, most):
        found = [findings(case, answers) for case in cases]
        verdicts = Counter(combined(f.verdict for f in each) for each in found)
        denials = [{f.aspect for f in each if f.verdict == "contradicted"} for each in found]
        by_aspect = Counter(aspect for aspects in denials for aspect in aspects)
        shares = [verdicts[verdict] / len(cases) for verdict in VERDICTS]
        rows.append([name, len(cases), *shares, dict(by_aspect)])
    print_table(["Claims", "Count", *VERDICTS, "Contradicted by"], rows)


def _articles(folder: Path) -> dict[str, dict[str, Any]]:
    return json.loads(gzip.decompress((folder / "database.json.gz").read_bytes()))


def _rows(file: Path) -> list[dict[str, str]]:
    with file.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


if __name__ == "__main__":
    main()
