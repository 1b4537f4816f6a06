import hashlib
import json
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from eventa_search import Index, IndexWriter, Searcher
from eventa_search.demo.archive import write_archive
from eventa_search.evaluation.runs.answers import Answer, Outcome
from eventa_search.evaluation.runs.files import read_run
from eventa_search.evaluation.runs.task_runner import TaskRunner

TRUTH = (
    "image_index,caption,retrieved_article_id,retrieved_image_id\r\n"
    '01,"A rocket carries\r\na satellite",dscovr,rocket\r\n'
    "02,A cup of espresso,espresso,coffee\r\n"
    "03,A cat buried in Cyprus,cats,cat\r\n"
)
ARTICLES = "run articles index truth.csv -o out.csv"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    archive = write_archive(tmp_path_factory.mktemp("archive"))
    with IndexWriter(archive.index, stages=["bm25", "photos"]) as writer:
        writer.add(archive.articles, images=archive.photos)
    return archive


@pytest.fixture(autouse=True)
def files(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(archive.index, "index")
    Path("truth.csv").write_text(TRUTH)
    Path("queries").mkdir()
    for query, photo in {"01": "rocket.jpg", "02": "coffee.png", "03": "chelsea.png"}.items():
        shutil.copy(archive.photos / photo, f"queries/{query}{Path(photo).suffix}")


@pytest.fixture
def succeed(cli):
    def succeed(command):
        result = cli(*command.split())
        assert result.exit_code == 0, result.output
        return result

    return succeed


@pytest.fixture
def asked(cli, monkeypatch):
    """The texts searched for after a run of `ARTICLES` was interrupted at its third query."""
    search, texts = Searcher.batch_search_articles, []

    def watched(searcher, chunk, **options):
        texts.extend(chunk)
        if len(texts) == 3 and not resumed:
            raise KeyboardInterrupt
        return search(searcher, chunk, **options)

    monkeypatch.setattr("eventa_search.evaluation.runs.batch._MOST_A_CHUNK", 1)
    monkeypatch.setattr(Searcher, "batch_search_articles", watched)
    resumed = False
    assert cli(*ARTICLES.split()).exit_code == 1
    assert not Path("out.csv").exists()
    resumed = True
    texts.clear()
    return texts


def first_ids(path):
    return {query: answer.ids[:1] for query, answer in read_run(path).answers.items()}


@pytest.mark.parametrize("task", ["track2", "articles"])
@pytest.mark.parametrize("output", ["out.csv", "new/out.zip", "out.trec"])
def test_a_text_run_finds_the_right_answers(succeed, task, output):
    succeed(f"run {task} index truth.csv -o {output}")
    assert json.loads(succeed(f"evaluate {task} {output} truth.csv --json").stdout)["mrr"] == 1
    assert not Path(f"{output}.partial").exists()


def test_the_resolved_settings_are_recorded(succeed):
    succeed(f"{ARTICLES} -k 1 --set bm25.k1=0.5")
    record = json.loads(Path("out.csv.json").read_text())
    assert (record["settings"]["bm25"]["k1"], record["options"]["k"]) == (0.5, 1)
    assert Path("out.csv").read_text().splitlines()[1] == "01,dscovr" + ",#" * 9


def test_the_record_names_what_a_repeat_needs(succeed):
    succeed("run track1 index queries -o out.trec")
    succeed(ARTICLES)
    record = json.loads(Path("out.csv.json").read_text())
    [_, stage] = Index("index").info()["stages"]
    assert len(stage["commit"]) == 40
    assert record["models"]["stages.photos.model"] == {
        "name": "facebook/dinov2-small",
        "commit": stage["commit"],
    }
    assert record["queries"]["sha256"] == hashlib.sha256(Path("truth.csv").read_bytes()).hexdigest()
    assert record["arithmetic"] == {"converted": None, "torch": "float32"}
    assert record["libraries"]["numpy"] == sys.modules["numpy"].__version__

    with Path("out.trec").open("a") as edited:
        edited.write("01 Q0 other 99 -99 x\n")
    succeed("fuse out.csv out.trec -o fused.trec --rrf-k 5")
    fused = json.loads(Path("fused.trec.json").read_text())
    assert [run["record"] for run in fused["runs"]] == [record, None]
    assert (fused["options"]["rrf_k"], fused["libraries"]) == (5, record["libraries"])


@pytest.mark.parametrize(("seconds", "largest"), [(0.001, 256), (1, 3), (20, 1)])
def test_a_chunk_holds_a_few_seconds_of_work(succeed, monkeypatch, seconds, largest):
    sizes = []

    def ask(runner, queries):
        sizes.append(len(queries))
        return [Outcome(Answer(("cats",)))] * len(queries)

    clock = SimpleNamespace(monotonic=lambda: seconds * sum(sizes))
    monkeypatch.setattr("eventa_search.evaluation.runs.batch.time", clock)
    monkeypatch.setattr(TaskRunner, "ask", ask)
    Path("truth.csv").write_text("id,text\n" + "".join(f"{n},cat\n" for n in range(600)))
    succeed(ARTICLES)
    assert (max(sizes), sum(sizes)) == (largest, 600)


def test_track1_captions_every_row_and_a_damaged_photo_costs_one(succeed, archive):
    Path("queries/02.png").write_bytes(b"not a photo")
    result = succeed("run track1 index queries -o out.zip")
    assert first_ids("out.zip") == {"01": ("dscovr",), "02": (), "03": ("cats",)}
    with Searcher("index") as searcher:
        assert read_run("out.zip").answers["01"].caption == searcher.caption("queries/01.jpg").text
    assert "query 02 failed" in result.stderr
    assert list(json.loads(Path("out.zip.json").read_text())["failed"]) == ["02"]

    shutil.copy(archive.photos / "coffee.png", "queries/02.png")
    assert "2 rows were already" in succeed("run track1 index queries -o out.zip").stderr
    assert first_ids("out.zip")["02"] == ("espresso",)
    assert all(answer.caption for answer in read_run("out.zip").answers.values())


def test_track1_from_a_table_with_a_missing_photo(succeed):
    Path("queries/03.png").unlink()
    result = succeed("run track1 index truth.csv --images queries -o out.csv")
    assert first_ids("out.csv") == {"01": ("dscovr",), "02": ("espresso",), "03": ()}
    assert "(1 failed)" in result.stdout


def test_captions_follow_the_options_and_an_unknown_article_costs_one_row(succeed):
    Path("truth.csv").write_text(TRUTH + "04,Text,absent,p\n")
    succeed("run captions index truth.csv -o long.csv")
    result = succeed("run captions index truth.csv -o short.csv --words 30")
    long, short = (read_run(name).answers for name in ("long.csv", "short.csv"))
    assert 0 < len(short["01"].caption) < len(long["01"].caption)
    assert "query 04 failed: the index has no article" in result.stderr


@pytest.mark.parametrize(
    ("articles", "message"),
    [("xx", "Error: the index has no article"), ("xy", "every query failed")],
)
def test_a_run_in_which_nothing_works_is_an_error(cli, articles, message):
    Path("wrong.csv").write_text("id,article_id\n1,{}\n2,{}\n".format(*articles))
    result = cli("run", "captions", "index", "wrong.csv", "-o", "out.csv")
    assert result.exit_code == 1
    assert message in result.stderr
    assert not list(Path().glob("out.*"))


def test_an_interrupted_run_resumes_with_the_same_result(succeed, asked):
    with Path("out.csv.partial").open("a") as journal:
        journal.write('\n["cut sho')
    succeed(ARTICLES)
    assert asked == ["A cat buried in Cyprus"]
    succeed("run articles index truth.csv -o whole.csv")
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_a_changed_query_is_asked_again(succeed, asked):
    Path("truth.csv").write_text(TRUTH.replace("A cup of espresso", "Galaxies"))
    succeed(ARTICLES)
    assert asked == ["Galaxies", "A cat buried in Cyprus"]


@pytest.mark.parametrize("change", ["-k 5", "--set bm25.k1=0.5", "--set caption.model=other"])
def test_changed_settings_start_again(succeed, asked, change):
    succeed(f"{ARTICLES} {change}")
    assert len(asked) == 3


def test_another_precision_starts_again(succeed, asked, monkeypatch):
    monkeypatch.setenv("EVENTA_PRECISION", "bf16")
    succeed(ARTICLES)
    assert len(asked) == 3


OWN_STEP = """
import house_rule

class Step:
    def score(self, query, texts):
        if "cat" in query and house_rule.FAILS.exists():
            raise KeyError("lost")
        return [len(text) for text in texts]
"""
WITH_OWN_STEP = (
    f"{ARTICLES} --set rerankers.mine.scorer=house_step:Step --set articles.weights.mine=2 "
    "--set rerankers.mine.model=weights"
)


@pytest.mark.parametrize("changed", [None, "house_step.py", "house_rule.py", "weights"])
def test_a_run_with_an_own_step_resumes_only_if_it_is_unchanged(cli, succeed, monkeypatch, changed):
    Path("house_step.py").write_text(OWN_STEP)
    Path("house_rule.py").write_text("import pathlib\nFAILS = pathlib.Path('fails')\n")
    Path("weights").touch()
    Path("fails").touch()
    monkeypatch.syspath_prepend(Path.cwd())
    for module in ("house_step", "house_rule"):
        sys.modules.pop(module, None)
    failed = cli(*WITH_OWN_STEP.split())
    assert failed.exit_code == 1
    assert "lacks answers to 1 sound queries" in failed.stderr
    assert first_ids("out.csv")["01"]

    Path("fails").unlink()
    if changed:
        Path(changed).write_text(Path(changed).read_text() + "EDITION = 2\n")
    assert ("Starting again" if changed else "Resuming: 2") in succeed(WITH_OWN_STEP).stderr
    record = json.loads(Path("out.csv.json").read_text())
    assert record["settings"]["articles"]["weights"]["mine"] == 2
    assert list(record["code"]) == [record["settings"]["rerankers"]["mine"]["scorer"]]


def test_a_setting_that_is_too_long_for_a_path_is_no_file(succeed):
    succeed(f"{ARTICLES} --set caption.parameters.prompts={'x' * 300}")
    assert first_ids("out.csv")["01"] == ("dscovr",)


def test_the_record_holds_no_address(succeed):
    succeed(f"{ARTICLES} --set caption.endpoint=http://private/v1")
    assert "private" not in Path("out.csv.json").read_text()


def test_track1_says_which_sources_are_not_verified(succeed):
    Path("queries/02.png").unlink()
    Path("queries/03.png").unlink()
    Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1), 50).save("queries/stranger.png")
    assert (
        "1 of 2 sources are not verified" in succeed("run track1 index queries -o out.csv").stderr
    )
    assert json.loads(Path("out.csv.json").read_text())["unverified"] == ["stranger"]
    answers = read_run("out.csv").answers
    assert answers["stranger"].caption.startswith("The source of this image is not verified.")
    assert "not verified" not in answers["01"].caption


def test_a_changed_index_starts_again(succeed, asked):
    with IndexWriter("index") as writer:
        writer.delete(["dscovr"])
    succeed(ARTICLES)
    assert "dscovr" not in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("track2 absent truth.csv -o out.txt", "end the name in"),
        ("track2 absent truth.csv -o truth.csv", "also an input"),
        ("track2 absent truth.csv -o truth.csv/out.csv", "cannot be written"),
        ("track2 absent truth.csv -o out.csv -k 11", "holds 10 ranks"),
        ("track2 absent truth.csv -o out.csv --words 9", "are for track1"),
        ("track2 absent truth.csv -o out.csv", "not an index"),
        ("captions index truth.csv -o out.trec", "cannot hold captions"),
        ("track1 index queries -o out.csv --captioner unheard-of", "unheard-of"),
    ],
)
def test_a_mistake_stops_the_run_and_writes_nothing(cli, arguments, message):
    result = cli("run", *arguments.split())
    assert result.exit_code != 0
    assert message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["index", "queries", "truth.csv"]
