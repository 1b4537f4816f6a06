"""`eventa-search evaluate`."""

import json

import click

from eventa_search.evaluation.runs.tasks import TASKS


@click.command()
@click.argument("task", type=click.Choice(list(TASKS)))
@click.argument("run")
@click.argument("truth")
@click.option("--images", metavar="DIR", help="The query photos, for CLIPScore.")
@click.option(
    "--against",
    multiple=True,
    metavar="RUN2",
    help="A baseline run, compared by a paired test. May be repeated.",
)
@click.option(
    "--clip-model",
    metavar="MODEL",
    help="CLIPScore's model: ARCHITECTURE/WEIGHTS, hf-hub:NAME or local-dir:PATH. "
    "OpenAI's ViT-B/32 by default.",
)
@click.option("--clip-revision", metavar="COMMIT", help="That model's revision on the hub.")
@click.option(
    "--encoding", metavar="NAME", help="TRUTH's encoding, such as cp1252. [default: UTF-8]"
)
@click.option("--run-encoding", metavar="NAME", help="The runs' encoding. [default: UTF-8]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, unrounded.")
def evaluate(
    task: str,
    run: str,
    truth: str,
    images: str | None,
    against: tuple[str, ...],
    clip_model: str | None,
    clip_revision: str | None,
    encoding: str | None,
    run_encoding: str | None,
    as_json: bool,
) -> None:
    """Score a run against the right answers.

    RUN is a submission (.csv or .zip) or a TREC run. TRUTH is a challenge CSV or qrels.
    """
    from eventa_search.evaluation.report import format_report, report
    from eventa_search.evaluation.scoring import Scorer
    from eventa_search.evaluation.truth import read_truth

    scorer = Scorer(
        TASKS[task],
        read_truth(truth, encoding=encoding),
        images=images,
        clip_model=clip_model,
        clip_revision=clip_revision,
        run_encoding=run_encoding,
    )
    figures = report(scorer.score(run), {name: scorer.score(name) for name in against})
    click.echo(json.dumps(figures) if as_json else format_report(figures))
