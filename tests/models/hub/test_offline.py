import json
import shutil
import subprocess
import sys

import pytest

from eventa_search import EventaError, IndexWriter, Searcher
from eventa_search.models.hub.downloading import NO_WEIGHTS, wanted_files
from eventa_search.models.hub.recipe_models import recipe_models
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.recipes.loading import load_recipe, overridden
from eventa_search.recipes.stages import AttentionStage, ClipStage, TextStage, VisionStage
from tests.support import network, tiny_text
from tests.support.samples import archives

CODE = """
import pathlib
from {library} import {base}
pathlib.Path({mark!r}).touch()
class Own({base}):
    pass
"""


def fetch(cli, folder, model, *more):
    stage = ["stages.extra.kind=text", f"stages.extra.model={model}", *more]
    settings = [word for setting in stage for word in ("--set", setting)]
    return cli("fetch", folder, "--recipe", "pyserini", *settings)


def test_a_fetched_folder_builds_searches_and_captions_with_no_network(offline):
    assert offline.attempts == []
    assert not [file for file in (offline.work / "home").rglob("*") if file.is_file()]
    assert "without" not in offline.stderr
    hit = {hit["image_id"]: hit for hit in offline.answer("search")}["cat"]
    assert hit["signals"]["passages"]["rank"] == 1
    assert {"passages", "clip", "cross_encoder"} <= hit["signals"].keys()
    assert "A tabby cat won in Leeds" in offline.answer("caption")["text"]


def test_the_block_notices_an_attempt_whose_error_is_swallowed(hub, tmp_path):
    script = "import contextlib, sys, urllib.request\n"
    script += "with contextlib.suppress(OSError): urllib.request.urlopen(sys.argv[1])"
    log = tmp_path / "attempts"
    subprocess.run([sys.executable, "-c", script, hub.url], env=network.blocked(log), check=True)
    assert "127.0.0.1" in log.read_text() and hub.requests == []


@pytest.mark.parametrize(
    "stage",
    [
        TextStage(model="desk/absent"),
        AttentionStage(model="desk/absent"),
        VisionStage(model="desk/absent"),
        ClipStage(model="hf-hub:desk/absent"),
        ClipStage(model="transformers:desk/absent"),
        ClipStage(model="ViT-B-32-quickgelu", pretrained="openai"),
    ],
    ids=lambda stage: f"{stage.kind} {stage.model}",
)
def test_a_model_that_the_folder_lacks_is_not_looked_for_elsewhere(
    stage, hub, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVENTA_MODELS", str(tmp_path))
    with pytest.raises(EventaError, match=f"is not in {tmp_path}.*eventa-search fetch") as caught:
        ModelPool("cpu").probe(stage)
    assert ("openai" if stage.model.startswith("ViT") else "desk/absent") in str(caught.value)
    assert hub.requests == []


def test_a_search_may_go_on_without_a_model_that_the_folder_lacks(
    news_index, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVENTA_MODELS", str(tmp_path))
    with Searcher(news_index, strict=False) as searcher:
        hits = searcher.search_articles("flood")
    assert hits and "passages" not in hits[0].signals
    assert "all-MiniLM-L6-v2 is not in" in hits.warnings[0]


def test_a_short_name_and_a_revision_are_found_as_they_were_fetched(
    cli, hub, tmp_path, monkeypatch
):
    hub.repositories["sentence-transformers/tiny"] = tiny_text.save_model(tmp_path / "tiny")
    assert fetch(cli, tmp_path / "models", "tiny", "stages.extra.revision=v2").exit_code == 0
    monkeypatch.setenv("EVENTA_MODELS", str(tmp_path / "models"))
    assert ModelPool("cpu").probe(TextStage(model="tiny", revision="v2")).shape == (32,)
    with pytest.raises(EventaError, match="tiny@v3 is not in"):
        ModelPool("cpu").probe(TextStage(model="tiny", revision="v3"))


def test_fetch_goes_on_after_a_failure_and_completes_the_folder_next_time(cli, hub, tmp_path):
    folder, model = tmp_path / "models", tiny_text.save_model(tmp_path / "tiny")
    second = ["stages.other.kind=text", "stages.other.model=desk/second"]
    hub.repositories["desk/second"] = model
    result = fetch(cli, folder, "desk/first", *second)
    assert result.exit_code == 1 and "Fetched desk/second" in result.stdout
    assert "lacks desk/first." in result.stderr

    hub.repositories["desk/first"] = model
    hub.requests.clear()
    assert fetch(cli, folder, "desk/first", *second).exit_code == 0
    downloads = [r for r in hub.requests if r.startswith("GET") and "/resolve/" in r]
    assert downloads and all("desk/first" in request for request in downloads)


def test_fetch_leaves_out_other_copies_of_the_weights():
    kept = ["config.json", "model.safetensors", "2_Dense/pytorch_model.bin", "spiece.model"]
    others = ["pytorch_model.bin", "tf_model.h5", "onnx/config.json", ".gitattributes", "a.png"]
    assert wanted_files(kept + others) == kept
    assert wanted_files(kept, NO_WEIGHTS) == ["config.json", "spiece.model"]


@pytest.mark.parametrize(
    ("settings", "more"),
    [
        ({}, []),
        ({"articles.weights.cross_encoder": 1}, ["cross-encoder/ms-marco-MiniLM-L6-v2"]),
        ({"photos.article_signal": "cross_encoder"}, ["cross-encoder/ms-marco-MiniLM-L6-v2"]),
        ({"photos.weights.likelihood": 1, "photos.likelihood_model": "desk/a"}, ["desk/a"]),
        ({"caption.captioner": "local"}, ["HuggingFaceTB/SmolVLM-256M-Instruct"]),
        ({"caption.captioner": "server", "caption.model": "desk/served"}, []),
        ({"caption.generate": ["summary"], "caption.evidence_model": "desk/b"}, ["desk/b"]),
        ({"stages.own": {"kind": "text", "model": "v1", "encoder": "house:Encoder"}}, []),
    ],
)
def test_a_model_is_needed_only_while_its_step_is_on(settings, more):
    default = ["sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"]
    default += ["hf-hub:timm/ViT-B-16-SigLIP"]
    needs = recipe_models(overridden(load_recipe("default"), settings))
    assert [need.name for need in needs] == [*default, *more, EntailmentSettings().model]


def text_model_with_code(folder, mark):
    tiny_text.save_model(folder)
    library = "sentence_transformers.sentence_transformer.modules"
    (folder / "own.py").write_text(CODE.format(library=library, base="StaticEmbedding", mark=mark))
    [module] = json.loads((folder / "modules.json").read_text())
    (folder / "modules.json").write_text(json.dumps([module | {"type": "own.Own"}]))
    return folder


@pytest.fixture
def mark(tmp_path, monkeypatch):
    """The file that a model's code makes when it is run."""
    modules = tmp_path / "modules"
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(modules))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.delenv("EVENTA_TRUST_REMOTE_CODE", raising=False)
    yield tmp_path / "ran"
    for name in [name for name in sys.modules if name.startswith("transformers_modules")]:
        del sys.modules[name]


@pytest.mark.parametrize("origin", ["hub", "fetched"])
def test_a_models_code_runs_only_when_that_model_is_allowed(
    origin, cli, hub, mark, tmp_path, monkeypatch
):
    hub.repositories["desk/coded"] = text_model_with_code(tmp_path / "coded", str(mark))
    if origin == "fetched":
        assert fetch(cli, tmp_path / "models", "desk/coded").exit_code == 0
        monkeypatch.setenv("EVENTA_MODELS", str(tmp_path / "models"))
    stage = TextStage(model="desk/coded")
    for allowed in ("", "1", "desk/other,desk/code"):
        monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", allowed)
        with pytest.raises(EventaError, match="set EVENTA_TRUST_REMOTE_CODE=desk/coded "):
            ModelPool("cpu").probe(stage)
    assert not mark.exists()
    monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", "desk/other, desk/coded")
    assert ModelPool("cpu").probe(stage).shape == (32,)
    assert mark.exists()


def test_another_revision_needs_its_own_leave(hub, mark, tmp_path, monkeypatch):
    hub.repositories["desk/coded"] = text_model_with_code(tmp_path / "coded", str(mark))
    monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", "desk/coded")
    with pytest.raises(EventaError, match="EVENTA_TRUST_REMOTE_CODE=desk/coded@v2 "):
        ModelPool("cpu").probe(TextStage(model="desk/coded", revision="v2"))
    assert not mark.exists()


def test_an_index_does_not_carry_its_builders_leave(mark, tmp_path, monkeypatch):
    model = text_model_with_code(tmp_path / "coded", str(mark))
    monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", str(model))
    recipe = tiny_text.write_recipe(tmp_path / "coded.toml", model)
    with IndexWriter(tmp_path / "index", recipe=recipe, strict=True) as writer:
        writer.add(archives.articles(range(2)))
    monkeypatch.delenv("EVENTA_TRUST_REMOTE_CODE")
    with Searcher(tmp_path / "index") as searcher, pytest.raises(EventaError, match="EVENTA_TRUST"):
        searcher.search_articles("report")


def test_an_indexs_commit_has_only_the_leave_of_a_revision_that_stands_for_it(
    hub, mark, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", "desk/coded")
    hub.repositories["desk/coded"] = text_model_with_code(tmp_path / "coded", str(mark))
    recipe = tiny_text.write_recipe(tmp_path / "coded.toml", "desk/coded")
    index = archives.write(tmp_path / "index", archives.articles(range(2)), recipe=recipe)
    shutil.rmtree(tmp_path / "downloads")
    with Searcher(index) as searcher:
        assert "passages" in searcher.search_articles("report")[0].signals

    built_with = hub.commit("desk/coded")
    hub.repositories["desk/coded"] = tiny_text.save_model(tmp_path / "plain")
    shutil.rmtree(tmp_path / "downloads")
    with Searcher(index) as searcher, pytest.raises(EventaError, match=f"=desk/coded@{built_with}"):
        searcher.search_articles("report")


def test_code_in_another_repository_is_fetched_too(
    cli, hub, mark, tiny_models, tmp_path, monkeypatch
):
    model, code = shutil.copytree(tiny_models / "vision", tmp_path / "vision"), tmp_path / "code"
    config = json.loads((model / "config.json").read_text())
    config["auto_map"] = {"AutoModel": "desk/code--own.Own"}
    (model / "config.json").write_text(json.dumps(config))
    code.mkdir()
    (code / "own.py").write_text(
        CODE.format(library="transformers", base="Dinov2Model", mark=str(mark))
    )
    hub.repositories |= {"desk/vision": model, "desk/code": code}
    assert fetch(cli, tmp_path / "models", "desk/vision").exit_code == 0
    hub.requests.clear()
    monkeypatch.setenv("EVENTA_MODELS", str(tmp_path / "models"))
    stage = VisionStage(model="desk/vision", size=28)
    ModelPool("cpu").probe(stage)
    assert not mark.exists()
    monkeypatch.setenv("EVENTA_TRUST_REMOTE_CODE", "desk/vision")
    ModelPool("cpu").probe(stage)
    assert mark.exists() and hub.requests == []
