"""Archives, queries, truth, pairs, claims and runs take the same formats and encodings."""

import json

import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.archive.photos.batches import read_photo_batch
from eventa_search.archive.queries import read_labelled_queries, read_text_queries
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.files import read_run
from eventa_search.evaluation.truth import read_truth
from tests.support.samples.exports import parquet, saved, table, workbook

TEXTS = ["Café “open”, at last", "Two"]
HEADER = ["query_id", "id", "title", "caption", "retrieved_image_id", "photo"]
ROWS = [
    dict(zip(HEADER, [f"q{n}", f"a{n}", text, text, f"p{n}", "p.jpg"], strict=True))
    for n, text in enumerate(TEXTS)
]
CSV, TSV = table(ROWS, HEADER), table(ROWS, HEADER, delimiter="\t")
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)
READERS = {
    "articles": lambda path, **how: [article.title for article in read_articles(path, **how)],
    "queries": lambda path, **how: [query.text for query in read_text_queries(path, **how)],
    "pairs": lambda path, **how: [query.text for query in read_labelled_queries(path, **how)],
    "truth": lambda path, **how: list(read_truth(path, **how).captions.values()),
    "claims": lambda path, **how: [r.cells["title"] for r in read_photo_batch(path, **how).rows],
    "run": lambda path, **how: [a.caption for a in read_run(path, **how).answers.values()],
}
FILES = {
    "excel.csv": (lambda: CSV.encode("cp1252"), "cp1252"),
    "marked.csv": (lambda: CSV.encode("utf-8-sig"), "cp1252"),
    "unicode.txt": (lambda: TSV.encode("utf-16"), None),
    "wide.csv.gz": (lambda: CSV.encode("utf-32"), None),
    "lines.jsonl": (lambda: LINES.encode("utf-16"), None),
    "array.json": (lambda: json.dumps(ROWS, ensure_ascii=False).encode("cp1252"), "cp1252"),
    "book.xlsx": (lambda: workbook([HEADER, *(row.values() for row in ROWS)]), None),
    "table.parquet": (lambda: parquet(ROWS), None),
    "fenced.csv": (lambda: f"Sure:\n\n```csv\n{CSV}```\n\nAnything else, today?", None),
    "markdown.txt": (lambda: TSV.replace("\t", " | ").replace("\n", "\n--- | :---:\n", 1), None),
}


@pytest.mark.parametrize("name", FILES)
def test_every_reader_takes_every_file(tmp_path, name):
    content, encoding = FILES[name]
    file = saved(tmp_path / name, content())
    found = {reader: read(file, encoding=encoding) for reader, read in READERS.items()}
    assert found == dict.fromkeys(READERS, TEXTS)


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_an_encoding_is_never_guessed(tmp_path, read):
    file = saved(tmp_path / "t.csv", CSV.encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2: byte 0xe9 is not UTF-8 .* --encoding cp1252"):
        read(file)
    for name in ("ansi-ish", "base64"):
        with pytest.raises(InputError, match=f"--encoding '{name}' is not a text encoding"):
            read(file, encoding=name)


def test_a_bad_byte_far_down_is_given_its_line(tmp_path):
    file = saved(tmp_path / "t.csv", b"id,text\n" + b"1,words\n" * 5000 + b"2,caf\xe9 x\n")
    with pytest.raises(InputError, match="line 5002: "):
        read_text_queries(file)
