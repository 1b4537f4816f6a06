"""Pieces that make a library's model into a module with one input and one output."""

from collections.abc import Callable, Sequence
from typing import Any

import torch


class Normalise(torch.nn.Module):
    """From photos as bytes, with colour last, to what a model was trained on."""

    def __init__(self, mean: Sequence[float], spread: Sequence[float]) -> None:
        super().__init__()
        self.register_buffer("mean", 255 * torch.tensor(mean).view(3, 1, 1))
        self.register_buffer("spread", 255 * torch.tensor(spread).view(3, 1, 1))

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.spread


class Calling(torch.nn.Module):
    """`call` as a module. `weights` is the module that it uses."""

    def __init__(self, weights: torch.nn.Module, call: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.weights, self._call = weights, call

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return self._call(self.weights, values)
