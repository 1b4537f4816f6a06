"""IndexWriter: the one way to make or change an index."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from eventa_search.archive.articles import read_articles
from eventa_search.archive.articles.corrections import Earlier
from eventa_search.archive.articles.fields import remembered_columns
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.errors import InputError, StorageError
from eventa_search.index.catalogue.sizes import record_sizes
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.draft import Draft
from eventa_search.index.folder import storage_errors
from eventa_search.index.manifest import Manifest
from eventa_search.indexing.build import Build
from eventa_search.indexing.ingest.cards import update_cards
from eventa_search.indexing.ingest.cataloguing import catalogue_articles, restore_to_articles
from eventa_search.indexing.ingest.deletion import delete_items
from eventa_search.indexing.ingest.folder_scan import scan_folder
from eventa_search.indexing.ingest.rights import keep_rights
from eventa_search.indexing.ingest.status import parse_rules, remembered_rules
from eventa_search.indexing.ingest.takedowns import Takedowns
from eventa_search.indexing.overwriting import Overwriting, begin_overwriting
from eventa_search.indexing.session import WriteSession
from eventa_search.indexing.stage_plan import StageRequest, new_stages
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.loading import RecipeName, load_recipe, recipe_label, stored_recipe
from eventa_search.values import Article

PathLike = str | os.PathLike[str]


class _Scan(NamedTuple):
    folder: PhotoFolder
    restore: bool
    prune: bool


class IndexWriter:
    """Creates or opens an index. A clean exit from `with`, or `close()`, publishes the changes.

    `recipe` is a name, a TOML file or a dict. For an index that exists, it only adds its stages.
    `stages` picks some of the recipe's stages. Unless `strict`, a new stage whose model cannot be
    loaded is left out with a warning. With `overwrite`, the index starts empty, and
    replaces the old one once it is whole; it keeps the old one's recipe unless given another, its
    takedowns, and what was trained and tuned. With `ray`, the address of a Ray cluster, its workers
    do the encoding. With `defer`, only BM25 is built, and `Index.finish` encodes the rest.
    """

    def __init__(
        self,
        path: PathLike,
        *,
        recipe: RecipeName | None = None,
        stages: Iterable[str] | None = None,
        strict: bool = True,
        overwrite: bool = False,
        defer: bool = False,
        device: str | None = None,
        ray: str | None = None,
    ) -> None:
        if defer and overwrite:
            raise InputError(
                "--overwrite keeps the old index until the new one is whole, so it cannot be used "
                "with --defer. Build in another folder."
            )
        self._path = Path(path)
        self._defer = defer
        self._strict = strict
        self._ray = ray
        self._has_lost_changes = False
        self._unscanned: dict[Path, _Scan] = {}
        self._tally = Counter[str]()
        self._taken_down: set[str] = set()
        self._overwriting: Overwriting | None = None
        self._models = ModelPool(device)
        chosen = load_recipe(recipe or "default")
        # Only the caller's recipe may name code, never the one that the index stores.
        self._models.allow_encoders(chosen.own_encoders())
        with storage_errors(self._path):
            session = WriteSession(path)
        self._session: WriteSession | None = session
        with self._closing_on_error():
            fresh = Manifest(
                recipe_name=Path(recipe_label(recipe or "default")).stem,
                recipe=chosen.storable(),
                own_scorers=chosen.own_scorers(),
            )
            exists = session.folder.holds_index()
            if not exists:
                session.begin_store(fresh)
            elif overwrite:
                self._overwriting = begin_overwriting(session, fresh, keep_recipe=not recipe)
            else:
                session.continue_store()
            self._takedowns = Takedowns(
                session.draft, self._overwriting.photos if self._overwriting else ()
            )
            self._recipe = stored_recipe(session.draft.manifest.recipe)
            offered = chosen if recipe else self._recipe
            is_whole_recipe = overwrite or not exists or recipe is not None
            others = self._overwriting.other_stages() if self._overwriting and not stages else {}
            self._request = StageRequest(offered, _names(stages), is_whole_recipe, others)

    @property
    def counts(self) -> dict[str, int]:
        """What became of the articles given so far, and how many deleted photos were kept out."""
        articles = {
            name: self._tally[name] for name in ("added", "changed", "unchanged", "kept out")
        }
        articles |= {"taken down": count} if (count := self._tally["taken down"]) else {}
        return {**articles, "photos kept out": len(self._takedowns.photos_kept_out)}

    def add(
        self,
        articles: PathLike | Iterable[Article] = (),
        *,
        images: PathLike | None = None,
        fields: Mapping[str, str] | None = None,
        date_order: str | None = None,
        encoding: str | None = None,
        takedown: Iterable[str] | str | None = None,
        restore: bool = False,
        prune: bool = False,
    ) -> None:
        """Add a file's articles, or `Article`s. An error adds none.

        For a known id, an `Article` replaces the whole, and a file changes the fields that it has.
        `fields`, `date_order` and `encoding` say how to read it; the first two are remembered.
        `images` is the photo folder; it defaults to the one last given. Naming it also takes in
        its new and changed files, even those that no article uses. If most of its photos are
        gone, that is refused without `prune`. What was deleted stays out, unless `restore` is set.
        `takedown` holds rules such as `Status=killed`, which delete an article, and are remembered.
        """
        draft = self._open_session().draft
        folder = _photo_folder(images, draft.manifest.photo_folder)
        named_rules = parse_rules(takedown)
        rules = remembered_rules(draft.manifest.takedown, named_rules)
        if isinstance(articles, str | os.PathLike):
            date_order = date_order or draft.manifest.date_order
            earlier = Earlier(draft.snapshot().tables.given_article, draft.manifest.columns, rules)
            articles = read_articles(
                articles,
                fields,
                date_order=date_order,
                encoding=encoding,
                earlier=earlier,
                required=[c for c, values in named_rules.items() if values],
            )
        elif fields or date_order or encoding:
            raise InputError(
                "--field, --date-order and --encoding say how to read a file, and none is given."
            )
        elif not isinstance(articles, Iterable):
            raise InputError("add takes a file or a list of Articles. Write add([article]).")
        if images is None and (prune or (restore and not articles)):
            needed = "--prune needs" if prune else "--restore needs articles, or"
            raise InputError(f"{needed} the folder that holds the photos. Add --images DIR.")
        with self._changing():
            tally, statuses = catalogue_articles(
                draft,
                articles,
                self._recipe.passage_words,
                folder,
                self._takedowns,
                restore=restore,
                is_folder_named=images is not None,
                rules=rules,
            )
        self._tally += tally
        self._taken_down -= statuses.keys()
        self._taken_down |= {id for id, is_down in statuses.items() if is_down}
        draft.update(
            takedown=rules,
            columns=remembered_columns(draft.manifest.columns, fields or {}),
            date_order=date_order or draft.manifest.date_order,
        )
        if folder and images is not None:
            asked = self._unscanned.get(folder.root, _Scan(folder, restore, prune))
            self._unscanned[folder.root] = _Scan(
                folder, restore or asked.restore, prune or asked.prune
            )

    def delete(self, article_ids: Iterable[str], *, photos: bool = False) -> None:
        """Remove articles with the photos that only they use, or photos from wherever they are.

        They stay out of later adds, but adding an article again in this write replaces it.
        With `photos`, no id is taken for an article's. An unknown id removes none.
        """
        draft = self._open_session().draft
        is_list = isinstance(article_ids, Iterable) and not isinstance(article_ids, str)
        ids: Iterable[Any] = article_ids if is_list else [article_ids]
        if wanted := list(ids):
            with self._changing():
                self._scan_folders(draft)
                delete_items(draft, self._takedowns, wanted, only_photos=photos)

    def close(self) -> None:
        """Encode what is new, publish, and let other writers in."""
        if self._has_lost_changes:
            raise StorageError("nothing was published, since an earlier change was cut short.")
        if self._session is None:
            return
        session = self._session
        with self._closing_on_error():
            self._scan_folders(session.draft)
            if live := sorted(filter(session.draft.digest_of, self._taken_down)):
                delete_items(session.draft, self._takedowns, live, only_photos=False)
                session.draft.drop_unused_photos()
            self._complete(session.draft, session.replaced)
            session.publish()
        self._abandon()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None:
            self.close()
        else:
            self._abandon()

    def _scan_folders(self, draft: Draft) -> None:
        """This waits for the last `add`, since only then is it known which photos are loose."""
        draft.drop_unused_photos()
        for root, (folder, restore, prune) in list(self._unscanned.items()):
            if restore:
                restore_to_articles(draft, folder, self._takedowns)
            scan_folder(draft, folder, self._takedowns, restore=restore, prune=prune)
            if self._overwriting and not prune:
                self._overwriting.check_photos(root)
            del self._unscanned[root]

    def _complete(self, draft: Draft, replaced: Path | None) -> None:
        overwriting, published = self._overwriting, Tables(draft.catalogue, draft.generation - 1)
        keep_rights(draft, published, published.given_articles(draft.articles_losing_photos()))
        stages = new_stages(draft, self._request)
        if overwriting:
            overwriting.take_rights()
            stages = [*map(overwriting.with_its_vectors, stages)]
        update_cards(draft, self._recipe.passage_words)
        record_sizes(draft.catalogue, draft.new_photos())
        build = Build(draft, self._models, replaced, ray=self._ray, defer=self._defer)
        draft.put_photos(build.encode(stages, strict=self._strict))
        if overwriting:
            overwriting.take_fitted()
        build.fit_and_derive()

    def _open_session(self) -> WriteSession:
        if self._session is None:
            raise StorageError("this IndexWriter is closed. Open another.")
        return self._session

    def _abandon(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            with storage_errors(self._path):
                session.close()

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Bad input is undone. A failed write or Ctrl-C may not be, so it closes the writer."""
        try:
            yield
        except BaseException as error:
            if isinstance(error, StorageError) or not isinstance(error, Exception):
                self._has_lost_changes = True
                self._abandon()
            raise

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            with storage_errors(self._path):
                yield
        except BaseException:
            self._abandon()
            raise


def _names(stages: Iterable[str] | None) -> list[str] | None:
    if isinstance(stages, str):
        stages = stages.split(",")
    return None if stages is None else [name.strip() for name in stages if name.strip()]


def _photo_folder(given: PathLike | None, recorded: str | None) -> PhotoFolder | None:
    if given is not None:
        return PhotoFolder(given)
    return PhotoFolder(recorded) if recorded and Path(recorded).is_dir() else None
