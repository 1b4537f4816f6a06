import pytest

from eventa_search import Article, IndexWriter, Searcher
from tests.support import shapes
from tests.support.samples.news import image_ids

GALLERY = [kind for kind in shapes.KINDS if kind != ("green", "stripe")]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory, tiny_clip):
    folder = tmp_path_factory.mktemp("shapes")
    for colour, shape in shapes.KINDS:
        shapes.draw(colour, shape).save(folder / f"{colour}-{shape}.png")
    recipe = folder / "recipe.toml"
    recipe.write_text(f'extends = "default"\n[stages.clip]\nmodel = "{tiny_clip}"\n')
    articles = [
        Article("show", "Gallery opens", "An exhibition.", "2020-01-01", None, _names(GALLERY)),
        Article(
            "other", "Ferry delayed", "Fog lay in the port.", "2022-01-01", None, ["green-stripe"]
        ),
    ]
    with IndexWriter(
        folder / "index", recipe=recipe, stages=["bm25", "clip"], strict=True
    ) as writer:
        writer.add(articles, images=folder)
    with Searcher(folder / "index") as searcher:
        searcher.folder = folder / "index"
        yield searcher


def _names(kinds):
    return ["-".join(kind) for kind in kinds]


@pytest.mark.parametrize(("colour", "shape"), GALLERY)
def test_clip_chooses_among_an_articles_photos(searcher, colour, shape):
    hit = searcher.search_images(f"Exhibition. A {colour} {shape}.")[0]
    assert hit.image_id == f"{colour}-{shape}"
    assert hit.signals["clip"].rank == 1


def test_without_clip_the_same_photos_come_in_page_order(searcher):
    with Searcher(searcher.folder, settings={"photos.weights.clip": 0}) as plain:
        assert image_ids(plain.search_images("Exhibition. A blue circle.")) == _names(GALLERY)


def test_a_detail_after_the_77th_token_counts(searcher):
    opening = "Exhibition. " + f"{shapes.FILLER} " * 8
    captions = [f"{opening}A {colour} {shape}." for colour, shape in GALLERY]
    cosines = [
        {hit.image_id: hit.signals["clip"].score for hit in hits}
        for hits in searcher.batch_search_images(captions)
    ]
    for number, photo in enumerate(_names(GALLERY)):
        others = [cosine[photo] for cosine in cosines[:number] + cosines[number + 1 :]]
        assert cosines[number][photo] > max(others) + 0.01


def test_clips_own_nearest_photo_is_found_when_no_word_matches(searcher):
    hit = searcher.search_images("A green stripe.")[0]
    assert (hit.image_id, hit.article_id) == ("green-stripe", "other")


def test_clips_nearest_obey_the_date_filter(searcher):
    hits = searcher.search_images("A green stripe.", until="2021-01-01")
    assert sorted(image_ids(hits)) == sorted(_names(GALLERY))
