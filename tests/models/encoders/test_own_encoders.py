import pytest

from eventa_search import Article, EventaError, IndexWriter, Searcher
from tests.support import shapes
from tests.support.samples import archives

RECIPE = """
[stages]
bm25.kind = "lucene"
counts = { kind = "text", model = "v1", encoder = "tests.support.encoders:WordCounts" }
hues = { kind = "clip", model = "v1", encoder = "tests.support.encoders:Colours" }

[stages.photos]
kind = "vision"
model = "v1"
encoder = "tests.support.encoders:Colours"
edited_copies = 0

[articles.rankers]
bm25 = 1.0
counts = 1.0

[photos.weights]
article = 1.0
hues = 1.0
"""
ARTICLES = [
    Article("river", "River show", "A river, a river and a bridge.", images=["red", "green"]),
    Article("violin", "Violin show", "A violin.", images=["blue"]),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "photos").mkdir()
    for colour in shapes.COLOURS:
        shapes.draw(colour, "circle", side=300).save(folder / "photos" / f"{colour}.png")
    (folder / "own.toml").write_text(RECIPE)
    with IndexWriter(folder / "index", recipe=folder / "own.toml", strict=True) as writer:
        writer.add(ARTICLES, images=folder / "photos")
    return folder / "index", folder / "own.toml"


def test_each_kind_of_encoder_shows_in_the_signals(built):
    with Searcher(built[0], recipe=built[1]) as searcher:
        article = searcher.search_articles("bridge")[0]
        photos = searcher.search_images("The green river")
        source = searcher.search_by_image(shapes.draw("blue", "stripe"))[0]
    # The text has 0.1 for its constant, 3 for river and 1 for bridge.
    assert article.signals["counts"].score == pytest.approx((1.01 / 10.01) ** 0.5, abs=1e-3)
    assert (photos[0].image_id, photos[0].signals["hues"].rank) == ("green", 1)
    assert (source.image_id, source.signals["photos"].rank) == ("blue", 1)
    assert not photos.warnings


@pytest.mark.parametrize("factor", ["1e6", "1e-9"])
def test_the_scale_of_vectors_does_not_matter(tmp_path, factor):
    recipe = tmp_path / "scaled.toml"
    recipe.write_text(
        "articles.rankers.counts = 1.0\n[stages.counts]\nkind = 'text'\n"
        f"model = '{factor}'\nencoder = 'tests.support.encoders:Scaled'"
    )
    index = archives.write(tmp_path / "index", ARTICLES, recipe=recipe)
    with Searcher(index, recipe=recipe) as searcher:
        hit = searcher.search_articles("bridge")[0]
    assert hit.signals["counts"].score == pytest.approx((1.01 / 10.01) ** 0.5, abs=1e-3)


def test_an_index_alone_cannot_have_an_encoder_run(built):
    with Searcher(built[0]) as searcher, pytest.raises(EventaError, match=r"--recipe.*--no-strict"):
        searcher.search_articles("bridge")
    with Searcher(built[0], strict=False) as searcher:
        hits = searcher.search_articles("bridge")
    assert "counts" not in hits[0].signals and "--recipe" in hits.warnings[0]
    with pytest.raises(EventaError, match="code is never run on an index's word"):
        archives.write(built[0], archives.articles([1]))


def test_an_encoder_that_has_changed_is_noticed(built, monkeypatch):
    monkeypatch.setattr("tests.support.encoders.WordCounts.encode_texts", lambda *_: [[1.0] * 17])
    with Searcher(built[0], recipe=built[1], strict=False) as searcher:
        [warning] = searcher.search_articles("bridge").warnings
    assert "not the one that this index was built with" in warning


@pytest.mark.parametrize(
    ("kind", "encoder", "model", "message"),
    [
        ("text", "Absent", "v1", "Absent cannot be loaded: AttributeError"),
        ("clip", "WordCounts", "v1", "needs a method encode_photos"),
        ("attention", "WordCounts", "v1", "cannot have an encoder of your own"),
        ("text", "Faulty", "unheard of", "encode_texts of .* failed: KeyError"),
        ("text", "Faulty", "short", r"shape \(0, 4\) for 1 items"),
        ("text", "Faulty", "flat", r"shape \(1,\) for 1 items"),
        ("text", "Faulty", "changing", "always of the same length"),
        ("text", "Faulty", "nan", "gives NaN"),
    ],
)
def test_a_faulty_encoder_is_named(kind, encoder, model, message, built, tmp_path):
    (tmp_path / "faulty.toml").write_text(
        f"[stages.own]\nkind = '{kind}'\nmodel = '{model}'\n"
        f"encoder = 'tests.support.encoders:{encoder}'\n"
    )
    options = {"recipe": tmp_path / "faulty.toml", "images": built[0].parent / "photos"}
    with pytest.raises(EventaError, match=message):
        archives.write(tmp_path / "index", ARTICLES, strict=True, **options)
