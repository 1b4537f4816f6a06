"""What a fact-checker wants from a photo's hits: every use, the earliest, and the proof."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from eventa_search.archive.files import write_atomically
from eventa_search.errors import InputError
from eventa_search.hits import Picture, SourceHit, SourceHits
from eventa_search.imaging.decode import open_photo
from eventa_search.imaging.proof import draw_proof, stacked
from eventa_search.search.checking.verdicts import Check, Finding

if TYPE_CHECKING:
    from eventa_search.search.searcher import Searcher

_PROOF_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".webp": "WEBP"}
_FIELDS = {
    "title": "the headline",
    "content": "the text",
    "date": "the date",
    "photo_caption": "the photo's caption",
    "photo_date": "the photo's date",
}
VERDICTS = {
    "contradicted": "Contradicted: the archive disagrees with the claim.",
    "consistent": "Consistent: the archive agrees with the claim, which does not prove it.",
    "unknown": "Unknown: the archive does not settle the claim.",
}


@dataclass(frozen=True)
class SourceFinding:
    """`check` is there if the photo came with a claim."""

    photo: Image.Image
    hits: SourceHits
    check: Check | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.check.warnings if self.check else self.hits.warnings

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

    def proof_of(self, picture: Picture) -> Image.Image | None:
        """The query beside the picture's earliest use whose file is there."""
        for hit in [picture.earliest.hit, *picture.copies] if picture.earliest else []:
            if hit.proof and hit.path and Path(hit.path).exists():
                return draw_proof(self.photo, open_photo(hit.path, size=800), hit.proof)
        return None

    def save_proof(self, path: Path) -> None:
        """Each picture's proof, one below another."""
        proofs = [*filter(None, map(self.proof_of, self.hits.pictures))]
        if not proofs:
            raise InputError("no copy was verified, so there is no proof to draw.")
        file = io.BytesIO()
        stacked(proofs).save(file, proof_format(path))
        self.save(path, file.getvalue())

    def save(self, path: Path, content: bytes) -> None:
        files = (Path(hit.path) for hit in self.hits.copies if hit.path)
        if path.exists() and any(file.exists() and path.samefile(file) for file in files):
            raise InputError(f"{path} is the archive's own photo. Name another file.")
        write_atomically(path, content)


def proof_format(path: Path) -> str:
    if path.suffix.lower() not in _PROOF_FORMATS:
        raise InputError(f"the name of a proof, {path}, must end in {', '.join(_PROOF_FORMATS)}.")
    return _PROOF_FORMATS[path.suffix.lower()]


def find_sources(
    searcher: "Searcher", photos: Sequence[Image.Image], claims: Sequence[str | None], k: int = 10
) -> list[SourceFinding]:
    """A photo with no claim is only traced."""
    pairs = list(zip(photos, claims, strict=True))
    traces = iter(searcher.batch_search_by_image([p for p, claim in pairs if claim is None], k))
    claimed = [(photo, claim) for photo, claim in pairs if claim is not None]
    checks = iter(searcher.batch_check([p for p, _ in claimed], [claim for _, claim in claimed]))

    def finding(photo: Image.Image, claim: str | None) -> SourceFinding:
        check = None if claim is None else next(checks)
        return SourceFinding(photo, check.trace if check else next(traces), check)

    return [finding(*pair) for pair in pairs]


def file_name(hit: SourceHit) -> str:
    return Path(hit.path).name if hit.path else hit.image_id


def heading_of(hit: SourceHit) -> str:
    """A photo in no article goes by its file."""
    return hit.title or hit.article_id or file_name(hit)


def origin_of(finding: Finding) -> str:
    """Where a finding's quotation is from."""
    field = _FIELDS[finding.field or "content"]
    return f"{field}, in article {finding.article_id}" if finding.article_id else field


def _place(hit: SourceHit) -> tuple[object, ...]:
    """Two pictures of a collage may be from one article."""
    return hit.article_id, None if hit.article_id else hit.image_id, hit.proof and hit.proof.region
