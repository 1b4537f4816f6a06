"""A photo folder through its life: files that come, change, move and go, and articles that do."""

import os
import shutil

import pytest

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from eventa_search.encoding import photo_reading
from eventa_search.index.catalogue.records import GivenDetails
from tests.support.samples.archives import check, compact, files, info, write
from tests.support.samples.tagged import picture, save

STORY = Article("story", "Harbour reopens", "Ships came back.", "2020-01-01", images=["quay"])


@pytest.fixture
def photos(tmp_path):
    save(tmp_path / "photos", "2020/quay.jpg", caption="A crane at dawn")
    save(tmp_path / "photos", "2021/marta-keller.jpg")
    return tmp_path / "photos"


@pytest.fixture
def index(tmp_path, photos):
    return write(tmp_path / "index", [STORY], images=photos, stages=["bm25"])


def found(index, text):
    with Searcher(index) as searcher:
        return [(hit.image_id, hit.article_id) for hit in searcher.search_images(text)]


def path_of(index, text):
    with Searcher(index) as searcher:
        [hit] = searcher.search_images(text)
    return hit.path


def counts(index):
    summary = info(index)
    return summary["articles"], summary["photos"], summary["loose_photos"]


def test_a_scan_opens_only_new_and_changed_files(index, photos, monkeypatch):
    read, digest = [], photo_reading.file_digest
    monkeypatch.setattr(photo_reading, "file_digest", lambda f: read.append(f.name) or digest(f))
    assert info(write(index, images=photos))["generation"] == 1
    save(photos, "2022/new.jpg", keywords=["regatta"])
    save(photos, "2020/quay.jpg", caption="A derrick at dusk, corrected")
    assert counts(write(index)) == (1, 2, 1)
    assert counts(write(index, images=photos)) == (1, 3, 2)
    assert read == ["quay.jpg", "new.jpg"]
    assert found(index, "regatta") == [("2022/new", None)]
    assert (found(index, "derrick"), found(index, "crane")) == ([("quay", "story")], [])


@pytest.mark.parametrize(
    "image", ["marta-keller", "2021/marta-keller", Photo("m", "2021\\MARTA-KELLER.JPG")]
)
def test_an_article_takes_up_a_loose_photo_and_lets_it_go(index, photos, image):
    write(index, [Article("profile", "Conductor", images=[image])])
    assert counts(index) == counts(write(index, images=photos)) == (2, 2, 0)
    assert found(index, "conductor") == [(getattr(image, "id", image), "profile")]
    write(index, [Article("profile", "Conductor")], images=photos)
    assert found(index, "Marta Keller") == [("2021/marta-keller", None)]


def test_a_deleted_articles_photo_stays_out_until_it_is_restored(index, photos):
    write(index, images=photos, deleted=["story"])
    (photos / "2020/quay.jpg").rename(photos / "renamed.jpg")
    compact(index)
    assert counts(write(index, images=photos)) == (0, 1, 1)
    assert found(index, "crane") == []
    assert not any(b"crane" in data or b"quay" in data for data in files(index).values())
    with IndexWriter(index) as writer:
        writer.add(images=photos, restore=True)
    assert found(index, "crane") == [("renamed", None)]


def test_a_loose_photo_is_deleted_and_restored_from_the_command_line(index, photos, cli):
    assert "Photos deleted: 1." in cli("index", "delete", index, "2021/marta-keller").stdout
    assert "1 photos are kept out" in cli("index", "add", index, "--images", photos).stdout
    assert found(index, "Marta Keller") == []
    cli("index", "add", index, "--images", photos, "--restore")
    assert found(index, "Marta Keller") == [("2021/marta-keller", None)]


def test_a_removed_file_takes_a_loose_photo_with_it(index, photos, caplog):
    for year in ("2020", "2021"):
        shutil.rmtree(photos / year)
    assert counts(write(index, images=photos, prune=True)) == (1, 1, 0)
    assert found(index, "Marta Keller") == []
    assert "marta-keller.jpg" in caplog.text and "quay.jpg" in caplog.text


def test_a_copied_folder_and_a_moved_file_are_followed(index, photos):
    copy = shutil.copytree(photos, photos.with_name("copy"))
    assert counts(write(index, images=copy)) == (1, 2, 1)
    assert path_of(index, "Marta") == str(copy / "2021/marta-keller.jpg")
    (copy / "2020").rename(copy / "old")
    (copy / "2021").rename(copy / "orchestra")
    assert counts(write(index, images=copy)) == (1, 2, 1)
    assert path_of(index, "crane") == str(copy / "old/quay.jpg")
    assert found(index, "orchestra") == [("orchestra/marta-keller", None)]


def test_namesakes_from_several_nights_are_all_kept(index, tmp_path):
    for word in ("monday", "tuesday", "friday"):
        save(tmp_path / word, "IMG_1.jpg", picture(word), caption=word)
    write(write(index, images=tmp_path / "monday"), images=tmp_path / "tuesday")
    write(index, [Article("late", images=["IMG_1"])], images=tmp_path / "friday")
    assert counts(index) == (2, 5, 3)
    for word in ("monday", "tuesday", "friday"):
        assert path_of(index, word) == str(tmp_path / word / "IMG_1.jpg")
    assert check(index) == []


def test_files_that_are_no_photos_are_reported_and_tried_again(index, photos):
    (photos / "broken.jpg").write_text("<html>")
    os.mkfifo(photos / "pipe.jpg")
    (photos / "link.jpg").symlink_to(save(photos.parent, "private.jpg", caption="Secret"))
    save(photos, os.fsdecode(b"caf\xe9 terrace.jpg"))
    assert list(info(write(index, images=photos))["skipped_photos"]) == ["broken", "link", "pipe"]
    assert info(write(index, images=photos))["generation"] == 2
    assert found(index, "secret broken") == []
    assert found(index, "terrace") == [("caf\ufffd terrace", None)]
    save(photos, "broken.jpg")
    assert found(write(index, images=photos), "broken") == [("broken", None)]


def test_an_interrupted_write_leaves_nothing_and_can_be_run_again(index, photos, monkeypatch):
    save(photos, "regatta.jpg")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("eventa_search.index.draft.Draft.publish", lambda _: 1 / 0)
        write(index, images=photos, deleted=["2021/marta-keller"])
    assert counts(index) == (1, 2, 1)
    assert counts(write(index, images=photos)) == (1, 3, 2)
    assert info(index)["deleted_photos"] == 0
    compact(index)
    assert check(index) == []
    assert found(index, "regatta") == [("regatta", None)]


def test_a_folder_alone_is_an_archive(photos, tmp_path, cli):
    built = cli("index", "build", tmp_path / "index", "--images", photos, "--stages", "bm25")
    assert "2 in no article" in built.stdout
    listed = cli("search", tmp_path / "index", "crane").stdout
    assert "2020/quay" in listed and "A crane at dawn" in listed and "article" not in listed
    (tmp_path / "none").mkdir()
    assert (
        "no photos" in cli("index", "build", tmp_path / "x", "--images", tmp_path / "none").stderr
    )
    assert cli("index", "build", tmp_path / "x").exit_code == 2


def test_options_that_cannot_apply_are_refused(index):
    with IndexWriter(index) as writer:
        with pytest.raises(EventaError, match="Add --images"):
            writer.add(restore=True)
        with pytest.raises(EventaError, match="how to read a file"):
            writer.add([STORY], fields={"title": "Headline"})


def test_columns_are_named_on_the_command_line(index, tmp_path, cli):
    (export := tmp_path / "export.csv").write_text("id,Rubrik,date\nn1,Ferry strike,03/04/2021\n")
    cli("index", "add", index, export, "--field", "title=Rubrik", "--date-order", "dmy")
    with Searcher(index) as searcher:
        [hit] = searcher.search_articles("ferry")
    assert (hit.title, hit.date) == ("Ferry strike", "2021-04-03")
    assert "NAME=COLUMN" in cli("index", "add", index, export, "--field", "title").stderr


def test_an_article_is_read_once_however_many_of_its_photos_have_captions(tmp_path, monkeypatch):
    names = [save(tmp_path / "photos", f"{n}.jpg", caption=f"Float {n}").stem for n in range(8)]
    read, parse = [], GivenDetails.from_json
    monkeypatch.setattr(GivenDetails, "from_json", lambda text: read.append(1) or parse(text))
    gallery = Article("gallery", images=[Photo(names[0], caption="Band"), *names[1:]])
    index = write(tmp_path / "index", [gallery], images=tmp_path / "photos", stages=["bm25"])
    assert len(read) == 1
    assert len(found(index, "float")) >= 7
