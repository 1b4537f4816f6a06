"""The XMP file that a photo editor keeps beside a photo."""

import logging
from dataclasses import dataclass
from pathlib import Path

from eventa_search.archive.photos.fields import Fields
from eventa_search.archive.photos.xmp import xmp_fields

logger = logging.getLogger(__name__)

MOST_SIDECAR_BYTES = 16_000_000


@dataclass(frozen=True)
class Sidecar:
    """One that `is_a_twins` describes the raw file of a RAW+JPEG pair, and only fills gaps."""

    file: Path
    is_a_twins: bool = False

    def fields(self) -> Fields:
        """None of them, with a warning, if the file cannot be read."""
        try:
            with self.file.open("rb") as stream:
                packet = stream.read(MOST_SIDECAR_BYTES + 1)
            if len(packet) > MOST_SIDECAR_BYTES:
                raise ValueError(f"it has more than {MOST_SIDECAR_BYTES:,} bytes")
            return xmp_fields(packet)
        except (OSError, ValueError) as error:
            logger.warning(
                "The sidecar %s is left out, since it cannot be read: %s", self.file, error
            )
            return {}
