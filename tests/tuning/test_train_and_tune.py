import csv
import json

import pytest

from eventa_search import Searcher
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.ranking.adapter import fold_of
from eventa_search.search.context import SearchContext
from eventa_search.tuning.examples import collect, read_judged
from eventa_search.tuning.folds import fold, with_held_out_adapter
from tests.support.samples.illustrated import CAPTION_WORDS, TOPICS, write_truth


@pytest.fixture
def first_right(cli, illustrated_index, tmp_path):
    """R@1 on articles that no test trains or tunes on."""

    def measure(words):
        truth = write_truth(tmp_path / "test.csv", range(55, 70), words)
        cli("run", "track2", illustrated_index, truth, "-o", tmp_path / "run.csv")
        return json.loads(cli("evaluate", "track2", tmp_path / "run.csv", truth, "--json").stdout)[
            "r@1"
        ]

    return measure


def weights(index):
    with Searcher(index) as searcher:
        return searcher.settings["photos"]["weights"]


def test_training_learns_words_that_no_article_holds(cli, illustrated_index, tmp_path, first_right):
    pairs = write_truth(tmp_path / "train.csv", range(55), CAPTION_WORDS)
    before = first_right(CAPTION_WORDS)
    assert "Trained on 165 pairs" in cli("train", illustrated_index, pairs).stdout
    trained = first_right(CAPTION_WORDS)
    assert cli("tune", illustrated_index, pairs).stdout.endswith("Saved in the index.\n")
    assert before + 0.1 < trained <= first_right(CAPTION_WORDS) == 1

    cli("index", "compact", illustrated_index)
    assert first_right(CAPTION_WORDS) == 1
    assert "Run `tune` again" in cli("train", illustrated_index, "--reset").stderr
    cli("tune", illustrated_index, "--reset")
    assert first_right(CAPTION_WORDS) == before


def test_tuning_is_not_fooled_by_an_adapter_that_saw_the_captions(cli, illustrated_index, tmp_path):
    # Every pair is in one fold, so without that fold the adapter can know nothing.
    one_fold = [number for number in range(70) if fold_of(f"a{number}") == 0]
    pairs = write_truth(tmp_path / "train.csv", one_fold, CAPTION_WORDS)
    header, *rows = pairs.read_text().splitlines(keepends=True)
    pairs.write_text(header + "".join(rows) + "".join(f"again-{row}" for row in rows))
    assert cli("train", illustrated_index, pairs).exit_code == 0
    snapshot = Snapshot.newest(IndexFolder(illustrated_index))
    snapshot.manifest = snapshot.manifest.model_copy(
        update={
            "trained_adapter": snapshot.manifest.trained_adapter.model_copy(update={"trust": 1})
        }
    )
    judged = read_judged(pairs, None, snapshot.tables)[: len(rows)]
    seen = collect(SearchContext(snapshot, ModelPool()), judged, photos=True)
    assert {fold(example) for example in seen} == {0}
    assert all(example.photos.signals["trained"].any() for example in seen)
    assert not any(e.photos.signals["trained"].any() for e in with_held_out_adapter(snapshot, seen))


def test_settings_that_do_not_help_are_not_saved(cli, illustrated_index, tmp_path):
    built = weights(illustrated_index)
    result = cli(
        "tune", illustrated_index, write_truth(tmp_path / "t.csv", range(30), TOPICS), "--json"
    )
    assert json.loads(result.stdout)["saved"] is False
    assert weights(illustrated_index) == built


def test_qrels_tune_the_articles_given_their_texts(cli, illustrated_index, tmp_path):
    queries = write_truth(tmp_path / "queries.csv", range(25), TOPICS)
    (tmp_path / "t.qrels").write_text("".join(f"q{n}-0 0 a{n} 1\n" for n in range(25)))
    assert "--queries FILE" in cli("tune", illustrated_index, tmp_path / "t.qrels").stderr
    result = cli("tune", illustrated_index, tmp_path / "t.qrels", "--queries", queries)
    assert "Held-out article MRR@10 on 25 queries" in result.stdout


@pytest.mark.parametrize("name", ["pairs.csv", "pairs.jsonl"])
def test_tuning_needs_no_query_ids(cli, illustrated_index, tmp_path, name):
    with write_truth(tmp_path / "t.csv", range(7), TOPICS).open() as file:
        pairs = [
            (f"{row['caption']} café", row["retrieved_image_id"]) for row in csv.DictReader(file)
        ]
    header = ("caption", "retrieved_image_id")
    objects = [json.dumps(dict(zip(header, pair, strict=True))) for pair in pairs]
    lines = objects if name == "pairs.jsonl" else map(",".join, [header, *pairs])
    (tmp_path / name).write_text("\n".join(lines), "cp1252")
    result = cli("tune", illustrated_index, tmp_path / name, "--encoding", "cp1252")
    assert "Held-out photo MRR@10 on 21 queries" in result.stdout


@pytest.mark.parametrize(("command", "needs"), [("train", "at least 50"), ("tune", "at least 20")])
def test_too_few_examples_are_refused(cli, illustrated_index, tmp_path, command, needs):
    result = cli(command, illustrated_index, write_truth(tmp_path / "few.csv", range(3), TOPICS))
    assert result.exit_code == 1
    assert "has 9 " in result.stderr
    assert needs in result.stderr


def test_training_without_photo_vectors_gives_the_command(cli, tiny_index, tmp_path):
    result = cli("train", tiny_index, write_truth(tmp_path / "pairs.csv", range(30), TOPICS))
    assert "index add" in result.stderr
