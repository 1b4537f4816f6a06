"""Processes with no network, and a model hub on loopback."""

import hashlib
import json
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

_ROUTE = re.compile(
    r"(?:/api/models)?/(?P<name>.+?)(?:/(?P<verb>revision|tree|resolve)/(?P<at>[^/]+)/?(?P<file>.*))?"
)


def blocked(log, allowed=()):
    """The environment for a process whose calls to other hosts fail, and are listed in `log`."""
    log.touch()
    here = Path(__file__).parent
    return os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, [here / "no_network", here.parents[1]])),
        "TEST_NETWORK_LOG": str(log),
        "TEST_ALLOWED_HOSTS": " ".join(allowed),
    }


class Hub(ThreadingHTTPServer):
    """Serves each folder in `repositories` under its name, at any branch or tag.

    Each folder is one commit, which stays in `history` when another folder takes its name.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.history, self.requests = {}, {}, []

    def commit(self, name):
        return _tag(self.repositories[name])

    def point_client_here(self, patch):
        from huggingface_hub import constants

        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "ENDPOINT", self.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@contextmanager
def running_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(f"{self.command} {self.path}")
        name, verb, revision, file = _ROUTE.fullmatch(unquote(urlsplit(self.path).path)).groups()
        folder = self.server.repositories.get(name)
        self._commit = revision if len(revision or "") == 40 else folder and _tag(folder)
        if folder is not None:
            self.server.history[_tag(folder)] = folder
        if folder is None:
            self._send(404, b"", {"X-Error-Code": "RepoNotFound"})
        elif (folder := self.server.history.get(self._commit)) is None:
            self._send(404, b"", {"X-Error-Code": "RevisionNotFound"})
        elif verb == "tree":
            self._send(200, json.dumps(_listing(folder)).encode())
        elif verb != "resolve":
            self._send(200, json.dumps({"id": name, "sha": self._commit}).encode())
        elif (folder / file).is_file():
            self._send(200, (folder / file).read_bytes(), {"ETag": _tag(folder / file)})
        else:
            self._send(404, b"", {"X-Error-Code": "EntryNotFound"})

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

    def _send(self, status, body, headers=()):
        self.send_response(status)
        for header in dict(
            headers, **{"Content-Length": len(body), "X-Repo-Commit": self._commit}
        ).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


def _listing(folder):
    return [
        {
            "type": "file",
            "path": file.relative_to(folder).as_posix(),
            "size": file.stat().st_size,
            "oid": _tag(file),
        }
        for file in folder.rglob("*")
        if file.is_file()
    ]


def _tag(file):
    return hashlib.sha1(bytes(file)).hexdigest()
