import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from eventa_search import Article, EventaError, Index, IndexWriter, Searcher
from tests.support.samples import illustrated

STAGES = ["bm25", "passages", "photos"]


@pytest.fixture
def deferred(illustrated_files, tmp_path):
    recipe = illustrated_files / "recipe.toml"
    with IndexWriter(tmp_path / "deferred", recipe=recipe, stages=STAGES, defer=True) as writer:
        writer.add(illustrated.articles(), images=illustrated_files / "photos")
    return Index(tmp_path / "deferred")


@pytest.fixture
def exported(illustrated_index, tmp_path):
    Index(illustrated_index).export_vectors("passages", tmp_path / "v.npy")
    return np.load(tmp_path / "v.npy"), (tmp_path / "v.ids.txt").read_text().splitlines()


def found(index):
    with Searcher(index) as searcher:
        hits = searcher.search_images("Report code3. A rocket.")
    return [(hit.image_id, round(hit.score, 3)) for hit in hits], hits.warnings


def write(path, vectors, ids):
    parquet.write_table(pa.table({"id": ids, "vector": list(vectors)}), path)
    return path


@pytest.mark.parametrize("suffix", [".npy", ".parquet"])
def test_a_round_trip_encodes_only_a_sample(
    cli, illustrated_index, deferred, tmp_path, encoded, suffix
):
    for stage in ("passages", "photos"):
        cli("vectors", "export", illustrated_index, stage, tmp_path / f"{stage}{suffix}")
        said = cli("vectors", "import", deferred.path, stage, tmp_path / f"{stage}{suffix}").stdout
        assert said == "Vectors: 210 imported, 0 unknown, 0 without a vector.\n"
    assert len(encoded) == 64
    assert found(deferred.path) == found(illustrated_index)


def test_listed_texts_can_be_encoded_elsewhere_in_pieces(
    illustrated_files, illustrated_index, deferred, tmp_path
):
    from sentence_transformers import SentenceTransformer

    counts = deferred.export_vectors("passages", tmp_path / "inputs.parquet")
    assert counts == {"exported": 0, "without a vector": 210}
    table = parquet.read_table(tmp_path / "inputs.parquet").to_pydict()
    model = SentenceTransformer(str(illustrated_files / "text"))
    vectors = 1e6 * model.encode(table["text"]).astype(np.float64)
    first = write(tmp_path / "1.parquet", vectors[:100], table["id"][:100])
    assert deferred.import_vectors("passages", first)["without a vector"] == 110
    deferred.import_vectors("passages", write(tmp_path / "2.parquet", vectors, table["id"]))
    deferred.finish()
    assert [id for id, _ in found(deferred.path)[0]] == [
        id for id, _ in found(illustrated_index)[0]
    ]


def test_a_changed_or_deleted_article_takes_and_gives_no_vector(deferred, exported, tmp_path):
    with IndexWriter(deferred.path, defer=True) as writer:
        writer.add([Article("a0", "Corrected", "A violin was found.")])
        writer.delete(["a1"])
    counts = deferred.import_vectors("passages", tmp_path / "v.npy")
    assert counts == {"imported": 204, "unknown": 6, "without a vector": 1}
    deferred.export_vectors("passages", tmp_path / "now.parquet")
    rows = parquet.read_table(tmp_path / "now.parquet").to_pylist()
    assert [row["text"] for row in rows if not row["vector"]] == ["Corrected\nA violin was found."]
    assert not [row for row in rows if row["id"].startswith("a1#")]


def with_nan(vectors):
    vectors[-1, 0] = np.nan
    return vectors


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda v, ids: (v[:, ::-1], ids), "does not hold .*'s vectors"),
        (lambda v, ids: (np.roll(v, 1, axis=0), ids), "order of the ids"),
        (lambda v, ids: (np.vstack([v[:200], v[200:, ::-1]]), ids), "does not hold"),
        (lambda v, ids: (v[:, :8], ids), "have 8 numbers, and the stage's 32"),
        (lambda v, ids: (with_nan(v), ids), "'a69#2@.*' is all zeros, or not finite"),
        (lambda v, ids: (v, [ids[0], *ids[:-1]]), "is given twice"),
        (lambda v, ids: (v, list(range(len(v)))), "ids look like '0', and the index's like 'a0#0@"),
        (lambda v, ids: ([v[0][:3], *v[1:]], ids), "differ in length"),
    ],
)
def test_wrong_vectors_are_refused_whole(deferred, exported, tmp_path, spoil, cause):
    with pytest.raises(EventaError, match=cause):
        deferred.import_vectors("passages", write(tmp_path / "v.parquet", *spoil(*exported)))
    assert deferred.export_vectors("passages", tmp_path / "after.parquet")["exported"] == 0


def test_files_and_stages_that_cannot_serve_are_named(
    illustrated_index, deferred, exported, tmp_path
):
    (tmp_path / "few.txt").write_text("a\nb\n")
    (tmp_path / "text.parquet").write_text("id,vector\n")
    np.save(tmp_path / "pickled.npy", np.array([{}]), allow_pickle=True)
    for index, stage, file, ids, cause in [
        (deferred, "passages", "v.npy", tmp_path / "few.txt", "210 vectors, and .* 2 ids"),
        (deferred, "passages", "text.parquet", None, "cannot be read as vectors"),
        (deferred, "passages", "pickled.npy", None, "cannot be read as vectors"),
        (deferred, "passages", "v.csv", None, "end the name in .parquet or .npy"),
        (deferred, "bm25", "v.npy", None, "It has: passages, photos"),
        (Index(illustrated_index), "passages", "v.npy", None, "has all its vectors"),
    ]:
        with pytest.raises(EventaError, match=cause):
            index.import_vectors(stage, tmp_path / file, ids=ids)
