"""Vision transformers such as DINOv2: a vector for a photo, and one for each of its patches."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

from eventa_search.arrays import Floats
from eventa_search.models.hub.loading import loading
from eventa_search.models.runtime import Batcher, Runtime
from eventa_search.recipes.stages import VisionStage

Pixels = NDArray[np.uint8]


class VisionEncoder:
    """Encodes the whole photo squeezed into a square, so that stretching it changes nothing."""

    def __init__(self, stage: VisionStage, runtime: Runtime) -> None:
        self.input_size = stage.size
        self._pooling = stage.pooling
        self._runtime = runtime
        self._batcher = Batcher(stage.model, runtime)
        with loading(stage.model, stage.revision) as source:
            model = AutoModel.from_pretrained(source.path, dtype=torch.float32, **source.options)
            colours = AutoImageProcessor.from_pretrained(source.path, **source.options)
            tower = getattr(model, "vision_model", None) or getattr(model, "vision_tower", model)
            self._model = tower.eval().to(runtime.device)
            self._side = stage.size // int(np.max(self._model.config.patch_size))
            self._mean, self._spread = (
                255 * torch.tensor(values, device=runtime.device).view(3, 1, 1)
                for values in (colours.image_mean, colours.image_std)
            )

    def prepare(self, image: Image.Image) -> Pixels:
        """The model's input for an RGB image. Threads may call this at once."""
        square = (self.input_size, self.input_size)
        return np.asarray(image.resize(square, Image.Resampling.BICUBIC, reducing_gap=3))

    def encode(self, prepared: Sequence[Pixels]) -> Floats:
        """One raw vector a photo."""
        return self._run(prepared, self._pool)

    def encode_patches(self, prepared: Sequence[Pixels]) -> Floats:
        """For each photo, a raw vector a patch, in reading order."""
        return self._run(prepared, self._patches)

    def _run(
        self, prepared: Sequence[Pixels], read: Callable[[torch.Tensor], torch.Tensor]
    ) -> Floats:
        def run(batch: Sequence[Pixels]) -> Floats:
            pixels = torch.from_numpy(np.stack(batch)).to(self._runtime.device).permute(0, 3, 1, 2)
            tokens = self._model(pixel_values=(pixels - self._mean) / self._spread)
            return read(tokens.last_hidden_state.float()).cpu().numpy()

        outputs = self._batcher.map(run, prepared)
        return np.concatenate(outputs) if outputs else np.empty((0, 0), np.float32)

    def _patches(self, tokens: torch.Tensor) -> torch.Tensor:
        # The class token and any registers come first.
        return tokens[:, -(self._side**2) :]

    def _pool(self, tokens: torch.Tensor) -> torch.Tensor:
        grid = self._patches(tokens).unflatten(1, (self._side, self._side))
        middle = slice(self._side // 4, math.ceil(3 * self._side / 4))
        parts = {
            "cls": tokens[:, 0],
            "mean": grid.mean((1, 2)),
            "centre": grid[:, middle, middle].mean((1, 2)),
        }
        return torch.cat([parts[name] for name in self._pooling], dim=1)
