"""Save a torch module as an int8 graph, and make sure that it still agrees with the module."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.hub.loading import first_sentence
from eventa_search.models.runtime.cache import GRAPH, WEIGHTS
from eventa_search.models.runtime.quantise import quantise
from eventa_search.models.runtime.session import INPUT, Input

# The first to have attention as one operator.
_OPSET = 23
# The graph is one protobuf message while it is in fp32, and that holds 2 GB.
_MOST_PARAMETERS = 450_000_000


class UnfitError(Exception):
    """The model cannot be converted, or loses too much by it."""


def export(module: torch.nn.Module, examples: Sequence[Input], folder: Path) -> None:
    """The input's last axis may have any length if the examples' lengths differ."""
    if sum(weights.numel() for weights in module.parameters()) > _MOST_PARAMETERS:
        raise UnfitError(f"it has more than {_MOST_PARAMETERS:,} parameters.")
    first = torch.tensor(examples[0][None])
    varies = len({example.shape for example in examples}) > 1
    try:
        program = torch.onnx.export(
            module.eval(),
            (first,),
            dynamic_shapes=({first.ndim - 1: torch.export.Dim.DYNAMIC},) if varies else None,
            input_names=[INPUT],
            opset_version=_OPSET,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        raise UnfitError(f"torch cannot export it: {first_sentence(error)}") from error
    graph = program.model_proto
    quantise(graph, examples)
    # ONNX Runtime maps such a file, so a table of words takes memory only for the words used.
    onnx.save(graph, folder / GRAPH, save_as_external_data=True, location=WEIGHTS)


def check(vectors: Floats, expected: Floats, least: float) -> None:
    """`least` is a mean cosine, once the part that all vectors share is taken away."""
    if vectors.shape != expected.shape:
        raise UnfitError("its graph gives vectors of another size.")
    shared = expected.mean(axis=0)
    cosine = np.sum(unit_length(vectors - shared) * unit_length(expected - shared), axis=-1).mean()
    if not cosine >= least:
        raise UnfitError(f"its vectors have a cosine of {cosine:.4f} to fp32, under {least}.")
