"""Settings for ranking articles and photos against a text."""

from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from eventa_search.recipes.base import Settings

# What `weights` may name besides stages and scorers, and the function that measures each.
ARTICLE_SIGNALS = {
    "coverage": "search.articles.signals:coverage",
    "passage_bm25": "search.articles.signals:passage_bm25",
    "best_passage": "search.articles.signals:best_passage",
    "lead": "search.articles.signals:lead",
    "whole_article": "search.articles.signals:whole_article",
    "pairs": "search.articles.signals:pairs",
    "title": "search.articles.signals:title",
    "captions": "search.articles.signals:captions",
    "date": "search.articles.signals:date",
}
PHOTO_SIGNALS = {
    "article": "search.photos.signals:article",
    "few_photos": "search.photos.signals:few_photos",
    "position": "search.photos.signals:position",
    "caption": "search.photos.signals:caption",
    "adapter": "search.photos.signals:adapter",
    "trained": "search.photos.signals:trained",
}
# The two scorers that every recipe has, so that a weight alone turns them on.
CROSS_ENCODER, LIKELIHOOD = "cross_encoder", "likelihood"
# Signals that the search itself adds to a hit.
FUSION, JOIN, RECIPE, LOOK_UP = "fusion", "join", "recipe", "look-up"
SIGNAL_NAMES = (*ARTICLE_SIGNALS, *PHOTO_SIGNALS, CROSS_ENCODER, LIKELIHOOD, FUSION, JOIN, RECIPE)


class Bm25Settings(Settings):
    """`k3` saturates a word's repeats in the query, as `k1` does in the article; None does not.

    `framing` is the weight of words such as "image" and "depicts", and `entities` that of names,
    numbers and quoted words. With `prune`, a large index picks candidates by a query's rarer words,
    and scores them by all.
    """

    k1: float = Field(default=2.0, ge=0, le=1000)
    b: float = Field(default=1.0, ge=0, le=1)
    k3: NonNegativeFloat | None = None
    framing: float = Field(default=1.0, ge=0.001, le=1)
    entities: float = Field(default=1.0, ge=0.001, le=1000)
    prune: bool = True


class ArticleSettings(Settings):
    rankers: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    depth: PositiveInt = 100
    fusion: Literal["rrf", "min-max", "z-score"] = "rrf"
    rrf_k: NonNegativeFloat = 5
    rescore: NonNegativeInt = 50
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    cross_encoder_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    cross_encoder_revision: str | None = None
    cross_encoder_depth: PositiveInt = 10


class PhotoSettings(Settings):
    """`join` makes a photo's score from its signals.

    Its formulas read the article's score, or the signal of the article that `article_signal` names.
    """

    articles: PositiveInt = 20
    nearest: NonNegativeInt = 20
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)
    likelihood_model: str = "HuggingFaceTB/SmolVLM-256M-Instruct"
    likelihood_revision: str | None = None
    likelihood_depth: PositiveInt = 4
    join: Literal["sum", "rrf", "similarity", "boost", "product", "rank_sigmoid"] = "sum"
    rrf_k: NonNegativeFloat = 60
    article_signal: str = ""
    per_article: NonNegativeInt = 0


class Variant(Settings):
    """The recipe's search with some settings changed, to be fused with the recipe's own."""

    weight: NonNegativeFloat = 1.0
    bm25: dict[str, Any] = Field(default_factory=dict)
    articles: dict[str, Any] = Field(default_factory=dict)
    photos: dict[str, Any] = Field(default_factory=dict)
