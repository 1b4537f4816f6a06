import base64
import io

import pytest
from PIL import Image

from eventa_search import Searcher
from tests.support import serving
from tests.support.samples import tracing
from tests.support.serving import ODD_ID, as_json, edited_cat, jpeg, without_urls


@pytest.fixture(scope="module")
def library(served_index):
    with Searcher(served_index, settings=serving.QUICK) as searcher:
        yield searcher


@pytest.mark.parametrize("kind", ["images", "articles"])
@pytest.mark.parametrize("options", [{}, {"k": 1}, {"since": "2010-01-01", "until": "2012-06-30"}])
def test_a_search_gives_the_librarys_answer(site, library, kind, options):
    text = "a tabby cat, a rocket and espresso"
    expected = as_json(getattr(library, f"search_{kind}")(text, **options))
    hits = site.get(f"/api/{kind}", q=text, **options).json()["hits"]
    assert expected
    assert [without_urls(hit) for hit in hits] == expected


def test_empty_form_fields_and_the_longest_query_are_answered(site):
    assert site.get("/api/images", q="cat", k="", since="", until="").json()["hits"]
    assert site.found("espresso " + "🌋" * 199_000) == [ODD_ID]


def test_a_trace_gives_the_librarys_answer_and_the_photo_as_it_was_read(site, library):
    answer = site.post("/api/source", edited_cat(), k=3, preview="true").json()
    assert [*map(without_urls, answer["hits"])] == as_json(library.search_by_image(edited_cat(), 3))
    assert (answer["found"], answer["uses"], answer["unchecked"]) == (True, 2, [])
    sure = {"hit": answer["hits"][0], "sure": True, "photo_date": None, "notes": []}
    assert answer["earliest"] == sure
    assert [hit["article_id"] for hit in answer["hits"] if hit["verified"]] == ["found", "show"]
    preview = base64.b64decode(answer["preview"].removeprefix("data:image/jpeg;base64,"))
    assert Image.open(io.BytesIO(preview)).size == (360, 250)


def test_a_caption_is_the_librarys(site, library):
    answer = site.post("/api/caption", edited_cat(), style="cutline", words=30).json()
    answer["source"] = without_urls(answer["source"])
    assert answer == as_json(library.caption(edited_cat(), style="cutline", words=30))


def test_a_named_article_is_captioned_even_with_half_an_emoji(site, library):
    photo = jpeg(tracing.photo("coffee"))
    answer = site.post("/api/caption", photo, article_id=ODD_ID).json()
    assert answer == as_json(library.caption_article(ODD_ID, photo))
    assert "\ud83d" in site.get("/api/article", id=ODD_ID).json()["content"]


def test_naming_an_article_does_not_verify_an_unrelated_photo(site):
    answer = site.post("/api/caption", jpeg(tracing.photo("clock")), article_id="show").json()
    assert answer["evidence"]["verified"] is False
    assert answer["text"].startswith("The source of this image is not verified.")


def test_an_article_holds_its_hits_passage_and_lists_its_photos(site):
    [hit] = site.get("/api/articles", q="gantry").json()["hits"]
    article = site.get("/api/article", id="crew").json()
    assert article["text"].index(hit["passage"]) > 0
    assert article["text"].endswith("before dawn.")
    assert [photo["image_id"] for photo in article["photos"]] == ["astronaut", "rocket"]


@pytest.mark.parametrize(
    ("path", "fields", "status", "cause"),
    [
        ("/api/facets", {}, 400, "field: it is required"),
        ("/api/images", {"q": " "}, 400, "the query is empty"),
        ("/api/images", {"q": "x" * 200_001}, 400, "200,000"),
        ("/api/images", {"q": "cat", "k": 0}, 400, "k: "),
        ("/api/images", {"q": "cat", "k": 201}, 400, "200"),
        ("/api/images", {"q": "cat", "since": "Tuesday"}, 400, "ISO 8601"),
        ("/api/articles", {"q": "cat", "since": "2021-01-01", "until": "2020-01-01"}, 400, "later"),
        ("/api/articles", {"q": "cat", "recipe": "large"}, 400, "recipe: this route has no such"),
        ("/api/article", {"id": "lost"}, 404, "no article with the id 'lost'"),
        ("/api/photo-details", {"id": "lost"}, 404, "no photo with the id 'lost'"),
        ("/api/photo", {"id": "cat", "size": "huge"}, 400, "size: "),
        ("/api/source", {}, 405, "Method Not Allowed"),
    ],
)
def test_a_bad_question_is_told_the_cause(site, path, fields, status, cause):
    answer = site.get(path, **fields)
    assert answer.status == status
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize(
    ("path", "photo", "fields", "cause"),
    [
        ("/api/source", b"plain text", {}, "it is not a JPEG"),
        ("/api/source", b"", {}, "it is not a JPEG"),
        ("/api/caption", edited_cat()[:3000], {}, "truncated"),
        ("/api/source?k=3", edited_cat(), {}, "k: this route takes form fields"),
        ("/api/caption", edited_cat(), {"style": "poem"}, "'cutline'"),
        ("/api/caption", edited_cat(), {"words": 0}, "words: "),
        ("/api/caption", edited_cat(), {"captioner": "local"}, "captioner: this route has no"),
    ],
    ids=lambda value: "photo" if isinstance(value, bytes) else None,
)
def test_a_bad_upload_is_told_the_cause(site, path, photo, fields, cause):
    answer = site.post(path, photo, **fields)
    assert answer.status == 400
    assert cause in answer.json()["detail"]


def test_a_caption_for_an_unknown_article_is_not_found(site):
    answer = site.post("/api/caption", edited_cat(), article_id="lost")
    assert answer.status == 404
    assert "no article with the id 'lost'" in answer.json()["detail"]


def test_a_photos_details_name_its_earliest_article(site):
    assert site.get("/api/photo-details", id="cat").json()["article_id"] == "found"


def test_a_files_name_is_no_substitute_for_the_file(site, served_photos):
    named = {"photo": str(served_photos / "cat.jpg")}
    for options in ({"fields": named}, {"json": named}, {}):
        answer = site.request("POST", "/api/source", **options)
        assert answer.status == 400
        assert "send the file itself" in answer.json()["detail"]


def test_an_index_with_no_photo_stage_says_how_to_add_one(text_index):
    with serving.serving_index(text_index) as site:
        answer = site.post("/api/source", edited_cat())
    assert answer.status == 409
    assert "--stages photos" in answer.json()["detail"]
