"""A comparison's results for a terminal, a spreadsheet and a paper."""

import re
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

from eventa_search.archive.formats.tables import write_table
from eventa_search.comparing.figures import Figure, Results, ranks_needed
from eventa_search.evaluation.metrics import RANKING_METRICS

_SIGNIFICANT = 0.05
_HEADINGS = ("95% interval", "Difference", "p", "p (Holm)")
_LATEX_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def write_figures(path: Path, results: Results) -> None:
    columns = "system metric mean low high difference difference_low difference_high p p_holm"
    rows = (
        [name, metric, f.mean, f.low, f.high]
        + ([*astuple(f.against), f.corrected_p] if f.against else [None] * 5)
        for name, figures in results.figures.items()
        for metric, f in figures.items()
    )
    write_table(path, columns.split(), rows)


def write_per_query(path: Path, results: Results) -> None:
    metrics = [metric for metric in RANKING_METRICS if ranks_needed(metric) <= results.depth]
    rows = (
        [name, query, *(values[metric].item(place) for metric in metrics)]
        for name, values in results.values.items()
        for place, query in enumerate(results.queries)
    )
    write_table(path, ["system", "query_id", *metrics], rows)


def as_text(results: Results) -> str:
    def table(metric: str) -> str:
        rows = list(_rows(results, metric))
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        return "\n".join("".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    return "\n\n".join(map(table, results.metrics))


def as_latex(results: Results) -> str:
    """One table with a block of rows for each metric. It needs the booktabs package."""
    lines = [r"\begin{tabular}{lrrrrr}"]
    for number, metric in enumerate(results.metrics):
        heading, *rows = (
            " & ".join(map(_in_latex, row)) + r" \\" for row in _rows(results, metric)
        )
        lines += [r"\midrule" if number else r"\toprule", heading, r"\midrule", *rows]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _rows(results: Results, metric: str) -> Iterator[list[str]]:
    yield ["System", results.label(metric), *_HEADINGS]
    for name, figures in results.figures.items():
        figure = figures[metric]
        yield [name, f"{figure.mean:.3f}", f"{figure.low:.3f} to {figure.high:.3f}", *_test(figure)]


def _test(figure: Figure) -> list[str]:
    if figure.against is None or figure.corrected_p is None:
        return ["baseline", "", ""]
    mark = "*" if figure.corrected_p < _SIGNIFICANT else ""
    difference, p = figure.against.difference, figure.against.p
    return [f"{difference:+.3f}", f"{p:.4f}", f"{figure.corrected_p:.4f}{mark}"]


def _in_latex(text: str) -> str:
    def escaped(match: re.Match[str]) -> str:
        return rf"\{_LATEX_WORDS[match[0]]}{{}}" if match[0] in _LATEX_WORDS else rf"\{match[0]}"

    text = re.sub(r"[\\~^<>|&%$#_{}]", escaped, " ".join(text.split()))
    # After the line break before it, either would be read as part of that command.
    return f"{{}}{text}" if text.startswith(("[", "*")) else text
