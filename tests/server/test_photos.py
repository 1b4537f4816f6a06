import io

import pytest
from PIL import Image

from eventa_search import Article, IndexWriter, Photo
from eventa_search.server import photos
from tests.support.samples import tracing
from tests.support.serving import ODD_ID, serving_index


def test_a_hits_urls_give_its_photo_whatever_its_id(site, served_photos):
    answer = site.get("/api/images", q="espresso")
    [hit] = answer.json()["hits"]
    assert hit["image_id"] == ODD_ID
    assert str(served_photos).encode() not in answer.data
    original = site.get(hit["image_url"])
    assert original.data == (served_photos / "coffee.jpg").read_bytes()
    assert original.headers["content-type"] == "image/jpeg"


def test_a_thumbnail_is_made_once_and_a_browser_can_keep_it(text_index, monkeypatch):
    folder = text_index.parent / "photos"
    tracing.photo("cat").resize((1120, 700)).save(folder / "scan.tiff")
    with IndexWriter(text_index) as writer:
        writer.add([Article("scanned", "A scan", images=["scan"])], images=folder)
    opened, open_photo = [], photos.open_photo
    monkeypatch.setattr(photos, "open_photo", lambda *a, **k: opened.append(a) or open_photo(*a))
    with serving_index(text_index) as site:
        first, again = (site.get("/api/photo", id="scan", size="thumbnail") for _ in range(2))
        kept = {"If-None-Match": first.headers["etag"]}
        assert site.get("/api/photo", kept, id="scan", size="thumbnail").status == 304
        assert site.get("/api/photo", kept, id="scan").headers["content-type"] == "image/tiff"
    thumbnail = Image.open(io.BytesIO(again.data))
    assert (thumbnail.format, thumbnail.size, len(opened)) == ("JPEG", (560, 350), 1)


@pytest.mark.parametrize("name", ["moon", "moon.jpg", "./moon.jpg", ""])
def test_a_file_in_the_folder_that_is_not_indexed_is_not_served(text_index, name):
    tracing.photo("moon").save(text_index.parent / "photos" / "moon.jpg")
    with serving_index(text_index) as site:
        assert site.get("/api/photo", id=name).status == 404


def test_a_file_that_is_no_photo_or_has_changed_or_gone_is_not_served(text_index):
    folder = text_index.parent / "photos"
    (folder / "notes.html").write_text("<p>Private</p>")
    with IndexWriter(text_index) as writer:
        writer.add([Article("n", "Notes", images=[Photo("notes", "notes.html")])], images=folder)
    tracing.photo("moon").save(folder / "cat.jpg")
    (folder / "rocket.jpg").unlink()
    causes = {"notes": "not a JPEG", "cat": "has changed", "rocket": "cannot be read"}
    with serving_index(text_index) as site:
        for name, cause in causes.items():
            answer = site.get("/api/photo", id=name)
            assert answer.status == 404
            assert cause in answer.json()["detail"]


def test_no_kept_copy_outlives_its_file(text_index):
    folder = text_index.parent / "photos"
    with serving_index(text_index) as site:
        urls = [f"/api/photo?id={name}&size=thumbnail" for name in ("cat", "rocket")]
        kept = {url: {"If-None-Match": site.get(url).headers["etag"]} for url in urls}
        tracing.photo("moon").save(folder / "cat.jpg")
        (folder / "rocket.jpg").unlink()
        assert {site.get(url, headers).status for url in urls for headers in (kept[url], {})} == {
            404
        }


def test_with_no_photo_folder_a_hit_has_no_urls(tmp_path):
    with IndexWriter(tmp_path / "index", stages=["bm25"]) as writer:
        writer.add([Article("a", "A flood", images=["p"])])
    with serving_index(tmp_path / "index") as site:
        [hit] = site.get("/api/images", q="flood").json()["hits"]
        assert (hit["image_id"], hit["image_url"], hit["thumbnail_url"]) == ("p", None, None)
        assert site.get("/api/photo", id="p").status == 404
