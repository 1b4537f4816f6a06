"""Fine-tune the `local` captioner's model with LoRA, and save it in the new folder OUT.

TRUTH is a challenge CSV of reference captions and their articles, which INDEX must hold. The model
is trained on the very prompts that the recipe gives it. Use the result with the same recipe, and
--set caption.model=OUT.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from eventa_search import CaptionRequest, EventaError
from eventa_search.archive.queries import read_caption_queries, read_labelled_queries
from eventa_search.captioning.generative.prompting import Prompts
from eventa_search.cli import options
from eventa_search.errors import InputError, RecipeError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.chat.lora import Example, Schedule, Tuner
from eventa_search.models.pool import ModelPool
from eventa_search.models.runtime.device import choose_runtime
from eventa_search.progress import progress
from eventa_search.recipes.caption import SMALL_VISION_MODEL
from eventa_search.search.captions import CaptionJob, CaptionPipeline
from eventa_search.search.context import SearchContext

_COUNT = click.IntRange(min=1)


@click.command(help=__doc__, context_settings={"show_default": True})
@options.index_argument
@click.argument("truth", type=options.PATH)
@click.argument("out", type=options.PATH)
@click.option("--images", type=options.PATH, metavar="DIR", help="The captions' photos.")
@click.option("--rank", type=_COUNT, default=Schedule.rank, help="LoRA's rank.")
@click.option("--epochs", type=_COUNT, default=Schedule.epochs)
@click.option("--batch", type=_COUNT, default=Schedule.batch, help="Captions a step.")
@click.option(
    "--learning-rate", type=click.FloatRange(0, 1, min_open=True), default=Schedule.learning_rate
)
@click.option("--four-bit", is_flag=True, help="Hold the frozen weights in 4 bits. Needs a GPU.")
@options.searcher_options
def main(
    index: Path,
    truth: Path,
    out: Path,
    images: Path | None,
    four_bit: bool,
    recipe: str | None,
    settings: dict[str, Any],
    device: str | None,
    strict: bool,
    **schedule: Any,
) -> None:
    try:
        _make_room(out)
        snapshot = Snapshot.newest(IndexFolder(index))
        context = SearchContext(
            snapshot, ModelPool(device), recipe=recipe, settings=settings, strict=strict
        )
        caption = context.recipe.caption
        if caption.reasoning:
            raise RecipeError(
                "reference captions hold no reasoning to learn from. Train and caption with "
                "--set caption.reasoning=false."
            )
        name = caption.model or SMALL_VISION_MODEL
        tuner = Tuner(name, caption.revision, choose_runtime(device), four_bit=four_bit)
        examples = list(_examples(context, truth, images, sees=tuner.sees))
        # The models that wrote the evidence give up their memory before training starts.
        context.models = ModelPool()
        losses = tuner.tune(examples, Schedule(**schedule), out)
    except EventaError as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"The loss went from {losses[0]:.3f} to {losses[-1]:.3f} in {len(losses)} steps.")


def _make_room(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out} cannot be made a folder: {error.strerror}.") from error
    if any(out.iterdir()):
        raise InputError(f"{out} is not empty. Name a new folder.")


class _Recorder:
    """A captioner that keeps what it is asked."""

    request: CaptionRequest

    def caption(self, request: CaptionRequest) -> str:
        self.request = request
        return "Recorded."


def _examples(
    context: SearchContext, truth: Path, images: Path | None, *, sees: bool
) -> Iterator[Example]:
    references = {row.id: row.text for row in read_labelled_queries(truth)}
    queries = read_caption_queries(truth, images)
    if not queries:
        raise InputError(f"{truth} has no captions.")
    # Writing the evidence can take hours, so a wrong row is found first.
    for query in queries:
        if query.article_id is None:
            raise InputError(f"{truth}: caption {query.id} has no article.")
        context.article_row(query.article_id)
    pipeline, recorder = CaptionPipeline(context), _Recorder()
    prompts = Prompts(context.recipe.caption)
    for query in progress(queries, label="Writing prompts", unit="captions"):
        job = CaptionJob(query.article_id, open_photo(query.photo) if query.photo else None)
        pipeline.write([job], captioner=recorder, style=None, words=None)
        request = recorder.request if sees else replace(recorder.request, photo=None)
        question = prompts.question("caption", request)
        photo = query.photo if sees else None
        yield Example(replace(question, photo=None), references[query.id], photo)


if __name__ == "__main__":
    main()
