"""A few made-up reports, each on its own subject, with no real people or places."""

from eventa_search import Article

ARTICLES = [
    Article(
        "flood",
        "River bursts its banks",
        "Heavy rain flooded the valley overnight. Rescuers in boats carried families from "
        "their rooftops. The river rose four metres in six hours.",
        date="2020-02-16T08:30:00Z",
        url="https://example.org/flood",
        images=["flood-1", "flood-2"],
    ),
    Article(
        "final",
        "Late goal wins the cup final",
        "A header in the last minute decided the football match. The captain lifted the trophy "
        "as supporters sang in the stadium.",
        date="2021-05-15",
        images=["final-1"],
    ),
    Article(
        "launch",
        "Rocket carries a telescope into orbit",
        "The rocket lifted off at dawn from the coastal launch pad. Astronomers hope that the "
        "telescope will show the first galaxies.",
        date="2021-12-25T23:30:00-05:00",
        images=["launch-1", "flood-2"],
    ),
    Article(
        "harvest",
        "Vineyards report a small harvest",
        "A spring frost killed the buds, and growers picked half as many grapes as usual.",
    ),
]


def ids(hits):
    return [hit.article_id for hit in hits]


def image_ids(hits):
    return [hit.image_id for hit in hits]
