"""Where a model runs, and in what precision.

Importing this module does not import torch, which a model in int8 never needs.
"""

import ctypes
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from eventa_search.errors import InputError, ModelError
from eventa_search.models.hub.loading import first_sentence

if TYPE_CHECKING:
    import torch

BatchT = TypeVar("BatchT", bound=Sequence[Any])
ResultT = TypeVar("ResultT")

logger = logging.getLogger(__name__)

PRECISION_VARIABLE = "EVENTA_PRECISION"
_TORCH_TYPES = {"fp32": "float32", "bf16": "bfloat16", "fp16": "float16"}
_PRECISIONS = (*_TORCH_TYPES, "int8")
# Small batches stay in a CPU's cache and waste less on padding.
_CPU_BATCH, _GPU_BATCH = 8, 128


class Runtime:
    """A device, and the precision that the caller asked for, if any."""

    def __init__(self, device: str, asked_precision: str | None) -> None:
        self.device_name = device
        self._asked = asked_precision

    @property
    def on_cpu(self) -> bool:
        return self.device_name.partition(":")[0] == "cpu"

    @property
    def prefers_int8(self) -> bool:
        return self.on_cpu and self._asked in (None, "int8")

    @property
    def batch_size(self) -> int:
        return _CPU_BATCH if self.on_cpu else _GPU_BATCH

    @cached_property
    def device(self) -> "torch.device":
        import torch

        return torch.device(self.device_name)

    @cached_property
    def precision(self) -> "torch.dtype":
        """The type of torch's matrix products."""
        import torch

        name = self._asked if self._asked in _TORCH_TYPES else _fastest_float(self.device)
        return getattr(torch, _TORCH_TYPES[name])

    @contextmanager
    def inference(self) -> Iterator[None]:
        """Weights stay in fp32, and their matrix products run in `precision`."""
        import torch

        reduced = self.precision != torch.float32
        with (
            torch.inference_mode(),
            torch.autocast(self.device.type, self.precision if reduced else None, enabled=reduced),
        ):
            yield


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


def choose_runtime(device: str | None = None) -> Runtime:
    """Use CUDA if there is any, and the fastest sound precision, unless told otherwise."""
    asked = os.environ.get(PRECISION_VARIABLE) or None
    if asked not in (None, *_PRECISIONS):
        raise InputError(f"{PRECISION_VARIABLE} is {asked!r}. Use one of {', '.join(_PRECISIONS)}.")
    if device == "cpu" or not (device or _has_gpu_driver()):
        return Runtime("cpu", asked)
    import torch

    try:
        chosen = torch.device(device or ("cuda" if torch.cuda.is_available() else "cpu"))
        torch.empty(1, device=chosen)
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"device {device!r} cannot be used: {first_sentence(error)} Try cpu or cuda."
        ) from error
    return Runtime(str(chosen), asked)


def cpu_threads() -> int:
    """How many threads may compute at once: torch's number, or the one that it would take."""
    if count := getattr(sys.modules.get("torch"), "get_num_threads", None):
        return int(count())
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0]
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _has_gpu_driver() -> bool:
    """False only where torch, which takes seconds to import, would find no CUDA or ROCm."""
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"))
    return Path("/dev/kfd").exists()


def _fastest_float(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA's allocator has an exception of its own. The CPU's raises a plain RuntimeError.
    signs = ("out of memory", "can't allocate memory", "not enough memory", "_ALLOC_FAILED")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def _use_one_thread() -> None:
    if limit := getattr(sys.modules.get("torch"), "set_num_threads", None):
        limit(1)


# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_use_one_thread)
