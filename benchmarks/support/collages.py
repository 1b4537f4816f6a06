"""Queries made of several photos, with the box that each was put in."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

Box = tuple[int, int, int, int]
# Each layout's page, and its cells as left, top, width and height.
LAYOUTS: dict[str, tuple[tuple[int, int], list[Box]]] = {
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
    """The boxes are left, top, right and bottom, in shares of the collage."""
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
