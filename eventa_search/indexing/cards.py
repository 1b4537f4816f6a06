"""Keep each photo's card in step with its file and its articles.

A card is a hidden catalogue row that holds a photo's own words, so that every ranker of articles
finds the photo too. A loose photo always has one, even an empty one, since a photo is reached
through a link. A photo in an article has one only if its file has words that the archive lacks.
"""

from collections.abc import Iterator, Sequence

from eventa_search.index.draft import Draft, NewArticle
from eventa_search.index.records import StoredArticle, StoredPhoto, article_to_json, card_id
from eventa_search.indexing.cataloguing import insert_in_batches
from eventa_search.progress import progress
from eventa_search.text.cleaning import CleanArticle, one_line
from eventa_search.text.passages import article_passages
from eventa_search.text.path_words import path_words
from eventa_search.values import Article, Description, Photo


def update_cards(draft: Draft, passage_words: int) -> None:
    photos, tables = draft.photos_to_describe(), draft.snapshot().tables
    unwanted: list[str] = []
    own = {id: photo.description for id, photo in photos.items() if photo and not photo.loose}
    for id, given in tables.given_descriptions(id for id in own if own[id].lines()):
        own[id] = own[id].without(given)

    def changed() -> Iterator[NewArticle]:
        for id, photo in progress(photos.items(), label="Describing photos", unit="photos"):
            lines = _lines(photo, own.get(id)) if photo else []
            if lines or (photo and photo.loose):
                card = _card(id, lines, passage_words)
                if not draft.holds(card_id(id), card.given_json):
                    yield card
            else:
                unwanted.append(id)

    with draft.adding():
        insert_in_batches(draft, changed())
    draft.delete_cards(unwanted)


def _lines(photo: StoredPhoto, unsaid: Description | None) -> list[str]:
    if unsaid is not None:
        return unsaid.lines()
    return [*filter(None, [*photo.description.lines(), path_words(photo.path or "")])]


def _card(photo_id: str, lines: Sequence[str], passage_words: int) -> NewArticle:
    clean = CleanArticle("", "", tuple(dict.fromkeys(map(one_line, lines))))
    given = Article(photo_id, images=[Photo(photo_id, caption=clean.text or None)])
    spans = tuple(article_passages(clean, passage_words))
    stored = StoredArticle(card_id(photo_id), "", None, None, clean.text, 0, spans)
    return NewArticle(given, article_to_json(given), stored)
