"""Where a model runs, and in what precision.

Importing this module does not import torch, which a model in int8 never needs.
"""

import ctypes
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from eventa_search.errors import InputError
from eventa_search.models.hub.loading import first_sentence

if TYPE_CHECKING:
    import torch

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

    def arithmetic(self) -> dict[str, str | None]:
        """What converted networks and torch's compute in. None is for those that did not run."""
        on_torch = str(self.precision).removeprefix("torch.") if "torch" in sys.modules else None
        is_converted = self.prefers_int8 and "onnxruntime" in sys.modules
        return {"converted": "int8" if is_converted else None, "torch": on_torch}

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


def choose_runtime(device: str | None = None) -> Runtime:
    """Use a GPU if there is any, and the fastest sound precision, unless told otherwise."""
    asked = os.environ.get(PRECISION_VARIABLE) or None
    if asked not in (None, *_PRECISIONS):
        raise InputError(f"{PRECISION_VARIABLE} is {asked!r}. Use one of {', '.join(_PRECISIONS)}.")
    if device == "cpu" or not (device or _has_gpu_driver()):
        return Runtime("cpu", asked)
    import torch

    try:
        chosen = torch.device(device or _best_device())
        torch.empty(1, device=chosen)
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"device {device!r} cannot be used: {first_sentence(error)} Try cpu, cuda or mps."
        ) from error
    return Runtime(str(chosen), asked)


def _has_gpu_driver() -> bool:
    """False only where torch, which takes seconds to import, would find no GPU."""
    if sys.platform == "darwin":
        return platform.machine() == "arm64"
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"))
    return Path("/dev/kfd").exists()


def _best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def _fastest_float(device: "torch.device") -> str:
    import torch

    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    return "bf16" if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported() else "fp32"


def _use_one_thread() -> None:
    if limit := getattr(sys.modules.get("torch"), "set_num_threads", None):
        limit(1)


# OpenMP's threads do not survive a fork, and a child that waited for them would hang.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_use_one_thread)
