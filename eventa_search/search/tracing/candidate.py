"""An archive photo that may be a query's source, and what has been learnt about it."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from eventa_search.errors import PhotoError
from eventa_search.hits import Box, Proof
from eventa_search.imaging.decode import open_photo, opened
from eventa_search.imaging.views import View
from eventa_search.index.catalogue.records import StoredPhoto, digest
from eventa_search.matching.geometry import Size
from eventa_search.matching.pasting import Cutout
from eventa_search.search.tracing.query import Pose

# Enough for a small crop to be compared at full detail.
_SHORTER_SIDE, _LONGER_SIDE = 400, 720


@dataclass(eq=False)
class Candidate:
    """`pose` is the view of the query that came nearest, and `likeness` how near.

    `fused` is the stages' joint score: `likeness` again, unless they are fused by rank.
    `prominence` is its greatest lead, in any view, over the last of that view's shortlist.
    `scores` holds what each stage and reranker has said, by name.
    `resembles_a_copy` marks one that the search for other copies of a verified photo came to.
    `cutouts` are the parts of the query that differ from it. `file_size` comes with `original`.
    """

    row: int
    photo: StoredPhoto
    file: Path | None
    pose: Pose
    likeness: float = -1.0
    fused: float = -1.0
    prominence: float = 0.0
    scores: dict[str, float] = field(default_factory=dict)
    agreement: float = 0.0
    proof: Proof | None = None
    cutouts: tuple[Cutout, ...] = ()
    file_size: Size | None = None
    resembles_a_copy: bool = False
    tried: set[tuple[str, Pose]] = field(default_factory=set)

    @cached_property
    def original(self) -> View | None:
        """The pixels, if the file is still the one that was indexed."""
        view, self.file_size = read_original(self.photo, self.file) or (None, None)
        return view

    @property
    def region(self) -> Box:
        return self.proof.region if self.proof else (0, 0, 0, 0)

    @property
    def differs(self) -> bool:
        return self.proof is not None and bool(self.proof.altered)

    @property
    def is_checkable(self) -> bool:
        """Whether the file is there. One that no reranker wanted is not decoded to find out."""
        if self.tried:
            return self.original is not None
        return self.file is not None and os.access(self.file, os.R_OK)


def read_original(photo: StoredPhoto, file: Path | None) -> tuple[View, Size] | None:
    """A photo's pixels for comparing and its full size, if the file is the one that was indexed."""
    try:
        content = file.read_bytes() if file else b""
        if digest(content) != photo.digest:
            return None
        view = View.of(open_photo(content, size=_SHORTER_SIDE)).within(_LONGER_SIDE)
        with opened(content) as header:
            longest = max(header.size)
    except (OSError, PhotoError):
        return None
    width, height = (round(side * longest / max(view.size)) for side in view.size)
    return View(view.pixels, np.eye(3)), (width, height)
