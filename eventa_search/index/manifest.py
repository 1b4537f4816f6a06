"""What one generation consists of, as the catalogue records it."""

from typing import Annotated, Any, TypeVar

from pydantic import Field

from eventa_search.recipes.base import Settings, merged
from eventa_search.recipes.stages import (
    ClipStage,
    Stage,
    TextStage,
    VectorStage,
    VisionStage,
)

StageT = TypeVar("StageT")
# A manifest can name nothing outside its store.
StorePath = Annotated[str, Field(pattern=r"^[\w-][\w.-]*(/[\w-][\w.-]*)*$")]

# The same weights, as the default recipe named them in format 1 and as it names them now.
FORMAT_1_SIGLIP = ClipStage(model="transformers:google/siglip-base-patch16-224")
SIGLIP = ClipStage(model="hf-hub:timm/ViT-B-16-SigLIP")


class FileRecord(Settings):
    size: int
    sha256: str


class Part(Settings):
    """Derived files for a stage's rows from `start` up to `end`.

    `respelled` is the `Analyser.respells` of its terms. A stage's parts all agree in it.
    """

    folder: StorePath
    start: int
    end: int
    lucene_version: int | None = None
    lucene_minor: int = 0
    respelled: bool = False
    # Format 1 derived no postings from a Lucene part.
    has_postings: bool = False

    @property
    def generation(self) -> int:
        return int(self.folder.split("/")[1])


class StageRecord(Settings):
    """A built stage. Recipes find it by its settings; the name is the one it was built under.

    An `unfinished` stage's parts stop short of the last row. Only `finish` adds to its vector file.
    """

    name: str
    settings: Stage
    # The model's commit on the hub. Format 1 recorded none.
    commit: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None
    parts: tuple[Part, ...] = ()
    vectors: StorePath | None = None
    vector_count: int = 0
    projection: StorePath | None = None
    photos_at_last_fit: int = 0
    unfinished: bool = False

    @property
    def rows(self) -> int:
        return self.parts[-1].end if self.parts else 0

    def settings_of(self, kind: type[StageT]) -> StageT:
        """The settings, for code that serves only this kind of stage."""
        assert isinstance(self.settings, kind)
        return self.settings

    def is_but_for_revision(self, settings: Stage) -> bool:
        return self.settings.model_dump(exclude={"revision"}) == settings.model_dump(
            exclude={"revision"}
        )


class LeftOut(Settings):
    """A stage that a recipe names and the index was built without."""

    name: str
    settings: Stage
    reason: str
    failed: bool = False
    # The writer was told to go on without it. In format 1, it went on unasked.
    accepted: bool = False
    awaits_photos: bool = False


class Adapter(Settings):
    """A fitted map from one stage's photo vectors to another's text vectors."""

    file: StorePath
    photo_stage: VisionStage
    text_stage: TextStage
    examples: int
    # From 0 to 1, by how well it did on held-out articles. It scales the adapter's weight.
    trust: float = 1.0


class Manifest(Settings):
    format: int = 1
    identity: Annotated[str, Field(pattern=r"^\w+$")] = "new"
    # Copies of an index share an identity, and go on to make different generations.
    stamp: str = ""
    recipe_name: str
    recipe: dict[str, Any]
    # The names of the builder's own scorers, which `recipe` omits since they name code.
    own_scorers: tuple[str, ...] = ()
    tuned: dict[str, Any] = Field(default_factory=dict)
    stages: tuple[StageRecord, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    photo_folder: str | None = None
    # For each scanned folder, the latest status time of its files, in nanoseconds.
    scanned: dict[str, int] = Field(default_factory=dict)
    # How the archive's files are read: each field's columns, the latest first.
    columns: dict[str, list[str]] = Field(default_factory=dict)
    # For each status column, the values that take an article down.
    takedown: dict[str, list[str]] = Field(default_factory=dict)
    date_order: str | None = None
    articles_at_last_fit: int = 0
    adapter: Adapter | None = None
    trained_adapter: Adapter | None = None
    position_trust: float = 0.0
    files: dict[StorePath, FileRecord] = Field(default_factory=dict)

    @classmethod
    def stored(cls, values: Any) -> "Manifest":
        manifest = cls.model_validate(values)
        if manifest.format > 1:
            return manifest
        # Format 1 stored its default, which published invented names, as if it had been chosen.
        safer = merged(manifest.recipe, {"caption.unsupported": "drop"})
        return manifest.model_copy(update={"recipe": safer})

    def find(self, settings: Stage) -> StageRecord | None:
        """The stage with these settings, which may also spell out the commit that it has."""
        revision = getattr(settings, "revision", None)
        same = (s for each in self._serving(settings) for s in self.stages if s.settings == each)
        at_revision = (stage for stage in self.stages if revision and stage.commit == revision)
        alike = (stage for stage in at_revision if stage.is_but_for_revision(settings))
        return next(same, None) or next(alike, None)

    def find_left_out(self, settings: Stage) -> LeftOut | None:
        return next((s for s in self.left_out if s.settings in self._serving(settings)), None)

    def _serving(self, settings: Stage) -> list[Stage]:
        """These settings, and then those of any stage whose vectors do as well."""
        awaits_renaming = self.format == 1 and settings == SIGLIP
        return [settings, FORMAT_1_SIGLIP] if awaits_renaming else [settings]

    def lacking_commit(self, settings: Stage) -> StageRecord | None:
        """A stage that `find` might give for these settings, were its commit recorded."""
        if not getattr(settings, "revision", None):
            return None
        unrecorded = (stage for stage in self.stages if stage.commit is None)
        return next((stage for stage in unrecorded if stage.is_but_for_revision(settings)), None)

    def vector_stages(self) -> list[tuple[StageRecord, VectorStage]]:
        return [(record, stage) for record in self.stages if (stage := record.settings.encoded)]

    def unfinished(self) -> list[StageRecord]:
        return [record for record in self.stages if record.unfinished]

    def commits(self) -> dict[VectorStage, str | None]:
        return {stage: record.commit for record, stage in self.vector_stages()}

    def derived(self) -> list[str]:
        """The folders that can be rebuilt without a model."""
        return [part.folder for stage in self.stages for part in stage.parts]

    def fitted(self) -> list[str]:
        adapters = [adapter.file for adapter in (self.adapter, self.trained_adapter) if adapter]
        return [stage.projection for stage in self.stages if stage.projection] + adapters

    def files_under(self, entry: str) -> dict[str, FileRecord]:
        return {n: file for n, file in self.files.items() if f"{n}/".startswith(f"{entry}/")}
