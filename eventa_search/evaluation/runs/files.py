"""Run files: a submission as .csv or .zip, or a TREC run."""

from dataclasses import replace
from pathlib import Path

from eventa_search.archive.files import (
    PathLike,
    check_writable,
    format_suffix,
    write_atomically,
)
from eventa_search.archive.formats.input_file import InputFile
from eventa_search.errors import InputError
from eventa_search.evaluation.runs import submissions, trec
from eventa_search.evaluation.runs.answers import Run


def read_run(path: PathLike, *, encoding: str | None = None, option: str = "--encoding") -> Run:
    """Read any system's run. A TREC run is known by its lines, whatever its name."""
    file = InputFile(path, encoding, is_held=True, option=option)
    if is_trec(file.path) or trec.looks_like(file, trec.RUN_FIELDS):
        return trec.parse_run(file)
    return submissions.parse_submission(file)


def write_run(path: PathLike, run: Run) -> None:
    """Write the form that the name's ending asks for, all at once or not at all."""
    path = Path(path)
    check_output(path)
    if is_trec(path):
        text = trec.format_run(run)
    else:
        named = run if run.unit or run.has_captions else replace(run, unit="article")
        text = submissions.format_submission(named)
    data = text.encode(errors="replace")
    write_atomically(path, submissions.zipped(data) if format_suffix(path) == ".zip" else data)


def check_output(path: Path, *inputs: PathLike) -> None:
    if path.suffix.lower() not in (".csv", ".zip", ".trec"):
        raise InputError(
            f"{path}: end the name in .csv or .zip for a submission, or in .trec for a TREC run."
        )
    if any(path.resolve() == Path(given).resolve() for given in inputs):
        raise InputError(f"{path} is also an input. Name another file to write.")
    check_writable(path)


def is_trec(path: Path) -> bool:
    return format_suffix(path) == ".trec"
