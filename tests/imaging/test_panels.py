import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from eventa_search.imaging.panels import find_panels
from eventa_search.imaging.views import View
from eventa_search.matching.geometry import transform
from tests.support.samples.tracing import copy_of, photo

NAMES = ("cat", "coffee", "motorcycle", "astronaut")
LAYOUTS = {
    "grid": [(x, y, x + 300, y + 300) for y in (0, 300) for x in (0, 300)],
    "gutters": [(0, 0, 296, 600), (304, 0, 600, 296), (304, 304, 600, 600)],
    "feed": [(40, 50, 400, 270), (40, 340, 400, 560)],
    "staggered": [(20, 20, 320, 220), (360, 120, 590, 420), (60, 330, 330, 580)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_picture_is_cut_out(layout):
    page, boxes = Image.new("RGB", (600, 600), "white"), LAYOUTS[layout]
    for top in range(0, 600, 24) if layout in ("feed", "staggered") else ():
        ImageDraw.Draw(page).text((10, top), "look at this " * 12, "black")
    for name, (left, top, right, bottom) in zip(NAMES, boxes, strict=False):
        page.paste(ImageOps.fit(photo(name), (right - left, bottom - top)), (left, top))
    found = [transform(v.corners[::2], v.to_photo).ravel() for v in find_panels(View.of(page))]
    assert len(found) == len(boxes)
    assert all(np.abs(np.subtract(found, box)).max(axis=1).min() < 8 for box in boxes)


@pytest.mark.parametrize("edits", [(), ("screenshot",), ("border", "overlay")])
def test_one_picture_has_no_panels(edits):
    assert [find_panels(View.of(copy_of(name, *edits))) for name in NAMES] == [[]] * 4
