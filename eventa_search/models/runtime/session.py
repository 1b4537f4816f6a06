"""A graph in ONNX Runtime, run on one input at a time.

Activations are scaled by their range at each call. With one input a call, a vector does not depend
on what else was in the batch, and nothing is spent on padding.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from eventa_search.arrays import Floats
from eventa_search.parallel import in_threads

# ONNX Runtime reports its use to Microsoft unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

INPUT = "input"
Input = NDArray[Any]


class Network(Protocol):
    def run(self, inputs: Sequence[Input]) -> Floats:
        """The output for each input, stacked. Threads may call this at once."""


class Session:
    def __init__(self, graph: Path) -> None:
        self._session = open_session(graph)

    def run(self, inputs: Sequence[Input]) -> Floats:
        outputs = in_threads(self._run_one, inputs)
        return np.concatenate(outputs) if outputs else np.empty((0, 0), np.float32)

    def _run_one(self, values: Input) -> Floats:
        return self._session.run(None, {INPUT: values[None]})[0]


def open_session(graph: Path | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # With no threads of its own, a session survives a fork.
    options.intra_op_num_threads = 1
    # It would keep a plan for every length of text.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
