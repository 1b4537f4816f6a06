import faiss
import numpy as np
import pytest

from eventa_search.arrays import unit_length
from eventa_search.errors import StorageError
from eventa_search.index.manifest import Part
from eventa_search.index.vectors import compressed, gpu
from eventa_search.index.vectors import nearest as vector_index
from eventa_search.index.vectors.nearest import NARROW, VectorIndex, write_vector_part
from eventa_search.index.vectors.projection import Projection
from eventa_search.index.vectors.raw import VectorFile, map_records

LARGE, ROWS, DIMENSION, TOPICS = 12_000, 12_500, 128, 40
RNG = np.random.default_rng(0)
CENTRES = RNG.standard_normal((TOPICS, DIMENSION))
TOPIC = RNG.integers(TOPICS, size=ROWS)
VECTORS = (CENTRES[TOPIC] + RNG.standard_normal((ROWS, DIMENSION))).astype(np.float16)
QUERIES = (CENTRES + RNG.standard_normal(CENTRES.shape)).astype(np.float32)
SLOTS = np.where(np.arange(ROWS) % 50 == 7, -1, np.arange(ROWS))
TILT = Projection(
    np.full(DIMENSION, 0.3, np.float32), RNG.standard_normal((DIMENSION, 192), np.float32)
)
FILTERS = {
    "none": np.ones(ROWS, bool),
    "deletes": RNG.random(ROWS) > 0.01,
    "a tenth": RNG.random(ROWS) < 0.1,
    "a few topics": TOPIC < 4,
    "fewer than k": np.isin(np.arange(ROWS), [3, 7, 900, ROWS - 1]),
    "nothing": np.zeros(ROWS, bool),
}
needs_gpu = pytest.mark.skipif(not faiss.get_num_gpus(), reason="no GPU")


def build(folder, most_exact, projection=None):
    """A large part, and the small one that a later add would write."""
    file = VectorFile(folder / "vectors" / "test.vec")
    file.append([row.to_bytes(16) for row in range(ROWS)], VECTORS)
    records = map_records(file.path)
    parts = [Part(folder="old", start=0, end=LARGE), Part(folder="new", start=LARGE, end=ROWS)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vector_index, "MOST_EXACT", most_exact)
        for part in parts:
            slots = SLOTS[part.start : part.end]
            write_vector_part(folder / part.folder, slots, records, projection)
    return VectorIndex(folder, parts, records, projection)


@pytest.fixture(autouse=True)
def scaled_down(monkeypatch):
    monkeypatch.setattr(compressed, "_FEWEST_SCANNED", 0)
    monkeypatch.setattr(compressed, "_MOST_SCORED_DIRECTLY", 300)


@pytest.fixture(scope="module", params=["exact", "compressed", "projected"])
def built(request, tmp_path_factory):
    projection = TILT if request.param == "projected" else None
    most_exact = ROWS if request.param == "exact" else 1000
    return build(tmp_path_factory.mktemp("parts"), most_exact, projection), projection


def assert_like_brute_force(index, allowed, projection=None, queries=QUERIES, tolerance=1e-4):
    project = projection.apply if projection else lambda vectors: vectors
    cosines = unit_length(project(queries)) @ unit_length(project(VECTORS)).T
    candidates = np.flatnonzero(allowed & (SLOTS >= 0))
    agreeing = []
    found = index.search(queries, 10, allowed, breadth=NARROW)
    for (rows, scores), truth in zip(found, cosines, strict=True):
        assert len(set(rows)) == min(10, len(candidates)) and np.isin(rows, candidates).all()
        assert scores == pytest.approx(truth[rows], abs=tolerance)
        assert (np.diff(scores) <= 0).all()
        agreeing += [row in rows for row in candidates[np.argsort(-truth[candidates])[:10]]]
    assert sum(agreeing) >= 0.98 * len(agreeing)


@pytest.mark.parametrize("name", FILTERS)
def test_every_structure_agrees_with_brute_force_under_every_filter(built, name):
    index, projection = built
    assert_like_brute_force(index, FILTERS[name], projection)


def test_a_k_past_the_size_gives_every_row(built):
    [(rows, _)] = built[0].search(QUERIES[:1], 2 * ROWS, FILTERS["none"])
    assert sorted(rows) == np.flatnonzero(SLOTS >= 0).tolist()


def test_only_the_large_part_is_compressed(tmp_path):
    build(tmp_path, 1000)
    old, new = ((tmp_path / name / "vectors.faiss").stat().st_size for name in ("old", "new"))
    assert old / LARGE < DIMENSION < 4 * DIMENSION < new / (ROWS - LARGE)


@pytest.mark.parametrize("name", ["lengths.npy", "vectors.faiss"])
def test_a_damaged_compressed_part_is_named(tmp_path, name):
    index = build(tmp_path, 1000)
    (tmp_path / "old" / name).write_bytes(b"junk")
    with pytest.raises(StorageError, match=name):
        index.search(QUERIES, 10, FILTERS["none"])


def pretend_gpu(monkeypatch, empty_index):
    monkeypatch.setattr(gpu, "is_available", lambda: True)
    monkeypatch.setattr(gpu, "FEWEST_QUERIES", 2)
    monkeypatch.setattr(gpu, "_empty_index", empty_index)


def test_batch_search_filters_rightly_with_a_cpu_index_in_the_gpus_place(tmp_path, monkeypatch):
    index, copy = build(tmp_path, 1000), faiss.IndexFlatIP(DIMENSION)
    pretend_gpu(monkeypatch, lambda _: copy)
    for allowed in FILTERS.values():
        assert_like_brute_force(index, allowed)
    assert copy.ntotal == LARGE


def test_a_full_gpu_leaves_the_search_to_the_cpu(tmp_path, monkeypatch, caplog):
    def refuse(_):
        raise RuntimeError("out of memory")

    index = build(tmp_path, 1000)
    pretend_gpu(monkeypatch, refuse)
    for _ in range(2):
        assert_like_brute_force(index, FILTERS["none"])
    assert caplog.text.count("out of memory") == 1


@needs_gpu
def test_training_and_batch_search_on_a_gpu(tmp_path, caplog):
    index = build(tmp_path, 1000)
    for allowed in FILTERS.values():
        assert_like_brute_force(index, allowed, queries=np.tile(QUERIES, (4, 1)), tolerance=2e-3)
    assert "without the GPU" not in caplog.text
