"""The default `clip` stage, with its real weights."""

import numpy as np
import pytest

from eventa_search import Article, Searcher
from eventa_search.index.manifest import SIGLIP
from eventa_search.models.encoders import clip
from eventa_search.recipes.stages import ClipStage
from tests.support import frozen_desk
from tests.support.samples import archives, tracing

PHOTOS = ["cat", "rocket", "coffee"]


@pytest.fixture(scope="module")
def towers(siglip):
    """Loaded once, for every stage that this file opens."""
    loaded = clip.load_towers(ClipStage(model=siglip))

    def load(stage):
        assert stage.model == SIGLIP.model
        return loaded

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clip, "load_towers", load)
        yield loaded


def test_it_tells_one_articles_photos_apart(towers, tmp_path):
    (tmp_path / "photos").mkdir()
    for number, name in enumerate(PHOTOS):
        tracing.photo(name).save(tmp_path / "photos" / f"{number}.png")
    articles = [Article("a", "The week in pictures", images=["0", "1", "2"])]
    options = {"stages": ["bm25", "clip"], "images": tmp_path / "photos"}
    asked = ["A tabby pet stares at the camera.", "A launch at dawn.", "An espresso on a saucer."]
    with Searcher(archives.write(tmp_path / "index", articles, **options)) as searcher:
        found = searcher.batch_search_images(asked)
    assert [hits[0].image_id for hits in found] == ["0", "1", "2"]


def test_the_portable_tokenizer_is_open_clips(towers, tmp_path):
    tokenizer = towers.portable_tokenizer()
    tokenizer.enable_truncation(towers.context_length)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    portable = clip.PortableTokens(tmp_path / "tokenizer.json")
    for text in [
        "",
        "O’Dwyer’s “ﬂood”, in Montréal &amp; U.K.",
        "a_b </s>\n😀 東京",
        "tide " * 200,
    ]:
        assert np.array_equal(portable.ids(text), towers.ids(text))
        assert portable.count(text) == towers.count(text)


def test_the_releases_vectors_serve_the_default_stage_unencoded(towers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    index, photos = frozen_desk.copy(tmp_path)
    frozen_desk.save_models()
    recipe = tmp_path / "desk.toml"
    recipe.write_text(frozen_desk.RECIPE)
    monkeypatch.setattr(clip.ClipEncoder, "encode", lambda *_: pytest.fail("a photo was encoded"))
    by_pixels = {"photos.weights.clip": 1000}
    for options in ({}, {"recipe": recipe}, {"recipe": recipe, "overwrite": True}):
        articles = frozen_desk.ARTICLES if "overwrite" in options else []
        archives.write(index, articles, images=photos, **options)
        with Searcher(index, recipe=options.get("recipe"), settings=by_pixels) as searcher:
            assert searcher.search_images("A blue circle.")[0].image_id == "blue-circle"
        assert [stage["name"] for stage in archives.info(index)["stages"]].count("clip") == 1
