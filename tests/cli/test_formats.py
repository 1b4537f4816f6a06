"""One archive gives the same hits, however it was saved."""

import json

import pytest
from PIL import Image

from eventa_search import Article, IndexWriter, Photo, Searcher
from tests.support.samples import exports

QUERIES = ["river", "café depth", "rocket violin wheat", "海"]


def hits(index):
    with Searcher(index) as searcher:
        return [
            [list(search(query, **period)) for query in QUERIES]
            for search in (searcher.search_articles, searcher.search_images)
            for period in ({}, {"since": "2021-03-04", "until": "2021-03-04"})
        ]


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    (folder / "2021/03").mkdir(parents=True)
    for shade, name in enumerate(["river.png", "2021/03/boat.jpg", "2021/pad.JPG"]):
        Image.new("L", (32, 32), 90 * shade).save(folder / name)
    return folder


@pytest.fixture(scope="module")
def expected(tmp_path_factory, photos):
    index = tmp_path_factory.mktemp("expected") / "index"
    with IndexWriter(index, stages=["bm25"]) as writer:
        writer.add(exports.ARTICLES, images=photos)
    found = hits(index)
    articles, dated_articles, images, _ = (answers[0] for answers in found)
    assert {hit.article_id for hit in articles} == {"007", "a3"}
    assert [hit.article_id for hit in dated_articles] == ["007"]
    assert {hit.image_id for hit in images} == {"river", "2021/03/boat.jpg"}
    return found


@pytest.mark.parametrize("name", exports.WAYS)
def test_the_same_hits_from_every_format(cli, tmp_path, photos, expected, name):
    content, options = exports.WAYS[name]
    flags = [f"--field={field}={column}" for field, column in options.get("fields", {}).items()]
    if "date_order" in options:
        flags += ["--date-order", options["date_order"]]
    file = exports.saved(tmp_path / name, content())
    built = cli(
        "index", "build", tmp_path / "index", file, "--images", photos, "--stages", "bm25", *flags
    )
    assert built.exit_code == 0, built.output
    assert hits(tmp_path / "index") == expected


def test_commands_read_the_encoding_that_is_named(cli, tmp_path):
    def ansi(name, text):
        return exports.saved(tmp_path / name, text.encode("cp1252"))

    index, run, named = tmp_path / "index", tmp_path / "run.csv", ("--encoding", "cp1252")
    build = ("index", "build", index, ansi("a.csv", "id,title\né,Café\nb,Inn"), "--stages", "bm25")
    truth = ansi("t.csv", "query_id,caption,article_id\nq,café,é")
    assert "--encoding cp1252" in cli(*build).stderr
    assert cli(*build, *named).exit_code == 0
    assert cli("run", "articles", index, truth, "-o", run, *named).exit_code == 0
    evaluate = ("evaluate", "articles", run, truth, "--json", *named)
    assert json.loads(cli(*evaluate).stdout)["r@1"] == 1

    ansi("run.csv", run.read_text("utf-8"))
    assert "--run-encoding cp1252" in cli(*evaluate).stderr
    assert json.loads(cli(*evaluate, "--run-encoding", "cp1252").stdout)["r@1"] == 1
    cli("fuse", run, "-o", tmp_path / "fused.csv", *named)
    assert "q,é," in (tmp_path / "fused.csv").read_text("utf-8")


def test_a_photos_caption_is_searched_and_is_no_part_of_the_story(tmp_path, photos):
    photo = Photo("river", caption="A heron at dawn", metadata={"credit": "Jo/PA"})
    with IndexWriter(tmp_path / "index", stages=["bm25"]) as writer:
        writer.add([Article("a", "Flood", "The river rose.", images=[photo])], images=photos)
    with Searcher(tmp_path / "index") as searcher:
        found = [searcher.search_articles("heron")[0], searcher.search_images("heron")[0]]
    assert [hit.passage for hit in found] == ["The river rose."] * 2
