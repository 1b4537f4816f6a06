"""Collages and feeds made of an archive's photos: how many of their pictures are traced.

IMAGES is the photo folder of INDEX, whose files are named by their ids.
"""

import io
import random
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.support.tables import print_table
from eventa_search import Searcher
from eventa_search.hits import Box
from eventa_search.imaging.boxes import mostly_overlap
from eventa_search.imaging.decode import open_photo

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
# Each layout's page, and its cells as left, top, width and height.
LAYOUTS: dict[str, tuple[tuple[int, int], list[tuple[int, int, int, int]]]] = {
    "side by side": ((900, 400), [(0, 0, 450, 400), (450, 0, 450, 400)]),
    "stacked": ((520, 700), [(0, 0, 520, 350), (0, 350, 520, 350)]),
    "grid of four": ((900, 600), [(x, y, 450, 300) for y in (0, 300) for x in (0, 450)]),
    "with gutters": (
        (900, 560),
        [(0, 0, 500, 560), (508, 0, 392, 276), (508, 284, 392, 276)],
    ),
    "feed": ((500, 1400), [(30, 110 + 450 * n, 440, 290) for n in range(3)]),
}


def collage(layout: str, photos: Sequence[Image.Image]) -> tuple[Image.Image, list[Box]]:
    size, cells = LAYOUTS[layout]
    page = Image.new("RGB", size, "white")
    for top in range(10, size[1], 26) if layout == "feed" else ():
        line = "Look at what happened here this morning, and share it"
        ImageDraw.Draw(page).text((30, top), line, "black", ImageFont.load_default(17))
    for photo, (left, top, *cell) in zip(photos, cells, strict=False):
        page.paste(ImageOps.fit(photo, (cell[0], cell[1])), (left, top))
    file = io.BytesIO()
    page.resize((size[0] * 5 // 6, size[1] * 5 // 6)).save(file, "JPEG", quality=75)
    boxes = [np.divide((x, y, x + w, y + h), size * 2).tolist() for x, y, w, h in cells]
    return Image.open(file).convert("RGB"), boxes


@click.command(help=__doc__)
@click.argument("images", type=FOLDER)
@click.argument("index", type=FOLDER)
@click.option("--count", default=10, show_default=True, help="Collages of each layout.")
def main(images: Path, index: Path, count: int) -> None:
    files, rng, table = sorted(images.iterdir()), random.Random(1), []
    with Searcher(index, recipe="default") as searcher:
        for layout, (_, cells) in LAYOUTS.items():
            chosen = [rng.sample(files, len(cells)) for _ in range(count)]
            made = [collage(layout, [*map(open_photo, some)]) for some in chosen]
            traces = searcher.batch_search_by_image([image for image, _ in made])
            found = [
                any(
                    hit.image_id == file.stem and mostly_overlap(picture.region, box)
                    for picture in hits.pictures
                    for hit in picture.copies
                )
                for some, (_, boxes), hits in zip(chosen, made, traces, strict=True)
                for file, box in zip(some, boxes, strict=True)
            ]
            table.append([layout, len(found), sum(found), sum(hits.differs for hits in traces)])
    print_table(["Layout", "Pictures", "Verified in their place", "Collages said to differ"], table)


if __name__ == "__main__":
    main()
