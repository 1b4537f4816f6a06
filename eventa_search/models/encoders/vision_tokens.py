"""A vision transformer that transformers loads."""

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel

from eventa_search.models.encoders.torch_modules import Normalise
from eventa_search.models.hub.loading import loading
from eventa_search.recipes.stages import VisionStage


class VisionTokens(torch.nn.Module):
    """Gives each photo's first token, and then its patches."""

    def __init__(self, stage: VisionStage) -> None:
        super().__init__()
        with loading(stage.model, stage.revision) as source:
            model = AutoModel.from_pretrained(source.path, dtype=torch.float32, **source.options)
            colours = AutoImageProcessor.from_pretrained(source.path, **source.options)
            self.tower = getattr(model, "vision_model", None) or getattr(
                model, "vision_tower", model
            )
            self.normalise = Normalise(colours.image_mean, colours.image_std)
            self._patches = (stage.size // int(np.max(self.tower.config.patch_size))) ** 2

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        tokens = self.tower(pixel_values=self.normalise(pixels)).last_hidden_state
        # Any registers come between the two.
        return torch.cat([tokens[:, :1], tokens[:, -self._patches :]], dim=1)
