"""Claims, reports and doctored photos, through the API and on the page."""

import hashlib

import pytest
from playwright.sync_api import expect

from tests.support.samples import tracing
from tests.support.serving import TOKEN, edited_cat, jpeg, serving

CLAIM = "Photographed in March 2024"


def choose(page, site, file, content):
    file.write_bytes(content)
    page.goto(f"{site.url}/?view=trace")
    page.get_by_label("Choose a photo").set_input_files(file)


def test_the_api_checks_a_claim_and_writes_a_report(site):
    answer = site.post("/api/check", edited_cat(), claim=CLAIM).json()
    assert (answer["verdict"], answer["source"]["article_id"]) == ("contradicted", "found")
    assert answer["findings"][0]["quote"] == "2012-06-30T22:00:00Z"
    report = site.post("/api/report", edited_cat(), claim=CLAIM).data.decode()
    assert hashlib.sha256(edited_cat()).hexdigest() in report and "Contradicted" in report
    assert "claim is empty" in site.post("/api/check", edited_cat(), claim=" ").json()["detail"]


def test_nothing_that_is_given_twice_is_dropped(site):
    photos = [("photo", ("a.jpg", edited_cat()))] * 2
    answers = site.request("POST", "/api/source", fields=photos), site.get("/api/images?q=a&q=b")
    assert [(a.status, "given 2 times" in a.json()["detail"]) for a in answers] == [(400, True)] * 2


@pytest.mark.parametrize("path", ["/api/status", "/api/photo?id=cat", "/"])
def test_head_answers_as_get_does_with_no_body(site, path):
    head = site.request("HEAD", path)
    assert (head.status, head.data) == (200, b"")
    assert int(head.headers["content-length"]) == len(site.get(path).data)


def test_a_splice_is_shown_with_a_slider_and_its_donor(page, site, tmp_path):
    choose(page, site, tmp_path / "a.jpg", jpeg(tracing.spliced("coffee").crop((48, 0, 480, 320))))
    expect(page.get_by_role("heading", name="Differs")).to_be_visible()
    expect(page.locator(".picture")).to_contain_text("Crew named for the shuttle")
    expect(page.locator(".pair .altered")).to_have_count(2)
    page.get_by_text("Slider").first.click()
    # The original reaches a ninth of the query's width beyond its left edge.
    page.wait_for_function("""() => {
        const [query, original] = [".stack > img", ".over img"]
            .map(selector => document.querySelector(selector).getBoundingClientRect());
        return Math.abs((query.left - original.left) / query.width - 1 / 9) < 0.01;
    }""")
    page.get_by_role("slider").fill("20")
    expect(page.locator(".over").first).to_have_css("clip-path", "inset(0px 0px 0px 20%)")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.locator(".picture .pair img").first.bounding_box()["width"] > 280


def test_a_trace_outlives_its_file_and_a_visit_to_another_page(page, site, tmp_path):
    choose(page, site, tmp_path / "cat.jpg", edited_cat())
    page.get_by_label("Claim").fill(CLAIM)
    (tmp_path / "cat.jpg").unlink()
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".claim blockquote").first).to_contain_text("30 Jun 2012")
    page.get_by_role("link", name="API").click()
    command = page.locator("pre", has_text="/api/articles").inner_text()
    assert command.startswith(f"curl -G {site.url}/api/articles --data-urlencode 'q=")
    page.go_back()
    expect(page.get_by_role("heading", name="Contradicted", exact=True)).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Save a report").click()
    assert saved.value.suggested_filename == "cat-report.html"
    assert CLAIM in saved.value.path().read_text(encoding="utf-8")


def test_a_server_that_is_down_blames_no_token_and_signing_out_locks_the_page(page, site):
    with serving(site.searcher, token=TOKEN) as locked:
        page.goto(locked.url)
        page.route("**/session", lambda route: route.fulfill(status=502), times=1)
        page.get_by_label("access token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("the token was not checked")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("access token")).to_be_visible()
        assert page.request.get(f"{locked.url}/api/status").status == 401
