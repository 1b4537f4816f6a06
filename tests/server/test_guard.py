import http.client
import tempfile
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from eventa_search.server import access_token
from eventa_search.server.questions import MOST_UPLOAD_BYTES
from tests.support.serving import TOKEN, serving

PRIVATE = ["/", "/docs", "/openapi.json", "/api/status", "/api/images?q=cat", "/api/photo?id=cat"]


@pytest.fixture(scope="module")
def locked(site):
    with serving(site.searcher, token=TOKEN) as client:
        yield client


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(host, 200) for host in ("localhost", "LOCALHOST:80", "127.0.0.1:9", "[::1]:8080")],
        *[(host, 400) for host in ("news.test", "localhost.news.test", "news.test@localhost", "[")],
    ],
)
def test_with_no_token_only_this_machines_names_are_answered(site, host, status):
    assert site.get("/api/status", {"Host": host}).status == status


@pytest.mark.parametrize("header", ["Forwarded", "X-Forwarded-For", "X-Real-IP", "Via"])
def test_with_no_token_nothing_is_given_through_a_proxy(site, header):
    answer = site.get("/api/status", {header: "192.0.2.1"})
    assert answer.status == 403
    assert "--token" in answer.json()["detail"]


@pytest.mark.parametrize("given", [None, "Bearer wrong", "Bearer é", "Bearer ", TOKEN])
def test_without_the_token_nothing_is_given(locked, given):
    headers = {"Authorization": given} if given else {}
    assert {locked.get(path, headers).status for path in PRIVATE} == {401}
    assert locked.post("/api/source", b"", headers).status == 401
    assert "set-cookie" not in locked.request("POST", "/session", headers=headers).headers


def test_the_token_or_its_cookie_opens_everything_under_any_name(locked):
    bearer = {"Authorization": f"Bearer {TOKEN}", "Host": "news.test"}
    cookie = locked.request("POST", "/session", headers=bearer).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert TOKEN[3:] not in cookie
    for headers in (bearer, {"Cookie": cookie.partition(";")[0]}):
        assert {locked.get(path, headers).status for path in PRIVATE} == {200}


@pytest.fixture
def clock(monkeypatch):
    """Set `ahead` to move the token's clocks on by so many seconds."""
    clock = SimpleNamespace(ahead=0)
    clock.time = lambda: time.time() + clock.ahead
    clock.monotonic = lambda: clock.ahead
    monkeypatch.setattr(access_token, "time", clock)
    return clock


@pytest.mark.parametrize("guess", [("Authorization", "Bearer {}"), ("Cookie", "eventa-0000={}")])
def test_after_ten_wrong_guesses_an_address_must_wait(site, clock, guess):
    (header, value), right = guess, {"Authorization": f"Bearer {TOKEN}"}
    with serving(site.searcher, token=TOKEN) as locked:
        assert {locked.get("/docs", {header: value.format(0)}).status for _ in range(12)} == {401}
        statuses = [locked.get("/api/status", {header: value.format(n)}).status for n in range(12)]
        assert statuses == [401] * 10 + [429] * 2
        refused = locked.get("/api/status", right)
        assert refused.status == 429
        # A proxy on this machine says whose request it passes on.
        assert locked.get("/api/status", right | {"X-Forwarded-For": "192.0.2.1"}).status == 200
        clock.ahead = int(refused.headers["retry-after"])
        assert locked.get("/api/status", right).status == 200


def test_a_copied_cookie_stops_working_after_30_days(site, clock):
    with serving(site.searcher, token=TOKEN) as locked:
        answer = locked.request("POST", "/session", headers={"Authorization": f"Bearer {TOKEN}"})
        cookie = answer.headers["set-cookie"].partition(";")[0]
        for days, status in ((29, 200), (31, 401)):
            clock.ahead = days * 24 * 3600
            assert locked.get("/api/status", {"Cookie": cookie}).status == status
        assert locked.get("/api/status", {"Cookie": cookie.replace("=", "=9")}).status == 401


def test_another_site_may_link_to_the_page_and_do_nothing_else(site):
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert site.get("/", elsewhere | {"Sec-Fetch-Dest": "document"}).status == 200
    assert site.get("/api/photo", elsewhere | {"Sec-Fetch-Dest": "image"}, id="cat").status == 403
    assert site.post("/api/source", b"", {"Origin": "http://news.test"}).status == 403
    assert site.get("/api/status", {"Origin": site.url}).status == 200


def test_too_large_an_upload_is_refused_before_it_is_sent(site):
    with closing(http.client.HTTPConnection(site.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/api/source", headers={"Content-Length": MOST_UPLOAD_BYTES + 1})
        answer = connection.getresponse()
        assert answer.status == 413
        assert b"32 MB" in answer.read()


def test_an_upload_of_unstated_length_is_cut_off_and_none_is_kept(site, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    opening = b'--b\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
    answer = site.request(
        "POST",
        "/api/source",
        body=iter([opening, bytes(MOST_UPLOAD_BYTES)]),
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    assert answer.status == 413
    assert "32 MB" in answer.json()["detail"]
    assert site.post("/api/source", bytes(2_000_000)).status == 400
    assert not list(tmp_path.iterdir())
