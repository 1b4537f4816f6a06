"""These use the conversion of MiniLM that the `offline` build made, and wait for no other."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from eventa_search.models.int8.cache import GRAPH, REFUSAL, TOKENIZER, Int8Cache
from eventa_search.models.int8.convert import convert
from eventa_search.models.int8.text import Int8TextModel

from eventa_search.arrays import unit_length
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import TextStage
from tests.support import news, tiny_text

STAGE = TextStage(model="desk/text")
TEXTS = [*(f"{a.title}\n{a.content}" for a in news.ARTICLES), "", "Überschwemmung", "tide " * 600]


@pytest.fixture
def cache(offline, tmp_path, monkeypatch):
    """The test's own copy of the cache. The converter only copies the entry that it made before."""
    for name, value in (offline.variables | {"XDG_CACHE_HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    [graph] = (offline.work / "cache").rglob(GRAPH)
    entry = tmp_path / graph.parent.relative_to(offline.work / "cache")
    cache = SimpleNamespace(entry=shutil.copytree(graph.parent, entry), runs=0, crashes=False)

    def converter(command, **_):
        cache.runs += 1
        if cache.crashes:
            raise subprocess.CalledProcessError(1, command, stderr=b"Traceback\nMemoryError")
        shutil.copytree(graph.parent, json.loads(command[-1])[0], dirs_exist_ok=True)

    stand_in = SimpleNamespace(**vars(subprocess) | {"run": converter})
    monkeypatch.setattr("eventa_search.models.int8.cache.subprocess", stand_in)
    return cache


def encode(texts, stage=STAGE):
    return ModelPool("cpu").encoder(stage).encode_passages(texts)


def test_int8_is_the_default_on_a_cpu_and_agrees_with_fp32(cache, minilm):
    vectors, exact = encode(TEXTS), minilm.encode(TEXTS)
    assert np.array_equal(vectors, Int8TextModel(cache.entry).encode(TEXTS, ""))
    assert cache.runs == 0
    cosines = np.sum(unit_length(vectors) * exact, axis=1)
    assert cosines[: len(news.ARTICLES)].min() > 0.995 and cosines.min() > 0.97


def test_a_vector_does_not_depend_on_its_batch_and_a_prompt_comes_first(cache):
    prompted = encode(TEXTS[:3], TextStage(model=STAGE.model, passage_prompt="passage: "))
    assert np.array_equal(prompted[1], encode([f"passage: {TEXTS[1]}"])[0])


def test_a_converted_model_needs_no_torch(cache):
    script = (
        "import sys; from eventa_search.models.pool import ModelPool, TextStage\n"
        "ModelPool('cpu').probe(TextStage(model='desk/text')); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_another_precision_leaves_the_cache_alone(cache, minilm, monkeypatch):
    monkeypatch.setenv("EVENTA_PRECISION", "fp32")
    np.testing.assert_allclose(encode(TEXTS[:2]), minilm.encode(TEXTS[:2]), atol=1e-5)
    assert cache.runs == 0


def zero_some_weights(entry):
    with (entry / GRAPH).open("r+b") as file:
        content = file.read()
        file.seek(content.rindex(b"/weights") + 1000)
        file.write(bytes(4096))


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / GRAPH).write_bytes(b"\x08"),
        lambda entry: (entry / TOKENIZER).unlink(),
        zero_some_weights,
    ],
    ids=["cut", "missing", "zeroed"],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    before = encode(TEXTS[:2])
    damage(cache.entry)
    assert np.array_equal(encode(TEXTS[:2]), before) and cache.runs == 1


def test_when_the_converter_crashes_torch_does_the_work(cache, minilm, caplog):
    shutil.rmtree(cache.entry)
    cache.crashes = True
    assert unit_length(encode(TEXTS[:1]))[0] @ minilm.encode(TEXTS[0]) > 0.999
    assert "runs more slowly" in caplog.text and "MemoryError" in caplog.text
    assert not cache.entry.exists()


def test_with_nowhere_to_write_torch_does_the_work(cache, minilm, caplog):
    shutil.rmtree(cache.entry.parent)
    cache.entry.parent.touch()
    assert unit_length(encode(TEXTS[:1]))[0] @ minilm.encode(TEXTS[0]) > 0.999
    assert "runs more slowly" in caplog.text


def test_an_unfit_model_is_refused_once(cache, tiny_models, tmp_path, monkeypatch):
    def converter(command, **_):
        cache.runs += 1
        folder, *job = json.loads(command[-1])
        convert(Path(folder), *job)

    def cannot_export(*_, **__):
        raise sys.modules["torch"].onnx.OnnxExporterError("No such operator.")

    monkeypatch.setattr("eventa_search.models.int8.cache.subprocess.run", converter)
    monkeypatch.setattr("torch.onnx.export", cannot_export)
    stage = TextStage(model=str(tiny_models / "cross"))
    assert [encode(["A flood."], stage).shape for _ in range(2)] == [(1, 16)] * 2
    [refusal] = tmp_path.rglob(REFUSAL)
    assert "No such operator" in refusal.read_text() and cache.runs == 1


def test_new_weights_under_an_old_name_get_another_entry(cache, tmp_path):
    model = tiny_text.save_model(tmp_path / "model")
    int8 = Int8Cache("text", str(model), None)
    assert int8.convert(SimpleNamespace(num_parameters=lambda: 1))
    assert int8.open(Path)
    tiny_text.save_model(model, seed=1)
    assert int8.open(Path) is None
