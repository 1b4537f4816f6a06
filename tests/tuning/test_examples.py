from eventa_search import Article, IndexWriter, Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.search.context import SearchContext
from eventa_search.tuning.examples import Judged, collect
from tests.support.samples.news import image_ids


def test_tied_photos_are_ranked_for_tuning_as_a_search_ranks_them(tmp_path):
    index = tmp_path / "index"
    with IndexWriter(index, stages=["bm25"]) as writer:
        writer.add([Article("a", content="A fox.", images=["z", "b", "m"])])
    context = SearchContext(Snapshot.newest(IndexFolder(index)), ModelPool(None))
    [example] = collect(context, [Judged("1", "fox", {"a": 1}, {"z": 1})], photos=True)
    photos = example.photos_under(context.recipe.articles.weights)
    with Searcher(index) as searcher:
        searched = image_ids(searcher.search_images("fox"))
    assert photos.ranked(context.recipe.photos.weights) == searched == ["z", "b", "m"]
