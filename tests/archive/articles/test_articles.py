import gzip
import json

import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.errors import InputError
from eventa_search.values import Article, Photo

RECORDS = [
    {"id": "0012e4", "title": "Café 🌊", "content": "海\u2028x", "images": ["p1"], "desk": "World"},
    {"id": "7", "title": "Two", "date": "2021-03-04", "url": "https://example.org/2"},
]
ARTICLES = [
    Article("0012e4", "Café 🌊", "海\u2028x", images=["p1"], metadata={"desk": "World"}),
    Article("7", "Two", date="2021-03-04", url="https://example.org/2"),
]


def keyed(records):
    return {r["id"]: {k: v for k, v in r.items() if k != "id"} for r in records}


def lines(records):
    return "\n\n".join(json.dumps(record, ensure_ascii=False) for record in records) + "\n"


LAYOUTS = {
    "database.json": lambda records: json.dumps(keyed(records)),
    "indented.json": lambda records: json.dumps(keyed(records), indent=2),
    "array.json": lambda records: json.dumps(records, indent=1),
    "array.jsonl": lambda records: json.dumps(records, indent=1),
    "lines.jsonl": lines,
    "lines.json": lines,
}


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(read_articles(tmp_path / name))

    return read


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_articles(read, name):
    text = LAYOUTS[name](RECORDS)
    assert read(name, text) == ARTICLES
    assert read(f"{name}.gz", "\ufeff" + text.replace("\n", "\r\n")) == ARTICLES


def test_beir_folder(read, tmp_path):
    read("corpus.jsonl.gz", '{"_id": 4, "title": "T", "text": "B", "metadata": {"year": 1.5}}')
    assert list(read_articles(tmp_path)) == [Article("4", "T", "B", metadata={"year": 1.5})]


def test_one_pyserini_document_that_opens_with_an_object(read):
    text = json.dumps({"NER": {"ORG": ["UN"]}, "id": "d", "contents": "B"}, indent=1)
    assert read("d.json", text) == [Article("d", content="B", metadata={"NER": {"ORG": ["UN"]}})]


def test_nulls_and_blanks_are_missing_values(read):
    record = {"id": "a", "title": "T", "content": None, "date": " ", "url": "", "images": None}
    assert read("a.json", json.dumps([record])) == [Article("a", "T")]


@pytest.mark.parametrize(
    ("spelled", "iso"),
    [
        ("2018/3/4", "2018-03-04"),
        ("2018.03.04 10:30", "2018-03-04T10:30:00"),
        ("04-MAR-2018", "2018-03-04"),
        ("March 4, 2018", "2018-03-04"),
        ("Sun, 04 Mar 2018 10:30:00 +0100", "2018-03-04T10:30:00+01:00"),
    ],
)
def test_dates_with_only_one_meaning(read, spelled, iso):
    (article,) = read("a.json", json.dumps([{"id": "a", "title": "T", "date": spelled}]))
    assert article.date == iso


@pytest.mark.parametrize("position", [0.5, "0.5"])
def test_photos_as_ids_or_objects(read, position):
    images = [12, None, {"id": "p", "position": position, "credit": "AP"}, {"path": "x/y.jpg"}]
    (article,) = read("a.json", json.dumps([{"id": "a", "images": images}]))
    assert article.images == (
        "12",
        Photo("p", position=0.5, metadata={"credit": "AP"}),
        Photo("x/y.jpg", path="x/y.jpg"),
    )


@pytest.mark.parametrize("name", ["database.json", "array.json"])
def test_half_an_emoji_is_replaced_wherever_a_chunk_ends(read, name):
    text = "a\ud83d b\ude00 😀 \\ud83d padding padding" * 20_000
    (article,) = read(name, LAYOUTS[name]([{"id": "a", "content": text}]))
    assert article.content == text.replace("\ud83d", "\ufffd").replace("\ude00", "\ufffd")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "is empty"),
        ("a.json", "{}", "is empty"),
        ("a.jsonl", "\n", "is empty"),
        ("a.json", '{"a": {"title": "T"}, "b": {"tit', "cut short"),
        ("a.jsonl", '{"id": "a", "title": "T"}\n{"id": "b', "line 2: not valid JSON"),
        ("a.json", '{"a": {"title": "T"}, "a": {"title": "U"}}', "record 2: duplicate .* 'a'"),
        ("a.jsonl", '{"title": "T"}', "line 1: the article has no id"),
        ("a.jsonl", '{"id": 1.2e15, "title": "T"}', "line 1: article id"),
        ("a.json", '[{"id": "a", "date": "03/04/2021"}]', "record 1: date .* ambiguous"),
        ("a.json", '[{"id": "a", "Titel": "T"}]', "no article has a title"),
        ("a.json", "[1]", "expected an object"),
        ("a.json", "id,title", "not valid JSON"),
        ("a.json", b'[{"id": "a", "title": "caf\xe9"}]', "not UTF-8"),
        ("a.jsonl", b'\n{"id": "a", "title": "caf\xe9"}', "line 2: byte 0xe9 is not UTF-8"),
    ],
)
def test_faults_name_the_file_and_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content)


def test_truncated_gzip_and_missing_file(tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(lines(RECORDS).encode())[:-12])
    with pytest.raises(InputError, match="cut short"):
        list(read_articles(tmp_path / "a.jsonl.gz"))
    with pytest.raises(InputError, match="No such file"):
        list(read_articles(tmp_path / "b.json"))
