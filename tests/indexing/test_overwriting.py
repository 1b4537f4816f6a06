"""A build that overwrites an index keeps what still applies, and names the rest."""

import pytest

from tests.support import frozen_desk, tiny_text
from tests.support.samples.archives import info, write

STAGES = ["bm25", "passages", "photos"]


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frozen_desk.save_models()
    return frozen_desk.copy(tmp_path)[0]


def rebuilt(desk, **options):
    export = [*frozen_desk.ARTICLES, frozen_desk.DELETED]
    options = {"images": "photos", "stages": STAGES, **options}
    return info(write(desk, export, overwrite=True, **options))


def test_it_keeps_the_recipe_training_tuning_and_takedowns(desk, encoded, caplog):
    before, after = info(desk), rebuilt(desk)
    for name in ("recipe", "tuned", "adapter", "articles", "photos", "deleted_photos"):
        assert after[name] == before[name]
    assert encoded == []
    assert caplog.messages == ["Not kept from the old index: stage clip."]


def test_new_weights_take_the_trained_adapter_and_its_tuning_with_them(desk, caplog):
    tiny_text.save_model("model", seed=1)
    after = rebuilt(desk)
    assert not after["adapter"]["trained"]
    assert list(after["tuned"]) == ["articles"]
    assert "the trained adapter" in caplog.text and "tuned weights" in caplog.text


def test_another_recipe_keeps_only_the_takedowns(desk, caplog):
    after = rebuilt(desk, recipe="pyserini", stages=None)
    assert (after["recipe"], after["tuned"], after["articles"]) == ("pyserini", {}, 26)
    assert "tuned weights" in caplog.text
