"""A picture of a proof: the query beside the original, with what they share and what differs."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eventa_search.hits import Box, Proof

_PANEL = (800, 600)
_MARGIN, _HEADING = 16, 40
_OUTLINE, _POINT, _LINE = (255, 214, 0, 255), (0, 230, 118, 255), (0, 230, 118, 130)
_ALTERED, _GROUND = (255, 45, 60, 255), (24, 24, 24)

_Box = tuple[int, int, int, int]
_Points = tuple[tuple[float, float], ...]


def draw_proof(query: Image.Image, original: Image.Image, proof: Proof) -> Image.Image:
    left, right = _fitted(query), _fitted(original)
    size = (
        left.width + right.width + 3 * _MARGIN,
        max(left.height, right.height) + _HEADING + _MARGIN,
    )
    page = Image.new("RGB", size, _GROUND)
    here = _place(page, left, _MARGIN, "Query, which differs in red" if proof.altered else "Query")
    there = _place(page, right, left.width + 2 * _MARGIN, "Archive photo")
    draw = ImageDraw.Draw(page, "RGBA")
    for start, end in proof.matches:
        ends = _inside(here, start), _inside(there, end)
        draw.line(ends, _LINE)
        for point in ends:
            draw.circle(point, 3, _POINT, "black")
    outlines = [(there, proof.outline, _OUTLINE), (here, _corners(proof.region), _OUTLINE)]
    for corners in map(_corners, proof.altered):
        outlines += [(here, corners, _ALTERED), (there, _on_original(corners, proof), _ALTERED)]
    for panel, outline, colour in outlines:
        points = [_inside(panel, corner) for corner in outline]
        draw.line([*points, *points[:2]], colour, 4, joint="curve")
    return page


def stacked(images: Sequence[Image.Image]) -> Image.Image:
    size = max(image.width for image in images), sum(image.height for image in images)
    page, top = Image.new("RGB", size, _GROUND), 0
    for image in images:
        page.paste(image, (0, top))
        top += image.height
    return page


def _corners(box: Box) -> _Points:
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def _on_original(points: _Points, proof: Proof) -> _Points:
    mapped = np.pad(points, ((0, 0), (0, 1)), constant_values=1) @ np.transpose(proof.homography)
    return tuple((x, y) for x, y in (mapped[:, :2] / mapped[:, 2:]).clip(0, 1).tolist())


def _fitted(image: Image.Image) -> Image.Image:
    scale = min(_PANEL[0] / image.width, _PANEL[1] / image.height)
    return image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))


def _place(page: Image.Image, image: Image.Image, left: int, heading: str) -> _Box:
    page.paste(image, (left, _HEADING))
    ImageDraw.Draw(page).text((left, 10), heading, "white", ImageFont.load_default(20))
    return left, _HEADING, image.width, image.height


def _inside(box: _Box, point: tuple[float, float]) -> tuple[float, float]:
    return box[0] + point[0] * box[2], box[1] + point[1] * box[3]
