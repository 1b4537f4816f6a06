"""A client learns nothing of the server's files or addresses, and its log learns all."""

import socket
from pathlib import Path

import pytest

from eventa_search.server.disclosure import told
from tests.support.samples.archives import unmounted
from tests.support.serving import QUICK, edited_cat, serving_index


def test_a_missing_stage_is_named_and_the_indexs_folder_is_not(text_index):
    with serving_index(text_index) as site:
        detail = site.post("/api/source", edited_cat()).json()["detail"]
    assert detail.endswith("eventa-search index add INDEX --stages photos")


def test_a_damaged_file_is_named_only_in_the_log(text_index, caplog):
    file = next(text_index.rglob("*.cfs"))
    file.unlink()
    with serving_index(text_index) as site:
        answer = site.get("/api/articles", q="cat")
    assert answer.status == 500
    assert "/" not in answer.json()["detail"]
    assert str(file) in caplog.text


def test_a_warning_keeps_the_photos_folder_to_itself(served_index, served_photos, tmp_path, caplog):
    (folder := tmp_path / "Desk photos. Private").mkdir()
    with (
        unmounted(served_photos),
        serving_index(served_index, images=folder, settings=QUICK) as site,
    ):
        answers = [site.post(f"/api/{route}", edited_cat()) for route in ("source", "caption")]
    for answer in answers:
        assert answer.json()["warnings"]
        assert b"Private" not in answer.data and tmp_path.name.encode() not in answer.data


def test_the_caption_servers_address_is_named_only_in_the_log(text_index, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        caption = {"captioner": "server", "endpoint": endpoint, "model": "m", "retries": 0}
        with serving_index(text_index, settings={"caption": caption}) as site:
            answer = site.post("/api/caption", edited_cat(), article_id="show")
    assert answer.status == 502
    assert b"127.0.0.1" not in answer.data
    assert endpoint in caplog.text


@pytest.mark.parametrize(
    "place", ["/srv/a b", "'/srv/x'", "(~/x)", r"C:\Photos", r"\\nas\desk", "http://gpu:8000/v1"]
)
def test_a_message_is_cut_at_any_kind_of_place(place):
    assert told(f"Not in {place}. More", Path("/i")) == "Not in … The server's log has the details."


def test_ids_dates_and_models_names_are_no_places():
    message = "Photo 2020/a.jpg, ../b.jpg and org/model: 03/04/2021, either / or."
    assert told(message, Path("/i")) == message
