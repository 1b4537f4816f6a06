"""A made-up archive in which each photo's colour tells the topic of the passage beside it.

Captions use another word for each topic, which no article holds, so only training can learn it.
"""

import random

import numpy as np
from PIL import Image

from eventa_search import Article, IndexWriter
from tests.support.tiny_text import WORDS, save_model

TOPICS, CAPTION_WORDS = WORDS[:8], WORDS[8:]
ARTICLES, SECTIONS = 70, 3


def topics_of(number):
    return random.Random(number).sample(range(len(TOPICS)), SECTIONS)


def photo_id(number, section):
    return f"p{number}-{section}"


def articles(count=ARTICLES, *, shuffled=False):
    for number in range(count):
        text = " ".join(
            f"News of the {TOPICS[t]} came in late on that day." for t in topics_of(number)
        )
        photos = [photo_id(number, section) for section in range(SECTIONS)]
        if shuffled:
            random.Random(-1 - number).shuffle(photos)
        yield Article(f"a{number}", f"Report code{number}", text, images=photos)


def write_truth(file, numbers, words):
    rows = [
        f"q{n}-{section},Report code{n}. A {words[topic]}.,a{n},{photo_id(n, section)}\n"
        for n in numbers
        for section, topic in enumerate(topics_of(n))
    ]
    file.write_text("image_index,caption,retrieved_article_id,retrieved_image_id\n" + "".join(rows))
    return file


def prepare(folder):
    """Write the photos, two tiny real models, and a recipe with the default's steps."""
    import torch
    from transformers import BitImageProcessor, Dinov2Config, Dinov2Model

    (folder / "photos").mkdir()
    noise = np.random.default_rng(0)
    for number in range(ARTICLES):
        for section, topic in enumerate(topics_of(number)):
            colour = np.array([40 + 170 * (topic >> bit & 1) for bit in range(3)])
            pixels = (colour + noise.integers(-30, 30, (28, 28, 3))).astype(np.uint8)
            Image.fromarray(pixels).save(folder / "photos" / f"{photo_id(number, section)}.png")
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28}
    Dinov2Model(Dinov2Config(**shape)).save_pretrained(folder / "vision")
    BitImageProcessor().save_pretrained(folder / "vision")
    (folder / "recipe.toml").write_text(
        'extends = "default"\npassage_words = 10\n'
        f"[stages.passages]\nmodel = '{save_model(folder / 'text')}'\n"
        f"[stages.photos]\nmodel = '{folder / 'vision'}'\nsize = 28\nedited_copies = 0\n"
    )
    return folder


def build(folder, index, given):
    stages = ["bm25", "passages", "photos"]
    with IndexWriter(index, recipe=folder / "recipe.toml", stages=stages, strict=True) as writer:
        writer.add(given, images=folder / "photos")
    return index
