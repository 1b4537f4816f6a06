import numpy as np
import pytest
import torch

from eventa_search import EventaError
from eventa_search.arrays import unit_length
from eventa_search.models.pool import ModelPool
from eventa_search.models.runtime.batching import Batcher
from eventa_search.models.runtime.device import choose_runtime
from eventa_search.recipes.stages import ClipStage, TextStage, VisionStage
from tests.support.samples import news, tracing

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
TEXT_STAGE = TextStage(model="sentence-transformers/all-MiniLM-L6-v2")
TEXTS = [article.content for article in news.ARTICLES]


def vectors(device, tiny_models):
    """One array for each kind of encoder."""
    models, photos = ModelPool(device), [tracing.photo("cat"), tracing.photo("rocket")]
    vision = models.encoder(VisionStage(model=str(tiny_models / "vision"), size=28))
    clip = models.encoder(ClipStage(model=f"local-dir:{tiny_models / 'clip'}"))
    return [
        models.encoder(TEXT_STAGE).encode_passages(TEXTS[:2]),
        clip.encode_texts(TEXTS[:2]),
        *(encoder.encode([*map(encoder.prepare, photos)]) for encoder in (vision, clip)),
    ]


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "bf16"), *(pytest.param("cuda", p, marks=needs_gpu) for p in ("", "bf16", "fp16"))],
)
def test_half_precision_is_near_fp32(device, precision, tiny_models, monkeypatch):
    exact = vectors("cpu", tiny_models)
    monkeypatch.setenv("EVENTA_PRECISION", precision)
    for half, full in zip(vectors(device, tiny_models), exact, strict=True):
        assert half.dtype == np.float32 and not np.array_equal(half, full)
        assert np.sum(unit_length(half) * unit_length(full), axis=1).min() > 0.995


@needs_gpu
def test_a_gpu_is_used_unasked_and_in_half_precision(monkeypatch):
    monkeypatch.delenv("EVENTA_PRECISION")
    runtime = choose_runtime()
    assert runtime.device.type == "cuda" and not runtime.prefers_int8
    assert runtime.precision in (torch.bfloat16, torch.float16)


@needs_gpu
def test_batches_shrink_to_fit_a_real_gpu():
    runtime = choose_runtime("cuda")
    share = torch.cuda.mem_get_info()[0] // 24

    def run(batch):
        torch.empty(share * len(batch), dtype=torch.uint8, device=runtime.device)
        return len(batch)

    assert Batcher("large", runtime).map(run, range(128)) == [16] * 8


def test_an_unknown_precision_or_device_is_named(monkeypatch):
    for device in ("abacus", "cuda:99"):
        with pytest.raises(EventaError, match=f"device '{device}' cannot be used"):
            choose_runtime(device)
    monkeypatch.setenv("EVENTA_PRECISION", "int4")
    with pytest.raises(EventaError, match=r"'int4'\. Use one of fp32, bf16, fp16, int8"):
        choose_runtime("cpu")


def run_out_on_a_gpu():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")


@pytest.mark.parametrize(
    "run_out",
    [lambda: torch.empty(2**60, dtype=torch.uint8), lambda: bytes(2**60), run_out_on_a_gpu],
)
def test_batches_halve_for_good_when_memory_runs_out(run_out):
    batcher, tried = Batcher("large", choose_runtime("cpu")), []

    def run(batch):
        tried.append(len(batch))
        return run_out() if len(batch) > 3 else batch

    assert batcher.map(run, "abcdefghi") == ["ab", "cd", "ef", "gh", "i"]
    assert batcher.map(run, "jkl") == ["jk", "l"]
    assert tried == [8, 4, 2, 2, 2, 2, 1, 2, 1]
    with pytest.raises(EventaError, match="large ran out of memory on cpu with a single input"):
        batcher.map(lambda _: run_out(), "ab")


def test_another_failure_is_not_taken_for_a_lack_of_memory():
    with pytest.raises(RuntimeError, match="size"):
        Batcher("wrong", choose_runtime("cpu")).map(lambda _: torch.ones(2) @ torch.ones(3), "ab")


def test_texts_keep_their_order_when_their_batch_is_split():
    encoder = ModelPool("cpu").encoder(TEXT_STAGE)
    whole = encoder.encode_passages(TEXTS)
    encoder._model.network.register_forward_pre_hook(
        lambda _, given: run_out_on_a_gpu() if len(given[0]["input_ids"]) > 1 else None
    )
    np.testing.assert_allclose(encoder.encode_passages(TEXTS), whole, atol=1e-5)
    assert encoder._model._batcher.size == 1


def test_apples_gpu_is_chosen_where_torch_offers_it(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch, "empty", lambda *_, **__: None)
    for offered, device in ((True, "mps"), (False, "cpu")):
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda offered=offered: offered)
        assert choose_runtime().device_name == device
