import pytest

from eventa_search import IndexWriter, Searcher
from tests.support.samples import reports


@pytest.fixture(scope="session")
def regatta_index(tmp_path_factory):
    path = tmp_path_factory.mktemp("regatta") / "index"
    with IndexWriter(path, stages=["bm25"]) as writer:
        writer.add([reports.REGATTA])
    return path


@pytest.fixture
def caption(regatta_index):
    """Caption the regatta's report. Keywords that `caption_article` lacks are caption settings.

    The entailment model is slow to load, and filling hides what a model wrote, so both are off.
    """

    def write(photo=None, *, captioner=None, style=None, words=None, **settings):
        settings = {"check_meaning": False, "fill": False} | settings
        with Searcher(regatta_index, settings={"caption": settings}) as searcher:
            return searcher.caption_article(
                "regatta", photo, captioner=captioner, style=style, words=words, trust=True
            )

    return write
