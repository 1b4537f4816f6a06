import io
import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from eventa_search.archive.formats.tables import read_table
from eventa_search.errors import InputError
from tests.support.samples.exports import saved, workbook

SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def read(tmp_path):
    def read(data):
        table = read_table(saved(tmp_path / "t.xlsx", data), ["id", "text"])
        return [[row.id_in("id"), row.cells["text"]] for row in table.rows]

    return read


def edited(data, old, new):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as copy:
        assert old in source.read(SHEET)
        for name in source.namelist():
            part = source.read(name)
            copy.writestr(name, part.replace(old, new) if name == SHEET else part)
    return file.getvalue()


def test_cells_are_read_as_they_show_whatever_range_the_sheet_states(read):
    book, file = Workbook(), io.BytesIO()
    moments = [datetime(2021, 3, 1), datetime(2021, 3, 4), datetime(2021, 3, 4, 18, 30)]
    for row in [("id", "text"), *zip([7, 1001.0, 123456789012345], moments, strict=True)]:
        book.active.append(row)
    book.active.append(["a", "One_x000D_\nTwo"])
    book.active["A2"].number_format, book.active["B2"].number_format = "000", "mmm-yy"
    book.save(file)
    assert read(edited(file.getvalue(), b"A1:B5", b"A1:A1")) == [
        ["007", "2021-03"],
        ["1001", "2021-03-04"],
        ["123456789012345", "2021-03-04T18:30:00"],
        ["a", "One\nTwo"],
    ]


def test_every_sheet_with_the_same_columns_is_read_and_the_rest_are_named(read, caplog):
    sheets = [[["Notes"]], [["id", "text"], ["a", "A"]], [], [["Text", "ID"], ["B", "b"]]]
    assert read(workbook(*sheets)) == [["a", "A"], ["b", "B"]]
    (warning,) = caplog.messages
    assert "sheet 'Sheet' is left out" in warning


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"<v>5</v>", b"<v>1234567890123456800</v>", "row 2: id .* a spreadsheet rounded"),
        (b"</sheetData>", b"", "damaged"),
        (b"<worksheet", b'<!DOCTYPE w [<!ENTITY e "x">]><worksheet', "EntitiesForbidden"),
        (b'<row r="2"', b'<row r="2" x="&e;"', "damaged"),
    ],
)
def test_faults(read, old, new, message):
    with pytest.raises(InputError, match=f"t.xlsx.*{message}"):
        read(edited(workbook([["id", "text"], [5, "A"]]), old, new))
