import csv
import hashlib
import json

import pytest

from eventa_search import Searcher
from eventa_search.evaluation.significance import holm
from eventa_search.models.encoders.text import TextEncoder
from eventa_search.ranking.fusion import reciprocal_rank_fusion
from tests.support.samples import news
from tests.support.samples.illustrated import TOPICS, write_truth


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text))


@pytest.fixture
def truth(tmp_path):
    return write_truth(tmp_path / "truth.csv", range(8), TOPICS[::-1])


@pytest.fixture
def asked(monkeypatch):
    texts, encode = [], TextEncoder.encode_queries
    monkeypatch.setattr(
        TextEncoder, "encode_queries", lambda self, some: texts.extend(some) or encode(self, some)
    )
    return texts


def test_photo_figures_agree_with_run_and_evaluate(cli, illustrated_index, truth, tmp_path):
    truth.write_text(truth.read_text() + "lost,A river.,a0,no-such-photo\nblank,,a0,p0-0\n")
    run, out = tmp_path / "100%_theirs.csv", tmp_path / "out"
    cli("run", "track2", illustrated_index, truth, "-o", run, "--set", "photos.weights.adapter=0")
    expected = json.loads(cli("evaluate", "track2", run, truth, "--json").stdout)
    chosen = "--photos", "--ablate", "--run", run, "--metric", "overall", "--metric", "r@1"
    printed = cli("compare", illustrated_index, truth, "-o", out, *chosen).stdout
    table = {(row["system"], row["metric"]): row for row in rows_of(out / "table.csv")}
    for system in (run.name, "index, without adapter"):
        for metric in ("overall", "r@1"):
            assert float(table[system, metric]["mean"]) == pytest.approx(expected[metric])
    assert table["index", "r@1"]["mean"] != table[run.name, "r@1"]["mean"]
    tested = [row for row in table.values() if row["p"]]
    assert len(tested) == len(table) - 2
    assert [float(row["p_holm"]) for row in tested] == holm([float(row["p"]) for row in tested])
    assert f"{expected['overall']:.3f}" in printed
    assert rf"100\%\_theirs.csv & {expected['overall']:.3f} &" in (out / "table.tex").read_text()
    assert (out / "plot.png").read_bytes().startswith(b"\x89PNG")
    own = [float(row["r@1"]) for row in rows_of(out / "per_query.csv") if row["system"] == run.name]
    assert len(own) == 26 and sum(own) / 26 == pytest.approx(expected["r@1"])
    written = out / "runs" / "index-without-adapter.trec"
    assert json.loads(cli("evaluate", "track2", written, truth, "--json").stdout) == expected
    record = json.loads((out / "runs" / f"{written.name}.json").read_text())
    assert record["queries"]["sha256"] == hashlib.sha256(truth.read_bytes()).hexdigest()
    assert record["settings"]["photos"]["weights"]["adapter"] == 0
    assert "made for `track2`" in cli("evaluate", "articles", written, truth).stderr
    kept = truth.rename(out / "table.csv")
    assert "also an input" in cli("compare", illustrated_index, kept, "-o", out).stderr


def test_a_grid_encodes_each_query_once_and_a_repeat_none(
    cli, illustrated_index, truth, tmp_path, asked
):
    command = "compare", illustrated_index, truth, "-o", tmp_path, "--set", "articles.rescore=0"
    grid = "--grid", "articles.fusion=rrf,z-score", "--grid", "articles.rankers.passages=0.5,50"
    baseline = "index, articles.fusion=rrf, articles.rankers.passages=50"
    first = cli(*command, *grid, "--baseline", baseline).stdout
    assert len(asked) == 24
    table = rows_of(tmp_path / "table.csv")
    assert [row["system"] for row in table if not row["p"]] == [baseline]
    assert len(table) == 5 and table[0]["mean"] == table[1]["mean"] > table[2]["mean"]
    assert cli(*command, *grid, "--baseline", baseline).stdout == first
    assert len(asked) == 24


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--grid", "bm25.k1"], "KEY=A,B"),
        (["--grid", "bm25.k9=1"], "index, bm25.k9=1: settings: bm25.k9 is not a setting"),
        (["--grid", "bm25.k1=1,1"], "is given 2 times"),
        (["--baseline", "bm25"], "The systems are: index."),
        (["--metric", "r@10", "-k", "5"], "r@10 needs more ranks"),
        (["--photos", "-k", "20"], "for ten ranks"),
        (["--run", "missing.trec"], "missing.trec"),
    ],
)
def test_a_mistake_is_named_before_any_search(
    cli, illustrated_index, truth, tmp_path, asked, options, cause
):
    result = cli("compare", illustrated_index, truth, "-o", tmp_path / "out", *options)
    assert result.exit_code and cause in result.stderr
    assert not asked and not [*tmp_path.glob("out/**/*.*")]


def test_an_earlier_run_that_is_an_input_is_not_overwritten(
    cli, illustrated_index, truth, tmp_path
):
    command, run = (
        ("compare", illustrated_index, truth, "-o", tmp_path),
        tmp_path / "runs/index.trec",
    )
    cli(*command, "-k", "1")
    assert [*rows_of(tmp_path / "per_query.csv")[0]][2:] == ["map", "mrr", "r@1"]
    before = run.read_bytes()
    assert "is also an input" in cli(*command, "--run", run).stderr
    assert run.read_bytes() == before


def test_the_rrf_recipe_is_plain_rrf_of_the_other_two(news_index):
    def scores(recipe):
        with Searcher(news_index, recipe=recipe) as searcher:
            hits = searcher.search_articles("Boats and a rocket in the last minute")
        return dict(zip(news.ids(hits), (hit.score for hit in hits), strict=True))

    expected = reciprocal_rank_fusion([scores("bm25"), scores("dense")], k=60)
    assert scores("rrf") == pytest.approx(expected)
    assert list(scores("rrf")) == list(expected)
