import logging
import subprocess
import sys
from contextlib import ExitStack

from eventa_search.models.hub.loading import quietly


def test_overlapping_loads_silence_only_the_libraries_and_only_for_that_time(caplog):
    library, own = logging.getLogger("sentence_transformers.base"), logging.getLogger("newsroom")
    first, second = ExitStack(), ExitStack()
    first.enter_context(quietly("first"))
    second.enter_context(quietly("second"))
    first.close()
    library.warning("the library's, during")
    own.warning("the caller's, during")
    second.close()
    library.warning("the library's, after")
    own.warning("the caller's, after")
    assert caplog.messages == [
        "the caller's, during",
        "the library's, after",
        "the caller's, after",
    ]


def test_finding_a_model_on_disk_imports_nothing_heavy(minilm):
    script = """
import sys
from eventa_search.models.hub.loading import find_source, quietly
with quietly("MiniLM"):
    assert "snapshots" in find_source("all-MiniLM-L6-v2").path
assert not {"torch", "transformers", "huggingface_hub.hf_api"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
