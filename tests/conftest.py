import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from eventa_search import IndexWriter
from eventa_search.cli.main import main
from tests.support import hub, shapes, tiny_text
from tests.support.samples import archives, illustrated, news

TOOLS = Path(__file__).absolute().parents[1] / "tools"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, and so do all that wait for the slow `offline` fixture."""
    for item in items:
        group = "offline" if "offline" in item.fixturenames else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def _repeatable(tmp_path_factory):
    """Exact arithmetic, and a cache folder that is not the user's, apart from its models."""
    from huggingface_hub.constants import HF_HOME

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EVENTA_PRECISION", "fp32")
        patch.setenv("HF_HOME", HF_HOME)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tiny_clip(tmp_path_factory):
    """The name of a real open_clip model that knows `shapes.KINDS`."""
    return shapes.train_clip(tmp_path_factory.mktemp("clip"))


@pytest.fixture(scope="session")
def siglip(tmp_path_factory):
    """The name of an open_clip model that has the default's weights, from Google's copy."""
    folder = tmp_path_factory.mktemp("siglip")
    tool = runpy.run_path(str(TOOLS / "siglip_to_open_clip.py"))
    hub.served(tool["SOURCE"])
    tool["convert"](folder)
    return f"local-dir:{folder}"


@pytest.fixture(scope="session")
def news_index(tmp_path_factory):
    """`news.ARTICLES` with the stages bm25 and passages. Copy it before changing it."""
    path = tmp_path_factory.mktemp("news") / "index"
    with IndexWriter(path, stages=["bm25", "passages"]) as writer:
        writer.add(news.ARTICLES)
    return path


@pytest.fixture
def cli():
    """Run `eventa-search` in this process. A traceback fails the test."""

    def run(*arguments):
        return CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    """A recipe of bm25 and passages, whose tiny model knows `tiny_text.WORDS`."""
    return tiny_text.make_recipe(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def _tiny_index(tmp_path_factory, tiny_recipe):
    path = tmp_path_factory.mktemp("tiny") / "index"
    return archives.write(path, archives.articles(range(12)), recipe=tiny_recipe)


@pytest.fixture
def tiny_index(_tiny_index, tmp_path):
    """The test's own index of `archives.articles(range(12))`, made with `tiny_recipe`."""
    return shutil.copytree(_tiny_index, tmp_path / "index")


@pytest.fixture
def encoded(monkeypatch):
    """The passages that text models are given from now on, apart from the probe."""
    from eventa_search.models.encoders.text import TextEncoder

    texts, encode = [], TextEncoder.encode_passages

    def recording(encoder, passages):
        texts.extend(text for text in passages if not text.startswith("A crowd gathered"))
        return encode(encoder, passages)

    monkeypatch.setattr(TextEncoder, "encode_passages", recording)
    return texts


@pytest.fixture(scope="session")
def illustrated_files(tmp_path_factory):
    return illustrated.prepare(tmp_path_factory.mktemp("illustrated"))


@pytest.fixture(scope="session")
def _illustrated_index(illustrated_files):
    return illustrated.build(illustrated_files, illustrated_files / "index", illustrated.articles())


@pytest.fixture
def illustrated_index(_illustrated_index, tmp_path):
    """The test's own index of `illustrated.articles()`."""
    return shutil.copytree(_illustrated_index, tmp_path / "index")
