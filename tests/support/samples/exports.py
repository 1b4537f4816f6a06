"""One small archive, and every way in which a CMS or a spreadsheet may save it."""

import csv
import gzip
import html
import io
import json
from datetime import date

from eventa_search import Article

ARTICLES = [
    Article(
        "007",
        "Flood closes café; owner “stunned”",
        'The river rose, and "nobody" slept.\n\nBy dawn the depth was <2 m & falling. 海 🌊',
        "2021-03-04",
        "https://example.org/flood?a=1&b=2",
        ["river", "2021/03/boat.jpg"],
        {"desk": "AP"},
    ),
    Article(
        "12e4", "Rocket reaches orbit", "The rocket left at noon.", "2021-11-25", None, ["pad"]
    ),
    Article("a3", "Violin sold", "A violin fetched a record sum by the river.", "2019-01-02"),
    Article("a4", "Wheat harvest", "Farmers cut the wheat.", metadata={"desk": "Jo; Ltd"}),
]
COLUMNS = ["id", "title", "content", "date", "url", "images", "desk"]
CMS_NAMES = {"id": "Ref", "title": "Headline", "content": "Story", "images": "Pictures"}


def records(**changes):
    """The articles as a file holds them. Each change is a function of the field's value."""
    plain = [{**vars(a), "images": list(a.images), **a.metadata} for a in ARTICLES]
    return [
        {name: changes.get(name, lambda v: v)(r[name]) if r.get(name) else None for name in COLUMNS}
        for r in plain
    ]


def table(rows=None, header=COLUMNS, **dialect):
    text = io.StringIO()
    cells = [row.values() for row in rows or records(images="|".join)]
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *cells])
    return text.getvalue()


def parquet(rows, **options):
    import pyarrow
    from pyarrow.parquet import write_table

    file = io.BytesIO()
    write_table(pyarrow.Table.from_pylist(rows), file, **options)
    return file.getvalue()


def workbook(*sheets):
    """Each sheet is a list of rows."""
    from openpyxl import Workbook

    book, file = Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


def _cells(**changes):
    return [row.values() for row in records(images="|".join, **changes)]


def saved(path, content):
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def _dated(spelling):
    return table(records(images="|".join, date=lambda d: f"{date.fromisoformat(d):{spelling}}"))


def _page(text):
    body = "\n".join(f"<P class=x>\n  {html.escape(p)}\n" for p in text.split("\n\n"))
    return f"<style>p {{ top: 0 }}</style><div>{body}</div><script>a('<p>wheat</p>')</script>"


def _lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def _renamed(names):
    return [{names.get(key, key): value for key, value in row.items()} for row in records()]


# A file's name, what makes its content, and the options that it is read with.
WAYS = {
    "database.json": (lambda: json.dumps({r.pop("id"): r for r in records()}), {}),
    "array.json": (lambda: json.dumps(records(), indent=2, ensure_ascii=False), {}),
    "wrapped.json.gz": (lambda: json.dumps({"count": 4, "items": records(), "next": None}), {}),
    "beir.jsonl": (lambda: _lines(_renamed({"id": "_id", "content": "text"})), {}),
    "pyserini.jsonl.gz": (lambda: _lines(_renamed({"content": "contents"})), {}),
    "cms.json": (lambda: json.dumps(_renamed(CMS_NAMES)), {"fields": CMS_NAMES}),
    "plain.parquet": (lambda: parquet(records(), row_group_size=3), {}),
    "typed.parquet.gz": (lambda: parquet(records(date=date.fromisoformat)), {}),
    "cms.parquet": (lambda: parquet(_renamed(CMS_NAMES)), {"fields": CMS_NAMES}),
    "typed.xlsx": (
        lambda: workbook([["Export"], [], COLUMNS, *_cells(date=date.fromisoformat)]),
        {},
    ),
    "unicode.txt": (lambda: table(delimiter="\t").encode("utf-16"), {}),
    "fenced.csv": (lambda: f'Here it is:\n```csv\n{table()}```\n"Anything else?\n', {}),
    "plain.csv": (table, {}),
    "packed.CSV.gz": (table, {}),
    "tabs.tsv": (lambda: table(delimiter="\t"), {}),
    "tabs.txt": (lambda: table(delimiter="\t", quoting=csv.QUOTE_ALL), {}),
    "windows.csv": (lambda: "\ufeff" + table().replace("\n", "\r\n"), {}),
    "semicolons.csv": (lambda: "sep=;\n" + table(records(images=";".join), delimiter=";"), {}),
    "header.csv": (lambda: table(header=[f" {c.upper()} " for c in COLUMNS[:-1]] + ["desk"]), {}),
    "blank-rows.csv": (lambda: table().replace("\na3", "\n\n,,,,,,\na3") + ",,,\n\n", {}),
    "title.csv": (lambda: "Archive export,,\nDate,2024-01-05\n\n" + table() + "\n4 stories\n", {}),
    "cms.csv": (
        lambda: table(header=[CMS_NAMES.get(c, c) for c in COLUMNS]),
        {"fields": CMS_NAMES},
    ),
    "commas.csv": (lambda: table(records(images=",".join)), {}),
    "json-cells.csv": (lambda: table(records(images=json.dumps)), {}),
    "pandas.csv": (lambda: table(records(images=repr, date=lambda d: f"{d} 00:00:00")), {}),
    "html.csv": (lambda: table(records(images="|".join, content=_page, title=html.escape)), {}),
    "month-names.csv": (lambda: _dated("%A, %d %B %Y"), {}),
    "day-first.csv": (lambda: _dated("%d.%m.%Y"), {"date_order": "dmy"}),
    "month-first.csv": (lambda: _dated("%m/%d/%y"), {"date_order": "mdy"}),
}
