import random

import pytest
import pytrec_eval

from eventa_search.evaluation.metrics import overall, ranking_metrics, ranking_values
from eventa_search.evaluation.runs.tasks import TASKS

TREC_NAMES = {
    "map": "map",
    "mrr": "recip_rank",
    "r@1": "recall_1",
    "r@5": "recall_5",
    "r@10": "recall_10",
    "ndcg@10": "ndcg_cut_10",
}


@pytest.mark.parametrize("seed", range(5))
def test_metrics_equal_pytrec_eval(seed):
    rng = random.Random(seed)
    keys = [f"d{number}" for number in range(40)]
    queries = [f"q{number}" for number in range(50)]
    qrels = {
        query: {key: rng.randint(0, 3) for key in rng.sample(keys, rng.randint(1, 20))}
        for query in queries
    }
    rankings = {query: rng.sample(keys, rng.randint(1, 30)) for query in queries}
    run = {q: {key: -float(at) for at, key in enumerate(ids)} for q, ids in rankings.items()}
    measures = {"map", "recip_rank", "recall.1,5,10", "ndcg_cut.10"}
    expected = pytrec_eval.RelevanceEvaluator(qrels, measures).evaluate(run)
    for name, values in ranking_values(rankings, qrels).items():
        assert list(values) == pytest.approx([expected[q][TREC_NAMES[name]] for q in queries])


def test_an_empty_rank_keeps_its_place_and_a_repeat_earns_nothing():
    metrics = ranking_metrics(["#", "a", "a"], {"a": 1})
    assert (metrics["map"], metrics["r@1"], metrics["r@5"]) == (0.5, 0, 1)


def test_depth_and_unanswered_queries_score_zero():
    values = ranking_values({"q": ["x", "a"]}, {"q": {"a": 1}, "r": {"a": 1}}, depth=1)
    assert list(values["mrr"]) == [0, 0]


def overall_of(track, parts, answered=1.0):
    weights = TASKS[track].weights
    return overall(dict(zip(weights, parts, strict=True)), weights, answered)


def test_overall_equals_the_challenge_server():
    parts = [0.45678981481481484] * 2 + [0.349, 0.6043333333333333, 0.6623333333333333]
    assert overall_of("track2", parts) == pytest.approx(0.46677917480736203, abs=1e-14)
    assert overall_of("track2", parts, 0.5) == pytest.approx(0.46677917480736203 / 2)


@pytest.mark.parametrize(
    ("track", "published", "parts"),
    [
        ("track1", 0.550, [0.991, 0.989, 0.995, 0.826, 0.210]),
        ("track1", 0.547, [0.982, 0.977, 0.988, 0.870, 0.205]),
        ("track1", 0.451, [0.955, 0.945, 0.973, 0.732, 0.156]),
        ("track1", 0.420, [0.966, 0.955, 0.983, 0.828, 0.133]),
        ("track1", 0.282, [0.708, 0.663, 0.801, 0.783, 0.081]),
        ("track2", 0.577, [0.563, 0.563, 0.469, 0.690, 0.744]),
        ("track2", 0.572, [0.558, 0.558, 0.456, 0.698, 0.762]),
        ("track2", 0.563, [0.549, 0.549, 0.449, 0.695, 0.738]),
        ("track2", 0.533, [0.521, 0.521, 0.428, 0.640, 0.705]),
        ("track2", 0.368, [0.361, 0.361, 0.270, 0.491, 0.525]),
    ],
)
def test_overall_equals_the_published_leaderboard(track, published, parts):
    assert overall_of(track, parts) == pytest.approx(published, abs=0.001)
