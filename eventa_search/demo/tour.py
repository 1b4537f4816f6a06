"""Both tracks on the demo's archive, told line by line."""

import shlex
import textwrap
from collections.abc import Iterator
from pathlib import Path

from eventa_search.demo.archive import DemoArchive, write_archive
from eventa_search.indexing.writer import IndexWriter
from eventa_search.search.searcher import Searcher

_DESCRIPTIONS = (
    "The image shows a white rocket between tall towers on the Florida coast, ready to carry a "
    "satellite that will warn of storms from the Sun.",
    "Rows of ancient money on a grey background, recovered from a town that a volcano destroyed.",
)
_VERDICTS = {True: "the same photograph", False: "not verified", None: "not checked"}
_WIDTH = 96


def tour(folder: Path, *, recipe: str | None, strict: bool, kept: bool) -> Iterator[str]:
    """Build the archive in `folder` and search it. If it is `kept`, suggest what to try next."""
    archive = write_archive(folder)
    yield from build(archive, recipe, strict)
    with Searcher(archive.index) as searcher:
        yield from _text_to_photo(searcher)
        yield from _photo_to_story(searcher, archive.edited_photo)
    yield from _next_steps(archive) if kept else ["", "To keep this index, add --folder DIR."]


def build(archive: DemoArchive, recipe: str | None, strict: bool) -> Iterator[str]:
    yield "Indexing a small archive. Models are downloaded the first time they are used."
    with IndexWriter(
        archive.index, recipe=recipe or "default", overwrite=True, strict=strict
    ) as writer:
        writer.add(archive.articles, images=archive.photos)


def suggestions(archive: DemoArchive) -> list[str]:
    """What to try on the page."""
    return [f"Search for: {_DESCRIPTIONS[1]}", f"Trace this edited photo: {archive.edited_photo}"]


def _text_to_photo(searcher: Searcher) -> Iterator[str]:
    yield "\nText to photo (Track 2)"
    for description in _DESCRIPTIONS:
        yield "\n" + _paragraph(f'"{description}"')
        for rank, hit in enumerate(searcher.search_images(description, k=3), 1):
            yield f"    {rank}. {hit.image_id:<15} {hit.title}"


def _photo_to_story(searcher: Searcher, photo: Path) -> Iterator[str]:
    yield "\nPhoto to story (Track 1)"
    yield "\n  A tilted, cropped, faded and recompressed copy of one of the photos"
    caption = searcher.caption(photo)
    if source := caption.source:
        verdict = "a version that differs" if source.differs else _VERDICTS[source.verified]
        yield f"    Photo:   {source.image_id} ({verdict})"
        yield f"    Article: {source.title}"
    yield "\n" + _paragraph(caption.text)


def _next_steps(archive: DemoArchive) -> list[str]:
    index, photo = shlex.quote(str(archive.index)), shlex.quote(str(archive.edited_photo))
    return [
        "\nTry next:",
        f'  eventa-search search {index} "thousands of distant galaxies" --explain',
        f"  eventa-search source {index} {photo}",
    ]


def _paragraph(text: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="  ")
