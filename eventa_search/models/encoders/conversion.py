"""Convert networks to int8, and keep each only if it agrees with the model in fp32.

The int8 cache runs this module as a program, with a list of jobs in JSON.
"""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter
from tokenizers import Tokenizer

from eventa_search.errors import ModelError
from eventa_search.models.encoders import clip, samples
from eventa_search.models.encoders.converted import (
    PROBE,
    SQUARE,
    TOKENIZER,
    Convertible,
    NetworkName,
)
from eventa_search.models.encoders.photo_input import Square, probe_photo
from eventa_search.models.encoders.text import Int8TextModel
from eventa_search.models.encoders.torch_modules import Calling
from eventa_search.models.runtime.cache import GRAPH, REFUSAL, fill
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.export import UnfitError, check, export
from eventa_search.models.runtime.session import Input, Session
from eventa_search.models.runtime.torch_network import TorchNetwork
from eventa_search.models.scorers import entailment
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.stages import ClipStage, TextStage, VisionStage

# Mean cosines to fp32.
_LEAST_FOR_PASSAGES, _LEAST = 0.98, 0.9
_FP32 = Runtime("cpu", "fp32")
# With a text that is cut short, a check also sees how those are treated.
_CHECKING_TEXTS = (*samples.CHECKING, " ".join(samples.CHECKING * 3))

_in_fp32 = partial(TorchNetwork, "being converted", runtime=_FP32)
_towers = lru_cache(maxsize=1)(clip.load_towers)


def _passages(stage: TextStage, folder: Path) -> None:
    from transformers import AttentionInterface

    from eventa_search.models.encoders.sentence_model import SentenceModel

    model = SentenceModel(stage.model, stage.revision, stage.max_tokens, _FP32)
    network, transformer = model.network, model.network.transformers_model
    backend = getattr(getattr(network, "tokenizer", None), "backend_tokenizer", None)
    if transformer is None or backend is None or not network.max_seq_length:
        raise UnfitError("it is no transformer, or its tokenizer needs transformers.")
    expected = model.encode(_CHECKING_TEXTS, "news: ")
    tokenizer = Tokenizer.from_str(backend.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(network.max_seq_length, direction=network.tokenizer.truncation_side)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    windowed = getattr(transformer.config, "sliding_window", None)
    if transformer.config._attn_implementation == "sdpa" and not windowed:
        # transformers builds no mask for an attention that it does not know. A lone text needs
        # none, and applying one takes an eighth of the time.
        AttentionInterface.register("unmasked", AttentionInterface()["sdpa"])
        transformer.set_attn_implementation("unmasked")
    module = Calling(network, lambda net, ids: net({"input_ids": ids})["sentence_embedding"])
    export(module, [np.array(tokenizer.encode(text).ids) for text in samples.FITTING], folder)
    check(Int8TextModel(folder).encode(_CHECKING_TEXTS, "news: "), expected, _LEAST_FOR_PASSAGES)


def _patches(stage: VisionStage, folder: Path) -> None:
    from eventa_search.models.encoders.vision_tokens import VisionTokens

    module, square = VisionTokens(stage), Square(stage.size)
    np.save(folder / PROBE, _in_fp32(module).run([square.pixels(probe_photo())]))
    _convert_for_photos(module, square, folder)


def _clip_photos(stage: ClipStage, folder: Path) -> None:
    towers = _towers(stage)
    (folder / SQUARE).write_text(json.dumps(asdict(towers.square)), encoding="ascii")
    _convert_for_photos(towers.photos, towers.square, folder)


def _clip_texts(stage: ClipStage, folder: Path) -> None:
    towers = _towers(stage)
    if tokenizer := towers.portable_tokenizer():
        tokenizer.enable_truncation(towers.context_length)
        tokenizer.save(str(folder / TOKENIZER), pretty=False)
    ids = [towers.ids(text) for text in _CHECKING_TEXTS]
    portable = clip.PortableTokens(folder / TOKENIZER) if tokenizer else None
    if not portable or not np.array_equal([*map(portable.ids, _CHECKING_TEXTS)], ids):
        raise UnfitError("its tokenizer needs its own library.")
    np.save(folder / PROBE, clip.probe_of(towers, _in_fp32))
    _convert(towers.texts, [towers.ids(text) for text in samples.FITTING], ids, folder)


def _entailment(settings: EntailmentSettings, folder: Path) -> None:
    from eventa_search.models.scorers.pair_classifier import PairClassifier

    classifier = PairClassifier(settings, _FP32, entailment.LABELS)
    classifier.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    reader = entailment.PairReader(classifier.tokenizer, classifier)
    fitting = zip(samples.FITTING, samples.FITTING_CLAIMS, strict=True)
    checking = [*zip(_CHECKING_TEXTS, samples.CHECKING_CLAIMS, strict=True)]
    expected = reader.logits(checking)
    export(classifier.module, [reader.tokens(*pair) for pair in fitting], folder)
    check(entailment.int8_reader(folder).logits(checking), expected, _LEAST)


def _convert_for_photos(module: Any, square: Square, folder: Path) -> None:
    fitting, checking = (
        [square.pixels(photo) for photo in samples.photos(names)]
        for names in (samples.FITTING_PHOTOS, samples.CHECKING_PHOTOS)
    )
    _convert(module, fitting, checking, folder)


def _convert(
    module: Any, fitting: Sequence[Input], checking: Sequence[Input], folder: Path
) -> None:
    expected = _in_fp32(module).run(checking)
    export(module, fitting, folder)
    check(Session(folder / GRAPH).run(checking), expected, _LEAST)


_CONVERTERS: dict[NetworkName, Callable[[Any, Path], None]] = {
    "passages": _passages,
    "patches": _patches,
    "clip_photos": _clip_photos,
    "clip_texts": _clip_texts,
    "entailment": _entailment,
}


def write_entry(network: NetworkName, stage: Convertible, folder: Path) -> None:
    """Leave the converted network in the folder, or else the reason why there is none."""
    try:
        _CONVERTERS[network](stage, folder)
    except Exception as error:
        # ONNX Runtime's errors share no base class. Any other failure may not happen next time.
        if not isinstance(error, UnfitError) and "onnxruntime" not in type(error).__module__:
            raise
        for file in folder.iterdir():
            file.unlink()
        (folder / REFUSAL).write_text(f"{network} of {stage}: {error}\n", encoding="utf-8")


if __name__ == "__main__":
    kinds: TypeAdapter[Convertible] = TypeAdapter(
        Annotated[Convertible, Field(discriminator="kind")]
    )
    for job in json.loads(sys.argv[1]):
        # The caller then loads the model itself, and so learns what is wrong with it.
        with suppress(ModelError):
            settings = kinds.validate_python(job["stage"])
            fill(Path(job["folder"]), partial(write_entry, job["network"], settings))
        print(job["network"], flush=True)
