"""Photos found by their own words and dates, and what hits say of them."""

import shutil

import pytest

from eventa_search import Article, EventaError, Photo, Searcher
from tests.support import shapes
from tests.support.samples import illustrated, news
from tests.support.samples.archives import info, write
from tests.support.samples.tagged import save

GIVEN = Photo(
    "given",
    caption="The mayor cuts a ribbon",
    date="2015-05-05",
    metadata={"Keywords": "scissors; ceremony", "rights": "editorial only"},
)
COLUMNS = {"section": "Local", "fee": float("nan")}
LOCAL = [
    Article("fair", "Fair opens", "Stalls.", "2020-06-01", None, ["filed", GIVEN], COLUMNS),
    Article("first", "Lighthouse sold", "Lamps.", "2018-01-01", images=["twice"]),
    Article("again", "Lighthouse for rent", "Rooms.", "2019-01-01", images=["twice"]),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    photos = tmp_path_factory.mktemp("photos")
    save(photos, "filed.jpg", caption="A juggler on stilts", credit="Nordfoto", date="1999-09-09")
    save(photos, "given.jpg", caption="A walrus", credit="Sydbild", date="1999-09-09")
    save(photos, "twice.jpg", keywords=["puffin"])
    save(photos, "people/Marta_Keller.JPG")
    save(photos, "people/Marta_Novak.jpg")
    save(photos, "0001.jpg", caption="Trams in the snow", keywords=["Tallinn"], date="1968-02")
    index = photos.parent / f"{photos.name}-index"
    write(index, [*news.ARTICLES, *LOCAL], images=photos, stages=["bm25", "passages"])
    with Searcher(index) as opened:
        yield opened


def best(searcher, text, **period):
    return searcher.search_images(text, 1, **period)[0]


@pytest.mark.parametrize(
    ("text", "image_id", "article_id"),
    [
        ("Marta Keller", "people/Marta_Keller", None),
        ("marta novak", "people/Marta_Novak", None),
        ("Tallinn", "0001", None),
        ("streetcars in winter", "0001", None),
        ("juggler", "filed", "fair"),
        ("Nordfoto", "filed", "fair"),
        ("scissors", "given", "fair"),
        ("Sydbild", "given", "fair"),
        ("puffin", "twice", "first"),
    ],
)
def test_a_photo_is_found_by_its_own_words(searcher, text, image_id, article_id):
    hits = searcher.search_images(text, 100)
    assert (hits[0].image_id, hits[0].article_id) == (image_id, article_id)
    assert len({hit.image_id for hit in hits}) == len(hits)


def test_a_loose_photo_has_its_own_fields_and_none_of_an_articles(searcher):
    hit = best(searcher, "Tallinn")
    assert (hit.title, hit.date, hit.url, hit.passage, hit.metadata) == ("", None, None, "", {})
    assert hit.caption == "Trams in the snow"
    assert (hit.keywords, hit.photo_date) == (("Tallinn",), "1968-02")


def test_the_archives_fields_win_over_the_files(searcher):
    hit = best(searcher, "Sydbild")
    assert (hit.caption, hit.keywords) == (GIVEN.caption, ("scissors", "ceremony"))
    assert (hit.credit, hit.photo_date, hit.date) == ("Sydbild", "2015-05-05", "2020-06-01")
    assert hit.photo_metadata == {"rights": "editorial only"}
    columns = {"section": "Local", "fee": None}
    assert hit.metadata == searcher.search_articles("Fair opens")[0].metadata == columns
    assert not any("bm25" in hit.signals for hit in searcher.search_images("walrus", 100))


@pytest.mark.parametrize(
    ("day", "uses"),
    [
        ("1968-02-29", [("0001", None)]),
        ("1968-03-01", []),
        ("1999-09-09", [("filed", "fair")]),
        ("2015-05-05", [("given", "fair")]),
        ("2020-06-01", []),
    ],
)
def test_a_filter_goes_by_the_photos_own_date(searcher, day, uses):
    hits = searcher.search_images("fair, trams, Sydbild", since=day, until=day)
    assert [(hit.image_id, hit.article_id) for hit in hits] == uses


def test_an_undated_photo_is_shown_with_a_use_inside_the_period(searcher):
    hit = best(searcher, "puffin", since="2019-01-01")
    assert (hit.image_id, hit.article_id, hit.title) == ("twice", "again", "Lighthouse for rent")


def test_a_loose_photo_is_no_article(searcher):
    hits = searcher.search_articles("Marta Keller in Tallinn", 100)
    assert {hit.article_id for hit in hits} == {a.id for a in [*news.ARTICLES, *LOCAL]}
    for name in ("0001", "\x1f0001"):
        with pytest.raises(EventaError, match="no article"):
            searcher.article(name)


def test_opaque_loose_files_change_no_score(illustrated_files, illustrated_index, tmp_path):
    def ranked(index):
        with Searcher(index) as searcher:
            hits = searcher.search_images(f"Report code3. A {illustrated.TOPICS[2]}.", 50)
        return [(hit.image_id, round(hit.score, 4)) for hit in hits]

    photos = shutil.copytree(illustrated_files / "photos", tmp_path / "photos")
    for number in range(30):
        save(photos, f"{number:016x}.jpg")
    recipe, stages = illustrated_files / "recipe.toml", ["bm25", "passages", "photos"]
    index = write(
        tmp_path / "more", illustrated.articles(), images=photos, recipe=recipe, stages=stages
    )
    assert info(index)["loose_photos"] == 30
    assert ranked(index) == ranked(illustrated_index)
    with Searcher(index, settings={"source.verify": False}) as searcher:
        [hit] = searcher.search_by_image(photos / f"{7:016x}.jpg", 1)
    assert (hit.image_id, hit.article_id) == (f"{7:016x}", None)


def test_clip_finds_a_photo_that_has_no_words(tmp_path, tiny_clip, illustrated_files):
    for number, colour in enumerate(shapes.COLOURS):
        save(tmp_path / "photos", f"IMG_{number}.jpg", shapes.draw(colour, "circle"))
    recipe = tmp_path / "clip.toml"
    tiny = (illustrated_files / "recipe.toml").read_text()
    recipe.write_text(f'{tiny}[stages.clip]\nmodel = "{tiny_clip}"\n')
    stages = ["bm25", "passages", "clip"]
    index = write(tmp_path / "index", images=tmp_path / "photos", recipe=recipe, stages=stages)
    with Searcher(index) as searcher:
        for number, colour in enumerate(shapes.COLOURS):
            assert best(searcher, f"A {colour} circle.").image_id == f"IMG_{number}"
        assert searcher.search_articles("A circle.") == []
