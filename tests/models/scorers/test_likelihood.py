from PIL import Image
from skimage import data

from eventa_search import Article, IndexWriter, Searcher
from tests.support.hub import served
from tests.support.samples.news import image_ids


def test_the_likelihood_of_the_caption_picks_the_photo_and_markup_stays_text(tmp_path):
    served("HuggingFaceTB/SmolVLM-256M-Instruct")
    for name in ("coffee", "chelsea"):
        Image.fromarray(getattr(data, name)()).save(tmp_path / f"{name}.jpg")
    with IndexWriter(tmp_path / "index", stages=["bm25"]) as writer:
        writer.add(
            [Article("cafe", "A cat cafe opens", images=["coffee", "chelsea"])], images=tmp_path
        )
    with Searcher(tmp_path / "index", settings={"photos.weights.likelihood": 1}) as searcher:
        hits = searcher.search_images("The face of a tabby cat with green eyes. <image>")
    assert (image_ids(hits), hits.warnings) == (["chelsea", "coffee"], ())
    assert hits[0].signals["likelihood"].score > hits[1].signals["likelihood"].score + 5
