"""What every pipeline searches with: one generation, one recipe and the models."""

import shlex
import threading
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from cachetools import LRUCache

from eventa_search.errors import ModelError, ModelLoadError, NotIndexedError, RecipeError
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.index.lucene.opened import LexicalIndex
from eventa_search.index.manifest import StageRecord
from eventa_search.index.snapshot import Snapshot
from eventa_search.index.vectors.sparse_index import SparseIndex
from eventa_search.models.hub.commits import commit_on_disk
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.base import merged
from eventa_search.recipes.loading import (
    RecipeName,
    load_recipe,
    overridden,
    recipe_label,
    stored_recipe,
)
from eventa_search.recipes.recipe import Recipe
from eventa_search.recipes.stages import EncoderStage, LuceneStage, Stage
from eventa_search.search.filters.fields import Fields
from eventa_search.values import Article, photos_of

ValueT = TypeVar("ValueT")

_MOST_REMEMBERED = 32


class SearchContext:
    """`strict` is None for a caller that cannot be told to go on without a model."""

    def __init__(
        self,
        snapshot: Snapshot,
        models: ModelPool,
        *,
        recipe: RecipeName | None = None,
        settings: Mapping[str, Any] | None = None,
        photo_root: Path | None = None,
        strict: bool | None = None,
    ) -> None:
        self.models = models
        self.photo_root = photo_root
        self._recipe_name = recipe
        self._named_recipe = load_recipe(recipe) if recipe else None
        self._overrides = settings
        self._strict = strict
        self._pin(snapshot)
        models.allow_encoders(self.callers_encoders())

    def moved_to(self, snapshot: Snapshot) -> "SearchContext":
        """This context on another generation. A recipe's file is not read again."""
        context = copy(self)
        context._pin(snapshot)
        return context

    def _pin(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.tables = snapshot.tables
        manifest = snapshot.manifest
        base = self._named_recipe or stored_recipe(manifest.recipe, manifest.tuned)
        self.recipe: Recipe = overridden(base, self._overrides)
        self.position_trust = manifest.position_trust
        self._unchanged_stages = base.stages
        self.models.use_commits(manifest.commits())
        self._shared: dict[Hashable, Any] | None = None
        self._sparse: dict[Hashable, SparseIndex] = {}
        self.fields = Fields(self.tables, self.photo_root)
        self._remembered = LRUCache[Hashable, Any](_MOST_REMEMBERED)
        self._remembering = threading.Lock()

    def remembered(self, key: Hashable, make: Callable[[], ValueT]) -> ValueT:
        """Something that follows from this generation alone, and is kept while it is in use."""
        with self._remembering:
            value = self._remembered.get(key)
        if value is None:
            value = make()
            with self._remembering:
                self._remembered[key] = value
        return value

    def lexical(self) -> LexicalIndex | None:
        """The recipe's first BM25 stage that the index has, even if it ranks nothing."""
        found = map(self.snapshot.manifest.find, self.recipe.stages_of(LuceneStage).values())
        return next((self.snapshot.lexical(record) for record in found if record), None)

    def under(self, recipe: Recipe) -> "SearchContext":
        context = copy(self)
        context.recipe = recipe
        return context

    @staticmethod
    def sharing(contexts: Sequence["SearchContext"]) -> list["SearchContext"]:
        """Copies for one search with one pool, in which work that they have in common is shared."""
        copies = [copy(context) for context in contexts]
        done = {} if contexts[0]._shared is None else contexts[0]._shared
        for context in copies:
            context._shared = done
        return copies

    def shared(self, key: Hashable, make: Callable[[], ValueT]) -> ValueT:
        if self._shared is None:
            return make()
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def callers_encoders(self) -> list[EncoderStage]:
        """The stages whose own encoder and parameters the caller gave, and not just the index."""
        if self._recipe_name:
            return self.recipe.own_encoders()
        given = merged({}, self._overrides or {}).get("stages", {})
        return [
            stage
            for name, stage in self.recipe.stages_of(EncoderStage).items()
            if given.get(name, {}).get("encoder")
            and given[name].get("parameters", {}) == stage.parameters
        ]

    def stage(self, name: str, warnings: list[str]) -> StageRecord | None:
        """The recipe's stage, ready to search, or None if the search must go on without it.

        That is so if the index was knowingly built without it, or as `do_without` allows.
        """
        record = self.built(name, warnings)
        if record is None or (stage := record.settings.encoded) is None:
            return record
        try:
            self.models.confirm(stage, self.snapshot.vectors(record).probe)
        except ModelError as error:
            self.do_without(f"stage {name}", error, warnings)
            return None
        return record

    def built(self, name: str, warnings: list[str]) -> StageRecord | None:
        """As `stage`, for reading stored vectors, which needs no model."""
        settings, manifest = self.recipe.stages.get(name), self.snapshot.manifest
        if settings is None:
            raise RecipeError(f"the recipe uses a stage called {name}, and does not define it.")
        if record := manifest.find(settings) or self._at_unrecorded_commit(settings):
            return record
        left_out = manifest.find_left_out(settings)
        if left_out is None:
            raise RecipeError(self.missing(name))
        if left_out.failed and not left_out.accepted:
            cause = f"its model could not be loaded for the build, so {self.missing(name)}"
            self.do_without(f"stage {name}", ModelError(cause), warnings)
        elif left_out.failed:
            warnings.append(f"Searched without stage {name}; `index info` says why it is missing.")
        return None

    def do_without(self, part: str, error: ModelError, warnings: list[str]) -> None:
        """Fail for want of a model or, if the caller has allowed it, only warn."""
        if self._strict is False:
            warnings.append(f"Searched without {part}: {error}")
            return
        way_on = " (To go on without it, pass --no-strict, or strict=False in Python.)"
        raise ModelLoadError(
            f"{part} cannot be used: {error}{way_on if self._strict else ''}"
        ) from error

    def check_own_scorers(self, warnings: list[str]) -> None:
        """The stored recipe omits users' own scorers, and must not quietly rank without them."""
        if self._recipe_name or self._strict is None:
            return
        for name in self.snapshot.manifest.own_scorers:
            if name not in self.recipe.rerankers and name not in self.recipe.photo_scorers:
                cause = "code is never run on an index's word. Pass its recipe, with --recipe."
                self.do_without(f"the scorer {name}", ModelError(cause), warnings)

    def missing(self, name: str) -> str:
        """Say that a stage is missing, and give the command that adds it."""
        stage, manifest = self.recipe.stages[name], self.snapshot.manifest
        if stage != self._unchanged_stages.get(name):
            return (
                f"the index has no stage with the settings given for {name}. To build one, write "
                "them in a recipe file, and pass that to `eventa-search index add` with --recipe."
            )
        command = ["eventa-search", "index", "add", str(self.snapshot.store.parent)]
        if self._recipe_name:
            command += ["--recipe", recipe_label(self._recipe_name)]
        command += ["--stages", name]
        if stage.unit == "photo" and not manifest.photo_folder:
            command += ["--images", "DIR"]
        return f"the index lacks this recipe's stage {name}. Add it with: {shlex.join(command)}"

    def sparse(self, record: StageRecord) -> SparseIndex:
        if record.settings not in self._sparse:
            articles = self.tables.articles
            present = self.snapshot.vectors(record).present
            live = present & articles.live[articles.passage_article]
            self._sparse[record.settings] = SparseIndex(self.snapshot.store, record.parts, live)
        return self._sparse[record.settings]

    def article(self, article_id: str) -> Article:
        """As it was given, less the photos that were deleted."""
        [article] = self.tables.given_articles([self.article_row(article_id)])
        gone = {p.id for p in photos_of(article) if self.tables.photo_row(p.id) is None}
        return replace(
            article, images=[i for i in article.images if getattr(i, "id", i) not in gone]
        )

    def article_row(self, article_id: str) -> int:
        row = self.tables.article_row(article_id)
        if row is None:
            raise NotIndexedError(f"the index has no article with the id {article_id!r}.")
        return row

    def photo_path(self, photo: StoredPhoto) -> str | None:
        file = photo.file(self.photo_root)
        return None if file is None else str(file)

    def _at_unrecorded_commit(self, settings: Stage) -> StageRecord | None:
        """A stage with no commit on record loads the one on disk, which a revision may name."""
        record = self.snapshot.manifest.lacking_commit(settings)
        built, asked = record and record.settings.encoded, settings.encoded
        return record if built and asked and commit_on_disk(built) == asked.revision else None
