import numpy as np
import pytest

from eventa_search import Article, IndexWriter, Searcher
from eventa_search.arrays import unit_length
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.indexing.fitting import edit_projection
from eventa_search.ranking.edit_whitening import edit_whitening
from tests.support.samples.archives import compact, write
from tests.support.samples.tracing import photo


def test_whitening_discounts_the_directions_that_edits_move():
    rng = np.random.default_rng(0)
    originals, directions = rng.normal(size=(400, 24)), rng.normal(size=(3, 24))
    copies = originals + 2 * rng.normal(size=(400, 3)) @ directions
    mean, matrix = edit_whitening(originals[:200], copies[:200])

    def recall(project):
        queries, archive = (unit_length(project(x[200:])) for x in (copies, originals))
        return ((queries @ archive.T).argmax(axis=1) == np.arange(200)).mean()

    assert recall(lambda vectors: vectors) < 0.5
    assert recall(lambda vectors: (vectors - mean) @ matrix) > 0.95


@pytest.mark.parametrize(("count", "fitted"), [(5, False), (54, True)])
def test_a_build_fits_the_projection_unless_the_archive_is_tiny(
    tmp_path, monkeypatch, count, fitted
):
    names = ("astronaut", "cat", "coffee", "rocket", "motorcycle", "camera")
    (tmp_path / "photos").mkdir()
    for number in range(count):
        row, column = divmod(number // 6, 3)
        box = (140 * column, 100 * row, 140 * column + 140, 100 * row + 100)
        photo(names[number % 6]).crop(box).save(tmp_path / "photos" / f"{number}.png")
    recipe = tmp_path / "quick.toml"
    recipe.write_text('extends = "default"\n[stages.photos]\nsize = 56\n')
    with IndexWriter(tmp_path / "index", recipe=recipe, stages=["photos"]) as writer:
        articles = [Article(f"a{n}", "Tile", images=[str(n)]) for n in range(count)]
        writer.add(articles, images=tmp_path / "photos")

    with monkeypatch.context() as patch:
        patch.setattr(edit_projection, "_encode_copies", lambda *_: pytest.fail("encoded again"))
        compact(write(index := tmp_path / "index", deleted=["a0"]))
        write(index, articles, images=tmp_path / "photos", overwrite=True, stages=["photos"])

    (stage,) = Snapshot.newest(IndexFolder(tmp_path / "index")).manifest.stages
    assert bool(stage.projection) is fitted
    with Searcher(tmp_path / "index") as searcher:
        best = searcher.search_by_image(tmp_path / "photos" / "1.png")[0]
    assert best.article_id == "a1"
    assert best.signals["photos"].score == pytest.approx(1, abs=0.01)
