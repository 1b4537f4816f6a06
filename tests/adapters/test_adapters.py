import asyncio
import json
import os
import re
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image

from eventa_search import Article, EventaError, IndexWriter, Searcher
from eventa_search.adapters import needing
from eventa_search.adapters.tables import to_arrow, to_pandas
from tests.support.samples import news

QUERY = "A rocket rose over the river"
GUIDE = Path(__file__).absolute().parents[2] / "docs" / "research.md"


@pytest.fixture(scope="module")
def searcher(news_index):
    with Searcher(news_index, recipe="bm25") as opened:
        yield opened


def test_langchain_gets_the_hits_as_documents(searcher):
    from eventa_search.adapters.langchain import Retriever

    hits, retriever = searcher.search_articles(QUERY), Retriever(searcher=searcher)
    documents = retriever.invoke(QUERY)
    assert [(d.id, d.metadata["score"]) for d in documents] == [
        (hit.article_id, hit.score) for hit in hits
    ]
    assert documents[0].page_content == f"{hits[0].title}\n{hits[0].passage}"
    assert (retriever | len).invoke(QUERY) == 2
    assert [d.id for d in asyncio.run(retriever.ainvoke(QUERY, k=1, until="2020"))] == ["flood"]
    photos = Retriever(searcher=searcher, photos=True, filters={"since": "2021"})
    assert [d.id for d in photos.invoke(QUERY)] == ["launch-1", "flood-2"]


def test_llama_index_gets_the_hits_as_nodes(searcher):
    from llama_index.core.llms import MockLLM
    from llama_index.core.query_engine import RetrieverQueryEngine

    from eventa_search.adapters.llama_index import Retriever

    nodes = asyncio.run(Retriever(searcher).aretrieve(QUERY))
    assert [(node.node_id, node.score) for node in nodes] == [
        (hit.article_id, hit.score) for hit in searcher.search_articles(QUERY)
    ]
    retriever = Retriever(searcher, k=1, filters={"until": "2020"})
    # This model answers with its prompt.
    prompt = str(RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query(QUERY))
    assert "The river rose four metres" in prompt and "https://example.org/flood" in prompt
    assert "telescope" not in prompt


def test_pyterrier_keeps_a_query_frames_columns_and_our_order(searcher):
    import pandas as pd

    from eventa_search.adapters.pyterrier import Retriever

    topics = pd.DataFrame({"qid": [*"abcd"], "query": ["", "zebra", QUERY, "frost"], "n": range(4)})
    results = (Retriever(searcher) % 1)(topics)
    first = searcher.search_articles(QUERY)[0].article_id
    assert results[["qid", "n", "docno", "rank"]].to_numpy().tolist() == [
        ["c", 2, first, 0],
        ["d", 3, "harvest", 0],
    ]
    assert [*Retriever(searcher)(topics[:0])] == [*results]
    assert [*Retriever(searcher, photos=True).search("trophy")["docno"]] == ["final-1"]


@pytest.mark.skipif(not find_spec("pyterrier_pisa"), reason="PISA has wheels only for Linux")
def test_the_guides_experiment_runs_as_written_and_agrees_with_evaluate(cli, tmp_path):
    """A few reports stand where ir_datasets keeps its download of SciFact."""
    claims = {"1": "A deluge in the valley", "2": "The rocket and the river rose", "3": "Frost"}
    documents = [{"_id": a.id, "title": a.title, "text": a.content} for a in news.ARTICLES]
    files = {
        "corpus.jsonl": "".join(json.dumps(d | {"metadata": {}}) + "\n" for d in documents),
        "queries.jsonl": "".join(
            json.dumps({"_id": id, "text": text, "metadata": {}}) + "\n"
            for id, text in claims.items()
        ),
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\tflood\t1\n2\tflood\t1\n2\tfinal\t1\n"
        "3\tlaunch\t1\n",
    }
    (home := tmp_path / "ir_datasets" / "beir" / "scifact").mkdir(parents=True)
    with zipfile.ZipFile(home / "source.zip", "w") as packed:
        for name, text in files.items():
            packed.writestr(f"scifact/{name}", text)
            (tmp_path / Path(name).name).write_text(text)
    code = re.findall(r"```python\n(.*?)```", GUIDE.read_text(), re.DOTALL)[-1]
    subprocess.run(
        [sys.executable, "-c", f"{code}\ntable.set_index('name').to_json('table.json')"],
        cwd=tmp_path,
        env=os.environ | {"IR_DATASETS_HOME": str(tmp_path / "ir_datasets")},
        check=True,
    )
    table, run = json.loads((tmp_path / "table.json").read_text()), tmp_path / "run.trec"
    cli("run", "articles", tmp_path / "indexes/scifact", tmp_path / "queries.jsonl", "-o", run)
    ours = json.loads(cli("evaluate", "articles", run, tmp_path / "test.tsv", "--json").stdout)
    assert table["nDCG@10"]["eventa-search"] == pytest.approx(ours["ndcg@10"])
    assert table["RR@10"]["eventa-search"] == pytest.approx(ours["mrr"])
    assert 0 < table["nDCG@10"]["BM25"] < ours["ndcg@10"] < 1


def test_hits_become_a_table(tmp_path):
    with IndexWriter(tmp_path, recipe="bm25") as writer:
        writer.add(
            [
                Article("a", "River river", images=["p"], metadata={"page": 1, "desk": "Home"}),
                Article("b", "River and rocket", metadata={"page": "2A"}),
            ]
        )
    with Searcher(tmp_path) as searcher:
        hits, photos = searcher.search_articles("river"), searcher.search_images("river")
    table = to_arrow({7: hits, 8: []}).to_pydict()
    assert (table["query_id"], table["rank"], table["article_id"]) == (["7"] * 2, [1, 2], [*"ab"])
    assert table["signal.bm25"] == [hit.signals["bm25"].score for hit in hits]
    assert (table["metadata.page"], table["metadata.desk"]) == (["1", "2A"], ["Home", None])
    assert to_pandas(photos)["image_id"].tolist() == ["p"]
    assert to_pandas([])["score"].tolist() == []


def test_ir_datasets_documents_with_other_fields(monkeypatch, tmp_path):
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path))
    from ir_datasets.datasets.base import Dataset
    from ir_datasets.formats import GenericQuery, JsonlDocs, TrecQrels, TsvQueries
    from ir_datasets.util import StringFile

    from eventa_search.adapters import ir_datasets

    class Report(NamedTuple):
        doc_id: str
        title: str
        abstract: str
        desk: str

        def default_text(self):
            return f"{self.title} {self.abstract}"

    row = {"doc_id": "r1", "title": "A flood", "abstract": "The river rose.", "desk": "Home"}
    documents = JsonlDocs(StringFile(json.dumps(row)), doc_cls=Report)
    queries = TsvQueries(StringFile("q1\tA deluge\n"), query_cls=GenericQuery)
    dataset = Dataset(documents, queries, TrecQrels(StringFile("q1 0 r1 2\n"), {}))
    [article] = ir_datasets.articles(dataset)
    assert article == Article("r1", "A flood", "The river rose.", metadata={"desk": "Home"})
    assert ir_datasets.queries(dataset) == {"q1": "A deluge"}
    assert ir_datasets.qrels(dataset) == {"q1": {"r1": 2}}
    with pytest.raises(EventaError, match="has no queries"):
        ir_datasets.queries(Dataset(documents))
    with pytest.raises(EventaError, match="no dataset called 'beir/nothing'"):
        ir_datasets.articles("beir/nothing")


@pytest.mark.parametrize("streams", [False, True])
def test_a_hugging_face_dataset_with_photos_is_indexed(tmp_path, streams):
    import datetime

    import datasets

    from eventa_search.adapters import huggingface

    columns = {
        "ref": [1, 2],
        "title": ["A flood", "A launch"],
        "date": [datetime.date(2020, 2, 16), None],
        "image": [Image.new("RGB", (40, 30), "blue"), None],
    }
    dataset = datasets.Dataset.from_dict(columns).cast_column("image", datasets.Image())
    dataset = dataset.to_iterable_dataset() if streams else dataset
    with pytest.raises(EventaError, match="'image' holds photos"):
        huggingface.articles(dataset)
    articles = huggingface.articles(dataset, fields={"id": "ref"}, images=tmp_path / "photos")
    with IndexWriter(tmp_path / "index", recipe="bm25") as writer:
        writer.add(articles, images=tmp_path / "photos")
    with Searcher(tmp_path / "index") as searcher:
        [hit] = searcher.search_images("flood")
    assert (hit.article_id, hit.date, hit.width) == ("1", "2020-02-16", 40)
    assert huggingface.queries(dataset, id="ref", text="title") == {"1": "A flood", "2": "A launch"}
    with pytest.raises(EventaError, match="It has ref, title"):
        huggingface.queries(dataset)
    with pytest.raises(EventaError, match="splits: train"):
        huggingface.queries({"train": dataset})


def test_a_missing_library_names_its_extra():
    with pytest.raises(ImportError, match=r"eventa-search\[pandas\]"), needing("pandas"):
        import no_such_library  # noqa: F401
