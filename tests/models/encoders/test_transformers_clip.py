import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from eventa_search import Article, EventaError, Searcher
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage
from tests.support.samples import archives, tracing

SHAPE = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SHAPE |= {"num_attention_heads": 2}
PHOTOS, QUERY = ["cat", "rocket", "coffee"], "A launch at dawn."


@pytest.mark.parametrize("family", ["CLIP", "Siglip"])
def test_the_signal_is_the_models_own_cosine(family, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        "google-t5/t5-small", model_max_length=64
    )
    text = SHAPE | {"eos_token_id": tokenizer.eos_token_id, "max_position_embeddings": 64}
    text["vocab_size"] = len(tokenizer)
    config = getattr(transformers, f"{family}Config")(text_config=text, vision_config=SHAPE)
    torch.manual_seed(0)
    model = getattr(transformers, f"{family}Model")(config).eval()
    processor = getattr(transformers, f"{family}ImageProcessor")()
    for part in (model, processor, tokenizer):
        part.save_pretrained(tmp_path / "model")
    (tmp_path / "photos").mkdir()
    # Bare pixels, since the processor would ignore a colour profile that the index applies.
    photos = [Image.fromarray(np.asarray(tracing.photo(n).resize((224, 224)))) for n in PHOTOS]
    for name, photo in zip(PHOTOS, photos, strict=True):
        photo.save(tmp_path / "photos" / f"{name}.png")
    with torch.no_grad():
        output = model(
            # SigLIP learnt with no mask over its padding.
            tokenizer([QUERY], padding="max_length", return_tensors="pt").input_ids,
            **processor(photos, return_tensors="pt"),
        )
    expected = dict(
        zip(PHOTOS, (output.image_embeds @ output.text_embeds[0]).tolist(), strict=True)
    )

    recipe = tmp_path / "recipe.toml"
    recipe.write_text(f"extends = 'default'\nstages.clip.model = 'transformers:{tmp_path}/model'")
    options = {"recipe": recipe, "stages": ["bm25", "clip"], "images": tmp_path / "photos"}
    articles = [Article("a", "Launch", "A launch.", images=PHOTOS)]
    with Searcher(archives.write(tmp_path / "index", articles, strict=True, **options)) as searcher:
        cosines = {hit.image_id: hit.signals["clip"].score for hit in searcher.search_images(QUERY)}
    assert cosines == pytest.approx(expected, abs=1e-3)


def test_a_model_of_photos_alone_is_refused(tiny_models):
    with pytest.raises(EventaError, match="does not encode both photos and texts"):
        ModelPool("cpu").probe(ClipStage(model=f"transformers:{tiny_models / 'vision'}"))
