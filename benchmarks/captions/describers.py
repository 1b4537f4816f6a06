"""Two ways to say what a photo shows: phrases that `clip` ranks, and a vision-language model.

TRUTH holds captions of the photos in IMAGES, which are named by its rows' ids. A description is
judged by a text encoder, which neither way uses: by its cosine to its photo's caption, and by that
caption's rank among all. The descriptions are written to WORK, to be read beside the photos.
"""

import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np
from PIL.Image import Image

from eventa_search.archive.queries import read_labelled_queries
from eventa_search.arrays import unit_length
from eventa_search.captioning.frames import without_opening
from eventa_search.captioning.seeing.sight import Sight
from eventa_search.captioning.seeing.vocabulary import Vocabulary
from eventa_search.imaging.decode import open_photo
from eventa_search.models.chat.pooled import local_chat_model
from eventa_search.models.chat.protocol import Question
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.caption import SMALL_TEXT_ENCODER, SMALL_VISION_MODEL
from eventa_search.recipes.loading import load_recipe
from eventa_search.recipes.stages import ClipStage, TextStage

_PROMPT, _TOKENS = "Describe this photo in one short sentence.", 40


@click.command(help=__doc__)
@click.argument("truth", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("images", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, path_type=Path))
@click.option("--recipe", default="default", show_default=True, help="Gives the clip stage.")
@click.option("--model", default=SMALL_VISION_MODEL, show_default=True)
@click.option("--photos", default=20, show_default=True)
def main(truth: Path, images: Path, work: Path, recipe: str, model: str, photos: int) -> None:
    rows, models = read_labelled_queries(truth), ModelPool()
    judge = models.encoder(TextStage(model=SMALL_TEXT_ENCODER))
    captions = unit_length(judge.encode_passages([row.text for row in rows]))
    describers = {"Phrases": _by_phrases(models, recipe), model: _by_model(models, model)}
    work.mkdir(parents=True, exist_ok=True)
    print("| Describer | Cosine | MRR | Words | Median seconds |\n|---|---|---|---|---|")
    for name, describe in describers.items():
        texts, seconds = [], []
        for row in rows[:photos]:
            photo, start = open_photo(images / f"{row.id}.jpg"), time.perf_counter()
            texts.append(describe(photo))
            seconds.append(time.perf_counter() - start)
        lines = (f"{row.id}\t{text}\n" for row, text in zip(rows, texts, strict=False))
        (work / f"{Path(name).name}.tsv").write_text("".join(lines), encoding="utf-8")
        cosines = unit_length(judge.encode_passages(texts)) @ captions.T
        ranks = (cosines >= cosines.diagonal()[:, None]).sum(axis=1)
        words = np.mean([len(text.split()) for text in texts])
        figures = f"{cosines.diagonal().mean():.3f} | {np.mean(1 / ranks):.3f} | {words:.0f}"
        print(f"| {name} | {figures} | {np.median(seconds):.2f} |", flush=True)


def _by_phrases(models: ModelPool, recipe: str) -> Callable[[Image], str]:
    stage = next(iter(load_recipe(recipe).stages_of(ClipStage).values()))
    encoder = models.encoder(stage)
    vocabulary = Vocabulary.encoded(encoder.encode_texts, models.probe(stage), stage.query_prompt)

    def describe(photo: Image) -> str:
        vector = unit_length(encoder.encode([encoder.prepare(photo)]))[0]
        return Sight(vector, encoder.encode_texts, vocabulary).description() or ""

    return describe


def _by_model(models: ModelPool, name: str) -> Callable[[Image], str]:
    """With one tile of the photo and a short answer, which is the quickest that it can run."""
    model = local_chat_model(models, name)
    return lambda photo: without_opening(
        model.answer(Question("", _PROMPT, photo, _TOKENS)).text.strip()
    )


if __name__ == "__main__":
    main()
