"""Articles into the catalogue: cleaned, cut into passages, and skipped if unchanged."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, tee

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.dates import iso_date
from eventa_search.errors import InputError
from eventa_search.index.catalogue.records import StoredArticle, article_to_json, digest
from eventa_search.index.draft import ARTICLES_A_TRANSACTION, Draft, NewArticle
from eventa_search.indexing.ingest.cutting import CutArticle, cut_articles
from eventa_search.indexing.ingest.photo_files import changed_photos, no_longer_loose
from eventa_search.indexing.ingest.status import Rules, is_taken_down
from eventa_search.indexing.ingest.takedowns import Takedowns
from eventa_search.progress import progress
from eventa_search.text.cleaning import plain
from eventa_search.values import Article, Photo, photos_of

MOST_ARTICLE_CHARACTERS = 5_000_000


def catalogue_articles(
    draft: Draft,
    articles: Iterable[Article],
    passage_words: int,
    folder: PhotoFolder | None,
    takedowns: Takedowns,
    *,
    restore: bool,
    is_folder_named: bool,
    rules: Rules,
) -> tuple[Counter[str], dict[str, bool]]:
    """Add all the articles and their photos, or none of them.

    Returns what became of how many, and for each id whether its status takes it down. Such an
    article is added all the same, since only its deletion also keeps its photos out.
    """
    tally = Counter[str]()
    paths: dict[str, str | None] = {}
    seen: dict[str, bool] = {}

    def changed() -> Iterator[tuple[Article, str]]:
        for article in progress(articles, label="Reading", unit="articles"):
            _check(article)
            if not restore and takedowns.keeps_out(article.id):
                tally["kept out"] += 1
                continue
            for image in article.images:
                _note_photo(paths, image)
            given_json = article_to_json(article)
            held = draft.digest_of(article.id)
            is_same = held == digest(given_json.encode())
            is_down = is_taken_down(article, rules)
            if article.id not in seen:
                fate = "unchanged" if is_same else "changed" if held else "added"
                tally["taken down" if is_down else fate] += 1
            if article.id in seen or not is_same:
                yield article, given_json
            seen[article.id] = is_down

    def cleaned() -> Iterator[NewArticle]:
        ahead, behind = tee(changed())
        cuts = cut_articles((article for article, _ in ahead), passage_words)
        for cut, (article, given_json) in zip(cuts, behind, strict=True):
            yield NewArticle(article, given_json, _stored(article, cut))

    with draft.adding():
        insert_in_batches(draft, cleaned())
        files = changed_photos(
            draft, paths, folder, added=seen.keys(), is_folder_named=is_folder_named
        )
    takedowns.let_in(seen)
    files = takedowns.admitted(files, restore=restore)
    draft.put_photos(files)
    if any(photo.path for photo in files):
        draft.delete_photos(no_longer_loose(draft))
    if folder is not None:
        draft.update(photo_folder=str(folder.root))
    return tally, seen


def restore_to_articles(draft: Draft, folder: PhotoFolder, takedowns: Takedowns) -> None:
    """Put the folder's deleted photos back in the articles that still name them."""
    withheld = draft.withheld_photos()
    articles = draft.snapshot().tables.given_articles(set(withheld.values()))
    paths: dict[str, str | None] = {}
    for photo in (p for article in articles for p in photos_of(article) if p.id in withheld):
        paths[photo.id] = paths.get(photo.id) or (os.fspath(photo.path) if photo.path else None)
    found = changed_photos(draft, paths, folder, added=set()) if paths else []
    draft.put_photos(takedowns.admitted([p for p in found if not p.problem], restore=True))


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
