"""A file changes only the fields that it has, and the index remembers how to read it."""

import json
from dataclasses import replace

import pytest

from eventa_search import Article, IndexWriter, Photo
from eventa_search.archive.articles import read_articles
from eventa_search.archive.articles.corrections import Earlier
from tests.support.samples.archives import held, write

QUAY = Photo("quay", "2020/q.jpg", "A crane", 0.5, "2019-05-06", {"credit": "Agency"})
STORY = Article(
    "a", "Harbor", "Ships came.", "2020-01-01", "u", [QUAY, "mill"], {"Rights": "Editorial"}
)


def after(tmp_path, text, before=STORY, name="file.csv"):
    (file := tmp_path / name).write_text(text)
    return list(read_articles(file, earlier=Earlier({before.id: before}.get)))[-1]


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("id,title\na,Harbour\n", {"title": "Harbour"}),
        ("id,title\nb,Other\na,\n", {"title": ""}),
        ("id,date,url\na,,v\n", {"date": None, "url": "v"}),
        ("id,Section\na,Trade\n", {"metadata": {"Rights": "Editorial", "Section": "Trade"}}),
        ("id,rights\na,Free\n", {"metadata": {"rights": "Free"}}),
        ("id,Rights\na,\n", {"metadata": {}}),
        ("id,images\na,\n", {"images": []}),
        ("id,images\na,pier|quay\n", {"images": ["pier", QUAY]}),
        ("id,images,caption\na,quay,\n", {"images": [replace(QUAY, caption=None)]}),
        (
            "id,image_credit\na,Desk|\n",
            {"images": [replace(QUAY, metadata={"credit": "Desk"}), "mill"]},
        ),
    ],
)
def test_what_a_table_lacks_stays_and_an_empty_cell_clears(tmp_path, text, changes):
    assert after(tmp_path, text) == replace(STORY, **changes)


def test_a_json_record_and_its_photos_are_corrected_key_by_key(tmp_path):
    record = {"id": "a", "url": None, "images": [{"id": "quay", "caption": "New", "credit": ""}]}
    photo = replace(QUAY, caption="New", metadata={})
    expected = replace(STORY, url=None, images=[photo])
    assert after(tmp_path, json.dumps([record]), name="file.json") == expected


def test_a_new_page_replaces_the_pictures_of_the_old_one_only(tmp_path):
    first = after(tmp_path, "id,content\na,<p>Ships.</p><img src=old.jpg>\n")
    second = after(tmp_path, "id,content\na,<p>Ships.</p><img src=new.jpg>\n", first)
    assert [getattr(image, "id", image) for image in second.images] == ["quay", "mill", "new.jpg"]


def test_the_index_remembers_how_each_file_was_read(tmp_path):
    def add(text, **reading):
        (file := tmp_path / "file.csv").write_text(text)
        with IndexWriter(tmp_path / "index", stages=["bm25"]) as writer:
            writer.add(file, **reading)
        return [(a.id, a.title, a.content, str(a.date)) for a in held(tmp_path / "index")]

    fields = {"id": "Ref", "title": "Kopf", "content": "Rumpf"}
    add("Ref,Kopf,Rumpf,date\n1,Old,Body,03/04/2021\n", fields=fields, date_order="dmy")
    assert add("id,title\n1,Plain\n") == [("1", "Plain", "Body", "2021-04-03")]
    assert add("Ref,Neu\n1,New\n", fields={"title": "Neu"})[0][1] == "New"
    nightly = add("Ref,Kopf,Rumpf,date\n2,Next,Text,05/04/2021\n")
    assert nightly[1] == ("2", "Next", "Text", "2021-04-05")
    assert held(write(tmp_path / "index", [Article("1", "Whole")]))[0] == Article("1", "Whole")
