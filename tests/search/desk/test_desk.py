"""What a hit tells a picture desk, and the questions that are not plain searches."""

import csv
import io
import json

import pytest
from PIL import Image

from eventa_search import Article, EventaError, Index, Searcher
from eventa_search.imaging.decode import open_photo, shown_size
from eventa_search.text.rights import restrictions_in
from tests.support.samples import desk, tagged, tracing
from tests.support.samples.archives import write
from tests.support.samples.news import image_ids


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return desk.build(tmp_path_factory.mktemp("desk"))


@pytest.fixture(scope="module")
def searcher(index):
    with Searcher(index) as opened:
        yield opened


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    """Real photos, two of them with copies."""
    folder, cat = tmp_path_factory.mktemp("copies"), tracing.photo("cat")
    versions = {name: tracing.photo(name) for name in ("cat", "coffee", "rocket", "astronaut")}
    versions["cat-small"] = cat.resize((360, 240))
    versions["coffee-turned"] = versions["coffee"].rotate(90, expand=True).convert("L")
    for name, image in versions.items():
        tagged.save(folder / "photos", f"{name}.jpg", image, caption="Stock", credit=name)
    return write(folder / "index", images=folder / "photos", stages=["bm25", "photos"])


def test_a_hit_lists_every_use_and_any_ones_restriction(searcher):
    [hit] = searcher.search_images("Corbyn")
    assert (hit.article_id, hit.width, hit.height) == ("REF-1", 64, 40)
    assert [(u.article_id, u.date, u.credit, dict(u.rights)) for u in hit.uses] == [
        ("REF-1", "2020-03-01", "Réuters", {}),
        ("final", "2021-05-02", None, {"Restrictions": "DO NOT REUSE"}),
    ]
    assert hit.restrictions == ("DO NOT REUSE",)
    assert searcher.photo("stock/windmill").restrictions == ("Editorial use only",)
    assert searcher.photo("try").restrictions == ()


def test_a_photo_is_shown_with_the_article_that_matches_better(index):
    with Searcher(index, settings={"photos.weights.few_photos": 20}) as searcher:
        hit = searcher.search_images("Kennedy in the league final at Wembley")[0]
    assert (hit.image_id, hit.article_id) == ("rally", "final")


def test_only_fields_that_are_named_as_terms_restrict():
    named = ["Usage terms", "specialInstructions", "LICENCE", "embargo_until", "Terms of use"]
    others = ["copyright", "Rights holder", "licensor", "search_terms", "playwright", "brightness"]
    assert restrictions_in({name: name for name in named + others} | {"rights": " "}) == named


def test_absent_words_are_named_respelt_and_marked(searcher):
    hits = searcher.search_articles("Corbin's crowd and Kenedy in Zanzibar")
    assert hits.absent == ("Corbin's", "Kenedy", "Zanzibar")
    assert hits.suggestion == "Corbyn's crowd and Kennedy in Zanzibar"
    whole = searcher.search_articles("Corbyn and the crowds at Wembley")
    assert (whole.absent, whole.suggestion) == ((), None)
    assert [hit.words for hit in whole] == [
        ("Corbyn", "crowds", "Wembley"),
        ("crowds", "Wembley"),
        ("crowds",),
    ]
    assert searcher.search_images("Zanzibar mill")[0].words == ("mill",)
    assert searcher.search_images("Zanzibar mill").suggestion is None


def test_a_slip_that_shares_a_stem_with_another_word_is_respelt(tmp_path):
    texts = ["Talks in Paris.", "The Party met in Köln.", "A flood hit the Parties."]
    texts.append("Rain on a box in the city, as Foxes, Cuties and Dancers raised a dancing bear.")
    index = write(
        tmp_path, [Article(str(n), content=t) for n, t in enumerate(texts)], recipe="bm25"
    )
    with Searcher(index) as searcher:
        assert searcher.search_articles("Pary").suggestion in ("Paris", "Party")
        for sound in ("Parties", "Floods", "Talk", "Koln", "Boxes", "Cities", "Rained", "Dance"):
            assert searcher.search_articles(sound).suggestion is None


def test_a_name_that_was_taken_down_is_absent_and_never_suggested(tmp_path):
    with Searcher(write(desk.build(tmp_path), deleted=["REF-1"])) as searcher:
        assert searcher.search_articles("Corbyn").absent == ("Corbyn",)
        assert searcher.search_articles("Corbin").suggestion is None
        assert searcher.search_articles("REF-1") == []


@pytest.mark.parametrize(
    ("name", "photo", "articles"),
    [
        ("dsc04821", "rally", ["REF-1", "final"]),
        ("DSC04821.JPG", "rally", ["REF-1", "final"]),
        ("march\\DSC04821.jpg", "rally", ["REF-1", "final"]),
        ("bus_16.04.2022", "try", ["final"]),
        ("windmill again.jpg", "stock/windmill again", []),
        ("ref-1", "rally", ["REF-1"]),
    ],
)
def test_a_file_name_or_a_reference_finds_its_item_first(searcher, name, photo, articles):
    hits = searcher.search_images(name)
    assert hits[0].image_id == photo and "look-up" in hits[0].signals and hits.absent == ()
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [hit.article_id for hit in searcher.search_articles(name)] == articles
    assert photo not in image_ids(searcher.search_images(name, where=["width>99"]))


def test_browsing_lists_the_newest_first_and_groups_identical_files(searcher):
    assert image_ids(searcher.search_images(k=3)) == ["rally", "try", "cup"]
    assert [hit.date for hit in searcher.search_images()] == ["2021-05-02"] * 3 + [None] * 2
    *_, mill = hits = searcher.search_images(group=True)
    assert len(hits) == 4 and {mill.image_id, *mill.duplicates} == set(
        image_ids(searcher.search_images("mill"))
    )
    with pytest.raises(EventaError, match="the query is empty"):
        searcher.search_images(" ")


def test_more_like_this_takes_an_id_or_a_photo_and_filters(copies):
    with Searcher(copies) as searcher:
        assert image_ids(searcher.similar("cat", 1)) == ["cat-small"]
        assert image_ids(searcher.similar(tracing.photo("rocket"), 1)) == ["rocket"]
        assert image_ids(searcher.similar("cat", where=["credit=rocket"])) == ["rocket"]
        with pytest.raises(EventaError, match="neither a photo's id in the index, nor a file"):
            searcher.similar("dog")


def test_near_duplicates_fill_one_hit_and_k_is_still_met(copies):
    with Searcher(copies) as searcher:
        hits = searcher.search_images("cat stock", 4, group=True)
    assert len(hits) == 4 and {hits[0].image_id, *hits[0].duplicates} == {"cat", "cat-small"}


def test_the_archives_duplicates_include_a_turned_copy(copies):
    assert Index(copies).duplicates() == [("cat", "cat-small"), ("coffee", "coffee-turned")]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_a_photos_size_is_that_which_a_viewer_shows(kind, orientation):
    open_photo(tagged.jpeg(tagged.picture("Pillow learns of HEIF")))
    exif = Image.Exif()
    exif[274] = orientation
    Image.new("RGB", (48, 32)).save(file := io.BytesIO(), kind, exif=exif)
    assert shown_size(file.getvalue()) == open_photo(file.getvalue()).size


def test_the_commands_filter_count_show_and_print_a_table(cli, index):
    found = cli("search", index, "Corbin crowd", "--where", "uses>1", "--without", "league")
    assert "Restriction: DO NOT REUSE" in found.stdout and "Has: crowd" in found.stdout
    assert "mentions: Corbin." in found.stderr and "Did you mean: Corbyn crowd" in found.stderr
    table = cli("search", index, "--where", "credit=AP", "--csv").stdout
    [row] = csv.DictReader(io.StringIO(table))
    assert (row["file"], row["caption"], row["credit"]) == ("bus_16.04.2022.jpg", "'=A try", "AP")
    assert json.loads(cli("search", index, "--facet", "uses", "--json").stdout) == {
        "0": 2,
        "1": 2,
        "2": 1,
    }
    assert "Kennedy scored twice" in cli("show", index, "final").stdout
    assert "Restrictions: DO NOT REUSE" in cli("show", index, "rally").stdout
    assert "no article or photo with the id 'x'" in cli("show", index, "x").stderr
    assert "cannot be used with TEXT" in cli("search", index, "a", "--like", "cup").stderr


def test_an_exports_status_column_takes_down_and_is_remembered(cli, tmp_path):
    index, export = desk.build(tmp_path), tmp_path / "export.csv"
    tagged.save(tmp_path / "photos", "secret.jpg")
    export.write_text("id,title,image,Status\nnew,Never ran,secret,Killed\nok,Ran,,live\n")
    add = ("index", "add", index, export, "--images", tmp_path / "photos")
    assert "no column 'State'" in cli(*add, "--takedown", "State=killed").stderr
    assert "1 taken down" in cli(*add, "--takedown", "status=killed").stdout
    export.write_text("id,status\nfinal,KILLED\nunknown,killed\n")
    for _ in ("taken down", "gone already"):
        assert cli(*add).exit_code == 0
    write(index, [Article("notice", metadata={"status": "killed"})], restore=True)
    with Searcher(index) as searcher:
        assert {hit.article_id for hit in searcher.search_articles()} == {"REF-1", "ok"}
        assert not {"secret", "try", "cup"} & set(image_ids(searcher.search_images()))


def test_a_takedown_rule_is_not_lost_to_a_list_or_a_renamed_column(cli, tmp_path, caplog):
    index, export = tmp_path / "index", tmp_path / "export.jsonl"
    export.write_text('{"id": "a", "title": "A", "status": ["Killed"]}\n{"id": "b", "title": "B"}')
    build = ("index", "build", index, export, "--recipe", "bm25", "--takedown")
    assert "one rule for each" in cli(*build, "status=killed,spiked").stderr
    assert cli(*build, "status=killed").exit_code == 0
    export.write_text('{"id": "c", "title": "C", "Post Status": "killed"}')
    assert "takedowns are in 'status'" in cli("index", "add", index, export).stderr
    assert cli("index", "add", index, export, "--takedown", "Post Status=killed").exit_code == 0
    export.write_text('{"id": "d", "title": "D"}')
    assert "takes nothing down" in cli("index", "add", index, export).stderr + caplog.text
    with Searcher(index) as searcher:
        assert {hit.article_id for hit in searcher.search_articles()} == {"b", "d"}
