import numpy as np
import pytest

from eventa_search.index.lucene import pruning
from eventa_search.index.lucene.analysis import Analyser
from eventa_search.index.lucene.searching import LuceneReader
from eventa_search.index.lucene.writing import CONTENTS, Bm25Query, write_lucene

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
    return Bm25Query(CONTENTS, {(word,): 1.0 for word in words}, 1.2, 0.75)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lucene")
    write_lucene(folder, enumerate({CONTENTS: " ".join(text)} for text in TEXTS), Analyser())
    return LuceneReader([folder])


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
