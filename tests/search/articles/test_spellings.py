"""A word is found however it is typed."""

import shutil
import unicodedata

import pytest

from eventa_search import Article, IndexWriter, Photo, Searcher
from eventa_search.index.lucene.analysis import Analyser, analyse
from tests.support import frozen
from tests.support.samples.archives import write

SPELLINGS = [
    ("O’Dwyer", "O'Dwyer"),
    ("Hawaiʻi", "Hawai'i"),
    ("Montréal", "Montreal"),
    (unicodedata.normalize("NFD", "Müller"), "Muller"),
    ("Łódź", "Lodz"),
    ("U.N.", "UN"),
    ("N.A.S.A.’s", "NASA"),
    ("Ph.D.", "PhD"),
    ("COVID-19", "covid19"),
    ("F‑16", "F16"),
    ("10,000", "10000"),
    ("25,00,000", "2500000"),
    ("35\u202f000", "35 000"),
    ("«\u202fgrève\u202f»", "greve"),
    ("Notre\xa0Dame", "Notre Dame"),
    ("ﬂoods", "floods"),
    ("CO₂", "co2"),
    ("ＮＨＫ", "NHK"),
]


def build(path, articles, recipe="default"):
    with IndexWriter(path, recipe=recipe, stages=["bm25"]) as writer:
        writer.add(articles)
    return Searcher(path)


@pytest.mark.parametrize("recipe", ["default", "multilingual"])
@pytest.mark.parametrize("written", [0, 1])
def test_either_spelling_finds_the_other(tmp_path, recipe, written):
    articles = [
        Article(str(n), "", f"Of {pair[written]} today.") for n, pair in enumerate(SPELLINGS)
    ]
    with build(tmp_path / "index", articles, recipe) as searcher:
        found = searcher.batch_search_articles([pair[1 - written] for pair in SPELLINGS], 1)
    assert [[hit.article_id for hit in hits] for hits in found] == [[a.id] for a in articles]


@pytest.mark.parametrize(
    ("one", "other"),
    [("MH370", "MH17"), ("3.141", "3141"), ("1,2", "12"), ("we’ll", "well"), ("3½", "31")],
)
def test_different_words_stay_apart(one, other):
    first, second = analyse([one, other], Analyser())
    assert first and second and set(first).isdisjoint(second)


def test_a_photos_caption_is_folded_too(tmp_path):
    photos = [Photo("a", caption="The harbour"), Photo("b", caption="The U.N. in Montréal")]
    with build(tmp_path / "index", [Article("story", "River", images=photos)]) as searcher:
        assert searcher.search_images("river UN montreal")[0].image_id == "b"


def test_the_pyserini_recipe_keeps_pyserinis_terms(tmp_path):
    with build(tmp_path / "index", [Article("a", "Montréal")], "pyserini") as searcher:
        assert searcher.search_articles("Montréal") and not searcher.search_articles("Montreal")


def test_unfolded_terms_are_searched_as_they_are_until_a_write(
    tmp_path, monkeypatch, tiny_recipe, encoded
):
    def found():
        with Searcher(tmp_path / "index", settings={"articles.rankers.passages": 0}) as searcher:
            return [len(hits) for hits in searcher.batch_search_articles(["Montréal", "Montreal"])]

    with monkeypatch.context() as release:
        release.setattr(Analyser, "of", lambda stage: Analyser(respells=False))
        write(
            tmp_path / "index",
            [Article("a", "Montréal"), Article("b", "River")],
            recipe=tiny_recipe,
        )
    assert found() == [1, 0]
    encoded.clear()
    write(tmp_path / "index", deleted=["b"])
    assert (found(), encoded) == ([1, 1], [])


def test_a_released_index_drops_inventions_and_folds_after_a_write(tmp_path):
    index = shutil.copytree(frozen.FOLDER / "format-1-lucene-10", tmp_path / "index")
    with Searcher(index) as searcher:
        assert searcher.settings["caption"]["unsupported"] == "drop"
    with Searcher(write(index, [Article("new", "The U.N. in Montréal")])) as searcher:
        assert searcher.settings["caption"]["unsupported"] == "drop"
        assert [hit.article_id for hit in searcher.search_articles("UN")] == ["new"]
