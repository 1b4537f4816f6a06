import zipfile

import pytest
import pytrec_eval

from eventa_search.errors import InputError
from eventa_search.evaluation.runs.answers import Answer, Run
from eventa_search.evaluation.runs.files import read_run, write_run
from eventa_search.evaluation.truth import read_truth

TRACK1 = Run(
    {"007": Answer(("a", "b,c"), caption='She said "go",\r\n\r\nand left.'), "q2": Answer()},
    "article",
    has_captions=True,
)
SUBMISSION = (
    "query_id," + ",".join(f"article_id_{rank}" for rank in range(1, 11)) + ",generated_caption\n"
    '007,a,"b,c",#,#,#,#,#,#,#,#,"She said ""go"", and left."\n'
    'q2,#,#,#,#,#,#,#,#,#,#,""\n'
)


@pytest.fixture
def file(tmp_path):
    def file(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return file


def test_a_submission_is_in_the_challenges_form(tmp_path):
    write_run(tmp_path / "out.csv", TRACK1)
    write_run(tmp_path / "out.zip", TRACK1)
    assert (tmp_path / "out.csv").read_bytes() == SUBMISSION.encode()
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.namelist() == ["submission.csv"]
        assert archive.read("submission.csv") == SUBMISSION.encode()
    answer = read_run(tmp_path / "out.zip").answers["007"]
    assert answer == Answer(("a", "b,c"), caption='She said "go", and left.')


def test_a_caption_is_cut_at_the_challenges_limit(tmp_path):
    write_run(tmp_path / "out.csv", Run({"q": Answer(caption="x" * 9000)}, has_captions=True))
    assert read_run(tmp_path / "out.csv").answers["q"].caption == "x" * 8000


def test_ranks_are_read_by_column_name(file):
    run = read_run(file("r.csv", "Image ID 2;query_id;image_id_1;image_id_3\nb;q;#;\n"))
    assert run == Run({"q": Answer(("#", "b"))}, "image")


@pytest.mark.parametrize("scores", [(1, 1, 1), (0, 0, 0), (1 + 1e-12, 1, 2), (-3, -3, -3), ()])
def test_trec_eval_sees_our_order_whatever_the_scores(tmp_path, scores):
    write_run(tmp_path / "r.trec", Run({"q": Answer(("a", "b", "c"), scores)}))
    with (tmp_path / "r.trec").open() as lines:
        run = pytrec_eval.parse_run(lines)
    for rank, key in enumerate("abc", 1):
        evaluator = pytrec_eval.RelevanceEvaluator({"q": {key: 1}}, {"recip_rank"})
        assert evaluator.evaluate(run)["q"]["recip_rank"] == pytest.approx(1 / rank)
    assert read_run(tmp_path / "r.trec").answers["q"].ids == ("a", "b", "c")


def test_a_trec_run_is_ordered_by_score_then_falling_id(file):
    run = read_run(file("run.txt", "\ufeffq Q0 a 1 2 x\r\n\r\nq\tQ0 b 2 2 x\r\nq Q0 c 3 5e0 x"))
    assert run.answers["q"] == Answer(("c", "b", "a"), (5, 2, 2))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.trec", "", "is empty"),
        ("r.trec", "q Q0 a 1 2 x\nq Q0 b", "line 2: 3 fields"),
        ("r.trec", "q Q0 a 1 nan x", "line 1: score 'nan' is not a number"),
        ("r.trec", "q Q0 a 1 2 x\nq Q0 a 2 1 x", "line 2: duplicate 'a'"),
        ("r.csv", "query_id,image_id_1\nq,1.2E+15", "line 2: .* spreadsheet"),
        ("r.csv", "query_id,image_id_1\nq,a\nq,b", "line 3: duplicate"),
        ("r.csv", "query_id,image_id_1,image_id_3\nq,a,b", "none left out"),
        ("r.csv", "query_id,text\nq,a", "is not a run"),
        ("r.zip", "query_id,image_id_1\nq,a", "cannot be unpacked"),
    ],
)
def test_a_faulty_run_is_refused(file, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_run(file(name, text))


def test_a_zip_of_a_folder_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "r.zip", "w") as archive:
        archive.writestr("mine/run.csv", SUBMISSION)
        archive.writestr("__MACOSX/mine/._run.csv", "\0")
    assert list(read_run(tmp_path / "r.zip").answers) == ["007", "q2"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.txt", "1 0 a 1\n2 0 b 1\n"),
        ("t.tsv", "query-id\tcorpus-id\tscore\n1\ta\t1\n2\tb\t1\n"),
        ("t.csv", "Truth for March 2021\nretrieved_article_id,query_index\na,1\nb,2\n,3\n"),
    ],
)
def test_every_form_of_truth(file, name, text):
    assert read_truth(file(name, text)).relevant("article") == {"1": {"a": 1}, "2": {"b": 1}}


def test_empty_qrels_are_refused(file):
    with pytest.raises(InputError, match=r"t\.qrels is empty"):
        read_truth(file("t.qrels", "\n"))
