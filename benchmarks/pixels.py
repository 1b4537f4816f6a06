"""Find a caption's photo by pixels alone, with a recipe's `clip` stage and with open_clip as it is.

    python -m benchmarks.pixels WORK PHOTOS CAPTIONS...

CAPTIONS are truth files with a caption and a photo's id, such as one for each language. The two
systems encode the photos from their files in turns, and each ranks them with its own vectors.
Results are added to WORK/results.jsonl.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from PIL import Image

from benchmarks.speed_encoding import (
    EXISTING,
    OURS,
    PEER_PHOTO_BATCH,
    Encode,
    in_turns,
    our_encoder,
    reciprocal_ranks,
    report_all,
    speeds,
    stored_photos,
    vectors_of,
)
from benchmarks.support.speed_meter import Row
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.arrays import Floats, unit_length
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.models.hub.clip_files import load_open_clip
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.loading import load_recipe
from eventa_search.recipes.stages import ClipStage

PHOTOS_A_TURN = 64
CLIPSCORE_SCALE = 2.5


@click.command(help=__doc__)
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("photos", type=EXISTING)
@click.argument("captions", type=EXISTING, nargs=-1, required=True)
@click.option("--recipe", default="default", show_default=True)
@click.option("--named-only", is_flag=True, help="Leave out photos that no caption names.")
@click.option("--no-peer", is_flag=True, help="Leave out open_clip's defaults.")
def main(
    work: Path,
    photos: Path,
    captions: tuple[Path, ...],
    recipe: str,
    named_only: bool,
    no_peer: bool,
) -> None:
    labelled = {file.name: read_labelled_queries(file) for file in captions}
    named = {query.image_id for queries in labelled.values() for query in queries}
    folder = PhotoFolder(photos)
    names = [name for name in folder.files if not named_only or Path(name).stem in named]
    files = stored_photos(folder, names)
    distinct = list({file.digest: file for file in files}.values())
    places = {file.digest: place for place, file in enumerate(distinct)}
    place_of = {Path(file.id).stem: places[file.digest] for file in files}

    [stage], models = load_recipe(recipe).stages_of(ClipStage).values(), ModelPool()
    systems = {} if no_peer else {"open_clip": open_clip_defaults(stage)}
    systems[OURS] = our_encoder(stage, models), models.encoder(stage).encode_texts
    laps = in_turns({name: pair[0] for name, pair in systems.items()}, distinct, PHOTOS_A_TURN)
    rows = [] if no_peer else [{"work": "clip encoding"} | row for row in speeds(laps)]
    for file, queries in labelled.items():
        wanted = np.array([place_of[str(query.image_id)] for query in queries])
        for name, (_, encode_texts) in systems.items():
            texts = encode_texts([query.text for query in queries])
            row = {"work": f"pixels, {file}", "system": name, "model": stage.model}
            rows.append(row | quality(texts, vectors_of(laps[name]), wanted))
    report_all(work, *rows)


def open_clip_defaults(stage: ClipStage) -> tuple[Encode, Callable[[list[str]], Floats]]:
    """The model's own transform and tokenizer, which cuts a long text, and fp32."""
    model, transform, tokenizer = load_open_clip(stage.model, stage.pretrained)
    model.eval()

    def in_batches(encode: Callable[[list[Any]], torch.Tensor]) -> Encode:
        @torch.inference_mode()
        def run(items: list[Any]) -> Floats:
            starts = range(0, len(items), PEER_PHOTO_BATCH)
            return torch.cat([encode(items[n : n + PEER_PHOTO_BATCH]) for n in starts]).numpy()

        return run

    def photos(files: list[StoredPhoto]) -> torch.Tensor:
        return model.encode_image(
            torch.stack([transform(Image.open(str(f.file()))) for f in files])
        )

    return in_batches(photos), in_batches(lambda texts: model.encode_text(tokenizer(texts)))


def quality(texts: Floats, photos: Floats, wanted: Any) -> Row:
    ranks = reciprocal_ranks(texts, photos, np.arange(len(photos)), wanted)
    cosines = np.sum(unit_length(texts) * unit_length(photos[wanted]), axis=1)
    return {
        "queries": len(texts),
        "photos": len(photos),
        "MRR@10": round(float(ranks.mean()), 4),
        "R@1": round(float(np.mean(ranks == 1)), 4),
        "R@10": round(float(np.mean(ranks > 0)), 4),
        "CLIPScore": round(CLIPSCORE_SCALE * float(cosines.clip(0).mean()), 4),
    }


if __name__ == "__main__":
    main()
