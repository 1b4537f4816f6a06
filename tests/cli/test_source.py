import csv
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from tests.support.samples import tracing
from tests.support.samples.archives import unmounted
from tests.support.samples.tracing import copy_of, photo

QUICK = ("--set", 'source.views=[["picture"]]', "--set", "source.rerankers.patches.depth=0")


@pytest.fixture
def source(cli, tmp_path_factory):
    index, _ = tracing.build(tmp_path_factory.getbasetemp())
    return lambda *arguments: cli("source", index, *arguments, *QUICK)


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    copy_of("cat", "mirror", "screenshot").save(folder / "chât.jpg")
    photo("camera").save(folder / "other.png")
    (folder / "broken.jpg").write_text("not a photo")
    return folder


@pytest.fixture
def moved(tmp_path, tmp_path_factory):
    """The archive's photo folder, which is no longer in its old place."""
    _, photos = tracing.build(tmp_path_factory.getbasetemp())
    copy = shutil.copytree(photos, tmp_path / "moved")
    with unmounted(photos):
        yield copy


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_use_is_listed_whatever_k_and_the_proof_is_drawn(source, inbox, tmp_path):
    result = source(inbox / "chât.jpg", "-k", 1, "--proof", tmp_path / "proof.png")
    assert "Possibly the earliest use: 2012-06-30, Cat found" in result.stdout
    assert "Used with no date, so perhaps earlier: A cat." in result.stdout
    assert result.stdout.count("  verified  ") == 4
    assert "Look-alikes" not in result.stdout
    outline = (np.asarray(Image.open(tmp_path / "proof.png")) == (255, 214, 0)).all(axis=2)
    assert outline.sum() > 3000


def test_with_no_copy_it_says_so_and_draws_nothing(source, inbox, tmp_path):
    result = source(inbox / "other.png", "--proof", tmp_path / "proof.png")
    assert result.stdout.startswith("No copy of this photo was found")
    assert "Look-alikes" in result.stdout
    assert (result.exit_code, (tmp_path / "proof.png").exists()) == (0, False)


def test_with_the_files_gone_it_does_not_claim_that_there_is_no_copy(source, inbox, moved):
    result = source(inbox / "chât.jpg", "--images", inbox)
    assert result.stdout.startswith("Could not verify")
    assert "--images" in result.stderr


def test_an_earlier_use_with_no_file_is_named_and_a_stranger_still_has_no_copy(
    source, inbox, moved
):
    (moved / "cat-small.jpg").unlink()
    said = source(inbox / "chât.jpg", "--images", moved, "-k", 1).stdout
    assert "Possibly the earliest use: 2019-03-05" in said
    assert "missing or has changed: Cat found (2012-06-30)." in said
    assert "4. pets-first" in said
    (inbox / "claims.csv").write_text("photo,claimed_date\nchât.jpg,2015-01-01\nother.png,\n")
    cat, other = rows_of(source(inbox / "claims.csv", "--images", moved).stdout)
    assert (cat["earliest_is_sure"], cat["older_than_claimed"]) == ("no", "unknown")
    assert "Cat found (2012-06-30)" in cat["note"]
    assert other["copy_found"] == "no"


def test_json_is_the_list_of_hits(source, inbox):
    hits = json.loads(source(inbox / "chât.jpg", "--json", "-k", 5).stdout)
    assert [hit["verified"] for hit in hits] == [True] * 4 + [False]
    assert len(hits[0]["proof"]["outline"]) >= 4


def test_a_folder_gives_one_row_a_photo(source, inbox):
    result = source(inbox)
    answers = {row["photo"]: (row["copy_found"], row["uses"]) for row in rows_of(result.stdout)}
    assert answers == {
        "broken.jpg": ("unknown", "0"),
        "chât.jpg": ("yes", "4"),
        "other.png": ("no", "0"),
    }
    assert "broken.jpg cannot be read" in result.stderr


def test_a_table_keeps_its_columns_and_late_claims_are_flagged(source, inbox, tmp_path):
    photo("coffee").save(inbox / "cup.png")
    (inbox / "claims.csv").write_text(
        "Photo;Claimed Date;note\n"
        "cup.png;2 May 2024;=1+1\n"
        "cup;2018-02-02T18:00:00Z;same day\n"
        f"{inbox / 'cup.png'};last week;vague\n"
        "gone.png;2024-01-01;\n",
        encoding="utf-8-sig",
    )
    assert source(inbox / "claims.csv", "-o", tmp_path / "out.csv").stdout == ""
    rows = rows_of((tmp_path / "out.csv").read_text(encoding="utf-8-sig"))
    assert [row["older_than_claimed"] for row in rows] == ["yes", "no", "unknown", ""]
    assert [row["note"] for row in rows] == ["'=1+1", "same day", "vague", ""]
    assert (rows[0]["earliest_date"], rows[0]["source_title"]) == ("2018-02-02", "Coffee is dearer")
    assert rows[0]["earliest_is_sure"] == "yes"
    assert "last week" in rows[2]["new_note"]
    assert "gone.png" in rows[3]["new_note"]
    proofs = sorted(map(str, (tmp_path / "out-proofs").iterdir()))
    assert proofs == [row["proof_file"] for row in rows[:3]]


def test_mistakes_are_refused_before_any_search(source, inbox):
    (inbox / "wrong.csv").write_text("a,b\n1,2\n")
    mistakes = {
        "not a JPEG": [inbox / "broken.jpg"],
        "written over": [inbox / "other.png", "--proof", inbox / "other.png"],
        "must end in": [inbox / "other.png", "--proof", inbox / "proof.txt"],
        "column named photo": [inbox / "wrong.csv"],
    }
    for message, arguments in mistakes.items():
        result = source(*arguments)
        assert result.exit_code == 1
        assert message in result.stderr
