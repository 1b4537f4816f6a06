import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from eventa_search.cli.runs.evaluate import evaluate
from eventa_search.errors import InputError

RANKING = ["map", "mrr", "r@1", "r@5", "r@10", "ndcg@10"]
FILES = {
    "truth.csv": "image_index,caption,retrieved_article_id,retrieved_image_id\n"
    "q1,Crowds fill the square tonight.,a1,p1\nq2,A river floods two towns.,a2,my photo\n",
    "articles.csv": "query_index,query_text,retrieved_article_id\nq1,Crowds,a1\n",
    "track1.csv": "query_id,article_id_1,article_id_2,generated_caption\n"
    "q1,a1,#,Crowds fill the square tonight.\nq2,x,a2,Unrelated words.\n",
    "track2.csv": "query_id,image_id_1,image_id_2\nq1,p1,#\nq2,x,my photo\nextra,x,y\n",
    "site.csv": "query_id,article_id_1,article_id_2\nq1,p1,#\nq2,x,my photo\n",
    "track2.trec": "q1 Q0 p1 1 1 t\nq2 Q0 x 1 2 t\nq2 Q0 my%20photo 2 1 t\n",
    "half.csv": "query_id,image_id_1\nq1,p1\nq2,#\n",
    "other.csv": "query_id,image_id_1\nz,p1\n",
    "deep.trec": "".join(f"q1 Q0 d{rank} {rank} {-rank} t\n" for rank in range(1, 21)),
    "deep.qrels": "q1 0 d20 1\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


def printed(arguments):
    return CliRunner().invoke(evaluate, arguments, catch_exceptions=False).stdout


def figures(arguments):
    return json.loads(printed(f"{arguments} --json"))


@pytest.mark.parametrize("run", ["track2.csv", "site.csv", "track2.trec"])
def test_track2(run):
    result = figures(f"track2 {run} truth.csv")
    assert list(result) == [*RANKING, "overall"]
    assert [result[name] for name in RANKING[:5]] == [0.75, 0.75, 0.5, 1, 1]
    assert result["overall"] == pytest.approx(1 / (0.5 / 0.75 + 0.2 / 0.5 + 0.3))


def test_an_unanswered_query_scores_zero_and_lowers_the_overall(caplog):
    result = figures("track2 half.csv truth.csv")
    assert (result["mrr"], result["overall"]) == pytest.approx((0.5, 0.25))
    assert "no answer to 1 of 2" in caplog.text


def test_every_baseline_is_compared():
    arguments = "track2 track2.csv truth.csv --against half.csv --against site.csv"
    baselines = figures(arguments)["baselines"]
    differences = {run: metrics["mrr"]["difference"] for run, metrics in baselines.items()}
    assert differences == {"half.csv": 0.25, "site.csv": 0}
    assert "Against half.csv" in printed(arguments)


def test_ids_spelled_another_way_are_pointed_out(caplog):
    Path("files.csv").write_text("query_id,image_id_1\nq1,p1.jpg\n")
    assert figures("track2 files.csv truth.csv")["mrr"] == 0
    assert "look like 'p1.jpg', the truth's like 'p1'" in caplog.text


def test_the_tracks_count_ten_ranks_and_articles_count_all():
    assert figures("track2 deep.trec deep.qrels")["mrr"] == 0
    assert figures("articles deep.trec deep.qrels")["mrr"] == 1 / 20


def test_track1_without_photos_has_no_clipscore_and_no_overall(caplog):
    result = figures("track1 track1.csv truth.csv")
    assert list(result) == [*RANKING, "clipscore", "cider", "overall"]
    assert (result["clipscore"], result["overall"]) == (None, None)
    assert result["cider"] == pytest.approx(5)
    assert "--images" in caplog.text
    assert "overall    missing" in printed("track1 track1.csv truth.csv")


def test_each_task_prints_only_its_own_keys():
    assert list(figures("articles track1.csv truth.csv")) == RANKING
    assert list(figures("captions track1.csv truth.csv")) == ["clipscore", "cider"]


def test_against_a_baseline():
    for name, answer in {"good.csv": "p", "bad.csv": "x,p"}.items():
        rows = "".join(f"{query},{answer}\n" for query in range(30))
        Path(name).write_text(f"query_id,image_id_1,image_id_2\n{rows}")
    Path("all.qrels").write_text("".join(f"{query} 0 p 1\n" for query in range(30)))
    against = figures("track2 good.csv all.qrels --against bad.csv")["against"]
    # The smallest p-value of 10,000 resamples, corrected for seven metrics.
    expected = {"baseline": 0.5, "difference": 0.5, "low": 0.5, "high": 0.5, "p": 7 / 10_001}
    assert against["mrr"] == pytest.approx(expected)
    assert against["r@5"]["p"] == 1
    assert against["overall"]["difference"] == pytest.approx(1)
    assert "+0.5000 to +0.5000" in printed("track2 good.csv all.qrels --against bad.csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("track2 other.csv truth.csv", "no query in common"),
        ("articles track2.csv truth.csv", "ranks photos"),
        ("track2 track2.csv articles.csv", "no retrieved_image_id"),
        ("captions track2.csv truth.csv", "no generated_caption"),
        ("captions track1.csv deep.qrels", "no reference captions"),
        ("track2 truth.csv track2.csv", "no retrieved_image_id"),
        ("track2 absent.csv truth.csv", "No such file"),
    ],
)
def test_mistakes(arguments, message):
    with pytest.raises(InputError, match=message):
        printed(arguments)
