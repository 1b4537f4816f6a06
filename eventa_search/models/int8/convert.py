"""Convert one model to int8, and keep the result only if it agrees with the model in fp32.

`Int8Cache` runs this module as a program.
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AttentionInterface

from eventa_search.arrays import Floats, unit_length
from eventa_search.models.hub.loading import first_sentence
from eventa_search.models.int8 import samples
from eventa_search.models.int8.cache import GRAPH, REFUSAL, TOKENIZER
from eventa_search.models.int8.quantise import quantise
from eventa_search.models.int8.session import Inputs, Session
from eventa_search.models.int8.text import Int8TextModel, tokenise
from eventa_search.models.runtime import Runtime
from eventa_search.models.sentence_model import SentenceModel

# The first to have attention as one operator.
_OPSET = 23
# Cosines to fp32, once the part that all vectors share is taken away.
_LEAST_EXPORTED, _LEAST_QUANTISED = 0.9999, 0.98
_RUNTIME = Runtime("cpu", "fp32")


class UnfitError(Exception):
    """The model cannot be converted, or loses too much by it."""


class _Wrapper(torch.nn.Module):
    def __init__(self, network: Any, names: Sequence[str], output: str) -> None:
        super().__init__()
        self.network, self._names, self._output = network, names, output

    def forward(self, inputs: list[torch.Tensor]) -> torch.Tensor:
        return self.network(dict(zip(self._names, inputs, strict=True)))[self._output]


def convert_text(folder: Path, name: str, revision: str | None, max_tokens: int | None) -> None:
    model = SentenceModel(name, revision, max_tokens, _RUNTIME)
    # With a prompt and a text that is cut short, the check also sees how those are treated.
    prompt, texts = "news: ", [*samples.CHECKING, " ".join(samples.CHECKING * 3)]
    expected = model.encode(texts, prompt)
    tokenizer = _save_tokenizer(model.network, folder)
    graph = _export(model.network, tokenise(tokenizer, texts[0]), "sentence_embedding")
    exported = Session(graph.SerializeToString())
    _check(
        exported.run([tokenise(tokenizer, prompt + t) for t in texts]), expected, _LEAST_EXPORTED
    )
    del exported
    quantise(graph, [tokenise(tokenizer, text) for text in samples.FITTING])
    (folder / GRAPH).write_bytes(graph.SerializeToString())
    _check(Int8TextModel(folder).encode(texts, prompt), expected, _LEAST_QUANTISED)


def _save_tokenizer(network: Any, folder: Path) -> Tokenizer:
    backend = getattr(network.tokenizer, "backend_tokenizer", None)
    if backend is None or not network.max_seq_length:
        raise UnfitError("its tokenizer needs transformers.")
    tokenizer = Tokenizer.from_str(backend.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(network.max_seq_length, direction=network.tokenizer.truncation_side)
    (folder / TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    return tokenizer


def _export(network: Any, example: Inputs, output: str) -> Any:
    names = [name for name in example if name in network.tokenizer.model_input_names]
    transformer = network.transformers_model
    windowed = getattr(transformer.config, "sliding_window", None)
    try:
        if transformer.config._attn_implementation == "sdpa" and not windowed:
            # transformers builds no mask for an attention that it does not know. A lone text needs
            # none, and applying one takes an eighth of the time.
            AttentionInterface.register("unmasked", AttentionInterface()["sdpa"])
            transformer.set_attn_implementation("unmasked")
        program = torch.onnx.export(
            _Wrapper(network, names, output).eval(),
            ([torch.from_numpy(example[name]) for name in names],),
            dynamic_shapes=([{1: torch.export.Dim.DYNAMIC} for _ in names],),
            input_names=names,
            opset_version=_OPSET,
            verbose=False,
        )
    except torch.onnx.OnnxExporterError as error:
        raise UnfitError(f"torch cannot export it: {first_sentence(error)}") from error
    return program.model_proto


def _check(vectors: Floats, expected: Floats, least: float) -> None:
    if vectors.shape != expected.shape:
        raise UnfitError("its graph gives vectors of another size.")
    shared = expected.mean(axis=0)
    cosine = np.mean(np.sum(unit_length(vectors - shared) * unit_length(expected - shared), axis=1))
    print(f"cosine to fp32: {cosine:.5f}")
    if not cosine >= least:
        raise UnfitError(f"its vectors have a cosine of {cosine:.4f} to fp32, under {least}.")


_CONVERTERS: dict[str, Callable[..., None]] = {"text": convert_text}


def convert(folder: Path, kind: str, name: str, revision: str | None, size: int | None) -> None:
    """Leave the converted model in the folder, or else the reason why there is none."""
    try:
        _CONVERTERS[kind](folder, name, revision, size)
    except Exception as error:
        # ONNX Runtime's errors share no base class. Any other failure may not happen next time.
        if not isinstance(error, UnfitError) and "onnxruntime" not in type(error).__module__:
            raise
        for file in folder.iterdir():
            file.unlink()
        (folder / REFUSAL).write_text(f"{name}: {error}\n", encoding="utf-8")


if __name__ == "__main__":
    target, *job = json.loads(sys.argv[1])
    convert(Path(target), *job)
