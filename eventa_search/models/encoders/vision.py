"""Vision transformers such as DINOv2: a vector for a photo, and one for each of its patches."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats
from eventa_search.models.encoders.converted import PROBE, open_int8
from eventa_search.models.encoders.photo_input import Pixels, Square, probe_photo
from eventa_search.models.runtime.cache import GRAPH
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.session import Network, Session
from eventa_search.recipes.stages import VisionStage


class _Model(NamedTuple):
    """The network gives a photo's class token, and then its patches in reading order."""

    network: Network
    probe_tokens: Floats | None = None


class VisionEncoder:
    """Encodes the whole photo squeezed into a square, so that stretching it changes nothing."""

    def __init__(self, stage: VisionStage, runtime: Runtime) -> None:
        self.input_size = stage.size
        self._pooling = stage.pooling
        self._model = open_int8(stage, "patches", runtime, _in_int8) or _on_torch(stage, runtime)
        self._step = 4 * runtime.batch_size

    def prepare(self, image: Image.Image) -> Pixels:
        """The model's input for an RGB image. Threads may call this at once."""
        return Square(self.input_size).pixels(image)

    def encode(self, prepared: Sequence[Pixels]) -> Floats:
        """One raw vector a photo."""
        # A photo's tokens are a hundred times the size of its vector.
        steps = (prepared[n : n + self._step] for n in range(0, len(prepared), self._step))
        vectors = [self._pool(self._model.network.run(step)) for step in steps]
        return np.concatenate(vectors) if vectors else np.empty((0, 0), np.float32)

    def encode_patches(self, prepared: Sequence[Pixels]) -> Floats:
        """For each photo, a raw vector a patch, in reading order."""
        return self._model.network.run(prepared)[:, 1:]

    def probe(self) -> Floats:
        if self._model.probe_tokens is None:
            return self.encode([self.prepare(probe_photo())])[0]
        return self._pool(self._model.probe_tokens)[0]

    def _pool(self, tokens: Floats) -> Floats:
        side = math.isqrt(tokens.shape[1] - 1)
        grid = tokens[:, 1:].reshape(len(tokens), side, side, -1)
        middle = slice(side // 4, math.ceil(3 * side / 4))
        parts = {
            "cls": tokens[:, 0],
            "mean": grid.mean(axis=(1, 2)),
            "centre": grid[:, middle, middle].mean(axis=(1, 2)),
        }
        return np.concatenate([parts[name] for name in self._pooling], axis=1)


def _in_int8(folder: Path) -> _Model:
    return _Model(Session(folder / GRAPH), np.load(folder / PROBE))


def _on_torch(stage: VisionStage, runtime: Runtime) -> _Model:
    from eventa_search.models.encoders.vision_tokens import VisionTokens
    from eventa_search.models.runtime.torch_network import TorchNetwork

    return _Model(TorchNetwork(stage.model, VisionTokens(stage), runtime))
