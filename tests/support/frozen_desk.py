"""A tiny picture desk's index, with all that a migration must keep, and how it was made.

The release made it, as `python tests/support/frozen_desk.py` with the release on PYTHONPATH. It is
never made again. Its `clip` vectors are SigLIP's, and its other models are the tiny ones here.
"""

import os
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np

from eventa_search import Article, Index, IndexWriter, Photo
from tests.support import shapes, tiny_text
from tests.support.samples import tagged

FOLDER = Path(__file__).absolute().parents[1] / "index" / "frozen" / "desk"
# Where the index says that its photos are.
WORKPLACE = Path("/tmp/eventa-desk")

KINDS = {f"{colour}-{shape}": (colour, shape) for colour, shape in shapes.KINDS}
ARTICLES = [
    Article(
        f"a{n}",
        f"Report code{n}",
        f"News of the {tiny_text.WORDS[n % 6]} came in. So did the {tiny_text.WORDS[(n + 1) % 6]}.",
        date=f"2020-12-{n + 1:02}T21:30:00-05:00",
        images=[Photo(list(KINDS)[n % 6], metadata={"credit": "Agency"}), list(KINDS)[(n + 1) % 6]],
        metadata={"Rights": "Editorial use only"},
    )
    for n in range(26)
]
DELETED = Article("retracted", "Retracted", "The falcon story was false.", images=["retracted"])
LOOSE, WITHDRAWN = ["loose/harbour", "loose/museum"], "loose/withdrawn"
RECIPE = (
    'extends = "default"\npassage_words = 10\n[stages.passages]\nmodel = "./model"\n'
    '[stages.photos]\nmodel = "./vision"\nsize = 28\n'
)


def save_models():
    """Write the models that the index names into the working folder."""
    import torch
    from transformers import BitImageProcessor, Dinov2Config, Dinov2Model

    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 28}
    model, chance = Dinov2Model(Dinov2Config(**shape)), np.random.RandomState(0)
    for _, weights in sorted(model.named_parameters()):
        weights.data = torch.from_numpy(chance.normal(0, 0.3, weights.shape).astype(np.float32))
    model.save_pretrained("vision")
    BitImageProcessor().save_pretrained("vision")
    tiny_text.save_model("model")


def copy(folder):
    """The test's own `index` and `photos`."""
    return [shutil.copytree(FOLDER / name, folder / name) for name in ("index", "photos")]


def _draw(folder):
    for name, kind in KINDS.items():
        tagged.save(folder, f"{name}.jpg", shapes.draw(*kind))
    tagged.save(folder, "retracted.jpg")
    tagged.save(folder, f"{LOOSE[0]}.jpg", caption="The harbour", credit="Desk", date="1968")
    tagged.save(folder, f"{LOOSE[1]}.jpg")
    tagged.save(folder, f"{WITHDRAWN}.jpg", caption="A glacier")


def _write_pairs(file):
    """Each caption has a word for its photo that no article holds."""
    rows = [
        f"q{n}-{place},Report code{n}. A {tiny_text.WORDS[8 + (n + place) % 6]}.,a{n},"
        f"{list(KINDS)[(n + place) % 6]}\n"
        for n in range(len(ARTICLES))
        for place in range(2)
    ]
    file.write_text("image_index,caption,retrieved_article_id,retrieved_image_id\n" + "".join(rows))
    return file


def _make():
    save_models()
    _draw(Path("photos"))
    Path("desk.toml").write_text(RECIPE)
    with IndexWriter("index", recipe="desk.toml", strict=True) as writer:
        writer.add([*ARTICLES, DELETED], images="photos")
    with IndexWriter("index") as writer:
        writer.delete([DELETED.id, WITHDRAWN])
    pairs = _write_pairs(Path("pairs.csv"))
    Index("index").train(pairs)
    assert Index("index").tune(pairs).saved
    Path("index/write.lock").unlink(missing_ok=True)


if __name__ == "__main__":
    # Lucene would record the kernel's version in each segment.
    os.environ["JAVA_TOOL_OPTIONS"] = "-Dos.version=any"
    WORKPLACE.mkdir()
    with chdir(WORKPLACE):
        _make()
    for name in ("index", "photos"):
        shutil.copytree(WORKPLACE / name, FOLDER / name)
    shutil.rmtree(WORKPLACE)
