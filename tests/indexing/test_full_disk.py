import resource
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest

from eventa_search import EventaError
from tests.support.samples.archives import articles, check, compact, held, ranked, write

PAGE = 4096


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 2 MB, and a way to leave only so many bytes of it free."""
    (disk := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting is not allowed here")

    @contextmanager
    def leaving(room):
        (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
        try:
            yield
        finally:
            (disk / "filler").unlink()

    yield disk, leaving
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.fixture
def size_limit(tmp_path):
    """The same for any user: a limit on the length of each file."""

    @contextmanager
    def leaving(room):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return tmp_path, leaving


@pytest.mark.parametrize(
    ("disk", "name"), [("small_disk", "add"), ("small_disk", "compact"), ("size_limit", "add")]
)
def test_wherever_the_disk_fills_the_published_state_stays(disk, name, tiny_index, request):
    folder, leaving = request.getfixturevalue(disk)
    path = folder / "limited"
    command = partial(write, path, articles(range(10, 50), 1))
    command = partial(compact, path) if name == "compact" else command
    shutil.copytree(write(tiny_index, deleted=["a0"]), path)
    before = held(path), ranked(path)
    command()
    after, failures = (held(path), ranked(path)), 0
    for room in range(PAGE, 100 * PAGE, 3 * PAGE):
        shutil.rmtree(path)
        shutil.copytree(tiny_index, path)
        with leaving(room):
            try:
                command()
                break
            except EventaError as error:
                assert "some space and run the command again" in str(error)
                failures += 1
        assert (held(path), ranked(path), check(path)) == (*before, [])
        command()
        assert (held(path), ranked(path)) == after
    assert (held(path), ranked(path), check(path)) == (*after, [])
    assert failures > 2
