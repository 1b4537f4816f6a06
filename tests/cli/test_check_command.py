import csv
import hashlib
import io
import json

import pytest

from eventa_search import EventaError, IndexWriter, Searcher
from tests.support.samples import tagged, tracing
from tests.support.serving import MARKUP, QUICK

SETTINGS = [
    word for key, value in QUICK.items() for word in ("--set", f"{key}={json.dumps(value)}")
]


@pytest.fixture
def index(tmp_path_factory):
    return tracing.build(tmp_path_factory.getbasetemp())[0]


@pytest.fixture
def run(cli, index, tmp_path):
    for name in ("coffee", "clock"):
        tracing.photo(name).save(tmp_path / f"{name}.png")
    tracing.spliced().save(tmp_path / "spliced.png")
    tracing.side_by_side("coffee", "motorcycle").save(tmp_path / "two.png")
    return lambda verb, file, *more: cli(verb, index, tmp_path / file, *more, *SETTINGS)


def test_a_late_date_is_contradicted_and_the_report_stands_alone(run, tmp_path):
    claim = f"Taken in May 2024 {MARKUP}"
    said = run("check", "coffee.png", claim, "--report", tmp_path / "report.html").stdout
    assert said.startswith("Contradicted") and '"2018-02-02" (the date, in article cafe)' in said
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert hashlib.sha256((tmp_path / "coffee.png").read_bytes()).hexdigest() in report
    assert "Coffee is dearer" in report and "&lt;script&gt;" in report and "<script" not in report
    assert report.count(' src="') == report.count(' src="data:image/jpeg') == 2
    assert str(tmp_path.parent) not in report


def test_an_unverified_photo_gets_no_verdict(run):
    answer = json.loads(run("check", "clock.png", "Coffee is dearer", "--json").stdout)
    assert (answer["verdict"], answer["source"], answer["findings"]) == ("unknown", None, [])


def test_a_batch_never_gives_a_doctored_photo_or_a_collage_a_plain_answer(run, tmp_path):
    (tmp_path / "claims.csv").write_text(
        "photo,Claim,claimed_date\n"
        "coffee.png,Coffee is dearer,01/03/2018\n"
        "spliced.png,Motorcycle restored,01/03/2018\n"
        "two.png,,01/03/2016\n"
        "coffee.png,?,\n"
    )
    result = run("check", "claims.csv", "--date-order", "dmy")
    plain, doctored, collage, empty = csv.DictReader(io.StringIO(result.stdout))
    columns = ("copy_found", "older_than_claimed", "verdict")
    assert [plain[name] for name in columns] == ["yes", "yes", "consistent"]
    assert [doctored[name] for name in columns] == [*["yes, but differs"] * 2, "unknown"]
    assert "Crew named, 2005-07-01" in doctored["other_pictures"]
    assert (collage["uses"], collage["earliest_date"]) == ("1", "2018-02-02")
    assert (collage["older_than_claimed"], collage["verdict"]) == ("yes", "")
    assert "at the right: Motorcycle restored, 2014-09-09" in collage["other_pictures"]
    assert (empty["copy_found"], empty["verdict"]) == ("yes", "unknown")


def test_a_photo_in_no_article_is_named_by_its_file_caption_credit_and_date(cli, tmp_path):
    photos, inbox = tmp_path / "photos", tmp_path / "inbox"
    described = {"caption": "A cup in Turin", "credit": "Nordfoto", "date": "1968-02"}
    tagged.save(photos, "cup.jpg", image=tracing.photo("coffee"), **described)
    tagged.save(inbox, "asked.jpg", image=tracing.photo("coffee"))
    with IndexWriter(tmp_path / "index", stages=["photos"]) as writer:
        writer.add([], images=photos)
    table = cli("source", tmp_path / "index", inbox, "--report", tmp_path / "reports").stdout
    report = (tmp_path / "reports" / "0001-asked.html").read_text(encoding="utf-8")
    for text in (table, report):
        assert all(fact in text for fact in ("cup.jpg", *described.values()))
        assert "No use of it is dated" not in text


def test_mistakes_are_refused(run, index, tmp_path):
    (tmp_path / "bare.csv").write_text("photo\ncoffee.png\n")
    mistakes = {
        "the claim is empty": ["coffee.png", " "],
        "the limit is 2,000": ["coffee.png", "word " * 500],
        "a photo and a claim": ["coffee.png"],
        "no column named claim": ["bare.csv"],
        "must end in .html": ["coffee.png", "A cup", "--report", tmp_path / "report.pdf"],
    }
    for message, arguments in mistakes.items():
        result = run("check", *arguments)
        assert result.exit_code and message in result.stderr
    with (
        Searcher(index) as searcher,
        pytest.raises(EventaError, match="1 photos were given with 0"),
    ):
        searcher.batch_check([tmp_path / "coffee.png"], [])
