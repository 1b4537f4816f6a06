"""How a photo is brought to a model's square. This needs no torch."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Square:
    """`fit` is open_clip's: squash the photo, crop it to its shortest side, or pad the longest."""

    side: int
    fit: Literal["squash", "shortest", "longest"] = "squash"
    resampling: int = Image.Resampling.BICUBIC

    def pixels(self, image: Image.Image) -> Pixels:
        size, method = (self.side, self.side), Image.Resampling(self.resampling)
        if self.fit == "squash":
            return np.asarray(image.resize(size, method, reducing_gap=3))
        fit = ImageOps.fit if self.fit == "shortest" else ImageOps.pad
        return np.asarray(fit(image, size, method))


def probe_photo() -> Image.Image:
    """The fixed input by which a model of photos is recognised."""
    y, x = np.mgrid[:256, :256]
    disc = 255 * (np.hypot(x - 96, y - 128) < 64)
    return Image.fromarray(np.dstack([disc, x, 255 * ((x // 32 + y // 32) % 2)]).astype(np.uint8))
