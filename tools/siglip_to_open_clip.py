"""Write Google's copy of SigLIP-base, which is in transformers' format, as a folder for open_clip.

    python tools/siglip_to_open_clip.py FOLDER

The weights are those of the default recipe's model, timm/ViT-B-16-SigLIP, under other names. Use it
where only Google's copy can be had: a stage then has `model = "local-dir:FOLDER"`.
"""

import argparse
import json
from pathlib import Path

import open_clip
import torch
from safetensors.torch import load_file, save_file
from transformers import PreTrainedTokenizerFast

from eventa_search.models.hub.sources import model_folder

SOURCE, ARCHITECTURE = "google/siglip-base-patch16-224", "ViT-B-16-SigLIP"
PREPARING = {
    "mean": [0.5] * 3,
    "std": [0.5] * 3,
    "interpolation": "bicubic",
    "resize_mode": "squash",
}
# Parts of a tensor's name in transformers, and in open_clip. They are replaced in this order.
PHOTO_NAMES = {
    "vision_model.": "visual.trunk.",
    "embeddings.patch_embedding": "patch_embed.proj",
    "embeddings.position_embedding.weight": "pos_embed",
    "encoder.layers": "blocks",
    "layer_norm": "norm",
    "self_attn.out_proj": "attn.proj",
    "self_attn.qkv_proj": "attn.qkv",
    "post_layernorm": "norm",
    "head.probe": "attn_pool.latent",
    "head.attention.out_proj": "attn_pool.proj",
    "head.layernorm": "attn_pool.norm",
    "head.": "attn_pool.",
}
TEXT_NAMES = {
    "text_model.": "text.",
    "embeddings.token_embedding": "token_embedding",
    "embeddings.position_embedding.weight": "positional_embedding",
    "encoder.layers": "transformer.resblocks",
    "final_layer_norm": "ln_final",
    "layer_norm": "ln_",
    "self_attn.qkv_proj.": "attn.in_proj_",
    "self_attn": "attn",
    "fc1": "c_fc",
    "fc2": "c_proj",
    "head": "text_projection",
}


def convert(folder: Path) -> None:
    source = model_folder(SOURCE)
    shapes = open_clip.create_model(ARCHITECTURE).state_dict()
    weights = regrouped(load_file(source / "model.safetensors"))
    named = {renamed(name): tensor for name, tensor in weights.items()}
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {name: named[name].reshape(like.shape).clone() for name, like in shapes.items()}
    save_file(tensors, folder / "open_clip_model.safetensors")
    settings = {"model_cfg": open_clip.get_model_config(ARCHITECTURE), "preprocess_cfg": PREPARING}
    (folder / "open_clip_config.json").write_text(json.dumps(settings), encoding="utf-8")
    markers = {"eos_token": "</s>", "pad_token": "</s>", "unk_token": "<unk>"}
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(source / "tokenizer.json"), **markers)
    tokenizer.save_pretrained(folder)


def regrouped(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """open_clip joins each layer's query, key and value, and parts those of the pooling head."""
    for name in [name for name in weights if ".q_proj." in name]:
        parts = [weights.pop(name.replace("q_proj", f"{part}_proj")) for part in "qkv"]
        weights[name.replace("q_proj", "qkv_proj")] = torch.cat(parts)
    for kind in ("weight", "bias"):
        query, *key_and_value = weights.pop(f"vision_model.head.attention.in_proj_{kind}").chunk(3)
        weights[f"vision_model.head.q.{kind}"] = query
        weights[f"vision_model.head.kv.{kind}"] = torch.cat(key_and_value)
    return weights


def renamed(name: str) -> str:
    for old, new in (PHOTO_NAMES if name.startswith("vision") else TEXT_NAMES).items():
        name = name.replace(old, new)
    return name


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    convert(parser.parse_args().folder)
