"""Complete a draft: encode, fit, and derive, so that every stage covers every row."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from eventa_search.encoding.encoders import BatchEncoder, LocalEncoder
from eventa_search.encoding.missing import Work, encode_passages, encode_photos
from eventa_search.errors import ModelError, ModelLoadError, RecipeError
from eventa_search.index.derive import derive
from eventa_search.index.draft import Draft
from eventa_search.index.manifest import LeftOut, StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.inputs import input_keys
from eventa_search.indexing.fitting.adapters import fit_adapter
from eventa_search.indexing.fitting.schedule import fit_projections, is_due_for_fitting
from eventa_search.indexing.stage_plan import leave_out, take_in
from eventa_search.indexing.vector_files import VectorFiles
from eventa_search.models.hub.clip_files import activation_fault
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.stages import ClipStage, VectorStage

logger = logging.getLogger(__name__)


class Build:
    """With `ray`, the address of a Ray cluster, its workers do the encoding."""

    def __init__(
        self, draft: Draft, models: ModelPool, replaced: Path | None, *, ray: str | None = None
    ) -> None:
        self._ray = ray
        self._draft = draft
        self._models = models
        self._files = VectorFiles(draft, models, replaced)
        self._lacking: dict[VectorStage, set[bytes]] = {}

    def run(self, new_stages: Sequence[StageRecord], *, strict: bool) -> None:
        self.encode(new_stages, strict=strict)
        self.fit_and_derive()

    def encode(self, new_stages: Sequence[StageRecord], *, strict: bool) -> None:
        draft = self._draft
        self._files.name_files(new_stages)
        draft.drop_unused_photos()
        snapshot = draft.snapshot()
        # Every model is loaded before any is run, so that a missing one fails at once.
        for record in draft.manifest.stages:
            self._prepare(record, snapshot)
        self._models.convert(stage for record in new_stages if (stage := record.settings.encoded))
        for record in new_stages:
            if not self._is_built_already(record):
                self._start(record, snapshot, strict)
        if not draft.manifest.stages:
            reasons = " ".join(stage.reason for stage in draft.manifest.left_out if stage.failed)
            raise ModelError(f"no stage can be built: {reasons}")
        if unfinished := dict(self._unfinished()):
            with self._batch_encoder(unfinished) as encoder:
                self._encode(snapshot, unfinished, encoder)
        self._count_vectors()
        self._record_commits()

    def fit_and_derive(self) -> None:
        draft = self._draft
        snapshot = draft.snapshot()
        refit = is_due_for_fitting(snapshot)
        fit_projections(draft, self._models, self._files)
        for record in draft.manifest.stages:
            self._derive(record, snapshot)
        fit_adapter(draft, refit=refit)
        if refit:
            draft.update(articles_at_last_fit=int(snapshot.tables.articles.live.sum()))

    def derive_only(self) -> None:
        """Bring the Lucene and FAISS files up to date, from the vectors that there are."""
        snapshot = self._draft.snapshot()
        for record in self._draft.manifest.stages:
            self._derive(record, snapshot)

    def _prepare(self, record: StageRecord, snapshot: Snapshot) -> None:
        if (stage := record.settings.encoded) is None:
            return
        keys = input_keys(snapshot.tables, stage, record.rows)
        if self._files.lacking(stage, filter(None, keys)):
            self._files.load_model(stage)
            self._lacking[stage] = self._files.lacking(stage, filter(None, keys))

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
        try:
            if stage := record.settings.encoded:
                if record.commit:
                    self._models.use_commits({stage: record.commit})
                self._files.begin(stage)
                # Even if every vector can be borrowed, fitting and searching need the model.
                if strict:
                    self._files.load_model(stage)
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
            take_in(self._draft, record.model_copy(update={"commit": None}))

    def _unfinished(self) -> Iterator[tuple[VectorStage, Work]]:
        for record, stage in self._draft.manifest.vector_stages():
            if keys := self._lacking.get(stage):
                yield stage, Work(record.name, record.rows, keys, self._files.file(stage))

    def _batch_encoder(self, stages: Iterable[VectorStage]) -> AbstractContextManager[BatchEncoder]:
        if self._ray is None:
            return nullcontext(LocalEncoder(self._models))
        from eventa_search.encoding.cluster import cluster_encoder

        probes = {stage: self._files.probe(stage) for stage in stages}
        commits = {stage: self._files.commit(stage) for stage in probes}
        return cluster_encoder(self._ray, probes, commits, self._models.device)

    def _encode(
        self, snapshot: Snapshot, unfinished: dict[VectorStage, Work], encoder: BatchEncoder
    ) -> None:
        photo_stages: dict[VectorStage, Work] = {}
        for stage, work in unfinished.items():
            if stage.unit == "photo":
                photo_stages[stage] = work
            elif failed := encode_passages(snapshot.tables, stage, work, encoder):
                logger.warning(
                    "Stage %s gave NaN for passages of these articles, and is without them: %s",
                    work.name,
                    ", ".join(failed),
                )
        if photo_stages:
            self._draft.put_photos(encode_photos(snapshot.tables, photo_stages, encoder))

    def _count_vectors(self) -> None:
        for record, stage in self._draft.manifest.vector_stages():
            name, count = self._files.name(stage), len(self._files.file(stage))
            update = {"vectors": name, "vector_count": count}
            self._draft.put_stage(record.model_copy(update=update))

    def _record_commits(self) -> None:
        for record, stage in self._draft.manifest.vector_stages():
            if record.commit is None:
                commit = self._files.commit(stage)
                self._draft.put_stage(record.model_copy(update={"commit": commit}))

    def _derive(self, record: StageRecord, snapshot: Snapshot) -> None:
        stage = record.settings.encoded
        derive(self._draft, snapshot, record, self._files.file(stage) if stage else None)


def _check_weights_fit(record: StageRecord) -> None:
    stage = record.settings
    if not isinstance(stage, ClipStage) or stage.encoder:
        return
    if fault := activation_fault(stage.model, stage.pretrained):
        raise RecipeError(f"stage {record.name}: {fault} Change its model.")
