"""A torch module on a device, run in batches."""

from collections.abc import Sequence

import numpy as np
import torch

from eventa_search.arrays import Floats
from eventa_search.models.runtime.batching import Batcher
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.gathering import Gathering
from eventa_search.models.runtime.session import Input


class TorchNetwork:
    def __init__(self, name: str, module: torch.nn.Module, runtime: Runtime) -> None:
        self._device = runtime.device
        self._module = module.eval().to(self._device)
        self._batcher = Batcher(name, runtime)
        self._gathered = Gathering(self._run_all)

    def run(self, inputs: Sequence[Input]) -> Floats:
        return self._gathered(inputs)

    def _run_all(self, inputs: Sequence[Input]) -> Floats:
        outputs = self._batcher.map(self._run_batch, inputs)
        return np.concatenate(outputs) if outputs else np.empty((0, 0), np.float32)

    def _run_batch(self, batch: Sequence[Input]) -> Floats:
        values = torch.from_numpy(np.stack(batch)).to(self._device)
        return self._module(values).float().cpu().numpy()
