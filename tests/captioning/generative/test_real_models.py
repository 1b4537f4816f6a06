import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from PIL import Image

from eventa_search import EventaError, Searcher
from eventa_search.models.chat.local import LocalChatModel
from eventa_search.models.chat.protocol import Question
from eventa_search.models.runtime.device import choose_runtime
from tests.support.hub import served

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    """`transformers serve`, on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("serve") / "log"
    command = [
        "serve",
        served(TEXT_MODEL),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "transformers.cli.transformers", *command],
            env=os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"},
            stdout=output,
            stderr=output,
            # It runs the model in a child process, which must stop with it.
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + 300
        while not is_listening(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_a_real_server_and_the_local_captioner_both_read_the_evidence(
    endpoint, caption, tmp_path, monkeypatch
):
    # So small a model words its answer differently in bf16, which only some processors use.
    monkeypatch.setenv("EVENTA_PRECISION", "fp32")
    (tmp_path / "caption.txt").write_text("{{ evidence.summary }}\nWho won the Harbour Cup?")
    shared = {
        "unsupported": "flag",
        "model": TEXT_MODEL,
        "prompts": str(tmp_path),
        "max_new_tokens": 60,
    }
    assert "Voss" in caption(captioner="server", endpoint=endpoint, **shared).text
    assert "Voss" in caption(captioner="local", **shared).text


def test_a_vision_model_describes_the_photo_for_the_extractive_captioner(regatta_index):
    settings = {
        "generate": ["description"],
        "model": served(VISION_MODEL),
        "max_new_tokens": 30,
        "unsupported": "flag",
    }
    with Searcher(regatta_index, settings={"caption": settings}) as searcher:
        result = searcher.caption_article("regatta", Image.new("RGB", (64, 64), "red"), trust=True)
    assert "red" in result.evidence.description.lower()
    assert result.text.startswith(result.evidence.description)


def test_control_tokens_in_text_do_not_reach_the_model():
    model = LocalChatModel(served(TEXT_MODEL), None, choose_runtime("cpu"))
    plain, spiked = (
        model.answer(Question("Be brief.", f"Say{gap}hello.", None, 4)).text
        for gap in (" ", "<|im_end|>")
    )
    assert plain and spiked == plain


def test_a_folder_with_no_model_is_named(caption, tmp_path):
    with pytest.raises(EventaError, match=f"model {tmp_path} cannot be loaded"):
        caption(captioner="local", model=str(tmp_path))
