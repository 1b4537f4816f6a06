"""Each limit of docs/formats.md, just past its edge, in a process short of memory and time."""

import gzip
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from eventa_search.archive.articles import read_articles
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.files import read_run
from eventa_search.search.arguments import checked_text
from tests.support.samples.exports import parquet, saved, workbook

MB = 1_000_000
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({megabytes} * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
import eventa_search
path = sys.argv[1]
try:
    {code}
except eventa_search.EventaError as error:
    print(error)
"""
ARTICLES = "from eventa_search.archive.articles import read_articles; list(read_articles(path))"
RUN = "from eventa_search.evaluation.runs.files import read_run; read_run(path)"


def refusal(code, path, megabytes=400):
    command = [sys.executable, "-c", CAPPED.format(code=code, megabytes=megabytes), path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def nested(levels):
    return '{"id": "a", "title": "T", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


def padded_gzip(path, megabytes, noise=b""):
    """Members of one gzip file follow each other, so a large one is quick to make."""
    path.write_bytes(
        gzip.compress(noise, 0) + gzip.compress(b" " * MB) * megabytes + gzip.compress(b"x")
    )
    return path


def test_pixels(tmp_path):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 12_000, 10_001, 1, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes(1501 * 10_001), 1)
    png = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixels, b"IEND"]))
    code = "from eventa_search.imaging.decode import open_photo; open_photo(path)"
    assert "more than 120,000,000 pixels" in refusal(code, saved(tmp_path / "a.png", png))


def test_characters_of_an_article(tmp_path):
    file = saved(tmp_path / "a.csv", "id,title,content\nlong,T," + "A cat" * MB)
    code = "eventa_search.IndexWriter(path + '.index', stages=['bm25']).add(path)"
    assert "article long has more than 5,000,000 characters" in refusal(code, file, 1000)


def test_characters_of_a_query(_tiny_index):
    assert len(checked_text("x" * 200_000)) == 200_000
    code = "eventa_search.Searcher(path).search_articles('x' * 200_001)"
    assert "the limit is 200,000" in refusal(code, _tiny_index, 1000)


@pytest.mark.parametrize(
    ("name", "opening", "filler", "place"),
    [
        ("a.csv", "id,content\na,", "x", "line 2"),
        ("unclosed.csv", 'id,content\na,"', "x" * 999 + "\n", "line 2"),
        ("a.jsonl", '{"id": "a", "content": "', "x", "line 1"),
        ("a.json", '[{"id": "a", "content": "', "x", "record 1"),
    ],
    ids=["csv", "unclosed quote", "jsonl", "json"],
)
def test_bytes_of_a_record(tmp_path, name, opening, filler, place):
    file = saved(tmp_path / name, opening + filler * (32 * MB // len(filler)))
    assert f"{place}: the record is larger than the limit of 32 MB" in refusal(ARTICLES, file)


def test_bytes_of_a_parquet_row(tmp_path):
    file = saved(tmp_path / "a.parquet", parquet([{"id": "a", "content": "x" * 32 * MB}]))
    assert "row 1: the record is larger than the limit of 32 MB" in refusal(ARTICLES, file, 1500)


def test_the_size_limit_is_for_each_record_and_not_for_the_file(tmp_path):
    records = (f'"{n}": {{"content": "{"x" * 17 * MB}"}}' for n in range(2))
    assert len(list(read_articles(saved(tmp_path / "a.json", "{" + ",".join(records) + "}")))) == 2


@pytest.mark.parametrize(("name", "layout"), [("a.jsonl", "%s"), ("a.json", "[%s]")])
def test_nesting(tmp_path, name, layout):
    assert len(list(read_articles(saved(tmp_path / name, layout % nested(100))))) == 1
    for levels in (101, MB):
        file = saved(tmp_path / name, layout % nested(levels))
        assert "deeper than the limit of 100 levels" in refusal(ARTICLES, file)


def test_nesting_in_parquet(tmp_path):
    value = 1
    for _ in range(100):
        value = {"x": value}
    file = saved(tmp_path / "a.parquet", parquet([{"id": "a", "title": "T", "x": value}]))
    assert "deeper than the limit of 100 levels" in refusal(ARTICLES, file, 1500)


def test_open_tags(tmp_path):
    """The parser adds `html` and `body`."""
    for spans in (1999, MB):
        file = saved(tmp_path / "a.csv", "id,content\na," + "<span>" * spans + "</b>" * spans)
        assert "line 2: the HTML has more than the limit of 2,000" in refusal(ARTICLES, file)


@pytest.mark.parametrize("code", [ARTICLES, RUN], ids=["articles", "run"])
def test_unpacked_gzip(tmp_path, code):
    file = padded_gzip(tmp_path / "a.csv.gz", 64)
    assert "unpacks to more than 64 MB and more than 100 times" in refusal(code, file)


def test_gzip_that_packs_as_text_does_may_be_any_size(tmp_path):
    first = b'{"id": "a", "title": "T"}\n' + b" " * MB
    assert next(read_articles(padded_gzip(tmp_path / "a.jsonl.gz", 70, first))).id == "a"


def test_unpacked_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "r.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("submission.csv", bytes(64 * MB + 1))
    assert "unpacks to more than 64 MB" in refusal(RUN, tmp_path / "r.zip")
    understated = (
        (tmp_path / "r.zip").read_bytes().replace(struct.pack("<I", 64 * MB + 1), b"\1\0\0\0")
    )
    assert "unpacks to more than 64 MB" in refusal(RUN, saved(tmp_path / "r.zip", understated))


def test_a_zip_whose_unpacking_cannot_be_bounded(tmp_path):
    with zipfile.ZipFile(tmp_path / "r.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("submission.csv", "query_id,image_id_1\nq,p\n")
    with pytest.raises(InputError, match="not packed with Deflate"):
        read_run(tmp_path / "r.zip")


@pytest.mark.parametrize("use_dictionary", [False, True], ids=["as declared", "by repetition"])
def test_unpacked_parquet(tmp_path, use_dictionary):
    rows = [{"id": str(number), "content": "x" * (MB // 2)} for number in range(129)]
    data = parquet(rows, compression="zstd", use_dictionary=use_dictionary)
    assert "unpacks to more than 64 MB" in refusal(
        ARTICLES, saved(tmp_path / "a.parquet", data), 1500
    )


def test_a_file_that_is_read_whole(tmp_path):
    with (tmp_path / "r.trec").open("wb") as file:
        file.truncate(512 * MB + 1)
    packed = padded_gzip(tmp_path / "r.trec.gz", 506, b" " * 6 * MB)
    for file in (tmp_path / "r.trec", packed):
        assert "more than the limit of 512 MB" in refusal(RUN, file)


def test_a_parquet_row_is_measured_before_its_repeats_are_written_out(tmp_path):
    import pyarrow
    from pyarrow.parquet import write_table

    repeats = pyarrow.DictionaryArray.from_arrays([0] * 5000, ["x" * MB])
    columns = {"id": ["a"], "content": pyarrow.ListArray.from_arrays([0, 5000], repeats)}
    write_table(pyarrow.table(columns), tmp_path / "a.parquet", store_schema=False)
    assert "row 1: the record is larger" in refusal(ARTICLES, tmp_path / "a.parquet", 1500)


def test_unpacked_workbook(tmp_path):
    file = saved(tmp_path / "a.xlsx", workbook([["id", "title"], ["a", "T"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/filler.xml", bytes(64 * MB))
    assert "unpacks to more than 64 MB" in refusal(ARTICLES, file)


def test_bytes_of_a_feeds_item(tmp_path):
    file = saved(tmp_path / "a.xml", "<rss><item><title>" + "x" * 33 * MB)
    assert "item 1: the record is larger than the limit of 32 MB" in refusal(ARTICLES, file)
