import csv

import pytest

from eventa_search.archive.formats.tables import read_table, write_table
from eventa_search.errors import InputError

KNOWN = ("query_id", "text")
CLEAN = 'query_id,text,Desk\n007,"Café, ""open""\nagain; 🌊",World\n12e4,Two,\n'
ROWS = [["007", 'Café, "open"\nagain; 🌊', "World"], ["12e4", "Two", ""]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "t.csv", KNOWN, **options)

    return read


def delimited(delimiter):
    quoted = '"Café, ""open""\nagain; 🌊"'
    rows = [["query_id", "text", "Desk"], ["007", quoted, "World"], ["12e4", "Two"]]
    return "\n".join(map(delimiter.join, rows))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("query_id,text", ' Query ID ,"TEXT"'),
        CLEAN.replace("World\n", "World,,\n\n,,\n") + " \n",
        CLEAN.replace("World\n", "World\nquery_id,text,Desk\n"),
        'Text\n"Desk export, March\n\n' + CLEAN,
        "sep=;\n" + delimited(";"),
        delimited("\t"),
        delimited(", "),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(read, text):
    table = read(text)
    assert [list(row.cells.values()) for row in table.rows] == ROWS
    assert list(table.by_id(table.required_column(["query_id"]))) == ["007", "12e4"]
    assert table.columns[2] == "Desk"


def test_a_very_long_cell(read):
    assert len(read("text\n" + "x" * 500_000).rows[0].cells["text"]) == 500_000


def test_a_title_above_tsv_with_no_header(read):
    assert list(read("Report\t\n\t\n1\tA\n", headless=KNOWN).by_id("query_id")) == ["1"]


def test_quoted_tsv_that_is_cut_short_is_not_taken_for_plain(read):
    with pytest.raises(InputError, match="line 4: a quoted cell is not closed"):
        read('query_id\ttext\n1\t"Two\nlines"\n2\t"cut sho')


def test_tsv_with_no_header_and_plain_quotes(read):
    table = read('1\t"Jaws" opens\n2\ta 6" nail\n', headless=KNOWN)
    assert [row.cells["text"] for row in table.rows] == ['"Jaws" opens', 'a 6" nail']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("query_id,text\n", "no rows"),
        ("a,b\n1,2\n", "no header row with a column named query_id or text"),
        ("text,b\n1,2\n", "no column named query_id. Its columns are 'text', 'b'"),
        ("query_id,Query ID\n1,2\n", "two columns named"),
        (CLEAN + "007,Again\n", "line 5: duplicate query_id '007', also at .*line 2"),
        (CLEAN + "1.2E+15,x\n", "line 5: .* a spreadsheet rounded"),
        ("query_id;text\n1,23457E+15;x\n", "line 2: .* a spreadsheet rounded"),
        (CLEAN + "#N/A,x\n", "line 5: .* a spreadsheet's error"),
        (CLEAN + ",x\n", "line 5: query_id is empty"),
        (CLEAN + "3,a,b,c\n", "line 5: 4 cells under a header of 3"),
        (CLEAN + '3,"cut sho', "line 5: a quoted cell is not closed"),
        (CLEAN.encode() + b"3,caf\xe9\n", "line 5: byte 0xe9 is not UTF-8"),
    ],
)
def test_faults_name_the_file_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=f"t.csv.*{message}"):
        table = read(content)
        table.by_id(table.required_column(["query_id"]))


def test_written_text_is_never_a_formula(tmp_path):
    write_table(tmp_path / "new/t.csv", ["=a", "b"], [["=1+1", -0.5], [" @x", "é\n"], ["-", None]])
    with (tmp_path / "new/t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["'=a", "b"], ["'=1+1", "-0.5"], ["' @x", "é\n"], ["'-", ""]]
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["t.csv"]


def test_ids_that_a_spreadsheet_would_alter_stay_text_and_read_back(tmp_path):
    ids = ["007", "123456789012345678", "12e4", "-a", "12345", "0"]
    write_table(tmp_path / "t.csv", ["query_id"], [[key] for key in ids])
    written = (tmp_path / "t.csv").read_text(encoding="utf-8-sig").split()[1:]
    assert written == [f"'{key}" for key in ids[:4]] + ids[4:]
    assert list(read_table(tmp_path / "t.csv", KNOWN).by_id("query_id")) == ids


@pytest.mark.parametrize("key", ["1001.0", "1,001", "1\xa0001"])
def test_an_id_that_looks_reformatted_is_kept_and_pointed_out_once(read, caplog, key):
    table = read(f"query_id;image_id\n1;3.1\n2;{key}\n3;{key}")
    assert table.rows[1].id_in("image_id") == key
    (warning,) = caplog.messages
    assert f"line 3: the id {key!r}" in warning
