import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from eventa_search import EventaError, IndexWriter, Searcher
from eventa_search.recipes.loading import load_recipe, stored_recipe
from tests.support.samples.reports import REGATTA, Says

DOCS = Path(__file__).parents[2] / "docs/captions.md"
HEADLINE = "Marta Voss wins storm-hit Harbour Cup. Published 2019-06-10."


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The docs' example, laid out as pip installs a package with an entry point."""
    code = re.search(r"```python\n(# house_style.py.*?)```", DOCS.read_text(), re.DOTALL)[1]
    (tmp_path / "house_style.py").write_text(code)
    record = tmp_path / "house_style-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: house-style\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(
        "[eventa_search.captioners]\nheadline = house_style:Headline\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("house_style", None)


@pytest.mark.parametrize("name", ["headline", "house_style:Headline"])
def test_the_docs_example_runs_by_name(installed, cli, regatta_index, name):
    result = cli("caption", regatta_index, "--article", "regatta", "--captioner", name)
    assert (result.stdout.strip(), result.stderr) == (HEADLINE, "")


def test_an_object_gets_the_evidence_and_is_cut_to_whole_sentences(caption):
    says = Says("Voss won the cup. Calder finished second. Twelve boats retired.")
    assert caption(captioner=says, words=8).text == "Voss won the cup. Calder finished second."
    assert caption(captioner=says, style="alt").text == "Voss won the cup."
    request = says.requests[0]
    assert (request.style, request.words, request.photo) == ("story", 8, None)
    assert request.evidence.entities[0] == "Marta Voss"
    assert request.evidence.summary.startswith("Marta Voss won the Harbour Cup")


class Broken:
    def caption(self, request):
        return 1 / 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"captioner": "extractiv"},
            "no captioner called 'extractiv'. Use one of extractive, local",
        ),
        ({"captioner": "no_such_module:Thing"}, "PYTHONPATH"),
        ({"captioner": "collections:Counter"}, "needs a method caption"),
        ({"captioner": Says}, "Pass an instance"),
        ({"captioner": Says(None)}, "returned None"),
        ({"captioner": Broken()}, "Broken failed: ZeroDivisionError"),
        ({"style": "haiku"}, "story, cutline, alt"),
        ({"words": 0}, "from 1 to 1,000"),
        ({"words": "many"}, "from 1 to 1,000"),
    ],
)
def test_mistakes_are_named(caption, options, message):
    with pytest.raises(EventaError, match=re.escape(message)):
        caption(**options)


def test_an_index_cannot_choose_code_or_an_address(installed, tmp_path):
    recipe = tmp_path / "own.toml"
    recipe.write_text('extends = "default"\n[caption]\ncaptioner = "headline"\nwords = 60\n')
    with IndexWriter(tmp_path / "index", recipe=recipe, stages=["bm25"]) as writer:
        writer.add([REGATTA])
    with Searcher(tmp_path / "index") as searcher:
        assert 48 <= len(searcher.caption_article("regatta").text.split()) <= 60
    assert "house_style" not in sys.modules

    forged = {"captioner": "server", "endpoint": "x", "prompts": "x", "generate": ["summary"]}
    default = load_recipe("default")
    assert stored_recipe(default.storable() | {"caption": forged}).caption == default.caption


def test_the_command_explains_and_prints_json(cli, regatta_index):
    command = ("caption", regatta_index, "--article", "regatta", "--style", "cutline")
    result = json.loads(cli(*command, "--json").stdout)
    span = result["sentences"][0]["spans"][0]
    assert (result["source"], result["evidence"]["date"]) == (None, "2019-06-10")
    assert (
        f"content {span['start']}-{span['end']}: Marta Voss won"
        in cli(*command, "--explain").stdout
    )
    assert "--article" in cli("caption", regatta_index).stderr


def test_the_default_needs_no_torch(regatta_index):
    code = (
        f"import sys, eventa_search; eventa_search.Searcher({str(regatta_index)!r})"
        ".caption_article('regatta'); print('torch' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout == "False\n"
