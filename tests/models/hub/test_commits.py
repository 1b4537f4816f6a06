"""An index loads the commit that it was built with, whatever happens upstream."""

import json
import shutil

import open_clip
import pytest
import torch
from safetensors.torch import load_file, save_file

from eventa_search import EventaError, Searcher
from eventa_search.indexing.amending import amending
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage
from tests.support import shapes, tiny_text
from tests.support.samples.archives import articles, info, ranked, write


@pytest.fixture
def index(hub, tmp_path):
    hub.repositories["desk/text"] = tiny_text.save_model(tmp_path / "first")
    recipe = tiny_text.write_recipe(tmp_path / "desk.toml", "desk/text")
    return write(tmp_path / "index", articles(range(4)), recipe=recipe)


def commit_of(index):
    return info(index)["stages"][1]["commit"]


def forget_commits(index):
    """Make the index as format 1 has it."""
    with amending(index) as session:
        for stage in session.draft.manifest.stages:
            session.draft.put_stage(stage.model_copy(update={"commit": None}))
        session.publish()


def test_new_weights_upstream_disable_nothing(index, hub, tmp_path, cli):
    before, commit = ranked(index), hub.commit("desk/text")
    assert f"desk/text at {commit}" in cli("index", "info", index).stdout
    hub.repositories["desk/text"] = tiny_text.save_model(tmp_path / "second", seed=1)
    shutil.rmtree(tmp_path / "downloads")
    assert ranked(index) == before
    write(index, articles([4]))
    assert cli("index", "compact", index).exit_code == 0
    assert commit_of(index) == commit
    assert commit_of(write(index, articles([4]), overwrite=True)) == commit


def test_a_model_on_disk_is_loaded_with_no_request(index, hub):
    hub.requests.clear()
    assert all(ranked(index))
    assert hub.requests == []


def test_an_interrupted_download_is_completed(index, tmp_path):
    before = ranked(index)
    [file] = (tmp_path / "downloads").glob("*/snapshots/*/tokenizer.json")
    file.unlink()
    assert ranked(index) == before


def test_if_the_commit_is_gone_only_the_same_weights_will_do(index, hub, tmp_path):
    before, commit = ranked(index), commit_of(index)

    def rewrite_history(folder):
        hub.repositories["desk/text"] = folder
        hub.history.clear()
        shutil.rmtree(tmp_path / "downloads")

    rewrite_history(shutil.copytree(tmp_path / "first", tmp_path / "same"))
    assert ranked(index) == before
    rewrite_history(tiny_text.save_model(tmp_path / "other", seed=1))
    with pytest.raises(EventaError, match=f"Restore its revision {commit}"):
        ranked(index)


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_revision_may_spell_out_the_commit(index, is_recorded, tmp_path, encoded):
    before, commit = ranked(index), commit_of(index)
    if not is_recorded:
        forget_commits(index)
    assert ranked(index, settings={"stages.passages.revision": commit}) == before
    recipe = tmp_path / "exact.toml"
    recipe.write_text(f'extends = "desk.toml"\nstages.passages.revision = "{commit}"')
    write(index, recipe=recipe)
    assert (encoded, len(info(index)["stages"]), commit_of(index)) == ([], 2, commit)
    assert ranked(index, recipe=recipe) == before


def test_a_commit_is_recorded_by_the_next_write_that_loads_the_model(index, hub):
    forget_commits(index)
    assert commit_of(write(index, deleted=["a0"])) is None
    assert commit_of(write(index, articles([5]))) == hub.commit("desk/text")


def test_a_stage_that_only_set_names_is_not_promised_by_a_plain_add(index):
    with pytest.raises(EventaError, match=r"write them in a recipe file.*--recipe"):
        ranked(index, settings={"stages.passages.query_prompt": "query: "})


def test_open_clips_weights_are_pinned_too(hub, tiny_models, tmp_path):
    hub.repositories["desk/clip"] = tiny_models / "clip"
    (tmp_path / "photos").mkdir()
    shapes.draw("red", "circle").save(tmp_path / "photos" / "p0.png")
    recipe = tmp_path / "clip.toml"
    recipe.write_text('extends = "default"\nstages.clip.model = "hf-hub:desk/clip"')
    options = {"recipe": recipe, "stages": ["bm25", "clip"], "images": tmp_path / "photos"}
    index = write(tmp_path / "index", articles([0]), **options)

    def clip_score():
        with Searcher(index) as searcher:
            return searcher.search_images("report")[0].signals["clip"].score

    before = clip_score()
    later = hub.repositories["desk/clip"] = shutil.copytree(
        tiny_models / "clip", tmp_path / "later"
    )
    weights = load_file(later / "open_clip_model.safetensors")
    others = {name: torch.randn_like(tensor) for name, tensor in weights.items()}
    save_file(others, later / "open_clip_model.safetensors")
    shutil.rmtree(tmp_path / "downloads")
    assert clip_score() == before


def test_a_tags_weights_come_at_a_revision_and_with_the_tags_colours(
    hub, tiny_models, tmp_path, monkeypatch
):
    hub.repositories["desk/clip"] = tiny_models / "clip"
    settings = json.loads((tiny_models / "clip" / "open_clip_config.json").read_text())
    tag = open_clip.pretrained._slpcfg(hf_hub="desk/clip/")
    monkeypatch.setitem(open_clip.factory._MODEL_CONFIGS, "Tiny", settings["model_cfg"])
    monkeypatch.setitem(open_clip.pretrained._PRETRAINED, "Tiny", {"shapes": tag})
    network, transform = open_clip.create_model_from_pretrained("Tiny", "shapes")
    photo = shapes.draw("red", "circle")
    expected = network.eval().encode_image(transform(photo)[None])[0].detach().numpy()

    stage = ClipStage(model="Tiny", pretrained="shapes", revision=hub.commit("desk/clip"))
    hub.repositories["desk/clip"] = tmp_path / "emptied"
    shutil.rmtree(tmp_path / "downloads")
    encoder = ModelPool("cpu").photo_encoder(stage)
    assert encoder.encode([encoder.prepare(photo)])[0] == pytest.approx(expected, abs=1e-4)
