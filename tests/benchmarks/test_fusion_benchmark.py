import csv

from click.testing import CliRunner

from benchmarks.fusion import main
from eventa_search import IndexWriter
from tests.support.samples import news


def test_the_grid_holds_plain_rrf_and_the_baselines(tmp_path):
    for recipe in ("default", "pyserini"):
        stages = ["bm25", "passages"] if recipe == "default" else None
        with IndexWriter(tmp_path / "index", recipe=recipe, stages=stages) as writer:
            writer.add(news.ARTICLES)
    truth = tmp_path / "truth.csv"
    truth.write_text("query_id,query,article_id\n1,A deluge,flood\n2,The trophy,final\n")
    arguments = [tmp_path / "index", truth, "-o", tmp_path / "out"]
    CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)
    with (tmp_path / "out" / "table.csv").open(encoding="utf-8-sig") as file:
        means = {row["system"]: float(row["mean"]) for row in csv.DictReader(file)}
    assert means["pyserini"] == means["bm25"] == 0.5
    assert means["dense"] == means["rrf, articles.rrf_k=60, articles.rankers.passages=1.0"] == 1
    assert {"index, without lead", "index, without the passages ranker"} <= means.keys()
