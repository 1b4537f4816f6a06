"""These use the conversions that the `offline` build made, and wait for no other."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from eventa_search.arrays import unit_length
from eventa_search.models.encoders import clip, converted
from eventa_search.models.encoders.conversion import write_entry
from eventa_search.models.encoders.text import Int8TextModel
from eventa_search.models.pool import ModelPool, same_weights
from eventa_search.models.runtime import cache as int8_cache
from eventa_search.models.runtime.cache import GRAPH, REFUSAL, WEIGHTS, Entry
from eventa_search.recipes.stages import ClipStage, TextStage, VisionStage
from tests.support import tiny_text
from tests.support.samples import news, tracing

STAGE = TextStage(model="desk/text")
CLIP = ClipStage(model="hf-hub:desk/clip")
VISION = VisionStage(model="desk/vision", size=28)
TEXTS = [*(f"{a.title}\n{a.content}" for a in news.ARTICLES), "", "Überschwemmung", "tide " * 600]


@pytest.fixture
def cache(offline, tmp_path, monkeypatch):
    """The test's own copy of the cache. The converter only copies the entries made before."""
    for name, value in (offline.variables | {"XDG_CACHE_HOME": str(tmp_path)}).items():
        monkeypatch.setenv(name, value)
    made = offline.work / "cache" / "eventa-search" / "int8"
    shutil.copytree(made, tmp_path / "eventa-search" / "int8")
    entry = converted._entry(STAGE, "passages").folder
    cache = SimpleNamespace(entry=entry, runs=0, run_converter=int8_cache._run_converter)

    def converter(entries):
        cache.runs += 1
        for entry in entries:
            shutil.copytree(made / entry.folder.name, entry.folder)

    monkeypatch.setattr(int8_cache, "_run_converter", converter)
    return cache


def encode(texts, stage=STAGE):
    return ModelPool("cpu").encoder(stage).encode_passages(texts)


def cosines(vectors, others):
    return np.sum(unit_length(vectors) * unit_length(others), axis=-1)


def test_a_build_converts_all_its_models_at_once_and_says_so_once(offline):
    assert offline.stderr.count("Converting") == 1
    assert len([*(offline.work / "cache").rglob(GRAPH)]) == 4


def test_int8_is_the_default_on_a_cpu_and_agrees_with_fp32(cache, minilm):
    vectors = encode(TEXTS)
    assert np.array_equal(vectors, Int8TextModel(cache.entry).encode(TEXTS, ""))
    assert cache.runs == 0
    agreement = cosines(vectors, minilm.encode(TEXTS))
    assert agreement[: len(news.ARTICLES)].min() > 0.995 and agreement.min() > 0.97


def test_both_towers_and_the_vision_model_agree_with_fp32(cache, monkeypatch):
    def outputs():
        models, photos = ModelPool("cpu"), [tracing.photo("cat"), tracing.photo("rocket")]
        towers, vision = models.encoder(CLIP), models.encoder(VISION)
        return [
            towers.encode_texts([*TEXTS[-4:], "The mayor’s  CAFÉ, 2020!"]),
            *(encoder.encode([*map(encoder.prepare, photos)]) for encoder in (towers, vision)),
        ], [models.probe(stage) for stage in (CLIP, VISION)]

    quantised, probes = outputs()
    monkeypatch.setenv("EVENTA_PRECISION", "fp32")
    exact, exact_probes = outputs()
    for vectors, others in zip(quantised, exact, strict=True):
        assert not np.array_equal(vectors, others) and cosines(vectors, others).min() > 0.99
    assert all(map(same_weights, probes, exact_probes))


def test_a_text_search_leaves_the_photo_tower_alone(cache, monkeypatch):
    shutil.rmtree(converted._entry(CLIP, "clip_photos").folder)
    monkeypatch.setattr(clip, "load_towers", lambda stage: pytest.fail("torch loaded the model"))
    models = ModelPool("cpu")
    assert models.probe(CLIP).shape == models.encoder(CLIP).encode_texts(["A flood."])[0].shape
    assert cache.runs == 0


def test_a_vector_does_not_depend_on_its_batch_and_a_prompt_comes_first(cache):
    prompted = encode(TEXTS[:3], TextStage(model=STAGE.model, passage_prompt="passage: "))
    assert np.array_equal(prompted[1], encode([f"passage: {TEXTS[1]}"])[0])


def test_no_search_trace_or_caption_imports_torch(cache, offline):
    script = """
import sys
from eventa_search import Searcher
with Searcher("index", settings={"articles.weights.cross_encoder": 0}) as searcher:
    assert "clip" in searcher.search_images("tabby")[0].signals
    assert searcher.search_by_image("photos/cat.jpg")[0].verified
    assert "Leeds" in searcher.caption("photos/cat.jpg").text
sys.exit(", ".join({"torch", "transformers", "open_clip"} & sys.modules.keys()) or None)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=offline.work).returncode == 0


def test_another_precision_leaves_the_cache_alone(cache, minilm, monkeypatch):
    monkeypatch.setenv("EVENTA_PRECISION", "fp32")
    np.testing.assert_allclose(encode(TEXTS[:2]), minilm.encode(TEXTS[:2]), atol=1e-5)
    assert cache.runs == 0


def zero_some_weights(entry):
    with (entry / WEIGHTS).open("r+b") as file:
        file.seek(-100_000, 2)
        file.write(bytes(4096))


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: (entry / GRAPH).write_bytes(b"\x08"),
        lambda entry: (entry / converted.TOKENIZER).unlink(),
        zero_some_weights,
    ],
    ids=["cut", "missing", "zeroed"],
)
def test_a_damaged_entry_is_made_again(cache, damage):
    before = encode(TEXTS[:2])
    damage(cache.entry)
    assert np.array_equal(encode(TEXTS[:2]), before) and cache.runs == 1


def test_when_the_converter_crashes_torch_does_the_work(cache, minilm, caplog, monkeypatch):
    shutil.rmtree(cache.entry)
    monkeypatch.setattr(int8_cache, "_run_converter", cache.run_converter)
    monkeypatch.setattr(int8_cache, "_CONVERTER", "a_converter_that_crashes")
    assert cosines(encode(TEXTS[:1])[0], minilm.encode(TEXTS[0])) > 0.999
    assert "more slowly" in caplog.text and "a_converter_that_crashes" in caplog.text
    assert not cache.entry.exists()


def test_with_nowhere_to_write_torch_does_the_work(cache, minilm, caplog):
    shutil.rmtree(cache.entry.parent)
    cache.entry.parent.touch()
    assert cosines(encode(TEXTS[:1])[0], minilm.encode(TEXTS[0])) > 0.999
    assert "more slowly" in caplog.text


def test_an_unfit_model_is_refused_once(cache, tiny_models, tmp_path, monkeypatch):
    stage = TextStage(model=str(tiny_models / "cross"))

    def converter(entries):
        cache.runs += 1
        int8_cache.fill(entries[0].folder, lambda folder: write_entry("passages", stage, folder))

    def cannot_export(*_, **__):
        raise sys.modules["torch"].onnx.OnnxExporterError("No such operator.")

    monkeypatch.setattr(int8_cache, "_run_converter", converter)
    monkeypatch.setattr("torch.onnx.export", cannot_export)
    assert [encode(["A flood."], stage).shape for _ in range(2)] == [(1, 16)] * 2
    [refusal] = tmp_path.rglob(REFUSAL)
    assert "No such operator" in refusal.read_text() and cache.runs == 1


def test_new_weights_under_an_old_name_get_another_entry(tmp_path):
    model = Path(tiny_text.save_model(tmp_path / "model"))
    first = Entry({}, model, {}).folder
    assert Entry({}, model, {}).folder == first
    tiny_text.save_model(model, seed=1)
    assert Entry({}, model, {}).folder != first
