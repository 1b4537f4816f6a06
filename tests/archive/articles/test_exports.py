import json
from datetime import datetime
from decimal import Decimal

import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import Query, read_text_queries
from eventa_search.errors import InputError
from eventa_search.values import Article, Photo
from tests.support.samples import exports
from tests.support.samples.exports import parquet, saved, table


@pytest.fixture
def read(tmp_path):
    def read(content, fields=None, name="a.csv", **options):
        return list(read_articles(saved(tmp_path / name, content), fields, **options))

    return read


@pytest.fixture
def photos(read):
    return lambda **cells: list(read(table([{"id": "a", **cells}], ["id", *cells]))[0].images)


@pytest.mark.parametrize("name", exports.WAYS)
def test_every_way_of_saving_gives_the_same_articles(read, name):
    content, options = exports.WAYS[name]
    assert read(content(), name=name, **options) == exports.ARTICLES


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.parquet"])
def test_articles_come_before_a_later_fault_is_reached(tmp_path, name):
    rows = [{"id": str(n % 20_000), "title": "T"} for n in range(20_001)]
    forms = {"a.csv": lambda r: table(r, ["id", "title"]), "a.json": json.dumps}
    articles = read_articles(saved(tmp_path / name, forms.get(name, parquet)(rows)))
    assert next(articles) == Article("0", "T")


def test_a_cell_longer_than_the_csv_module_allows(read):
    assert len(read("id,content\na," + "x" * 500_000)[0].content) == 500_000


def test_tsv_with_quotes_as_plain_text(read):
    articles = read('id\ttitle\na\tOne\nb\t"Jaws" opens\n', name="a.tsv")
    assert [article.title for article in articles] == ["One", '"Jaws" opens']


def test_a_named_column_wins_and_the_usual_one_is_kept(read):
    (article,) = read("id,title,Head line,date\na,slug,T,1968", {"title": "HEADLINE", "date": ""})
    assert article == Article("a", "T", metadata={"title": "slug", "date": "1968"})


def test_one_column_as_both_id_and_photo(read):
    (article,) = read("File,Caption\nx.jpg,A boat", {"id": "File", "images": "File"})
    assert article == Article("x.jpg", images=[Photo("x.jpg", caption="A boat")])


def test_a_field_inside_an_object(read):
    post = {"id": 5, "title": {"rendered": "Tom &#038; Jo"}, "body": {"html": "B", "locked": False}}
    fields = {"title": "title.rendered", "content": "body.html"}
    (article,) = read(json.dumps([post]), fields, "a.json")
    assert article == Article("5", "Tom & Jo", "B", metadata={"body": {"locked": False}})


def test_a_column_that_may_be_a_field_is_pointed_out(read, caplog):
    read("id,title,images,Created,Keywords\na,T,p,2021-03-04,heron")
    assert "--field date=Created --field image_keywords=Keywords?" in caplog.text


@pytest.mark.parametrize("fields", [{"id": "Ref"}, None])
def test_a_column_that_can_be_only_one_field_is_read_and_that_is_said(read, caplog, fields):
    text = "Ref,Headline,Story,Published,images,Credit,Link\na,T,B,2021-03-04,p,PA,https://x.org"
    photos = [Photo("p", metadata={"credit": "PA"})]
    assert read(text, fields) == [
        Article("a", "T", "B", "2021-03-04", "https://x.org", photos, {"Credit": "PA"})
    ]
    (said,) = caplog.messages
    assert "'Headline' as title, 'Story' as content, 'Published' as date, 'Link' as url" in said


def test_a_tick_a_count_or_a_declined_column_stays_metadata(read):
    metadata = {"Published": "TRUE", "Pictures": "3", "Link": "x", "Headline": "H"}
    text = table([{"id": "a", "title": "T", **metadata}], ["id", "title", *metadata])
    assert read(text, {"url": ""}) == [Article("a", "T", metadata=metadata)]


def test_a_second_column_for_one_field_is_pointed_out(read, caplog):
    read("id,content,text\na,One,Two")
    assert "'text' is only kept as metadata" in caplog.text


def test_the_last_photo_of_a_sheet_needs_no_caption(read):
    sheet = read("File,Keywords\nx.jpg,heron\ny.jpg,", {"id": "File", "images": "File"})
    assert [row.images for row in sheet] == [
        (Photo("x.jpg", metadata={"keywords": ["heron"]}),),
        ("y.jpg",),
    ]


def test_parquet_values_become_json_values(read):
    row = {
        "id": 2**60,
        "title": b"caf\xc3\xa9",
        "date": datetime(2021, 3, 4, 18, 30),
        "images": [{"id": 7.0, "caption": None}],
        "fee": Decimal("1.10"),
        "score": float("nan"),
        "thumbnail": b"\xff\xd8\x00",
    }
    expected = Article(
        str(2**60), "café", "", "2021-03-04T18:30:00", None, [Photo("7")], {"fee": "1.10"}
    )
    assert read(parquet([row]), name="a.parquet") == [expected]


def test_parquet_named_for_its_inner_packing(tmp_path):
    (tmp_path / "a.parquet.gz").write_bytes(parquet(exports.records(), compression="gzip"))
    assert list(read_articles(tmp_path / "a.parquet.gz")) == exports.ARTICLES


def test_queries_from_parquet(tmp_path):
    file = saved(tmp_path / "q.parquet", parquet([{"_id": 7, "text": "a flood"}]))
    assert read_text_queries(file) == [Query("7", "a flood")]


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        ("a; b;", ["a", "b"]),
        ("a\nb", ["a", "b"]),
        ("1,2", ["1", "2"]),
        ("a.jpg b.JPG", ["a.jpg", "b.JPG"]),
        ("a,2021/b.jpg", ["a", "2021/b.jpg"]),
        ("Smith, Jo.jpg, Day 2.png", ["Smith, Jo.jpg", "Day 2.png"]),
        ("['a' 'b']", ["a", "b"]),
        ("[old] a.jpg", ["[old] a.jpg"]),
        (
            "https://x.org/w_9,h_9/a%20b.jpg?w=1,https://x.org/c",
            ["https://x.org/w_9,h_9/a b.jpg", "https://x.org/c"],
        ),
    ],
)
def test_several_photos_in_one_cell(photos, cell, ids):
    assert photos(images=cell) == ids


def test_each_photo_gets_its_own_details_or_the_shared_ones(photos):
    assert photos(
        images="a||b",
        caption="Boats; at dawn||",
        photo_credit="AP",
        image_keywords="flood; York||rain",
        image_date="4 Mar 2021;;NULL",
    ) == [
        Photo(
            "a",
            caption="Boats; at dawn",
            date="2021-03-04",
            metadata={"credit": "AP", "keywords": ["flood", "York"]},
        ),
        Photo("b", metadata={"credit": "AP", "keywords": ["rain"]}),
    ]


def test_a_semicolon_parts_captions_only_where_it_parts_the_photos(photos):
    assert [photo.caption for photo in photos(images="a;b", caption="A; B")] == ["A", "B"]
    assert [photo.caption for photo in photos(images="a|b", caption="A; B")] == ["A; B"] * 2


def test_numbered_columns(photos):
    cells = {"Image": "a", "Image 2": "", "Image 3": "c", "Caption 1": "A", "Caption 3": "C"}
    assert photos(**cells) == [Photo("a", caption="A"), Photo("c", caption="C")]


def test_a_lookup_that_found_nothing_is_no_date_and_no_photo(read):
    (article,) = read("id,title,date,images\na,T,#N/A,#N/A\n")
    assert (article.date, article.images) == (None, ())


def test_a_caption_with_no_photo_is_kept(read):
    (article,) = read("id,title,images,Caption\na,T,NULL,Lost")
    assert article == Article("a", "T", metadata={"Caption": "Lost"})


GOOD = 'id,title,date,images\na,"Two\nlines",,\n'


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (GOOD + "b,T,03/04/2021", {}, "row 3, line 4: date '03/04/2021' is ambig.* --date-order"),
        (GOOD + "b,T,03/25/2021", {"date_order": "dmy"}, "row 3.* not a day in the order dmy"),
        (GOOD + "a,T", {}, "row 3.* duplicate article id 'a', also at line 2. Keep one"),
        (GOOD + "1.2E+15,T", {}, "row 3.* article id .* spreadsheet rounded.* as text"),
        (GOOD + 'b,T,,"1,2E+15"', {}, "row 3.* photo id .* spreadsheet rounded"),
        (GOOD + "b,T,,p|1.2E+15", {}, "row 3.* photo id .* spreadsheet rounded"),
        (GOOD + "#NAME?,T", {}, "row 3.* article id .* spreadsheet's error"),
        (GOOD + ",T,2021-03-04", {}, "row 3.* no id. Fill it in"),
        (GOOD.encode() + b"b,caf\xe9", {}, r"line 4: byte 0xe9 is not UTF-8 \(after 'b,caf'\)"),
        ("id,images,caption\na,p|q,A|B|C", {}, "line 2: image_caption has 3 values for 2 photos"),
        (GOOD, {"fields": {"content": "Body"}}, "no column 'Body'.* has 'id', 'title'"),
        ("Number,title\na,T", {}, "no id. .*--field id=Number\\. The file has 'Number', 'title'"),
        ("id,Story,Body\na,T,B", {}, "'Story' and 'Body' could each be the content.*--field"),
        ("id,title,Published\na,T,soon", {}, "line 2: .* Reading 'Published' as date"),
        ("Nr,Titel\n1,T", {}, "no header row .*--field id=.* begins 'Nr,Titel'"),
        (b"\xd0\xcf\x11\xe0", {"name": "a.xls"}, "Save it as .xlsx"),
        ('[{"id": "a", "title": {"raw": "T"}}]', {"name": "a.json"}, "--field title=title.raw"),
        ('[{"id": "a", "title": NaN}]', {"name": "a.json"}, "record 1: .* Write null"),
        ("id,title", {"name": "a.parquet"}, "not Parquet"),
        ('[{"id": "a", "text": "B"}]', {"name": "a.json", "fields": {"title": "H"}}, "column 'H'"),
    ],
)
def test_faults_name_the_file_the_row_the_cause_and_the_fix(read, content, options, message):
    with pytest.raises(InputError, match=rf"a\.\w+\b.*{message}"):
        read(content, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fields": {"Headline": "title"}}, "no field 'Headline'.* Did you mean title=Headline"),
        ({"fields": ["title"]}, "must map a field to a column"),
        ({"date_order": "uk"}, "dmy or mdy"),
    ],
)
def test_wrong_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(GOOD, **options)
