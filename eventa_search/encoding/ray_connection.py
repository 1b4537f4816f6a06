"""Join a Ray cluster, and work out how many workers it has room for."""

import faulthandler
import logging
import os
import socket
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import NamedTuple
from urllib.parse import urlsplit

from eventa_search.errors import InputError
from eventa_search.models.hub.loading import first_sentence

_SECONDS_TO_CONNECT = 5
# Each worker holds its own models, so on a large machine a worker takes several CPUs.
_MOST_CPU_WORKERS_A_NODE = 8
# A GPU's worker uses them to decode photos.
_MOST_CPUS_A_GPU = 16


class Place(NamedTuple):
    """What one worker reserves."""

    cpus: int
    gpus: int


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the caller has made already is used as it is, and left open."""
    if find_spec("ray") is None:
        raise InputError("--ray needs Ray. Install it with: pip install 'eventa-search[ray]'")
    # Java uses SIGSEGV in its ordinary work, so neither of Ray's handlers for it may stay.
    os.environ.setdefault("RAY_DISABLE_FAILURE_SIGNAL_HANDLER", "1")
    had_handler = faulthandler.is_enabled()
    import ray

    if ray.is_initialized():
        yield
        return
    try:
        if address != "auto":
            # Ray itself would go on trying for minutes.
            socket.create_connection(_host_and_port(address), _SECONDS_TO_CONNECT).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise InputError(
            f"the Ray cluster at {address} cannot be joined: {first_sentence(error)} Start one "
            "with `ray start --head`, and run this on one of its machines."
        ) from error
    finally:
        if not had_handler:
            faulthandler.disable()
    try:
        yield
    finally:
        ray.shutdown()


def places(nodes: Iterable[Mapping[str, float]], *, use_gpus: bool) -> list[Place]:
    """From each node's resources: a worker for each GPU or, if there are none, for the CPUs."""
    sizes = [(int(node.get("CPU", 0)), int(node.get("GPU", 0))) for node in nodes]
    if use_gpus and any(gpus for _, gpus in sizes):
        return [
            Place(min(cpus // gpus, _MOST_CPUS_A_GPU), 1)
            for cpus, gpus in sizes
            for _ in range(gpus)
        ]
    found = []
    for cpus, _ in sizes:
        count = min(cpus, _MOST_CPU_WORKERS_A_NODE)
        found += [Place((cpus + number) // count, 0) for number in range(count)]
    # Ray places them in turn, and small ones placed first could leave no room for the large.
    return sorted(found, reverse=True)


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and parts.port and not parts.path:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise InputError(
        f"the Ray address {address!r} must be HOST:PORT, as `ray start` says, or auto."
    )
