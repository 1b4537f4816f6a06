import pytest
from click.testing import CliRunner

from eventa_search.cli.runs.fuse import fuse
from eventa_search.errors import InputError
from eventa_search.evaluation.runs.files import read_run


@pytest.fixture
def fused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.trec": "q Q0 a 1 10 x\nq Q0 b 2 9 x\nq Q0 c 3 0 x\nonly Q0 my%20photo 1 1 x\n",
        "b.trec": "q Q0 c 1 0.9 y\nq Q0 b 2 0.7 y\nq Q0 d 3 0.1 y\n",
        "tied.trec": "q Q0 a 1 1 y\nq Q0 b 2 1 y\n",
        "photos.csv": "query_id,image_id_1,image_id_2\nq,d,#\nonly,my photo,e\n",
        "one.csv": "query_id,article_id_1,article_id_2,generated_caption\nq,a,b,About a.\n",
        "two.csv": "query_id,article_id_1,article_id_2,generated_caption\nq,b,c,About b.\n",
        "captions.csv": "query_id,generated_caption\nq,Text.\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def fused(arguments, output="out.trec"):
        result = CliRunner().invoke(fuse, f"{arguments} -o {output}", catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return read_run(output)

    return fused


def test_rrf_with_weights_keeps_every_query(fused):
    run = fused("a.trec b.trec --weights 2,1 --rrf-k 1")
    expected = {"a": 2 / 2, "b": 2 / 3 + 1 / 3, "c": 2 / 4 + 1 / 2, "d": 1 / 4}
    assert run.answers["q"].ranking() == pytest.approx(expected)
    assert run.answers["q"].ids == ("a", "b", "c", "d")
    assert "only" in run.answers


def test_a_score_sum_cut_at_k(fused):
    ranking = fused("a.trec b.trec --method min-max -k 2").answers["q"].ranking()
    assert ranking == pytest.approx({"b": 0.9 + 0.75, "a": 1})


def test_a_runs_own_order_of_ties_stands(fused):
    assert fused("tied.trec").answers["q"].ids == read_run("tied.trec").answers["q"].ids


def test_a_trec_run_and_a_submission_give_a_submission(fused, caplog):
    run = fused("a.trec photos.csv --method z-score", "out.zip")
    assert run.unit == "image"
    assert run.answers["only"].ids == ("my photo", "e")
    assert "ranks stand in" in caplog.text


def test_the_caption_follows_the_first_article(fused):
    answer = fused("one.csv two.csv", "out.csv").answers["q"]
    assert (answer.ids[0], answer.caption) == ("b", "About b.")


def test_a_caption_of_another_article_is_left_out(fused, caplog):
    answer = fused("one.csv b.trec", "out.csv").answers["q"]
    assert (answer.ids[0], answer.caption) == ("b", "")
    assert "1 rows have no caption" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "output", "message"),
    [
        ("a.trec b.trec --weights 1", "out.trec", "one weight"),
        ("a.trec captions.csv", "out.trec", "run 2 ranks nothing"),
        ("tied.trec photos.csv", "out.trec", "run 1 shares no document id.* 'a'.* 'd'"),
        ("a.trec b.trec", "a.trec", "also an input"),
        ("a.trec b.trec", "out.xlsx", "end the name in"),
    ],
)
def test_mistakes(fused, arguments, output, message):
    with pytest.raises(InputError, match=message):
        fused(arguments, output)
