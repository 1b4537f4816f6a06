"""CLIP and its kin: photos and texts in one space. Each tower loads when it is first used."""

import json
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from eventa_search.arrays import Floats, Ints, unit_length
from eventa_search.models.encoders.converted import PROBE, SQUARE, TOKENIZER, open_int8
from eventa_search.models.encoders.photo_input import Pixels, Square, probe_photo
from eventa_search.models.hub.sources import TRANSFORMERS_PREFIX
from eventa_search.models.runtime.cache import GRAPH
from eventa_search.models.runtime.device import Runtime
from eventa_search.models.runtime.session import Network, Session
from eventa_search.recipes.stages import ClipStage
from eventa_search.text.windows import fitting_windows

PartT = TypeVar("PartT")

# A tokenizer may add a start and an end token.
_MARKER_TOKENS = 2
_MOST_WINDOWS = 4


class Tokens(Protocol):
    context_length: int

    def count(self, text: str) -> int:
        """How many tokens the whole text has, without markers."""

    def ids(self, text: str) -> Ints:
        """The text tower's input, cut or padded to `context_length`."""


class Towers(Tokens, Protocol):
    """One library's model, as torch modules that give a raw vector for each item."""

    square: Square
    photos: Any
    texts: Any

    def portable_tokenizer(self) -> Tokenizer | None:
        """The same tokenizer with no need of torch, if there can be one."""


class PhotoTower(NamedTuple):
    square: Square
    network: Network


class TextTower(NamedTuple):
    """`probe` is the photo tower's vector for a fixed photo, by which the weights are known."""

    tokens: Tokens
    network: Network
    probe: Floats


class ClipEncoder:
    def __init__(self, stage: ClipStage, runtime: Runtime) -> None:
        self._stage, self._runtime = stage, runtime
        self._parts: dict[Callable[[], Any], Any] = {}
        self._loading = threading.RLock()

    @property
    def input_size(self) -> int:
        return self._part(self._photo_tower).square.side

    def prepare(self, image: Image.Image) -> Pixels:
        """The model's input for an RGB image. Threads may call this at once."""
        return self._part(self._photo_tower).square.pixels(image)

    def encode(self, prepared: Sequence[Pixels]) -> Floats:
        """One raw vector a photo."""
        return self._part(self._photo_tower).network.run(prepared)

    def encode_texts(self, texts: Sequence[str], *, whole: bool = True) -> Floats:
        """One unit vector a text.

        The model reads some 64 tokens. With `whole`, a longer text is cut into windows that fit,
        and their vectors are averaged; without it, the rest is dropped, as CLIPScore does.
        """
        tokens, network, _ = self._part(self._text_tower)
        prompt, room = self._stage.query_prompt, tokens.context_length - _MARKER_TOKENS
        room = max(room - tokens.count(prompt), room // 2)
        windows = [
            fitting_windows(text, tokens.count, room, _MOST_WINDOWS) if whole else [text]
            for text in texts
        ]
        ids = [tokens.ids(prompt + window) for group in windows for window in group]
        starts = np.cumsum([0, *map(len, windows)])[:-1]
        return unit_length(np.add.reduceat(unit_length(network.run(ids)), starts))

    def probe(self) -> Floats:
        return self._part(self._text_tower).probe

    def _part(self, load: Callable[[], PartT]) -> PartT:
        if load not in self._parts:
            with self._loading:
                if load not in self._parts:
                    self._parts[load] = load()
        return self._parts[load]

    def _photo_tower(self) -> PhotoTower:
        if converted := open_int8(self._stage, "clip_photos", self._runtime, int8_photo_tower):
            return converted
        towers = self._part(self._towers)
        return PhotoTower(towers.square, self._on_torch(towers.photos))

    def _text_tower(self) -> TextTower:
        if converted := open_int8(self._stage, "clip_texts", self._runtime, int8_text_tower):
            return converted
        towers = self._part(self._towers)
        return TextTower(towers, self._on_torch(towers.texts), probe_of(towers, self._on_torch))

    def _towers(self) -> Towers:
        return load_towers(self._stage)

    def _on_torch(self, module: Any) -> Network:
        from eventa_search.models.runtime.torch_network import TorchNetwork

        return TorchNetwork(self._stage.model, module, self._runtime)


class PortableTokens:
    def __init__(self, file: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(file))
        # A query that spells out a marker, such as "</s>", is still only text.
        self._tokenizer.encode_special_tokens = True
        self.context_length: int = self._tokenizer.padding["length"]

    def count(self, text: str) -> int:
        first = self._tokenizer.encode(_repaired(text), add_special_tokens=False)
        return sum(sum(part.attention_mask) for part in (first, *first.overflowing))

    def ids(self, text: str) -> Ints:
        return np.array(self._tokenizer.encode(_repaired(text)).ids)


def load_towers(stage: ClipStage) -> Towers:
    if stage.model.startswith(TRANSFORMERS_PREFIX):
        from eventa_search.models.encoders.transformers_towers import TransformersTowers

        return TransformersTowers(stage.model.removeprefix(TRANSFORMERS_PREFIX), stage.revision)
    from eventa_search.models.encoders.open_clip_towers import OpenClipTowers

    return OpenClipTowers(stage)


def probe_of(towers: Towers, on_torch: Callable[[Any], Network]) -> Floats:
    return on_torch(towers.photos).run([towers.square.pixels(probe_photo())])[0]


def int8_photo_tower(folder: Path) -> PhotoTower:
    return PhotoTower(Square(**json.loads((folder / SQUARE).read_bytes())), Session(folder / GRAPH))


def int8_text_tower(folder: Path) -> TextTower:
    tokens = PortableTokens(folder / TOKENIZER)
    return TextTower(tokens, Session(folder / GRAPH), np.load(folder / PROBE))


def _repaired(text: str) -> str:
    """As open_clip's tokenizers begin: curly quotes are straightened, and mojibake is undone."""
    from ftfy import fix_text

    return fix_text(text)
