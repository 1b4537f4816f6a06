"""Articles into the catalogue: cleaned, cut into passages, and skipped if unchanged."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice, tee

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.dates import iso_date
from eventa_search.errors import InputError
from eventa_search.index.draft import ARTICLES_A_TRANSACTION, Draft, NewArticle
from eventa_search.index.records import StoredArticle, article_to_json
from eventa_search.indexing.cutting import CutArticle, cut_articles
from eventa_search.indexing.photo_files import changed_photos, no_longer_loose
from eventa_search.progress import progress
from eventa_search.text.cleaning import plain
from eventa_search.values import Article, Photo

MOST_ARTICLE_CHARACTERS = 5_000_000


def catalogue_articles(
    draft: Draft, articles: Iterable[Article], passage_words: int, folder: PhotoFolder | None
) -> None:
    """Add all the articles and their photos, or none of them."""
    paths: dict[str, str | None] = {}
    seen: set[str] = set()

    def changed() -> Iterator[tuple[Article, str]]:
        for article in progress(articles, label="Reading", unit="articles"):
            _check(article)
            for image in article.images:
                _note_photo(paths, image)
            given_json = article_to_json(article)
            if article.id in seen or not draft.holds(article.id, given_json):
                yield article, given_json
            seen.add(article.id)

    def cleaned() -> Iterator[NewArticle]:
        ahead, behind = tee(changed())
        cuts = cut_articles((article for article, _ in ahead), passage_words)
        for cut, (article, given_json) in zip(cuts, behind, strict=True):
            yield NewArticle(article, given_json, _stored(article, cut))

    with draft.adding():
        insert_in_batches(draft, cleaned())
        files = changed_photos(draft, paths, folder, added=seen)
    draft.put_photos(files)
    if any(photo.path for photo in files):
        draft.delete_photos(no_longer_loose(draft))
    if folder is not None:
        draft.update(photo_folder=str(folder.root))


def insert_in_batches(draft: Draft, articles: Iterator[NewArticle]) -> None:
    while batch := list(islice(articles, ARTICLES_A_TRANSACTION)):
        draft.insert(batch)


def _check(article: Article) -> None:
    if not isinstance(article, Article):
        raise InputError(f"add takes a file or Article objects, not {type(article).__name__}.")
    if len(article.title) + len(article.content) > MOST_ARTICLE_CHARACTERS:
        raise InputError(
            f"article {article.id} has more than {MOST_ARTICLE_CHARACTERS:,} characters. "
            "Split it into several articles."
        )


def _note_photo(paths: dict[str, str | None], image: str | Photo) -> None:
    if isinstance(image, str):
        paths.setdefault(image, None)
        return
    path = os.fspath(image.path) if image.path else None
    known = paths[image.id] = paths.get(image.id) or path
    if path not in (None, known):
        raise InputError(
            f"photo {image.id} is given two files, {known} and {path}. Give each file its own id."
        )


def _stored(article: Article, cut: CutArticle) -> StoredArticle:
    return StoredArticle(
        id=article.id,
        date=None if article.date is None else iso_date(article.date),
        url=article.url and plain(article.url),
        **cut._asdict(),
    )
