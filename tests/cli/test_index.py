import json
import subprocess
import sys

import pytest

from tests.support.samples.archives import files, held


def _archive(file, **contents):
    file.write_text("\n".join(json.dumps({"id": i, "content": c}) for i, c in contents.items()))
    return file


def _ids(path):
    return [article.id for article in held(path)]


def test_an_index_from_build_to_compact(cli, tmp_path, tiny_recipe):
    path, first = tmp_path / "index", _archive(tmp_path / "1.jsonl", a="River.", b="Goal.")
    built = cli("index", "build", path, first, "--recipe", tiny_recipe, "--strict")
    assert "articles   2 (2 undated)" in built.stdout
    assert "passages: 2 passages" in built.stdout
    added = cli("index", "add", path, _archive(tmp_path / "2.jsonl", b="Wheat.", c="Violin."))
    assert "1 articles await `index compact`" in added.stdout
    assert cli("index", "delete", path, "a").stdout == "Articles deleted: 1. Left: 2.\n"
    assert cli("index", "compact", path).stdout.startswith("Compacted from")
    summary = json.loads(cli("index", "info", path, "--json").stdout)
    assert (summary["articles"], summary["removed_articles"], summary["format"]) == (2, 0, 2)
    assert [article.content for article in held(path)] == ["Wheat.", "Violin."]


def test_build_replaces_an_index_only_when_told_to_and_only_with_a_whole_one(cli, tiny_index):
    good, bad = _archive(tiny_index.with_name("1.jsonl"), a="x"), tiny_index.with_name("2.jsonl")
    bad.write_text(good.read_text() + "\n{broken")
    before = files(tiny_index)
    refused = cli("index", "build", tiny_index, good)
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr
    assert "line 2" in cli("index", "build", tiny_index, bad, "--overwrite").stderr
    assert files(tiny_index) == before
    cli("index", "build", tiny_index, good, "--overwrite", "--stages", "bm25")
    assert _ids(tiny_index) == ["a"]


def test_check_fails_until_the_index_is_repaired(cli, tiny_index):
    next(tiny_index.rglob("*.faiss")).write_bytes(b"")
    damaged = cli("index", "check", tiny_index)
    assert damaged.exit_code == 1 and "vectors.faiss is cut short" in damaged.stdout
    assert "Repaired: " in cli("index", "check", tiny_index, "--repair").stdout
    whole = cli("index", "check", tiny_index)
    assert (whole.exit_code, whole.stdout) == (0, "The index is whole.\n")


@pytest.mark.parametrize("command", ["add", "delete a", "info", "compact", "check --repair"])
def test_a_mistyped_folder_is_named_and_not_created(cli, tmp_path, command):
    name, *rest = command.split()
    result = cli("index", name, tmp_path / "typo", *rest)
    assert result.exit_code == 1 and "typo is not an index" in result.stderr
    assert not (tmp_path / "typo").exists()


def test_swapped_arguments_leave_the_archive_unharmed(cli, tmp_path):
    file = _archive(tmp_path / "1.jsonl", a="River.")
    result = cli("index", "build", file, tmp_path / "index")
    assert result.exit_code == 1 and "1.jsonl is a file" in result.stderr
    assert json.loads(file.read_text())["id"] == "a"


def test_importing_and_every_help_load_neither_torch_nor_java():
    program = """
import sys, click, eventa_search
from eventa_search.cli.main import main

def show_help(command, words):
    main([*words, "--help"], standalone_mode=False)
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            show_help(command.get_command(None, name), [*words, name])

show_help(main, [])
[getattr(eventa_search, name) for name in eventa_search.__all__]
print(sorted({"torch", "jnius", "faiss", "transformers"} & sys.modules.keys()))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "index compact [OPTIONS]" in result.stdout, result.stderr
    assert result.stdout.endswith("\n[]\n"), result.stderr
