"""Freeze a tiny index of today's format and Lucene: python -m tests.support.frozen [STAGE...]

Run it under each supported Python: with no stage under 3.11, and with `bm25` under 3.12, which then
needs no torch. Once a format has been released, its indexes never change.
"""

import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from eventa_search.index.folder import FORMAT_VERSION
from eventa_search.index.lucene.writing import lucene_version
from tests.support import tiny_text
from tests.support.samples.archives import article, articles, write

FOLDER = Path(__file__).absolute().parents[1] / "index" / "frozen"
LIVE = [article(0), article(1, edition=1), *articles(range(3, 7))]


def build(path, stages):
    """Two generations, with a replace and a delete. The model goes in the working folder."""
    if "passages" in stages:
        tiny_text.save_model("model")
    recipe = tiny_text.write_recipe(Path("tiny.toml"), "./model")
    write(path, articles(range(6)), recipe=recipe, stages=stages, strict=True)
    return write(path, [article(1, edition=1), article(6)], deleted=["a2"])


if __name__ == "__main__":
    # Lucene would record the kernel's version in each segment.
    os.environ["JAVA_TOOL_OPTIONS"] = "-Dos.version=any"
    target = FOLDER / f"format-{FORMAT_VERSION}-lucene-{lucene_version()[0]}"
    shutil.rmtree(target, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        build(target, sys.argv[1:] or ["bm25", "passages"])
    (target / "write.lock").unlink(missing_ok=True)
