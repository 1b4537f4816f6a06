"""Keeping NumPy from taking the cores that the model and OpenCV need."""

import functools
import threading
from contextlib import ExitStack

from threadpoolctl import ThreadpoolController


class _SerialBlas:
    """Holds NumPy's BLAS to one thread while any search is inside.

    After each small product its other threads spin, taking cores from the model and OpenCV.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit.enter_context(_numpy_blas().limit(limits=1))
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.close()


@functools.cache
def _numpy_blas() -> ThreadpoolController:
    pools = ThreadpoolController().select(user_api="blas")
    files = [pool["filepath"] for pool in pools.info()]
    return pools.select(filepath=[file for file in files if "numpy" in file])


serial_blas = _SerialBlas()
