"""Complete a draft: encode, fit, and derive, so that every stage covers every row."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import islice
from pathlib import Path

from eventa_search.encoding.encoders import BatchEncoder, LocalEncoder
from eventa_search.encoding.missing import Work, encode_passages, encode_photos
from eventa_search.errors import ModelError, ModelLoadError, RecipeError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.derive import derive
from eventa_search.index.manifest import LeftOut, StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.inputs import present_keys, row_count
from eventa_search.index.vectors.raw import PROBE_KEY
from eventa_search.index.workbench import Workbench
from eventa_search.indexing.fitting.adapters import fit_adapter, stage_pair
from eventa_search.indexing.fitting.schedule import fit_projections, is_due_for_fitting
from eventa_search.indexing.stage_plan import leave_out, take_in
from eventa_search.indexing.vector_files import VectorFiles
from eventa_search.models.hub.clip_files import activation_fault
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage, Stage, VectorStage

logger = logging.getLogger(__name__)


class Build:
    """It leaves unfinished stages as they are, unless `only` names them: then it touches no other.

    With `defer`, a stage that has rows to encode is left unfinished. With `ray`, the address of a
    Ray cluster, its workers do the encoding.
    """

    def __init__(
        self,
        draft: Workbench,
        models: ModelPool,
        replaced: Path | None,
        *,
        ray: str | None = None,
        defer: bool = False,
        only: Iterable[StageRecord] = (),
    ) -> None:
        self._ray = ray
        self._defer = defer
        self._only = {record.settings for record in only}
        self._draft = draft
        self._models = models
        self._replaced = replaced
        self._files = VectorFiles(draft, models, replaced)
        self._lacking: dict[VectorStage, set[bytes]] = {}

    def encode(self, new_stages: Sequence[StageRecord], *, strict: bool) -> list[StoredPhoto]:
        """Returns the photos that must be skipped, each with its problem."""
        draft = self._draft
        self._files.name_files(new_stages)
        snapshot = draft.snapshot()
        for record in () if self._only else draft.manifest.stages:
            if record.unfinished or self._is_deferred(record, snapshot):
                self._leave_unfinished(record, snapshot)
        # Every model is loaded before any is run, so that a missing one fails at once.
        for record in self._records():
            self._prepare(record, snapshot)
        self._models.convert(stage for record in new_stages if (stage := record.settings.encoded))
        for record in new_stages:
            if not self._is_built_already(record):
                self._start(record, snapshot, strict)
        if not draft.manifest.stages:
            reasons = " ".join(stage.reason for stage in draft.manifest.left_out if stage.failed)
            raise ModelError(f"no stage can be built: {reasons}")
        skipped = self._encode(snapshot)
        self._count_vectors()
        self._record_commits()
        return skipped

    def encode_trial(self, count: int) -> None:
        """Encode each stage's first few inputs, which records its pace."""
        snapshot = self._draft.snapshot()
        for record in self._records():
            self._prepare(record, snapshot, most=count)
        self._encode(snapshot)

    def finish_stage(self, stage: Stage) -> None:
        """Fit and derive one of the stages that `encode` has completed."""
        self._only = {stage}
        [record] = self._records()
        self._draft.put_stage(record.model_copy(update={"unfinished": False}))
        self.fit_and_derive()

    def fit_and_derive(self) -> None:
        draft = self._draft
        refit = is_due_for_fitting(draft.snapshot())
        fit_projections(draft, self._records(), self._models, self._files)
        self.derive_only()
        pair = stage_pair(draft.manifest.stages)
        if pair and (pair.photos.unfinished or pair.texts.unfinished):
            return
        fit_adapter(draft, refit=refit)
        if refit:
            draft.update(articles_at_last_fit=int(draft.snapshot().tables.articles.live.sum()))

    def derive_only(self) -> None:
        """Bring the Lucene and FAISS files up to date, from the vectors that there are."""
        snapshot = self._draft.snapshot()
        for record in self._records():
            stage = record.settings.encoded
            derive(self._draft, snapshot, record, self._files.file(stage) if stage else None)

    def _records(self) -> list[StageRecord]:
        """The stages that this build completes."""
        stages = self._draft.manifest.stages
        return [r for r in stages if (r.settings in self._only if self._only else not r.unfinished)]

    def _is_deferred(self, record: StageRecord, snapshot: Snapshot) -> bool:
        """Two stages may share a vector file, and no writer may add to one that `finish` does."""
        stage = record.settings.encoded
        if stage is None or record.rows == row_count(snapshot.tables, stage.unit):
            return False
        in_use = (other.vectors for other in self._draft.manifest.unfinished())
        return self._defer or self._files.name(stage) in in_use

    def _leave_unfinished(self, record: StageRecord, snapshot: Snapshot) -> None:
        """What it has is kept. In a new store, only the probe counts as published."""
        stage = record.settings.encoded
        assert stage
        if not record.vector_count and self._replaced:
            self._files.lacking(stage, present_keys(snapshot.tables, stage, 0))
        if not record.vector_count and PROBE_KEY not in self._files.file(stage):
            self._files.load_model(stage)
        file = {"vectors": self._files.name(stage), "vector_count": record.vector_count or 1}
        take_in(self._draft, record.model_copy(update={"unfinished": True, **file}))

    def _prepare(self, record: StageRecord, snapshot: Snapshot, most: int | None = None) -> None:
        if (stage := record.settings.encoded) is None:
            return
        keys = list(islice(present_keys(snapshot.tables, stage, record.rows), most))
        if self._files.lacking(stage, keys):
            self._files.load_model(stage)
            self._lacking[stage] = self._files.lacking(stage, keys)

    def _is_built_already(self, record: StageRecord) -> bool:
        """A revision may only spell out the commit of a stage that has not recorded its own."""
        known = self._draft.manifest.lacking_commit(record.settings)
        if known and (stage := known.settings.encoded):
            with suppress(ModelError):
                self._files.load_model(stage)
                self._record_commits()
        return self._draft.manifest.find(record.settings) is not None

    def _start(self, record: StageRecord, snapshot: Snapshot, strict: bool) -> None:
        _check_weights_fit(record)
        is_deferred = self._is_deferred(record, snapshot)
        try:
            if stage := record.settings.encoded:
                if record.commit:
                    self._models.use_commits({stage: record.commit})
                self._files.begin(stage)
                # Even if every vector can be borrowed, fitting and searching need the model.
                if strict or is_deferred:
                    self._files.load_model(stage)
            if not is_deferred:
                self._prepare(record, snapshot)
        except ModelError as error:
            if strict:
                raise ModelLoadError(
                    f"stage {record.name} cannot be built: {error} To go on without that stage, "
                    "pass --no-strict (strict=False in Python)."
                ) from error
            logger.warning("Stage %s is left out: %s", record.name, error)
            failure = LeftOut(
                name=record.name,
                settings=record.settings,
                reason=str(error),
                failed=True,
                accepted=True,
            )
            leave_out(self._draft, failure)
        else:
            # The commit that was asked for is not always the one that could be had.
            record = record.model_copy(update={"commit": None})
            take_in(self._draft, record)
            if is_deferred:
                self._leave_unfinished(record, snapshot)

    def _batch_encoder(self, stages: Iterable[VectorStage]) -> AbstractContextManager[BatchEncoder]:
        if self._ray is None:
            return nullcontext(LocalEncoder(self._models))
        from eventa_search.encoding.cluster import cluster_encoder

        probes = {self._models.as_given(stage): self._files.probe(stage) for stage in stages}
        commits = {stage: self._files.commit(stage) for stage in probes}
        return cluster_encoder(self._ray, probes, commits, self._models.device)

    def _encode(self, snapshot: Snapshot) -> list[StoredPhoto]:
        records = {stage: r for r, stage in self._draft.manifest.vector_stages()}
        lacking = {stage: keys for stage, keys in self._lacking.items() if keys}
        if not lacking:
            return []

        def work(stage: VectorStage) -> Work:
            return Work(snapshot.store, records[stage], lacking[stage], self._files.file(stage))

        with self._batch_encoder(lacking) as encoder:
            for stage in (stage for stage in lacking if stage.unit != "photo"):
                if failed := encode_passages(snapshot.tables, stage, work(stage), encoder):
                    logger.warning(
                        "Stage %s gave NaN for passages of these articles, and is without them: %s",
                        records[stage].name,
                        ", ".join(failed),
                    )
            of_photos: dict[VectorStage, Work] = {
                stage: work(stage) for stage in lacking if stage.unit == "photo"
            }
            return encode_photos(snapshot.tables, of_photos, encoder) if of_photos else []

    def _count_vectors(self) -> None:
        for record in self._records():
            if stage := record.settings.encoded:
                name, count = self._files.name(stage), len(self._files.file(stage))
                update = {"vectors": name, "vector_count": count}
                self._draft.put_stage(record.model_copy(update=update))

    def _record_commits(self) -> None:
        for record, stage in self._draft.manifest.vector_stages():
            if record.commit is None:
                commit = self._files.commit(stage)
                self._draft.put_stage(record.model_copy(update={"commit": commit}))


def _check_weights_fit(record: StageRecord) -> None:
    stage = record.settings
    if not isinstance(stage, ClipStage) or stage.encoder:
        return
    if fault := activation_fault(stage.model, stage.pretrained):
        raise RecipeError(f"stage {record.name}: {fault} Change its model.")
