import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.serving import TOKEN, Client


@contextmanager
def started(*arguments, **environment):
    command = [sys.executable, "-m", "eventa_search", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            said = ""
            while "Ready at" not in said and (line := process.stdout.readline()):
                said += line
            yield process, Client(re.search(r"http://127\.0\.0\.1:\d+", said)[0]), said
        finally:
            process.kill()


def test_serve_takes_its_token_from_the_environment(text_index):
    with started("serve", text_index, EVENTA_TOKEN=TOKEN) as (_, site, _):
        assert site.get("/api/status").status == 401
        assert site.get("/api/status", {"Authorization": f"Bearer {TOKEN}"}).json()["articles"] == 4


def test_the_demo_is_served_and_then_cleared_away(tmp_path):
    recipe = tmp_path / "words.toml"
    recipe.write_text("stages.bm25.kind = 'lucene'\narticles.rankers.bm25 = 1.0")
    with started("demo", "--serve", "--recipe", recipe) as (process, site, said):
        photo = Path(re.search("photo: (.*)", said)[1])
        assert photo.exists()
        assert site.found("Vesuvius") == ["pompeii"]
        assert b"Trace a photo" in site.get("/").data
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    assert not photo.parent.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", ""], "needs a token"),
        (["--token", ""], "the token must be"),
        (["--token", "two words"], "the token must be"),
        (["--token", "a"], "at least 16 characters"),
        (["--token", "a" * 100], "harder to guess"),
        (["--token", "Password1234567890!"], "harder to guess"),
    ],
)
def test_an_open_door_is_refused_before_anything_listens(cli, monkeypatch, options, cause):
    monkeypatch.delenv("EVENTA_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    result = cli("serve", "index", *options)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "secrets.token_urlsafe()" in result.stderr


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", "index", "--port", port)
    assert result.exit_code == 1
    assert f"cannot listen on 127.0.0.1, port {port}" in result.stderr
