"""Keep each photo's card in step with its file and its articles.

A card is a hidden catalogue row that holds a photo's own words, so that every ranker of articles
finds the photo too. A loose photo always has one, even an empty one, since a photo is reached
through a link. A photo in an article has one only if its file has words that the archive lacks.
Its passages, which are what is encoded, cover only its first lines. BM25 reads them all.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from eventa_search.index.catalogue.records import (
    StoredArticle,
    StoredPhoto,
    article_to_json,
    card_id,
)
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.draft import Draft, NewArticle
from eventa_search.indexing.ingest.cataloguing import insert_in_batches
from eventa_search.progress import progress
from eventa_search.text.cleaning import CleanArticle, one_line
from eventa_search.text.passages import article_passages
from eventa_search.text.path_words import path_words
from eventa_search.values import Article, Description, Photo

_WORD = re.compile(r"\w+")


def update_cards(draft: Draft, passage_words: int) -> None:
    photos, tables = draft.photos_to_describe(), draft.snapshot().tables
    descriptions = _unsaid(photos, tables)
    read_anew = draft.cards_of_photos_read_anew() if photos else {}
    unwanted: list[str] = []

    def changed() -> Iterator[NewArticle]:
        for id, photo in progress(photos.items(), label="Describing photos", unit="photos"):
            said = descriptions.get(id, Description())
            is_loose = photo is not None and photo.loose
            path = path_words(photo.path or "") if photo and is_loose else ""
            encoded = _distinct([*said.lines(), path])
            lines = _distinct([*encoded, *said.unencoded_lines()])
            if not (lines or is_loose):
                unwanted.append(id)
                continue
            given = Article(id, images=[Photo(id, caption="\n".join(lines) or None)])
            if not draft.holds(card_id(id), given_json := article_to_json(given)):
                if id in read_anew:
                    encoded = _already_encoded(tables, read_anew[id], lines, otherwise=encoded)
                yield NewArticle(given, given_json, _card(id, encoded, lines, passage_words))

    with draft.adding():
        insert_in_batches(draft, changed())
    draft.delete_cards(unwanted)


def _unsaid(photos: Mapping[str, StoredPhoto | None], tables: Tables) -> dict[str, Description]:
    """Each file's description, less what the photo's articles say in its place."""
    own = {id: photo.description for id, photo in photos.items() if photo}
    used = [id for id, photo in photos.items() if photo and photo.embedded and not photo.loose]
    for id, given in tables.given_descriptions(used):
        own[id] = own[id].without(given)
    loose = (id for id, photo in photos.items() if photo and photo.loose)
    return own | tables.embedded_descriptions(loose)


def _already_encoded(
    tables: Tables, card: int, lines: list[str], *, otherwise: list[str]
) -> list[str]:
    """A card keeps its vector when more is read from the same file, unless it had been misread."""
    old = next(tables.stored_articles([card])).encoded_text if card >= 0 else ""
    is_still_true = {*_WORD.findall(old)} <= {*_WORD.findall(" ".join(lines))}
    return _distinct(old.split("\n")) if is_still_true else otherwise


def _card(photo_id: str, encoded: list[str], lines: list[str], passage_words: int) -> StoredArticle:
    spans = tuple(article_passages(CleanArticle("", "", tuple(encoded)), passage_words))
    text = "\n".join(_distinct([*encoded, *lines]))
    return StoredArticle(card_id(photo_id), "", None, None, text, 0, spans)


def _distinct(lines: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, lines))))
