"""Photos that are missing, broken, corrected, moved or namesakes."""

import shutil

import pytest

from eventa_search import Article, EventaError, Photo, Searcher
from tests.support import shapes
from tests.support.samples.archives import held, info, write

SHOW = Article("show", "Exhibition", date="2020-01-01", images=["one", "two", "three"])


@pytest.fixture(scope="module")
def recipe(tmp_path_factory, tiny_clip):
    file = tmp_path_factory.mktemp("recipe") / "clip.toml"
    file.write_text(f'extends = "default"\n[stages.clip]\nmodel = "{tiny_clip}"\n')
    return file


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "photos 写真"
    folder.mkdir()
    for name, colour in zip(SHOW.images, shapes.COLOURS, strict=True):
        shapes.draw(colour, "circle").save(folder / f"{name}.jpg")
    return folder


@pytest.fixture
def build(tmp_path, recipe, photos):
    def run(stages=("bm25", "clip"), images=photos):
        return write(tmp_path / "index", [SHOW], images=images, recipe=recipe, stages=stages)

    return run


@pytest.fixture
def encoded_photos(monkeypatch):
    from eventa_search.models.encoders.clip import ClipEncoder

    counts, encode = [], ClipEncoder.encode
    monkeypatch.setattr(ClipEncoder, "encode", lambda s, p: counts.append(len(p)) or encode(s, p))
    return counts


def _found(path, text="Exhibition. A blue circle.", **options):
    with Searcher(path, **options) as searcher:
        return {hit.image_id: hit.path for hit in searcher.search_images(text)}


def test_missing_and_truncated_photos_are_reported_skipped_and_retried(build, photos, caplog):
    whole = shutil.copytree(photos, photos.with_name("whole"))
    (photos / "two.jpg").unlink()
    (photos / "three.jpg").write_bytes((whole / "three.jpg").read_bytes()[:900])
    path = build()
    assert "Photos skipped: 2" in caplog.text
    assert str(photos / "three.jpg") in (path / "skipped_photos.csv").read_text("utf-8")
    assert list(_found(path)) == ["one"]
    generation = info(path)["generation"]
    assert list(info(write(path))["skipped_photos"]) == ["three", "two"]
    assert info(path)["generation"] == generation

    shutil.copytree(whole, photos, dirs_exist_ok=True)
    assert info(write(path))["skipped_photos"] == {}
    assert not (path / "skipped_photos.csv").exists()
    assert next(iter(_found(path))) == "three"


def test_a_photo_with_nan_is_named_and_skipped(build, monkeypatch):
    from eventa_search.models.encoders.clip import ClipEncoder

    def spoiled(encoder, prepared, encode=ClipEncoder.encode):
        vectors = encode(encoder, prepared)
        vectors[2:] = float("nan")
        return vectors

    monkeypatch.setattr(ClipEncoder, "encode", spoiled)
    path = build()
    assert "NaN" in info(path)["skipped_photos"]["three"]
    assert sorted(_found(path)) == ["one", "two"]


def test_only_a_corrected_photo_is_encoded_again(build, photos, encoded_photos):
    path = build()
    encoded_photos.clear()
    shapes.draw("blue", "stripe").save(photos / "one.jpg")
    (photos / "two.jpg").touch()
    write(path, [SHOW])
    assert encoded_photos == [1]
    assert next(iter(_found(path, "Exhibition. A blue stripe."))) == "one"


def test_photo_stages_wait_for_a_photo_folder(build, photos):
    path = build(images=None)
    assert info(path)["left_out"]["clip"] == "no photo folder was given"
    assert _found(path) == dict.fromkeys(SHOW.images)
    write(path, images=photos)
    assert next(iter(_found(path).items())) == ("three", str(photos / "three.jpg"))


def test_a_moved_photo_folder_is_asked_for_and_then_followed(build, photos):
    path = build(stages=["bm25"])
    moved = photos.rename(photos.with_name("moved"))
    assert _found(path, images=moved)["one"] == str(moved / "one.jpg")
    with pytest.raises(EventaError, match="Name it with --images"):
        write(path, stages=["clip"])
    write(path, stages=["clip"], images=moved)
    assert info(path)["skipped_photos"] == {}
    assert next(iter(_found(path).items())) == ("three", str(moved / "three.jpg"))


@pytest.fixture
def tonight(photos):
    """Another folder, with another photo called one.jpg."""
    (folder := photos.with_name("tonight")).mkdir()
    shapes.draw("red", "stripe").save(folder / "one.jpg")
    return folder


def test_a_later_photo_of_the_same_name_does_not_replace_another_articles(build, photos, tonight):
    path = build(stages=["bm25"])
    with pytest.raises(EventaError, match=r"photo one is .*one.jpg in article show.*tonight"):
        write(path, [Article("late", "Exhibition", images=["one"])], images=tonight)
    assert held(path) == [SHOW]
    write(path, [Article("late", "Exhibition", images=[Photo("own", "one.jpg")])], images=tonight)
    found = _found(path)
    assert (found["one"], found["own"]) == (str(photos / "one.jpg"), str(tonight / "one.jpg"))


def test_a_namesake_does_not_stand_in_for_a_photo_that_is_gone(build, photos, tonight):
    path = build(stages=["bm25"])
    (photos / "one.jpg").unlink()
    assert _found(write(path, images=tonight))["one"] == str(photos / "one.jpg")


def test_namesakes_in_one_add_are_reported(build, photos, tonight):
    path = build(stages=["bm25"], images=photos.parent)
    assert "both" in info(path)["skipped_photos"]["one"]
    two = [Article(id, images=[Photo("p", f"{id}/p.jpg")]) for id in "xy"]
    with pytest.raises(EventaError, match=r"two files, x/p.jpg and y/p.jpg"):
        write(path, two)


def test_a_shared_photo_goes_with_its_last_article(build):
    path = write(build(), [Article("reprint", "Exhibition", images=["three"])], deleted=["show"])
    assert list(_found(path)) == ["three"]
    assert info(write(path, deleted=["reprint"]))["photos"] == 0
    assert _found(path) == {}
