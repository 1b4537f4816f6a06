"""What is deleted stays out, a photo keeps its rights, and a missing disk removes nothing."""

import shutil
from dataclasses import replace

import pytest

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from tests.support.samples.archives import check, compact, info, write
from tests.support.samples.tagged import picture, save

QUAY = Photo("quay", caption="A crane", metadata={"credit": "Agency"})
TERMS = {"Rights": "Editorial use only", "Note": "Not for sale"}
STORY = Article("story", "Harbour reopens", "Ships came.", images=[QUAY, "mill"], metadata=TERMS)
EVERYTHING = {"quay": "story", "mill": "story", "park": None}


@pytest.fixture
def photos(tmp_path):
    for name in EVERYTHING:
        save(tmp_path / "photos", f"{name}.jpg", picture(name), caption="Harbour")
    return tmp_path / "photos"


@pytest.fixture
def index(tmp_path, photos):
    return write(tmp_path / "index", [STORY], images=photos, stages=["bm25"])


def hits(index, text="harbour", **options):
    with Searcher(index, **options) as searcher:
        return {hit.image_id: hit for hit in searcher.search_images(text, k=99)}


def found(index):
    return {id: hit.article_id for id, hit in hits(index).items()}


def rebuild(index, articles, photos, **options):
    return write(index, articles, images=photos, overwrite=True, stages=["bm25"], **options)


def test_a_deleted_article_stays_out_of_every_export_until_it_is_restored(index, photos):
    compact(write(index, deleted=["story"]))
    assert found(write(index, [STORY], images=photos)) == {"park": None}
    assert found(rebuild(index, [STORY], photos)) == {"park": None}
    assert (info(index)["articles"], info(index)["deleted_articles"]) == (0, 1)
    assert found(write(index, [STORY], restore=True)) == EVERYTHING
    assert (info(index)["deleted_articles"], info(index)["deleted_photos"]) == (0, 0)


def test_an_add_says_what_became_of_each_article(index, tmp_path, cli):
    write(write(index, [Article(id, "Old") for id in "abc"]), deleted=["c"])
    (file := tmp_path / "file.csv").write_text("id,title\na,Old\nb,New\nc,Old\nd,New\ne,New\n")
    said = cli("index", "add", index, file).stdout
    assert "2 added, 1 changed, 1 unchanged, 1 kept out" in said
    assert "1 added, 0 changed, 4 unchanged" in cli("index", "add", index, file, "--restore").stdout


def test_a_delete_and_an_add_in_one_write_is_a_replacement(index, tmp_path):
    (tmp_path / "tonight").mkdir()
    with IndexWriter(index) as writer:
        writer.delete(["story"])
        writer.add([replace(STORY, content="Corrected.")], images=tmp_path / "tonight")
    assert found(index) == EVERYTHING
    assert (info(index)["deleted_articles"], info(index)["deleted_photos"]) == (0, 0)


@pytest.mark.parametrize(
    ("name", "pixels"), [("park", "park"), ("renamed", "park"), ("park", "saved again")]
)
def test_a_deleted_photo_stays_out_when_it_is_edited_or_named(index, photos, name, pixels):
    compact(write(index, deleted=["park"]))
    (photos / "park.jpg").unlink()
    save(photos, f"{name}.jpg", picture(pixels), caption="Harbour, corrected")
    assert set(found(write(index, images=photos))) == {"quay", "mill"}
    reprint = Article("reprint", "Harbour", images=[Photo("other", f"{name}.jpg")])
    assert set(found(write(index, [reprint]))) == {"quay", "mill"}
    assert found(write(index, images=photos, restore=True))["other"] == "reprint"


def test_deleting_a_photo_keeps_its_story(index, photos):
    write(index, deleted=["quay"])
    for change in (write, lambda *given, images: rebuild(*given, images)):
        assert found(change(index, [STORY], images=photos)) == {"mill": "story", "park": None}
    compact(index)
    assert check(index) == []
    with Searcher(index) as searcher:
        assert searcher.article("story") == replace(STORY, images=["mill"])
    assert found(write(index, images=photos, restore=True)) == EVERYTHING


def test_a_photo_with_its_storys_id_can_be_deleted_alone(index, cli):
    write(index, [Article("park", "Harbour", images=["park"])])
    said = cli("index", "delete", index, "--photos", "park").stdout
    assert said == "Photos deleted: 1. Left: 2.\n"


def test_a_photo_with_no_file_stays_out_too(tmp_path):
    index = write(write(tmp_path / "index", [STORY], stages=["bm25"]), deleted=["quay"])
    assert found(write(index, [STORY, replace(STORY, id="copy", images=["quay"])])) == {
        "mill": "story"
    }


def test_a_namesake_of_a_deleted_photo_never_takes_its_place(index, tmp_path):
    save(tmp_path / "tonight", "quay.jpg", picture("another"), caption="Harbour")
    write(write(index, deleted=["quay"]), images=tmp_path / "tonight")
    assert found(index) == {"mill": "story", "park": None, "quay.jpg": None}


def test_deleting_a_duplicate_leaves_the_original_even_in_a_new_build(index, photos):
    shutil.copy(photos / "mill.jpg", photos / "copy.jpg")
    write(index, images=photos, deleted=["copy"])
    assert found(rebuild(index, [STORY], photos)) == EVERYTHING


@pytest.mark.parametrize("way", ["corrected", "rebuilt", "deleted", "withdrawn"])
def test_a_photo_that_leaves_its_article_keeps_its_credit_and_terms(index, photos, way):
    without = [replace(STORY, images=["mill"])]
    if way == "rebuilt":
        rebuild(index, without, photos)
    elif way == "deleted":
        write(index, deleted=["story"])
    else:
        write(write(index, deleted=["quay"] * (way == "withdrawn")), without)
    compact(index)
    save(photos, "quay.jpg", picture("quay"), caption="Edited", credit="Stale")
    hit = hits(write(index, images=photos, restore=True), "agency")["quay"]
    assert (hit.article_id, hit.caption, hit.credit) == (None, "Edited", "Agency")
    assert hit.photo_metadata["Rights"] == "Editorial use only"
    assert ("Note" in hit.photo_metadata) is (way in ("corrected", "rebuilt"))


def test_a_folder_that_looks_empty_removes_nothing_unless_asked(index, photos, cli):
    shutil.rmtree(photos)
    photos.mkdir()
    assert "3 of the 3 photos" in cli("index", "add", index, "--images", photos).stderr
    with pytest.raises(EventaError, match="--prune"):
        rebuild(index, [STORY], photos)
    assert found(index) == EVERYTHING
    cli("index", "add", index, "--images", photos, "--prune")
    assert set(found(index)) == {"quay", "mill"}


def test_a_second_disk_is_missed_too_but_a_renamed_folder_is_not(index, photos):
    for number in range(40):
        save(photos, f"disk{number % 2}/{number}.jpg")
    write(index, images=photos)
    for name in ("disk0", "disk1"):
        (photos / name).rename(photos / f"new-{name}")
    assert info(write(index, images=photos))["photos"] == 43
    shutil.rmtree(photos / "new-disk0")
    (photos / "new-disk0").mkdir()
    with pytest.raises(EventaError, match="which held 20 photos, is empty"):
        write(index, images=photos)


def test_a_searcher_looks_in_a_moved_folder_only_for_that_folders_photos(index, photos, tmp_path):
    other = save(tmp_path / "tonight", "park.jpg", picture("another"), caption="Harbour")
    write(index, images=other.parent)
    moved = photos.rename(tmp_path / "moved")
    paths = {id: hit.path for id, hit in hits(index, images=moved).items()}
    assert paths == {id: str(moved / f"{id}.jpg") for id in EVERYTHING} | {"park.jpg": str(other)}


def test_correcting_a_story_does_not_give_it_a_later_folders_namesake(index, photos, tmp_path):
    write(index, images=save(tmp_path / "tonight", "quay.jpg", picture("another")).parent)
    write(index, [replace(STORY, title="Harbour opens")])
    assert hits(index)["quay"].path == str(photos / "quay.jpg")
