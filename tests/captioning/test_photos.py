import shutil
from dataclasses import replace

import pytest
from PIL import Image, ImageOps
from skimage import data

from eventa_search import IndexWriter, Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.search.context import SearchContext
from eventa_search.search.evidence import photo_record
from tests.support.samples import tracing
from tests.support.samples.archives import unmounted
from tests.support.samples.reports import LIFEBOAT, REGATTA, WINNER, Says

PHOTOS = {"winner": data.astronaut, "lifeboat": data.rocket}
NOTICE = "The source of this image is not verified. "


def edited(name):
    return ImageOps.crop(Image.fromarray(PHOTOS[name]()), 40)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    (folder / "photos").mkdir()
    for name, pixels in PHOTOS.items():
        Image.fromarray(pixels()).save(folder / "photos" / f"{name}.jpg")
    with IndexWriter(folder / "index", stages=["bm25", "photos"]) as writer:
        writer.add([REGATTA], images=folder / "photos")
    return folder


@pytest.fixture(scope="module")
def searcher(archive):
    with Searcher(archive / "index") as searcher:
        yield searcher


def test_a_traced_photo_gets_its_own_caption(searcher):
    for photo in (WINNER, LIFEBOAT):
        result = searcher.caption(edited(photo.id))
        assert (result.source.image_id, result.source.verified) == (photo.id, True)
        assert result.text.startswith(photo.caption)
        assert result.sentences[0].spans[0].field == "photo_caption"


def test_a_known_articles_photo_is_recognised(searcher, archive):
    for photo in (archive / "photos/lifeboat.jpg", edited("lifeboat")):
        result = searcher.caption_article("regatta", photo)
        assert result.text.startswith(LIFEBOAT.caption) and result.evidence.verified


def test_naming_an_article_verifies_no_photo_but_its_own(archive, tmp_path):
    alone = replace(REGATTA, id="alone", images=["lifeboat"])
    with IndexWriter(tmp_path, stages=["bm25"]) as writer:
        writer.add(
            [REGATTA, alone, replace(alone, id="bare", images=[])], images=archive / "photos"
        )
    lifeboat, stranger = Image.fromarray(data.rocket()), Image.fromarray(data.coffee())
    with Searcher(tmp_path) as searcher:
        assert searcher.caption_article("alone", lifeboat.resize((480, 320))).evidence.verified
        for article in ("regatta", "alone", "bare"):
            result = searcher.caption_article(article, stranger)
            assert (result.evidence.verified, result.evidence.photo_caption) == (False, None)
            assert result.text.startswith(NOTICE) and "closest" not in result.text
            assert "not shown to be one of the article's" in result.warnings[0]
        trusted = searcher.caption_article("regatta", stranger, trust=True)
        assert trusted.text == searcher.caption_article("regatta").text


@pytest.mark.parametrize(("captioner", "style"), [(None, "cutline"), (Says(), "story")])
def test_a_look_alike_is_announced_and_lends_no_words(searcher, captioner, style):
    result = searcher.caption(Image.fromarray(data.coffee()), captioner=captioner, style=style)
    assert result.text == NOTICE.strip()
    assert "not verified" in result.warnings[0]
    assert (result.source.verified, result.evidence.photo_caption) == (False, None)


def test_a_source_that_cannot_be_checked_is_announced_too(archive, tmp_path):
    moved = shutil.copytree(archive / "photos", tmp_path / "photos", ignore=lambda _, names: names)
    closest = {"caption.unverified": "closest"}
    with (
        unmounted(archive / "photos"),
        Searcher(archive / "index", images=moved, settings=closest) as searcher,
    ):
        result = searcher.caption(edited("winner"))
    assert result.text.startswith(NOTICE + "The closest match is from a June 2019 news story")
    assert "could not be checked" in result.warnings[0]


def test_photos_with_no_stated_position_are_placed_by_page_order(tiny_index):
    context = SearchContext(Snapshot.newest(IndexFolder(tiny_index)), ModelPool())
    article = replace(REGATTA, images=["a", "b", "c", "d"])
    positions = [photo_record(context, article, name).position for name in "abcd"]
    assert positions == [0, 0.375, 0.625, 0.875]


def test_a_photo_that_no_article_uses_is_captioned_from_its_own_file(illustrated_files, tmp_path):
    (tmp_path / "photos").mkdir()
    xmp = (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:dc="http://purl.org/dc/elements/1.1/" '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description>'
        "{}</rdf:Description></rdf:RDF></x:xmpmeta>"
    )
    said = "<dc:description><rdf:Alt><rdf:li>Voss at sea</rdf:li></rdf:Alt></dc:description>"
    tagged = (
        "<dc:subject><rdf:Bag><rdf:li>Quay</rdf:li><rdf:li>gale</rdf:li></rdf:Bag></dc:subject>"
    )
    expected = {
        "coffee": (said, "Voss at sea."),
        "rocket": (tagged, "Quay, gale."),
        "cat": ("", ""),
    }
    for name, (tags, _) in expected.items():
        file = tmp_path / "photos" / f"{name}.jpg"
        tracing.photo(name).save(file, xmp=xmp.format(tags).encode())
    recipe = illustrated_files / "recipe.toml"
    with IndexWriter(tmp_path / "index", recipe=recipe, stages=["bm25", "photos"]) as writer:
        writer.add([replace(REGATTA, images=[])], images=tmp_path / "photos")
    with Searcher(tmp_path / "index") as searcher:
        for name, (_, text) in expected.items():
            result = searcher.caption(tmp_path / "photos" / f"{name}.jpg")
            assert (result.text, bool(result.warnings)) == (text, not text)
