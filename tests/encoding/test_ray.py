import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from eventa_search import EventaError
from eventa_search.encoding.ray_connection import places
from eventa_search.encoding.ray_worker import Worker
from eventa_search.index.vectors.raw import map_records
from eventa_search.recipes.stages import TextStage
from tests.support import network, shapes, tiny_text
from tests.support.samples import archives

pytest.importorskip("ray")

ARTICLES = 60
RAY_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray on loopback everywhere.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "disabled",
    # Workers would otherwise wait for every other process on a busy machine.
    "RAY_worker_niceness": "0",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    attempts = tmp_path_factory.mktemp("ray") / "attempts"
    environment = network.blocked(attempts, ["127.0.0.1", "localhost"]) | RAY_SETTINGS
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "tests.support.ray_head"]
    with subprocess.Popen(command, env=environment, **pipes) as head:
        address = head.stdout.readline().strip()
        assert address.startswith("127.0.0.1:")
        yield SimpleNamespace(address=address, environment=environment)
    assert attempts.read_text() == ""


@pytest.fixture
def archive(tmp_path):
    records = {
        article.id: {"title": article.title, "content": article.content, "images": article.images}
        for article in archives.articles(range(ARTICLES))
    }
    (tmp_path / "articles.json").write_text(json.dumps(records))
    return tmp_path / "articles.json"


@pytest.fixture
def mortal(tmp_path):
    """A recipe whose encoder dies when told to."""
    (tmp_path / "mortal.toml").write_text(
        f"[stages.passages]\nkind = 'text'\nmodel = '{tmp_path}'\n"
        "encoder = 'tests.support.encoders:Mortal'\n"
    )
    return tmp_path / "mortal.toml"


def build_on(cluster, index, *arguments, **variables):
    command = ["index", "build", index, *arguments, "--strict", "--ray", cluster.address]
    return subprocess.run(
        [sys.executable, "-m", "eventa_search", *map(str, command)],
        cwd=index.parent,
        env=cluster.environment | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )


def stored(index):
    """Every vector, by its file and key."""
    return {
        (file.name, record["key"].tobytes()): record["vector"].tolist()
        for file in index.rglob("*.vec")
        for record in map_records(file)
    }


def test_a_cluster_builds_what_one_machine_does(cluster, cli, archive, tmp_path, monkeypatch):
    models, photos = tmp_path / "models", tmp_path / "photos"
    with network.running_hub() as hub:
        hub.repositories["desk/tiny"] = tiny_text.save_model(tmp_path / "tiny")
        hub.point_client_here(monkeypatch)
        recipe = tiny_text.write_recipe(tmp_path / "recipe.toml", "desk/tiny")
        assert cli("fetch", models, "--recipe", recipe).exit_code == 0
    with recipe.open("a") as file:
        file.write("[stages.photos]\nkind = 'vision'\nmodel = 'v1'\nedited_copies = 0\n")
        file.write("encoder = 'tests.support.encoders:Colours'\n")
    photos.mkdir()
    for number in range(ARTICLES):
        # Each of the last ten is a copy of one of the first.
        shapes.draw(*shapes.KINDS[number % 5], number % 50).save(photos / f"p{number}.png")
    (photos / "p20.png").write_bytes((photos / "p20.png").read_bytes()[:100])
    options = [archive, "--recipe", recipe, "--images", photos]

    # The workers have another working folder, and must find the models all the same.
    result = build_on(cluster, tmp_path / "spread", *options, EVENTA_MODELS="models")
    assert result.returncode == 0, result.stderr
    monkeypatch.setenv("EVENTA_MODELS", str(models))
    assert cli("index", "build", tmp_path / "local", *options).exit_code == 0
    assert len(stored(tmp_path / "spread")) > 2 * ARTICLES
    assert stored(tmp_path / "spread") == stored(tmp_path / "local")
    assert archives.ranked(tmp_path / "spread") == archives.ranked(tmp_path / "local")
    skipped = [(tmp_path / name / "skipped_photos.csv").read_text() for name in ("spread", "local")]
    assert "p20" in skipped[0] and len(skipped[0].splitlines()) == len(skipped[1].splitlines()) == 2


def test_killed_workers_lose_nothing_and_a_failed_build_resumes(
    cluster, cli, archive, mortal, tmp_path
):
    index, log = tmp_path / "spread", tmp_path / "encoded"
    assert cli("index", "build", tmp_path / "local", archive, "--recipe", mortal).exit_code == 0
    # Three deaths end the first build. The second outlives the fourth.
    for number in range(4):
        (tmp_path / f"death-{number}").touch()

    failed = build_on(cluster, index, archive, "--recipe", mortal)
    assert failed.returncode == 1 and "3 Ray workers in a row died" in failed.stderr
    assert "run the same command again" in failed.stderr and "Traceback" not in failed.stderr
    kept = len(stored(index)) - 1
    assert 0 < kept < ARTICLES

    log.unlink()
    resumed = build_on(cluster, index, archive, "--recipe", mortal)
    assert resumed.returncode == 0 and "A Ray worker died" in resumed.stderr
    assert len(set(log.read_text().splitlines())) == ARTICLES - kept
    assert stored(index) == stored(tmp_path / "local")


def test_a_worker_with_other_weights_is_refused(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    stage = TextStage(model="v1", encoder="tests.support.encoders:WordCounts")
    with pytest.raises(EventaError, match="other weights there than here"):
        Worker("cpu", 1, {}).load({stage: np.ones(len(tiny_text.WORDS) + 1, np.float32)}, {})


def test_a_wrong_address_is_refused_at_once(cli, archive, mortal, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address, message in [
            (f"127.0.0.1:{deaf.getsockname()[1]}", "cannot be joined"),
            ("127.0.0.1", "must be HOST:PORT"),
            ("127.0.0.1:port", "must be HOST:PORT"),
        ]:
            arguments = [archive, "--recipe", mortal, "--ray", address]
            result = cli("index", "build", tmp_path / "index", *arguments)
            assert result.exit_code == 1 and message in result.stderr


def test_each_gpu_has_a_worker_and_else_the_cpus_are_shared_out():
    nodes = [{"CPU": 2}, {"CPU": 20, "GPU": 2}, {}]
    assert places(nodes, use_gpus=True) == [(10, 1), (10, 1)]
    assert places(nodes, use_gpus=False) == [(3, 0)] * 4 + [(2, 0)] * 4 + [(1, 0)] * 2
    assert places(nodes[:1], use_gpus=True) == [(1, 0), (1, 0)]
