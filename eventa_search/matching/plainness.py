"""Telling a photograph from marks on a plain ground.

Any number of pictures can share lettering, rules, a logo or a frame, so those prove little.
"""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask
from eventa_search.imaging.framing import Pixels
from eventa_search.matching.repainting import blurred, grown

TEXTURE_SIDE = 256
_GROUND_WINDOW, _FINE_PRINT = 15, np.ones((7, 7))
_LEAST_EVENNESS, _LEAST_UNEVEN_GROUND = 0.15, 0.25
# Detail is compared in windows, so agreement reaches a little beyond what causes it.
_SPILL = 3
_LEAST_TEXTURE = 0.11

_SHAPE_SIDE, _THICKEST_STROKE, _FAINTEST_EDGE = 96, 11, 12
_CELLS = 4

_BLANK_SIDE, _FAINTEST_MARK, _LEAST_MARKED = 176, 4, 0.004


def is_blank(pixels: Pixels) -> bool:
    """Whether there is nothing but one colour or a gradient, with grain or a speck."""
    tone = cv2.resize(pixels, (_BLANK_SIDE,) * 2, interpolation=cv2.INTER_AREA).astype(np.float32)
    detail = np.abs(blurred(tone, 1.0) - blurred(tone, 3.0)).max(axis=2)
    return bool((detail > _FAINTEST_MARK).mean() < _LEAST_MARKED)


def shares_a_photograph(original: Pixels, agreeing: Mask, pasted: Mask | None = None) -> bool:
    """Whether the detail that agrees includes a photograph's texture, in the middle too.

    A frame, a letterhead or a caption bar may be a photograph, but it keeps to the edges.
    `original` is the overlap with `TEXTURE_SIDE` squared pixels, and the masks are of any size. The
    part of the middle that is `pasted` over is not asked to agree.
    """
    height, width = original.shape[:2]
    agrees = cv2.resize((~grown(~agreeing, _SPILL)).astype(np.uint8), (width, height)) > 0
    evidence = agrees & _textured(original)
    visible = 1.0 if pasted is None else 1 - _middle(pasted).mean()
    return bool(
        evidence.mean() >= _LEAST_TEXTURE and _middle(evidence).mean() >= _LEAST_TEXTURE * visible
    )


def has_broad_shapes(pixels: Pixels) -> bool:
    """Whether half of a picture, and most of its middle, has shapes thicker than lettering."""
    cells = _shaped_cells(pixels)
    return bool(cells.mean() >= 0.5 and _middle(cells).mean() > 0.5)


def _textured(pixels: Pixels) -> Mask:
    """Where most pixels depart from the tone around them. Among marks only a few do."""
    tone = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    departure = _departure(tone)
    usual, mean = cv2.medianBlur(departure, 2 * _GROUND_WINDOW + 1), _around(departure)
    # Fine print is dense, but its lightest or its darkest tone is the paper throughout.
    grounds = (
        cv2.morphologyEx(tone, how, _FINE_PRINT) for how in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN)
    )
    light, dark = (_around(_departure(ground)) for ground in grounds)
    is_even = usual > _LEAST_EVENNESS * mean
    return is_even & (np.minimum(light, dark) > _LEAST_UNEVEN_GROUND * mean)


def _departure(tone: Pixels) -> Pixels:
    return cv2.absdiff(tone, cv2.medianBlur(tone, _GROUND_WINDOW))


def _around(values: Pixels) -> Floats:
    return cv2.blur(values.astype(np.float32), (2 * _GROUND_WINDOW + 1,) * 2)


def _shaped_cells(pixels: Pixels) -> Mask:
    """The cells of a coarse grid that still hold an edge once lettering is wiped away."""
    small = cv2.resize(pixels, (_SHAPE_SIDE,) * 2, interpolation=cv2.INTER_AREA)
    wiped = cv2.medianBlur(small, _THICKEST_STROKE)
    edges = cv2.morphologyEx(wiped, cv2.MORPH_GRADIENT, np.ones((3, 3))).max(axis=2)
    by_cell = (edges > _FAINTEST_EDGE).reshape(_CELLS, -1, _CELLS, _SHAPE_SIDE // _CELLS)
    return by_cell.mean(axis=(1, 3)) > 0.05


def _middle(mask: Mask) -> Mask:
    down, across = (side // 4 for side in mask.shape)
    return mask[down:-down, across:-across]
