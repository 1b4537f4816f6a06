"""What runs in a Ray actor: one copy of each model. It sees neither the index nor the archive."""

import os
from collections.abc import Mapping
from typing import Any

from PIL import Image

from eventa_search.arrays import Floats
from eventa_search.encoding.encoders import Encoded, EncodedPhotos, Lacking, LocalEncoder
from eventa_search.errors import ModelError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.models.pool import Commits, ModelPool, same_weights
from eventa_search.recipes.stages import VectorStage


class Worker:
    def __init__(self, device: str | None, threads: int, variables: Mapping[str, str]) -> None:
        # A machine's own setting comes first, since its models may be in another folder.
        os.environ.update({name: os.environ.get(name, value) for name, value in variables.items()})
        os.environ["OMP_NUM_THREADS"] = str(threads)
        self._models = ModelPool(device)

    def load(self, probes: Mapping[VectorStage, Floats], commits: Commits) -> None:
        """The driver has already loaded these stages, so its caller has named their encoders."""
        self._models.allow_encoders(probes)
        self._models.use_commits(commits)
        for stage, probe in probes.items():
            if not same_weights(self._models.probe(stage), probe):
                raise ModelError(
                    f"model {stage.model} has other weights there than here. Give every machine "
                    "the same ones, for instance with `eventa-search fetch`."
                )

    def passages(self, stage: VectorStage, texts: list[tuple[bytes, str]]) -> list[Encoded]:
        return list(LocalEncoder(self._models).passages(stage, iter(texts)))

    def photos(
        self, lacking: Lacking, photos: list[StoredPhoto], files: Mapping[Any, bytes]
    ) -> list[EncodedPhotos]:
        """`files` holds each photo's bytes under its digest."""

        def read(photo: StoredPhoto, *, size: int) -> Image.Image:
            return open_photo(files[photo.digest], size=size)

        return list(LocalEncoder(self._models, read).photos(lacking, photos))
