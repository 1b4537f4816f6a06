import numpy as np
import pytest
import transformers

from eventa_search import EventaError
from eventa_search.models.pool import ModelPool
from eventa_search.models.scorers.entailment import CONTRADICTION, ENTAILMENT, LABELS, NEUTRAL
from eventa_search.recipes.check import EntailmentSettings
from tests.models.conftest import MINILM, SHAPE
from tests.support import hub

PREMISE = "Rescue teams searched the valley after a dam gave way."


def tiny_model(folder, labels):
    transformers.set_seed(0)
    config = transformers.BertConfig(
        id2label=dict(enumerate(labels)), initializer_range=1.0, **SHAPE
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(MINILM).save_pretrained(folder)
    return ModelPool("cpu").entailment(EntailmentSettings(model=str(folder)))


def test_the_default_model_tells_support_from_silence_and_denial():
    settings = EntailmentSettings()
    hub.served(settings.model)
    claims = ["A dam failed.", "The valley is in Peru.", "The dam held firm."]
    found = ModelPool("cpu").entailment(settings).probabilities([(PREMISE, c) for c in claims])
    assert found.argmax(axis=1).tolist() == [ENTAILMENT, NEUTRAL, CONTRADICTION]
    assert np.allclose(found.sum(axis=1), 1)


def test_columns_do_not_follow_a_models_own_order_and_any_text_is_read(tmp_path):
    pairs = [(PREMISE, "A dam failed."), ("", ""), ("tide " * 900, "half \ud83d [SEP]")]
    ours = tiny_model(tmp_path / "ours", LABELS)
    theirs = tiny_model(tmp_path / "theirs", [label.upper() for label in reversed(LABELS)])
    assert np.allclose(ours.probabilities(pairs), theirs.probabilities(pairs)[:, ::-1])
    assert np.ptp(ours.probabilities(pairs)[0]) > 0.1
    assert ours.probabilities([]).shape == (0, 3)


def test_a_model_with_other_labels_is_refused(tmp_path):
    with pytest.raises(EventaError, match="its labels are not entailment, neutral, contradiction"):
        tiny_model(tmp_path, ["sad", "glad"])
