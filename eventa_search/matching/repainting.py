"""Explaining the differences between a copy and its aligned original: colour, blur and paint."""

import cv2
import numpy as np

from eventa_search.arrays import Floats, Mask

LEGIBLE_BLURS, HEAVY_BLURS = (0.6, 1.0, 1.5, 2.2), (3.2, 4.5, 6.3)
_GRAIN = 0.8
_MOST_SAMPLES = 5000
_KNEES = (0, 25, 60, 110, 160, 200, 230)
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


def equally_sharp(
    copy: Floats, original: Floats, seen: Mask, blurs: tuple[float, ...]
) -> tuple[Floats, Floats, float]:
    """Both without their grain, and the sharper blurred until it is most like the other.

    The number is the blur that the original needed.
    """
    details = [blurred(grey(x), _GRAIN) - blurred(grey(x), 4.0) for x in (copy, original)]

    def likeness(sigmas: tuple[float, float]) -> float:
        a, b = (blurred(x, sigma)[seen] for x, sigma in zip(details, sigmas, strict=True))
        return float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))

    choices = [(0.0, 0.0), *((0.0, s) for s in blurs), *((s, 0.0) for s in LEGIBLE_BLURS)]
    best = max(choices, key=likeness)
    here, there = np.hypot(best, _GRAIN)
    return blurred(copy, here), blurred(original, there), best[1]


def recoloured(original: Floats, copy: Floats, shared: Mask) -> Floats:
    """The original in the copy's colours, by one fit that discounts whatever was pasted on."""
    colour = original / 128 - 1
    light = grey(colour)[..., None]
    terms = np.dstack([colour, colour * light, light * light * light, np.ones_like(light)])
    sample = np.flatnonzero(shared)[:: max(7, shared.size // _MOST_SAMPLES)]
    mix = _robust_mix(*(values.reshape(shared.size, -1)[sample] for values in (terms, copy)))
    return (terms @ mix).clip(0, 255)


def retoned(original: Floats, copy: Floats, shared: Mask) -> Floats:
    """As `recoloured`, but closer: it follows clipped tones, shifted hues and a vignette too."""
    rough = recoloured(original, copy, shared)
    colour = original / 128 - 1
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, n, dtype=np.float32) for n in shared.shape), indexing="ij"
    )
    light = grey(rough) / 128
    # Hue and saturation are defined by the largest and the smallest channel.
    planes = cv2.split(colour)
    extremes = [np.maximum.reduce(planes), np.minimum.reduce(planes)]
    common = [*planes, *extremes, *(light * p for p in (x, y, x * x + y * y)), np.ones_like(x)]
    common += [a * b for n, a in enumerate(planes) for b in planes[n:]]
    sample = np.flatnonzero(shared)[::23]
    # The last rows are filled for each channel in turn.
    terms = np.stack([*common, *(light for _ in _KNEES)]).reshape(-1, shared.size)
    error = np.linalg.norm((copy - rough).reshape(-1, 3)[sample], axis=1, keepdims=True)
    channels = []
    for guess, wanted in zip(cv2.split(rough), cv2.split(copy), strict=True):
        for row, knee in enumerate(_KNEES, len(common)):
            terms[row] = np.maximum(guess.ravel() - knee, 0) / 128
        mix = _robust_mix(terms[:, sample].T, wanted.reshape(-1, 1)[sample], error)
        channels.append((mix.T @ terms).reshape(shared.shape))
    return cv2.merge(channels).clip(0, 255)


def _robust_mix(terms: Floats, targets: Floats, error: Floats | None = None) -> Floats:
    """Least squares that discounts large errors, starting from those of an earlier fit."""
    # The terms of a grey picture are nearly the same, which single precision cannot tell apart.
    terms, ridge = terms.astype(float), 0.01 * np.eye(terms.shape[1])
    for _ in range(6):
        weighted = terms
        if error is not None:
            weighted = terms / (1 + (error / (np.median(error) + 3)) ** 2) ** 2
        mix = np.linalg.solve(weighted.T @ terms + ridge, weighted.T @ targets)
        error = np.linalg.norm(terms @ mix - targets, axis=1, keepdims=True)
    return mix.astype(np.float32)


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
