"""Rewrite a graph's linear layers in int8, and its table of words in fp16.

ONNX Runtime's own quantiser does not smooth activations, and loses about twice as much.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from eventa_search.arrays import Floats
from eventa_search.models.runtime.session import INPUT, Input, open_session

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits: 2 * 255 * 64 just fits.
LARGEST_WEIGHT = 64
_FEWEST_WORDS = 10_000
_TINY = 1e-12
_DOMAIN = "com.microsoft"


def quantise(model: onnx.ModelProto, examples: Sequence[Input]) -> None:
    """Change the model in place. The examples show which channels carry large values."""
    graph = model.graph
    constants = {tensor.name: tensor for tensor in graph.initializer}
    _fold_rearranged_weights(graph, constants)
    layers = [node for node in graph.node if _is_linear(node, constants)]
    peaks = _channel_peaks(model, sorted({node.input[0] for node in layers}), examples)
    biases = _bias_nodes(graph, layers, constants)

    def constant(name: str, values: NDArray[Any]) -> str:
        constants[name] = numpy_helper.from_array(values, name)
        return name

    nodes = []
    absorbed = {node.output[0] for node in biases.values()}
    for node in graph.node:
        if node.op_type == "Gather" and (table := _word_table(node, constants)) is not None:
            rows = f"{node.output[0]}/half"
            halved = constant(f"{rows}/table", table.astype(np.float16))
            nodes.append(helper.make_node("Gather", [halved, node.input[1]], [rows]))
            nodes.append(helper.make_node("Cast", [rows], node.output, to=onnx.TensorProto.FLOAT))
            continue
        if not _is_linear(node, constants):
            nodes += [] if node.output[0] in absorbed else [node]
            continue
        source, product = node.input[0], node.output[0]
        # SmoothQuant: a few channels dwarf the rest, so half of their size moves to the weights.
        spread = np.sqrt(np.maximum(peaks[source], peaks[source].max() / 1000 + _TINY))
        if f"{source}/smoothing" not in constants:
            factors = constant(f"{source}/smoothing", 1 / spread)
            nodes.append(helper.make_node("Mul", [source, factors], [f"{source}/smooth"]))
        weights = numpy_helper.to_array(constants[node.input[1]]) * spread[:, None]
        steps = np.abs(weights).max(axis=0) / LARGEST_WEIGHT + _TINY
        inputs = [
            f"{source}/smooth",
            constant(f"{product}/weights", np.rint(weights / steps).astype(np.int8)),
            constant(f"{product}/steps", steps),
        ]
        if bias := biases.get(product):
            inputs, product = [*inputs, "", bias.input[1]], bias.output[0]
        nodes.append(helper.make_node("DynamicQuantizeMatMul", inputs, [product], domain=_DOMAIN))

    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in constants.items() if name in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, kept))
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))


def _fold_rearranged_weights(
    graph: onnx.GraphProto, constants: dict[str, onnx.TensorProto]
) -> None:
    """The exporter leaves a matrix that is split in three as it is, which would keep it in fp32."""
    for node in list(graph.node):
        if node.op_type in ("Split", "Transpose") and constants.keys() >= set(node.input):
            inputs = {name: numpy_helper.to_array(constants[name]) for name in node.input}
            outputs = ReferenceEvaluator(node).run(None, inputs)
            for name, values in zip(node.output, outputs, strict=True):
                graph.initializer.append(numpy_helper.from_array(values, name))
                constants[name] = graph.initializer[-1]
            graph.node.remove(node)


def _word_table(node: onnx.NodeProto, constants: dict[str, onnx.TensorProto]) -> Floats | None:
    table = constants.get(node.input[0])
    if table is None or len(table.dims) != 2 or table.dims[0] < _FEWEST_WORDS:
        return None
    return numpy_helper.to_array(table) if table.data_type == onnx.TensorProto.FLOAT else None


def _is_linear(node: onnx.NodeProto, constants: dict[str, onnx.TensorProto]) -> bool:
    weights = constants.get(node.input[1]) if node.op_type == "MatMul" else None
    return weights is not None and len(weights.dims) == 2


def _channel_peaks(
    model: onnx.ModelProto, names: list[str], examples: Sequence[Input]
) -> dict[str, Floats]:
    outputs = len(model.graph.output)
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(model.SerializeToString())
    del model.graph.output[outputs:]
    peaks: dict[str, Floats] = {}
    for example in examples:
        for name, values in zip(names, session.run(names, {INPUT: example[None]}), strict=True):
            peak = np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peaks.get(name, peak), peak)
    return peaks


def _bias_nodes(
    graph: onnx.GraphProto, layers: list[onnx.NodeProto], constants: dict[str, onnx.TensorProto]
) -> dict[str, onnx.NodeProto]:
    """By a layer's product, the node that only adds its bias, which the int8 kernel does free."""
    readers = Counter(name for node in graph.node for name in node.input)
    widths = {node.output[0]: constants[node.input[1]].dims[1] for node in layers}
    return {
        node.input[0]: node
        for node in graph.node
        if node.op_type == "Add"
        and readers[node.input[0]] == 1
        and node.input[1] in constants
        and list(constants[node.input[1]].dims) == [widths.get(node.input[0])]
    }
