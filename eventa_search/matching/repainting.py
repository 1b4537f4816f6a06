"""Explaining the differences between a copy and its aligned original: colour, blur and paint."""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask

_BLURS = (0.0, 1.0, 1.7, 2.6, 3.8)
_MOST_PAINT_COLOURS = 4
_SAME_PAINT = 35


def grey(pixels: Floats) -> Floats:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def blurred(pixels: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(pixels, (0, 0), sigma) if sigma else pixels


def grown(mask: Mask, reach: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)) > 0


def blur_of(copy: Floats, original: Floats, shared: Mask) -> float:
    """The blur under which the original's fine detail correlates best with the copy's."""
    seen, sharp = (blurred(grey(x), 1.0) - blurred(grey(x), 3.0) for x in (copy, original))
    window = (17, 17)
    energy = cv2.blur(seen**2, window)

    def correlation(sigma: float) -> float:
        soft = blurred(sharp, sigma)
        spread = np.sqrt(np.abs(energy * cv2.blur(soft**2, window)) + 0.01)
        return float((cv2.blur(seen * soft, window) / spread)[shared].mean())

    return max(_BLURS, key=correlation)


def recoloured(original: Floats, copy: Floats, shared: Mask) -> Floats:
    """The original in the copy's colours, by one fit that discounts whatever was pasted on."""
    colour = original / 128 - 1
    light = grey(colour)[..., None]
    terms = np.dstack([colour, colour * light, light * light * light, np.ones_like(light)])
    x, y = (values[shared][::7] for values in (terms, copy))
    weighted = x
    for _ in range(6):
        mix = np.linalg.solve(weighted.T @ x + 0.01 * np.eye(x.shape[1]), weighted.T @ y)
        error = np.linalg.norm(x @ mix - y, axis=1, keepdims=True)
        weighted = x / (1 + (error / (np.median(error) + 3)) ** 2) ** 2
    return (terms @ mix.astype(np.float32)).clip(0, 255)


def paint_on(copy: Floats, expected: Floats, shared: Mask) -> Mask:
    """Text, stickers and blank corners: wrong pixels that are flat, or of a foreign colour.

    Someone who moved between two frames is neither: they have shading, and are in both.
    """
    error = _distance(blurred(copy - expected, 0.7), np.zeros(3))
    wrong = shared & (error > 20 + 2.5 * np.median(error[shared]))
    spread = cv2.morphologyEx(grey(cv2.medianBlur(copy, 3)), cv2.MORPH_GRADIENT, np.ones((5, 5)))
    paint = grown(~grown(~(wrong & (spread < 6)), 1), 5)
    unexplained = wrong & ~paint
    for _ in range(_MOST_PAINT_COLOURS):
        if unexplained.sum() <= 0.004 * shared.sum():
            break
        colour = _commonest(copy[unexplained])
        coloured = unexplained & (_distance(copy, colour) < 1.3 * _SAME_PAINT)
        native = shared & (_distance(expected, colour) < _SAME_PAINT)
        if 2 * native.sum() < coloured.sum():
            paint |= grown(coloured, 2)
        unexplained &= ~grown(coloured, 2)
    return paint & shared


def _commonest(colours: Floats) -> Floats:
    sample = colours[:: len(colours) // 150 + 1]
    alike = _distance(sample[:, None], sample) < _SAME_PAINT
    return sample[alike[alike.sum(axis=1).argmax()]].mean(axis=0)


def _distance(colours: Floats, others: Floats) -> Floats:
    difference = colours - others.astype(np.float32)
    return np.sqrt(np.einsum("...c,...c", difference, difference))
