import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers
from click.testing import CliRunner
from huggingface_hub import constants, hf_hub_download
from sentence_transformers import SentenceTransformer

from eventa_search.cli.main import main
from tests.support import network, shapes
from tests.support.samples import tracing

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SHAPE = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SHAPE |= {"num_attention_heads": 2}
RECIPE = """
extends = "default"
stages.passages.model = "desk/text"
stages.photos = { model = "desk/vision", size = 28, edited_copies = 0 }
stages.clip.model = "hf-hub:desk/clip"
entailment.model = "desk/cross"
articles = { cross_encoder_model = "desk/cross", weights.cross_encoder = 0.01 }
"""
ARTICLES = {
    "pets": {"title": "Cat wins", "content": "A tabby cat won in Leeds.", "images": ["cat"]},
    "cafe": {"title": "Coffee is dearer", "content": "Bean prices rose.", "images": ["coffee"]},
}
# Each command in a process of its own would import torch again.
IN_ONE_PROCESS = """
import contextlib, json, sys
from eventa_search.cli.main import main
for name, arguments in json.loads(sys.argv[1]).items():
    with open(f"{name}.out", "w") as output, contextlib.redirect_stdout(output):
        main(arguments.split(), standalone_mode=False)
"""
COMMANDS = {
    "build": "index build index articles.json --images photos --recipe desk.toml --strict",
    "search": "search index tabby --json",
    "caption": "caption index photos/cat.jpg --json",
}


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub with no models yet, and a machine that has downloaded none."""
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "downloads"))
    with network.running_hub() as hub:
        hub.point_client_here(monkeypatch)
        yield hub


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """Folders of real architectures with random weights."""
    folder = tmp_path_factory.mktemp("tiny-models")
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)
    torch.manual_seed(0)
    vision = transformers.Dinov2Model(transformers.Dinov2Config(image_size=28, **SHAPE))
    cross = transformers.BertForSequenceClassification(
        transformers.BertConfig(num_labels=1, **SHAPE)
    )
    for part in (vision, transformers.BitImageProcessor()):
        part.save_pretrained(folder / "vision")
    for part in (cross, tokenizer):
        part.save_pretrained(folder / "cross")
    (folder / "clip").mkdir()
    shapes.train_clip(folder / "clip", steps=0)
    return folder


@pytest.fixture(scope="session")
def minilm():
    return SentenceTransformer(MINILM, device="cpu")


@pytest.fixture(scope="session")
def offline(tmp_path_factory, tiny_models, minilm):
    """Fetch a recipe's models, copy the folder, and run `COMMANDS` from it with no network.

    The text model is the real MiniLM and no precision is asked for, so this is also the one
    run of the int8 converter that the tests wait for.
    """
    work = tmp_path_factory.mktemp("offline")
    (work / "desk.toml").write_text(RECIPE)
    (work / "articles.json").write_text(json.dumps(ARTICLES))
    (work / "photos").mkdir()
    for name in ("cat", "coffee"):
        tracing.photo(name).save(work / "photos" / f"{name}.jpg")
    text_model = Path(hf_hub_download(MINILM, "modules.json")).parent
    with network.running_hub() as hub, pytest.MonkeyPatch.context() as patch:
        hub.repositories = {f"desk/{model.name}": model for model in tiny_models.iterdir()}
        hub.repositories["desk/text"] = text_model
        hub.point_client_here(patch)
        patch.setattr(constants, "HF_HUB_CACHE", str(work / "home" / "hub"))
        arguments = ["fetch", str(work / "fetched"), "--recipe", str(work / "desk.toml")]
        fetched = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert fetched.exit_code == 0, fetched.output
        # A link into the first folder would not outlive it.
        shutil.copytree(work / "fetched", work / "models", symlinks=True)
        shutil.rmtree(work / "fetched")
        hub.requests.clear()
        variables = {"EVENTA_MODELS": str(work / "models"), "XDG_CACHE_HOME": str(work / "cache")}
        variables |= {"EVENTA_PRECISION": ""}
        elsewhere = {"HF_HOME": str(work / "home"), "HF_HUB_CACHE": str(work / "home" / "hub")}
        elsewhere |= {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0", "CUDA_VISIBLE_DEVICES": ""}
        run = subprocess.run(
            [sys.executable, "-c", IN_ONE_PROCESS, json.dumps(COMMANDS)],
            cwd=work,
            env=network.blocked(work / "attempts") | variables | elsewhere,
            capture_output=True,
            text=True,
        )
    assert run.returncode == 0, run.stderr
    return SimpleNamespace(
        work=work,
        variables=variables,
        stderr=run.stderr,
        attempts=(work / "attempts").read_text().splitlines() + hub.requests,
        answer=lambda name: json.loads((work / f"{name}.out").read_text()),
    )
