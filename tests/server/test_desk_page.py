"""A picture desk's work, through the API and in real headless Chromium."""

import csv
import io
import re
import socket
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from eventa_search import Article, Index, Searcher
from eventa_search.server.lanes import Lane, Lanes
from tests.support.samples import desk, tracing
from tests.support.samples.archives import articles, write
from tests.support.serving import jpeg, serving, serving_index


@pytest.fixture
def library(tmp_path):
    with serving_index(desk.build(tmp_path)) as client:
        yield client


def tiles(page):
    return page.locator(".card")


def chips(page):
    return page.get_by_role("list", name="Filters in force").get_by_role("button")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_api_takes_the_librarys_filters(library):
    def get(route, *fields):
        return library.request("GET", f"/api/{route}", fields=fields)

    found = get("images", ("where", "credit=Reuters"), ("where", "width<40"), ("must", "Wembley"))
    assert [hit["image_id"] for hit in found.json()["hits"]] == ["cup"]
    assert get("articles", ("q", "Corbin")).json()["suggestion"] == "Corbyn"
    assert get("facets", ("field", "section"), ("k", 1)).json() == {
        "counts": [{"value": "Sport", "count": 3}],
        "values": 2,
    }
    refused = get("images", ("where", "colour=red"))
    assert refused.status == 400 and "Section" in refused.json()["detail"]


def test_more_like_this_never_reads_a_path(site, served_photos):
    assert site.get("/api/similar", id=str(served_photos / "cat.jpg")).status == 404
    hits = site.post("/api/similar", jpeg(tracing.photo("cat")), where="uses>1").json()["hits"]
    assert [hit["image_id"] for hit in hits] == ["cat"]


def test_a_search_whose_client_has_gone_is_never_run(tmp_path, monkeypatch):
    asked, begun, release = [], threading.Event(), threading.Event()
    searcher, lanes = Searcher(desk.build(tmp_path)), Lanes(searches=Lane("s", threads=1, room=2))
    search = searcher.search_articles

    def held(text, *arguments, **options):
        asked.append(text)
        begun.set()
        release.wait()
        return search(text, *arguments, **options)

    monkeypatch.setattr(searcher, "search_articles", held)
    with serving(searcher, lanes=lanes) as client:
        first = threading.Thread(target=client.found, args=["first"])
        first.start()
        begun.wait()
        # There is room for two, so each is taken in only once the one before has been dropped.
        for _ in range(3):
            with socket.create_connection(
                ("127.0.0.1", int(client.url.rpartition(":")[2]))
            ) as line:
                line.sendall(b"GET /api/articles?q=gone HTTP/1.1\r\nHost: localhost\r\n\r\n")
                client.get("/api/status")
            client.get("/api/status")
        release.set()
        first.join()
        assert client.found("Corbyn") == ["REF-1"]
    assert asked == ["first", "Corbyn"]


def test_filters_are_chips_and_steps_of_history_by_keyboard_on_a_phone(page, library):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{library.url}/?q=Corbin+crowd")
    expect(page.get_by_text("Nothing in the archive mentions “Corbin”.")).to_be_visible()
    page.get_by_role("button", name="Did you mean: Corbyn crowd").press("Enter")
    expect(tiles(page).filter(has_text="DO NOT REUSE").locator("mark")).to_have_text(
        ["Corbyn", "crowd"]
    )
    page.get_by_text("Filters", exact=True).press("Enter")
    page.get_by_role("button", name="Réuters 2").press("Enter")
    expect(tiles(page)).to_have_count(2)
    page.get_by_label("Must not have").fill("rugby league")
    page.keyboard.press("Enter")
    expect(chips(page)).to_have_text([re.compile("credit=Réuters"), re.compile("rugby league")])
    expect(tiles(page)).to_have_count(1)
    assert fits(page)
    page.go_back()
    expect(tiles(page)).to_have_count(2)
    page.reload()
    chips(page).press("Enter")
    expect(tiles(page)).to_have_count(4)
    page.get_by_role("button", name="and 1 more").press("Enter")
    expect(tiles(page)).to_have_count(5)


def test_an_opened_hit_is_in_the_url_and_back_closes_it(page, library):
    page.goto(f"{library.url}/?where=section%3DSport")
    page.locator(".opener").first.click()
    detail = page.get_by_role("dialog")
    expect(detail.locator(".uses li")).to_have_count(2)
    expect(detail.locator(".restriction")).to_have_text("DO NOT REUSE")
    detail.get_by_role("button", name="Photo 1 of 3").press("ArrowRight")
    expect(detail.get_by_role("button", name="Photo 2 of 3")).to_be_focused()
    expect(detail.locator("#detail-place")).to_have_text("1 of 3")
    page.get_by_role("button", name="Next hit").click()
    link = page.url
    page.go_back()
    expect(detail).to_be_hidden()
    expect(page.locator(".opener").nth(1)).to_be_focused()
    page.goto(link)
    expect(detail.locator("#detail-place")).to_have_text("2 of 3")
    page.keyboard.press("Escape")
    expect(page).to_have_url(f"{library.url}/?where=section%3DSport")


def test_originals_keep_their_names_alone_and_in_a_shortlist(page, library, tmp_path):
    page.set_viewport_size({"width": 360, "height": 700})
    for id, name in [("try", "bus_16.04.2022.jpg"), ("cup", "cup.tif")]:
        page.goto(f"{library.url}/?newest=1&hit={id}")
        with page.expect_download() as saved:
            page.get_by_role("link", name="Download the original").press("Enter")
        assert saved.value.suggested_filename == name
    page.keyboard.press("Escape")
    for place in (0, 2):
        page.get_by_role("button", name="Shortlist", exact=True).nth(place).press("Space")
    page.reload()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Export ZIP").press("Enter")
    with zipfile.ZipFile(saved.value.path()) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("captions.csv").decode("utf-8-sig"))))
        assert archive.read("cup.tif") == (tmp_path / "photos" / "cup.tif").read_bytes()
    assert [(row["file"], row["restrictions"]) for row in rows] == [
        ("DSC04821.jpg", "DO NOT REUSE"),
        ("cup.tif", ""),
    ]
    assert fits(page)
    (tmp_path / "photos" / "cup.tif").write_bytes(b"another")
    page.get_by_role("button", name="Export ZIP").click()
    expect(page.get_by_role("alert")).to_contain_text(
        "'cup' cannot be served: its file has changed"
    )
    page.locator(".opener").nth(2).click()
    page.get_by_role("link", name="Download the original").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("file has changed")


def test_more_like_this_from_a_tile_and_from_an_upload(page, site):
    page.goto(f"{site.url}/?q=tabby")
    page.get_by_role("button", name="More like this").press("Enter")
    expect(chips(page)).to_have_text(re.compile("Like cat"))
    expect(tiles(page)).to_have_count(3)
    upload = {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": jpeg(tracing.photo("cat"))}
    page.get_by_label("Like a photo of yours").set_input_files(upload)
    expect(tiles(page)).to_have_count(4)
    expect(tiles(page).first).to_contain_text("Cat found on a roof")


def test_show_more_dates_counts_and_progress(page, tmp_path, tiny_recipe):
    index = write(tmp_path / "index", articles(range(30)), recipe=tiny_recipe, defer=True)
    with serving_index(index) as client:
        page.goto(f"{client.url}/?kind=articles&newest=1")
        expect(page.locator("#progress")).to_contain_text("passages 0%")
        page.route("**/api/articles*", lambda route: route.abort(), times=1)
        page.get_by_role("button", name="Show more").click()
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        expect(tiles(page)).to_have_count(24)
        page.keyboard.press("Enter")
        expect(tiles(page)).to_have_count(30)
        page.reload()
        expect(tiles(page)).to_have_count(30)

        Index(write(index, [Article("late", "Late", date="2020-03-03")])).finish()
        sent = []
        page.on("request", lambda request: sent.extend(re.findall("since=(.{10})", request.url)))
        page.get_by_role("textbox", name="Since").press_sequentially("02022020")
        expect(tiles(page)).to_have_count(1)
        assert sent == ["2020-02-02"]
        expect(page.locator("#holdings")).to_contain_text("31 articles")
        expect(page.locator("#progress")).to_be_hidden()
