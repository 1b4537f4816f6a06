import numpy as np
import pytest

from eventa_search.index.catalogue.records import StoredArticle
from eventa_search.index.lucene import postings, pruning
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.index.lucene.bulk import directory
from eventa_search.index.lucene.jvm import call, lucene
from eventa_search.index.lucene.postings import Postings, derive_postings
from eventa_search.index.lucene.rereading import ArticleTerms
from eventa_search.index.lucene.searching import Bm25Query, FieldReader
from eventa_search.index.lucene.writing import CONTENTS, TITLE, join_lucene, write_lucene
from eventa_search.recipes.analysers import ENGLISH, LANGUAGE_ANALYSERS, NEUTRAL

ROWS, WORDS, K = 3000, 2000, 20
RNG = np.random.default_rng(0)
ZIPF = 1 / np.arange(1, WORDS + 1) / (1 / np.arange(1, WORDS + 1)).sum()
TEXTS = [[f"w{word}" for word in RNG.choice(WORDS, 60, p=ZIPF)] for _ in range(ROWS)]
EVERY_ROW = np.ones(ROWS, bool)
FILTERS = {
    "none": EVERY_ROW,
    "deletes": RNG.random(ROWS) > 0.02,
    "a third": RNG.random(ROWS) < 0.33,
    "narrow": RNG.random(ROWS) < 0.03,
    "fewer than k": np.arange(ROWS) < 5,
}


def asking(words):
    return Bm25Query(dict.fromkeys(words, 1.0), 1.2, 0.75)


def indexed(folder, texts):
    write_lucene(folder / "lucene", ({CONTENTS: " ".join(text)} for text in texts), Analyser())
    derive_postings(folder / "lucene", folder)
    return Postings(folder / CONTENTS)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    parts = TEXTS[:2500], TEXTS[2500:]
    return FieldReader([indexed(tmp_path_factory.mktemp("part"), texts) for texts in parts])


@pytest.fixture(autouse=True)
def scaled_down(monkeypatch):
    monkeypatch.setattr(pruning, "FEWEST_ROWS", 500)
    monkeypatch.setattr(pruning, "_FEWEST_POSTINGS", 0)


@pytest.mark.parametrize("prune", [False, True])
@pytest.mark.parametrize("name", FILTERS)
def test_a_search_gives_the_best_allowed_rows_with_the_whole_querys_scores(reader, name, prune):
    allowed, missed = FILTERS[name], 0
    for text in TEXTS[:10]:
        truth = reader.scores(asking(text), np.arange(ROWS))
        rows, scores = reader.search(asking(text), K, allowed, prune=prune)
        assert len(rows) == min(K, allowed.sum()) and allowed[rows].all()
        assert scores == pytest.approx(truth[rows], rel=1e-5)
        assert (np.diff(scores) <= 0).all()
        missed += (truth[rows] < np.sort(truth[allowed])[-len(rows)] - 1e-4).sum()
    assert missed <= (10 if prune else 0)


def test_a_wide_filter_that_drops_the_best_rows_still_gives_k(reader):
    query = asking(TEXTS[0])
    order = np.argsort(-reader.scores(query, np.arange(ROWS)), kind="stable")
    rows, _ = reader.search(query, K, ~np.isin(np.arange(ROWS), order[:600]))
    assert rows.tolist() == order[600 : 600 + K].tolist()


def test_rare_words_that_match_few_rows_do_not_shorten_the_result(reader, monkeypatch):
    monkeypatch.setattr(pruning, "_POSTINGS_A_ROW", 0.1)
    query = asking([f"w{WORDS - 1}", "unknown", "w0", "w1", "w2"])
    pruned, whole = (reader.search(query, 100, EVERY_ROW, prune=p)[0] for p in (True, False))
    assert len(pruned) == 100 and pruned.tolist() == whole.tolist()


def test_common_terms_only_rescore_unless_they_are_all_there_is():
    frequencies = {"the": 900, "said": 800, "people": 700, "ghana": 10, "unknown": 0}
    weights = dict.fromkeys(frequencies, 1.0)
    assert pruning.leading_terms(weights, frequencies, 1000) == {"ghana", "people"}
    common = {f"w{number}": 800 for number in range(9)}
    assert len(pruning.leading_terms(dict.fromkeys(common, 1.0), common, 1000)) == 5


def test_scores_are_lucenes_own_across_parts_and_segments(tmp_path):
    rng = np.random.default_rng(1)
    words = np.array([*(f"w{number}" for number in range(40)), "ψυχη", "𝔷", "слово"])
    texts = [rng.choice(words, length).tolist() for length in rng.integers(0, 900, 90)]
    texts[7], texts[8] = [], ["w0"] * 400
    parts = [indexed(tmp_path / str(n), texts[n : n + 30]) for n in (0, 30, 60)]
    join_lucene(tmp_path / "all", [tmp_path / str(n) / "lucene" for n in (0, 30, 60)])
    derive_postings(tmp_path / "all", tmp_path)
    query = asking(["w0", "w39", "ψυχη", "слово", "absent"])

    def by_lucene():
        index = lucene("index.DirectoryReader").open(directory(tmp_path / "all"))
        searcher = lucene("search.IndexSearcher")(
            index, signature="(Lorg/apache/lucene/index/IndexReader;)V"
        )
        analyser = lucene("analysis.core.WhitespaceAnalyzer")()
        parser = lucene("queryparser.classic.QueryParser")(CONTENTS, analyser)
        hits = searcher.search(parser.parse(" ".join(query.weights)), 100).scoreDocs
        return {hit.doc: hit.score for hit in hits}

    expected = call(by_lucene)
    assert len(expected) > 80
    for reader in (FieldReader(parts), FieldReader([Postings(tmp_path / CONTENTS)])):
        rows, scores = reader.search(query, 100, np.ones(90, bool))
        assert dict(zip(rows.tolist(), scores, strict=True)) == pytest.approx(expected, rel=1e-5)
    assert not FieldReader([Postings(tmp_path / TITLE)]).scores(query, np.arange(90)).any()


@pytest.mark.parametrize("name", [ENGLISH, NEUTRAL, *LANGUAGE_ANALYSERS])
def test_reading_word_by_word_finds_the_terms_that_indexing_does(name):
    text = "The U.N.'s COVID-19 floods, floods: 10,000 l'élection Köln 東京の洪水 المدينة — the"
    text += " internationalisation internationalisations internationalisms"
    [terms] = analyse([text], Analyser(name))
    distinct = sorted(set(terms))
    for id in ("analysed", "its words remembered", "its words remembered"):
        article = StoredArticle(id, "", None, None, text, len(text), ((0, len(text)),))
        runs = ArticleTerms([article], Analyser(name)).passages
        assert runs.lengths.tolist() == [len(terms)]
        for term in distinct:
            count = terms.count(term)
            assert runs.term_scores([term], np.ones(1), 1, 0) == [count / (count + 1)]


def test_a_pair_must_be_in_order_and_within_one_article():
    texts = ["red river", "river red", "red", "river", "red of the river, red river"]
    articles = [StoredArticle("a", "", None, None, t, len(t), ((0, len(t)),)) for t in texts]
    runs = ArticleTerms(articles, Analyser()).articles
    assert runs.pair_counts([("red", "river")]).tolist() == [[1, 0, 0, 0, 2]]


def test_a_count_too_large_for_an_entry_is_still_exact(tmp_path, monkeypatch):
    texts = [["w0"] * 9 + ["w1"], ["w1"], ["w0"]]
    narrow = FieldReader([indexed(tmp_path / "narrow", texts)])
    monkeypatch.setattr(postings, "_count_bits", lambda rows, is_wide: 16 if is_wide else 3)
    wide = FieldReader([indexed(tmp_path / "wide", texts)])
    assert (tmp_path / "wide" / CONTENTS / "entries").stat().st_size == 4 * 8
    for reader in (narrow, wide):
        assert reader.counts(["w0", "w1"], np.arange(3)).tolist() == [[9, 0, 1], [1, 1, 0]]
