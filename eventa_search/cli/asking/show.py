"""`eventa-search show`."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import eventa_search
from eventa_search.cli import options
from eventa_search.cli.output import print_json, say
from eventa_search.errors import NotIndexedError
from eventa_search.hits import PhotoHit

if TYPE_CHECKING:
    from eventa_search.search.lookups import FullArticle


@click.command()
@options.index_argument
@click.argument("id")
@click.option(
    "--photo", "only_photo", is_flag=True, help="ID is a photo's, even if an article's too."
)
@options.json_option
@options.moved_photos_option
def show(index: Path, id: str, only_photo: bool, as_json: bool, images: Path | None) -> None:
    """Print the article or the photo that has this ID."""
    with eventa_search.Searcher(index, images=images) as searcher:
        item = _find(searcher, id, only_photo)
    if as_json:
        print_json(item)
    elif isinstance(item, PhotoHit):
        _show_photo(item)
    else:
        heading = {"article": item.article_id, "title": item.title, "date": item.date}
        photos = [photo.image_id for photo in item.photos]
        _facts([*heading.items(), ("url", item.url), *item.metadata.items(), ("photos", photos)])
        say(f"\n{item.text}")


def _find(
    searcher: "eventa_search.Searcher", id: str, only_photo: bool
) -> "FullArticle | PhotoHit":
    with suppress(NotIndexedError):
        if not only_photo:
            return searcher.full_article(id)
    with suppress(NotIndexedError):
        return searcher.photo(id)
    kinds = "photo" if only_photo else "article or photo"
    raise NotIndexedError(
        f"the index has no {kinds} with the id {id!r}. `search` finds file names."
    )


def _show_photo(photo: PhotoHit) -> None:
    size = photo.width and f"{photo.width} by {photo.height} pixels"
    _facts([("photo", photo.image_id), ("file", photo.path), ("size", size)])
    _facts([("caption", photo.caption), ("keywords", photo.keywords), ("credit", photo.credit)])
    _facts([("taken", photo.photo_date), *photo.photo_metadata.items()])
    _facts(("restriction", text) for text in photo.restrictions)
    for use in photo.uses:
        rights = (f"{name}: {text}" for name, text in use.rights.items())
        parts = use.article_id, (use.date or "")[:10], use.title, use.credit, *rights
        _facts([("used in", "  ".join(filter(None, parts)))])


def _facts(facts: Iterable[tuple[str, Any]]) -> None:
    for name, value in facts:
        text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
        if text not in (None, ""):
            say(f"{name:<12} {text}")
