import re

import pytest
from click.testing import CliRunner
from PIL import Image

from eventa_search import EventaError
from eventa_search.models.chat.lora import Example, Schedule, Tuner
from eventa_search.models.chat.protocol import Question
from eventa_search.models.hub.sources import model_folder
from eventa_search.models.runtime.device import choose_runtime
from tests.support.hub import served
from tools.finetune_captioner import main

REFERENCE = "Voss won the Harbour Cup ."
WORDS = ["[UNK]", "<end>", "user", "assistant", *REFERENCE.split()]
TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }} <end> {% endfor %}"
    "{% if add_generation_prompt %}assistant{% endif %}"
)
SHAPE = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1}


@pytest.fixture(scope="module")
def tiny_chat(tmp_path_factory):
    """A real Llama with random weights, which knows `WORDS`."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("chat")
    words = Tokenizer(models.WordLevel({w: n for n, w in enumerate(WORDS)}, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="<end>", chat_template=TEMPLATE
    ).save_pretrained(folder)
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=len(WORDS), num_attention_heads=2, eos_token_id=1, initializer_range=0.2, **SHAPE
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def finetune(regatta_index, tiny_chat, tmp_path):
    def run(*options, article="regatta"):
        truth = tmp_path / "truth.csv"
        truth.write_text(f"image_index,caption,retrieved_article_id\nq,{REFERENCE},{article}\n")
        given = [regatta_index, truth, tmp_path / "tuned", "--set", f"caption.model={tiny_chat}"]
        return CliRunner().invoke(main, [*map(str, given), *options], catch_exceptions=False)

    return run


def test_the_loss_falls_and_the_local_captioner_says_what_it_learnt(
    finetune, caption, tiny_chat, tmp_path
):
    output = finetune("--epochs", "30", "--learning-rate", "0.01", "--device", "cpu").stdout
    first, last = map(float, re.search(r"from (\S+) to (\S+) in 30 steps", output).groups())
    assert last < first / 10
    assert caption(captioner="local", model=str(tmp_path / "tuned")).text == REFERENCE
    with pytest.raises(EventaError, match="cut off"):
        caption(captioner="local", model=str(tmp_path / "tuned"), max_new_tokens=2)
    assert "is not empty" in finetune().stderr


def test_only_the_answer_and_its_end_count_in_the_loss(tiny_chat):
    example = Example(Question("Harbour", "Cup", None, 1), "Voss won")
    labels = Tuner(tiny_chat, None, choose_runtime("cpu")).labelled(example)["labels"]
    # The prompt is: user Harbour Cup <end> assistant.
    assert labels.tolist() == [[-100] * 5 + [WORDS.index("Voss"), WORDS.index("won"), 1]]


def test_a_vision_language_model_learns_with_its_photo_tower_frozen(tmp_path):
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

    name = model_folder(served("HuggingFaceTB/SmolVLM-256M-Instruct"))
    base, tuned = tmp_path / "base", tmp_path / "tuned"
    config = AutoConfig.from_pretrained(name)
    config.vision_config.update(SHAPE | {"num_attention_heads": 2})
    config.text_config.update(SHAPE | {"num_attention_heads": 2, "num_key_value_heads": 2})
    before = AutoModelForImageTextToText.from_config(config, dtype=torch.float32)
    before.save_pretrained(base)
    AutoProcessor.from_pretrained(name).save_pretrained(base)
    Image.new("RGB", (32, 32), "red").save(tmp_path / "red.png")

    example = Example(Question("Be brief.", "What is it?", None, 1), "Red.", tmp_path / "red.png")
    tuner = Tuner(str(base), None, choose_runtime("cpu"))
    losses = tuner.tune([example], Schedule(epochs=3, learning_rate=0.01), tuned)
    after = AutoModelForImageTextToText.from_pretrained(tuned).state_dict()
    changed = [key for key, old in before.state_dict().items() if not torch.equal(old, after[key])]
    assert "pixel_values" in tuner.labelled(example) and losses[-1] < losses[0]
    assert changed and not any("vision" in key for key in changed)


@pytest.mark.parametrize(
    ("options", "article", "message"),
    [
        (["--four-bit", "--device", "cpu"], "regatta", "needs a CUDA GPU"),
        (["--set", "caption.reasoning=true"], "regatta", "caption.reasoning=false"),
        ([], "elsewhere", "no article with the id 'elsewhere'"),
    ],
)
def test_mistakes_are_named(finetune, options, article, message):
    result = finetune(*options, article=article)
    assert result.exit_code == 1 and message in result.stderr
