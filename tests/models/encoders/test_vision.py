import numpy as np
import pytest
import torch
from transformers import AutoImageProcessor, AutoModel

from eventa_search.errors import ModelError
from eventa_search.models.encoders.vision import VisionEncoder
from eventa_search.models.runtime.device import choose_runtime
from eventa_search.recipes.stages import VisionStage
from tests.support.samples.tracing import photo

MODEL = "facebook/dinov2-small"


def test_vectors_match_the_models_own_processor_on_a_square_photo():
    image = photo("cat").resize((112, 112))
    process = AutoImageProcessor.from_pretrained(MODEL, do_resize=False, do_center_crop=False)
    with torch.inference_mode():
        model = AutoModel.from_pretrained(MODEL)
        tokens = model(**process(image, return_tensors="pt")).last_hidden_state[0].numpy()
    centre = tokens[1:].reshape(8, 8, -1)[2:6, 2:6].mean(axis=(0, 1))

    encoder = VisionEncoder(VisionStage(model=MODEL, size=112), choose_runtime("cpu"))
    prepared = [encoder.prepare(photo("coffee"))] * 8 + [encoder.prepare(image)]
    expected = np.concatenate([tokens[0], tokens[1:].mean(axis=0), centre])
    np.testing.assert_allclose(encoder.encode(prepared)[8], expected, atol=2e-3)
    np.testing.assert_allclose(encoder.encode_patches(prepared[8:])[0], tokens[1:], atol=2e-3)


def test_a_folder_with_no_model_is_a_model_error(tmp_path):
    with pytest.raises(ModelError, match=tmp_path.name):
        VisionEncoder(VisionStage(model=str(tmp_path)), choose_runtime("cpu"))
