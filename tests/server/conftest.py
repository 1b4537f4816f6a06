import os
import shutil

import pytest

from eventa_search import IndexWriter
from tests.support import serving
from tests.support.samples import tracing

_NO_CALLS_HOME = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def served_photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name in ("astronaut", "rocket", "cat", "coffee"):
        tracing.photo(name).save(folder / f"{name}.jpg", quality=92)
    return folder


@pytest.fixture(scope="session")
def served_index(served_photos, tmp_path_factory):
    index = tmp_path_factory.mktemp("served") / "index"
    with IndexWriter(index, stages=["bm25", "photos"]) as writer:
        writer.add(serving.ARTICLES, images=served_photos)
    return index


@pytest.fixture(scope="session")
def site(served_index):
    """A client of a server of `serving.ARTICLES`."""
    with serving.serving_index(served_index, settings=serving.QUICK) as client:
        yield client


@pytest.fixture
def text_index(served_photos, tmp_path):
    """The test's own index of the same articles, with no models, beside its own `photos`."""
    with IndexWriter(tmp_path / "index", stages=["bm25"]) as writer:
        writer.add(serving.ARTICLES, images=shutil.copytree(served_photos, tmp_path / "photos"))
    return tmp_path / "index"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    on_path = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    chromium = os.environ.get("EVENTA_CHROMIUM") or next(on_path, None)
    if not chromium:
        pytest.skip("The browser tests need Chromium: install it, or name it in EVENTA_CHROMIUM.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_NO_CALLS_HOME)


@pytest.fixture
def page(browser):
    """A page that fails its test if a script breaks, or if it tries to load from another site."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        ours = ("http://127.0.0.1:", "data:")
        page.on("request", lambda sent: sent.url.startswith(ours) or faults.append(sent.url))
        yield page
    assert not faults
