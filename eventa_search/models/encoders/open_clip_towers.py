"""A CLIP that open_clip loads."""

import threading
from typing import Any

import numpy as np
import open_clip
import torch
from PIL import Image
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers, processors

from eventa_search.arrays import Ints
from eventa_search.models.encoders.photo_input import Square
from eventa_search.models.encoders.torch_modules import Calling, Normalise
from eventa_search.models.hub.clip_files import load_open_clip
from eventa_search.models.hub.loading import quietly
from eventa_search.recipes.stages import ClipStage

# What each of open_clip's ways of cleaning a text does, besides joining white space.
_CLEANINGS = {
    "whitespace": [],
    "lower": [normalizers.Lowercase()],
    "canonicalize": [
        normalizers.Replace("_", " "),
        normalizers.Replace(Regex(r"[!-/:-@\[-`{-~]"), ""),
        normalizers.Lowercase(),
    ],
}


class OpenClipTowers:
    def __init__(self, stage: ClipStage) -> None:
        tag = stage.pretrained
        with quietly(f"{stage.model} ({tag})" if tag else stage.model):
            model, _, self._tokenizer = load_open_clip(stage.model, tag, stage.revision)
        preparing = open_clip.get_model_preprocess_cfg(model)
        resampling = Image.Resampling[preparing["interpolation"].upper()]
        self.square = Square(int(np.max(preparing["size"])), preparing["resize_mode"], resampling)
        self.context_length: int = self._tokenizer.context_length
        normalise = Normalise(preparing["mean"], preparing["std"])
        self.photos = torch.nn.Sequential(normalise, model.eval().visual)
        del model.visual
        self.texts = Calling(model, lambda model, ids: model.encode_text(ids))
        # A tokenizer that two threads use at once fails with "Already borrowed".
        self._tokenising = threading.Lock()

    def count(self, text: str) -> int:
        with self._tokenising:
            # A tokenizer from transformers, such as SigLIP's, comes wrapped.
            if wrapped := getattr(self._tokenizer, "tokenizer", None):
                return len(wrapped.tokenize(self._tokenizer.clean_fn(text)))
            return len(self._tokenizer.encode(text))

    def ids(self, text: str) -> Ints:
        with self._tokenising:
            return self._tokenizer([text])[0].numpy()

    def portable_tokenizer(self) -> Tokenizer | None:
        own, wrapped = self._tokenizer, getattr(self._tokenizer, "tokenizer", None)
        clean = getattr(own, "clean_fn", None)
        name = next((n for n in _CLEANINGS if open_clip.tokenizer.get_clean_fn(n) is clean), None)
        if name and hasattr(wrapped, "backend_tokenizer"):
            tokenizer = Tokenizer.from_str(own.tokenizer.backend_tokenizer.to_str())
            padding = own.tokenizer.pad_token_id
        elif name and isinstance(own, open_clip.SimpleTokenizer):
            tokenizer, padding = _byte_pairs(own), 0
        else:
            return None
        spaces = [normalizers.Replace(Regex(r"\s+"), " "), normalizers.Strip()]
        its_own = [] if tokenizer.normalizer is None else [tokenizer.normalizer]
        tokenizer.normalizer = normalizers.Sequence([*_CLEANINGS[name], *spaces, *its_own])
        tokenizer.enable_padding(pad_id=padding, length=self.context_length)
        return tokenizer


def _byte_pairs(own: Any) -> Tokenizer:
    merges = sorted(own.bpe_ranks, key=own.bpe_ranks.get)
    tokenizer = Tokenizer(models.BPE(own.encoder, merges, end_of_word_suffix="</w>"))
    words = Regex(own.pat.pattern)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(words, "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    markers = [("start", own.sot_token_id), ("end", own.eot_token_id)]
    tokenizer.post_processor = processors.TemplateProcessing(
        single="start $A end", special_tokens=markers
    )
    return tokenizer
