"""What a fact-checker wants from a photo's hits: every use, the earliest, and the proof."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from eventa_search.archive.files import write_atomically
from eventa_search.errors import InputError
from eventa_search.hits import SourceHit, SourceHits
from eventa_search.imaging.decode import open_photo
from eventa_search.imaging.proof import draw_proof

if TYPE_CHECKING:
    from eventa_search.search.searcher import Searcher

_PROOF_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}


@dataclass(frozen=True)
class SourceFinding:
    photo: Image.Image
    hits: SourceHits

    @property
    def look_alikes(self) -> list[SourceHit]:
        named = {_place(hit) for hit in self.hits.unchecked}
        return [hit for hit in self.hits if not hit.verified and _place(hit) not in named]

    @property
    def listed(self) -> list[SourceHit]:
        """The hits that were asked for, with every use that is or may be one beyond them."""
        shown = {_place(hit) for hit in self.hits}
        further = [*self.hits.copies, *self.hits.unchecked]
        return [*self.hits, *(hit for hit in further if _place(hit) not in shown)]

    def save_proof(self, path: Path) -> None:
        """Draw the query on its earliest use whose file is there."""
        uses = [self.hits.earliest.hit, *self.hits.copies] if self.hits.earliest else []
        hit = next((hit for hit in uses if hit.path and Path(hit.path).exists()), None)
        file = io.BytesIO()
        if hit is None or hit.proof is None or hit.path is None:
            raise InputError("no copy was verified, so there is no proof to draw.")
        if path.exists() and path.samefile(hit.path):
            raise InputError(f"{path} is the archive's own photo. Name another file for the proof.")
        original = open_photo(hit.path, size=800)
        draw_proof(self.photo, original, hit.proof).save(file, proof_format(path))
        write_atomically(path, file.getvalue())


def proof_format(path: Path) -> str:
    if path.suffix.lower() not in _PROOF_FORMATS:
        raise InputError(f"the name of a proof, {path}, must end in {', '.join(_PROOF_FORMATS)}.")
    return _PROOF_FORMATS[path.suffix.lower()]


def find_sources(
    searcher: "Searcher", photos: Sequence[Image.Image], k: int
) -> list[SourceFinding]:
    return list(map(SourceFinding, photos, searcher.batch_search_by_image(photos, k)))


def _place(hit: SourceHit) -> tuple[str | None, str | None]:
    return hit.article_id, None if hit.article_id else hit.image_id
