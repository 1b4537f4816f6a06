"""A comparison from top to bottom: read the truth, search, measure, and write the folder."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from eventa_search.archive.files import write_atomically
from eventa_search.archive.queries import Query, read_text_queries
from eventa_search.comparing import tables
from eventa_search.comparing.figures import OVERALL, Results, measured, ranks_needed
from eventa_search.comparing.plot import as_png
from eventa_search.comparing.searching import Bench
from eventa_search.comparing.systems import System
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import Run
from eventa_search.evaluation.runs.files import check_output, write_run
from eventa_search.evaluation.runs.provenance import fingerprint, write_record
from eventa_search.evaluation.runs.tasks import SUBMISSION_DEPTH, TASKS
from eventa_search.evaluation.scoring import Scorer
from eventa_search.evaluation.truth import read_truth
from eventa_search.search.arguments import checked_text

_LONGEST_FILE_NAME = 80


@dataclass(frozen=True)
class Experiment:
    """`queries` holds the texts, if `truth` does not. `runs` are files from any system."""

    truth: Path
    out: Path
    queries: Path | None = None
    runs: Sequence[Path] = ()
    metrics: Sequence[str] = ()
    baseline: str | None = None
    encoding: str | None = None

    def run(self, bench: Bench, systems: Sequence[System]) -> Results:
        truth = read_truth(self.truth, encoding=self.encoding)
        if truth.table is None and self.queries is None:
            raise InputError(f"{self.truth} holds qrels, which have no text. Add --queries FILE.")
        scorer = Scorer(TASKS["track2" if bench.photos else "articles"], truth)
        qrels = truth.relevant("image" if bench.photos else "article")
        queries, metrics = self._queries(qrels), self._metrics(bench)
        baseline = self._baseline([*(s.name for s in systems), *map(self._name_of, self.runs)])
        outside = {self._name_of(path): scorer.read(path) for path in self.runs}
        files = [self.out / "runs" / name for name in _file_names(systems)]
        figures, per_query = self.out / "table.csv", self.out / "per_query.csv"
        for file in (*files, figures, per_query):
            check_output(file, self.truth, self.queries or self.truth, *self.runs)
        searched = bench.search(systems, queries, self.out / "answers.partial")
        runs: dict[str, Run] = {}
        source = {"queries": fingerprint(self.queries or self.truth)}
        for system, file, each in zip(systems, files, searched, strict=True):
            runs[system.name] = scorer.checked(each.run, system.name)
            write_run(file, each.run)
            write_record(file, {"system": system.name, **source, **each.record})
        results = measured(runs | outside, qrels, metrics, baseline, bench.k)
        tables.write_figures(figures, results)
        write_atomically(self.out / "table.tex", tables.as_latex(results).encode(errors="replace"))
        tables.write_per_query(per_query, results)
        write_atomically(self.out / "plot.png", as_png(results))
        return results

    def _queries(self, judged: Iterable[str]) -> list[Query]:
        """One with no text scores 0, as it would in `run`."""
        source = self.queries or self.truth
        given = {query.id: query for query in read_text_queries(source, encoding=self.encoding)}
        queries = [given[id] for id in judged if id in given and not given[id].fault]
        if not queries:
            raise InputError(f"{source} has the text of no query that {self.truth} answers.")
        for query in queries:
            try:
                checked_text(query.text)
            except InputError as error:
                raise InputError(f"{source}, query {query.id}: {error}") from error
        return queries

    def _metrics(self, bench: Bench) -> list[str]:
        metrics = list(dict.fromkeys(self.metrics or [OVERALL if bench.photos else "mrr"]))
        if OVERALL in metrics and bench.k != SUBMISSION_DEPTH:
            raise InputError("the overall score is for ten ranks. Drop -k, or name a --metric.")
        for metric in metrics:
            if ranks_needed(metric) > bench.k:
                raise InputError(f"{metric} needs more ranks than -k {bench.k} gives.")
        return metrics

    def _baseline(self, names: Sequence[str]) -> str:
        for name, count in Counter(names).items():
            if count > 1:
                raise InputError(f"{name!r} is given {count} times. Give each system once.")
        if self.baseline not in (None, *names):
            known = "; ".join(names)
            raise InputError(f"no system is called {self.baseline!r}. The systems are: {known}.")
        return self.baseline or names[0]

    def _name_of(self, run: Path) -> str:
        return run.name if sum(run.name == other.name for other in self.runs) == 1 else str(run)


def _file_names(systems: Sequence[System]) -> list[str]:
    stems = [re.sub(r"[^\w.=]+", "-", s.name).strip("-.")[:_LONGEST_FILE_NAME] for s in systems]
    uses = Counter(map(str.lower, stems))
    return [
        f"{stem}.trec" if stem and uses[stem.lower()] == 1 else f"{stem}+{number}.trec"
        for number, stem in enumerate(stems, 1)
    ]
