"""Clean articles and cut them into passages, on several cores if there are many."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from eventa_search.parallel import in_workers
from eventa_search.text.cleaning import clean_article
from eventa_search.text.passages import article_passages
from eventa_search.text.sentences import Span
from eventa_search.values import Article, Description, photos_of

_ARTICLES_A_BATCH = 250
# Below this, starting the workers takes longer than they save.
_FEWEST_BATCHES = 12


class CutArticle(NamedTuple):
    title: str
    text: str
    body_length: int
    spans: tuple[Span, ...]


def cut_articles(articles: Iterable[Article], passage_words: int) -> Iterator[CutArticle]:
    """One for each article, in order. It reads some thousands of articles ahead."""
    texts = map(_texts, articles)
    batches = iter(lambda: list(islice(texts, _ARTICLES_A_BATCH)), [])
    for batch in in_workers(partial(_cut, passage_words), batches, fewest=_FEWEST_BATCHES):
        yield from batch


def _texts(article: Article) -> tuple[str, str, list[str]]:
    """Only text goes to a worker, since a user's metadata may not pickle."""
    photos = () if all(isinstance(image, str) for image in article.images) else photos_of(article)
    lines = [line for photo in photos for line in Description.of(photo).lines()]
    return article.title, article.content, lines


def _cut(passage_words: int, batch: list[tuple[str, str, list[str]]]) -> list[CutArticle]:
    cleaned = (clean_article(*texts) for texts in batch)
    return [
        CutArticle(one.title, one.text, len(one.body), tuple(article_passages(one, passage_words)))
        for one in cleaned
    ]
