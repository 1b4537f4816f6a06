"""A library as editors and file servers leave it: sidecars, raw files, bins and linked disks."""

import os
import shutil

import pytest

from eventa_search import Article, Searcher
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.index.catalogue.records import stamp_of
from eventa_search.indexing.ingest import photo_files
from eventa_search.values import Description
from tests.support.samples.archives import check, info, write
from tests.support.samples.tagged import dng, picture, save, xmp

WEMBLEY = "<core:Location>Wembley Stadium</core:Location>"


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


def scanned(photos, articles=(), **options):
    options = options or {"stages": ["bm25"]}
    return write(photos.with_name("index"), articles, images=photos, **options)


def found(index, text):
    with Searcher(index) as searcher:
        return {hit.image_id: hit.caption for hit in searcher.search_images(text)}


def test_a_sidecar_is_read_and_followed_through_its_life(photos, caplog):
    save(photos, "1.jpg", caption="Tram", keywords=["Tallinn"])
    index = scanned(photos)
    (photos / "1.XMP").write_bytes(xmp("Trolleybus", more=WEMBLEY))
    assert found(scanned(photos), "Wembley") == found(index, "Tallinn") == {"1": "Trolleybus"}
    (photos / "1.jpg.xmp").write_bytes(xmp("Ferry").decode().encode("utf-16"))
    assert found(scanned(photos), "Tallinn") == {"1": "Ferry"}
    (photos / "1.jpg.xmp").write_bytes(xmp("Ferry")[:200])
    assert found(scanned(photos), "Tallinn") == {"1": "Tram"}
    assert "1.jpg.xmp is left out" in caplog.text


def test_a_raw_and_jpeg_pair_is_one_photo(photos):
    save(photos, "pair.jpg", caption="Corrected weir")
    for name in ("pair", "alone"):
        (photos / f"{name}.dng").write_bytes(dng(picture(name)))
        (photos / f"{name}.xmp").write_bytes(xmp("Weir", ["Thames"]))
    index = scanned(photos, [Article("story", "River", images=["pair"])])
    assert found(index, "Thames") == {"pair": "Corrected weir", "alone": "Weir"}
    save(photos, "alone.jpg")
    assert found(scanned(photos), "Thames") == {"pair": "Corrected weir", "alone": "Weir"}


def test_a_deleted_pair_does_not_come_back_as_its_raw_file(photos):
    for name in ("1.jpg", "2.jpg", "pair.JPG"):
        save(photos, name)
    (photos / "pair.dng").write_bytes(dng(picture("pair")))
    write(scanned(photos), deleted=["pair"])
    (photos / "pair.JPG").unlink()
    assert info(scanned(photos))["photos"] == 2


def test_a_correction_that_keeps_the_files_size_and_date_is_read(photos):
    before = save(photos, "1.jpg", caption="Mayor Olsen").stat()
    scanned(photos)
    file = save(photos, "1.jpg", caption="Mayor Olson")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
    assert found(scanned(photos), "mayor") == {"1": "Mayor Olson"}


def test_photos_on_a_linked_disk_outlast_its_unplugging(photos, tmp_path, caplog):
    for name in ("1.jpg", "2.jpg"):
        save(photos, name)
    save(tmp_path / "disk", "3.jpg", caption="Regatta")
    (photos / "old").symlink_to(tmp_path / "disk")
    assert found(scanned(photos), "regatta") == {"old/3": "Regatta"}
    shutil.rmtree(tmp_path / "disk")
    assert found(scanned(photos), "regatta") == {"old/3": "Regatta"}
    assert "old is passed over" in caplog.text


def test_words_for_bm25_alone_change_no_vector(photos, tiny_recipe, encoded):
    save(photos, "1.jpg", caption="A river", more=WEMBLEY)
    save(photos, "2.jpg", more="<ext:Event>Cup Final</ext:Event>")
    index = scanned(photos, recipe=tiny_recipe)
    assert encoded == ["A river"]
    with Searcher(index, settings={"articles.rankers.passages": 0}) as searcher:
        hits = searcher.batch_search_images(["Wembley Stadium", "cup final"])
    assert [[hit.image_id for hit in each] for each in hits] == [["1"], ["2"]]


def test_an_older_index_gains_what_is_newly_read_and_encodes_only_corrections(
    photos, tiny_recipe, encoded, monkeypatch
):
    save(photos, "1.jpg", caption="A river", more=WEMBLEY)
    for name in ("2.jpg", "3.jpg", "@Recycle/4.jpg"):
        save(photos, name)
    (photos / "2.xmp").write_bytes(xmp("A violin"))
    (photos / "3.xmp").write_bytes(xmp("A rocket"))
    captions = {"1": "A river", "3": "A misread falcon"}
    with monkeypatch.context() as format_1:
        format_1.setattr(PhotoFolder, "files", ["1.jpg", "2.jpg", "3.jpg", "@Recycle/4.jpg"])
        format_1.setattr(
            photo_files, "read_description", lambda file, _: Description(captions.get(file.stem))
        )
        format_1.setattr(photo_files, "stamp_with_sidecar", lambda _, path: stamp_of(photos / path))
        index = scanned(photos, recipe=tiny_recipe)
    encoded.clear()
    generation = info(scanned(photos, recipe=tiny_recipe))["generation"]
    assert encoded == ["A rocket"]
    assert info(index)["photos"] == 3
    assert next(iter(found(index, "Wembley"))) == "1"
    assert found(index, "violin")["2"] == "A violin"
    assert info(scanned(photos, recipe=tiny_recipe))["generation"] == generation
    assert check(index) == []
