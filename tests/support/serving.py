"""A real server on a free loopback port, an archive to serve, and a client."""

import io
import json
import threading
from contextlib import contextmanager

import urllib3

from eventa_search import Article, Photo, Searcher
from eventa_search.server.app import make_app
from eventa_search.server.listener import Listener, http_server
from tests.support.samples import tracing

# A photo that is not in the archive is given up on sooner.
QUICK = {"source.views": [["picture"]], "source.rerankers.patches.depth": 0}
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
TOKEN = "k3;Vw9qTz-1LmXc_7RbN"
ODD_ID = "../café 1/?a=b&c#d"
FILLER = "The committee met again on Monday and talked about the budget for a long time. " * 30

ARTICLES = [
    Article(
        "crew",
        "Crew named for the shuttle",
        f"The agency 🚀 named a pilot for the shuttle on Friday. {FILLER}\n\n"
        "Engineers fuelled the rocket beside the gantry before dawn.",
        "2005-07-01",
        "https://example.org/crew",
        [Photo("astronaut", caption="A pilot poses in an orange suit."), "rocket"],
    ),
    Article("show", "Cat wins again", "A tabby cat won the show.", "2021-01-01", images=["cat"]),
    Article(
        "found",
        "Cat found on a roof",
        "🚒\n\nFirefighters lifted a tabby cat from the roof of the town library on Saturday. "
        "Neighbours had been searching for the cat for nine days, and had offered a reward.",
        "2012-06-30T22:00:00Z",
        "https://example.org/found",
        ["cat"],
    ),
    Article(
        ODD_ID,
        f"Coffee {MARKUP}",
        f"The price of espresso rose \ud83d again. {MARKUP}",
        url="javascript:window.ran = 1",
        images=[Photo(ODD_ID, "coffee.jpg", f"A cup {MARKUP}")],
    ),
]


def jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=90)
    return file.getvalue()


def edited_cat():
    return jpeg(tracing.photo("cat").crop((60, 20, 420, 270)).convert("L"))


class Client:
    def __init__(self, url, searcher=None):
        self.url, self.searcher = url, searcher

    def request(self, method, path, **options):
        with urllib3.PoolManager(retries=False, timeout=120) as pool:
            return pool.request(method, self.url + path, **options)

    def get(self, path, headers=None, **fields):
        return self.request("GET", path, fields=fields, headers=headers)

    def post(self, path, photo, headers=None, **fields):
        fields["photo"] = ("upload.jpg", photo)
        return self.request("POST", path, fields=fields, headers=headers)

    def found(self, text):
        return [hit["article_id"] for hit in self.get("/api/articles", q=text).json()["hits"]]


@contextmanager
def serving(searcher, *, token=None, lanes=None):
    with Listener("127.0.0.1", 0, token) as listener:
        server = http_server(make_app(searcher, token=token, lanes=lanes))
        thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
        thread.start()
        try:
            yield Client(listener.url, searcher)
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def serving_index(index, *, token=None, **options):
    with (
        Searcher(index, follow=True, **options) as searcher,
        serving(searcher, token=token) as client,
    ):
        yield client


def as_json(value):
    """The library's answer as the API should give it, less the paths of photos."""

    def fields(item):
        return {name: field for name, field in vars(item).items() if name != "path"}

    return json.loads(json.dumps(value, default=fields))


def without_urls(hit):
    return {name: field for name, field in hit.items() if not name.endswith("_url")}
