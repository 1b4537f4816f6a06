"""Batches that fit in a device's memory."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from eventa_search.errors import ModelError
from eventa_search.models.runtime.device import Runtime

BatchT = TypeVar("BatchT", bound=Sequence[Any])
ResultT = TypeVar("ResultT")

logger = logging.getLogger(__name__)


class Batcher:
    """Runs one model over batches, which halve for good whenever the device's memory runs out."""

    def __init__(self, name: str, runtime: Runtime) -> None:
        self.size = runtime.batch_size
        self._name = name
        self._runtime = runtime

    def map(self, run: Callable[[BatchT], ResultT], items: BatchT) -> list[ResultT]:
        """One result a batch, in order. `run` is called under `Runtime.inference`."""
        import torch

        results: list[ResultT] = []
        done = 0
        while done < len(items):
            batch: Any = items[done : done + self.size]
            try:
                with self._runtime.inference():
                    results.append(run(batch))
                done += len(batch)
                continue
            except (MemoryError, RuntimeError) as error:
                if not _is_out_of_memory(error):
                    raise
            # Only out here is the traceback gone, and with it the failed batch's tensors.
            torch.cuda.empty_cache()
            if len(batch) == 1:
                raise ModelError(
                    f"model {self._name} ran out of memory on {self._runtime.device} with a single "
                    "input. Free some memory, or choose another device or a smaller model."
                )
            self.size = len(batch) // 2
            logger.info("Model %s ran out of memory. Batches are now of %d.", self._name, self.size)
        return results


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has an exception of its own. The CPU's raises a plain RuntimeError.
    signs = ("out of memory", "can't allocate memory", "not enough memory", "_ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)
