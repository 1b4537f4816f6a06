"""Searcher: the one way to ask an index."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.dates import DateLike
from eventa_search.errors import EventaError, InputError, RefreshError, StorageError
from eventa_search.hits import ArticleHit, Hits, PhotoHit, SourceHit, SourceHits
from eventa_search.index.completion import Progress
from eventa_search.index.folder import IndexFolder, storage_errors
from eventa_search.index.snapshot import Snapshot
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.loading import RecipeName
from eventa_search.search import lookups
from eventa_search.search.arguments import checked_k, checked_list, checked_text
from eventa_search.search.context import SearchContext
from eventa_search.search.desk import asking
from eventa_search.search.desk.facets import facets
from eventa_search.search.filters.selection import Selection, Texts
from eventa_search.search.unfinished.awaited import Question, progress_for
from eventa_search.values import Article

# Tracing and captioning are imported on first use, so that a search by text starts sooner.
if TYPE_CHECKING:
    from eventa_search.captioning.caption import Caption
    from eventa_search.imaging.decode import PhotoLike
    from eventa_search.search.captions import CaptionJob
    from eventa_search.search.checking.verdicts import Check

ItemT = TypeVar("ItemT")
ResultT = TypeVar("ResultT")

# A batch is worked through in chunks, so that its length does not decide the memory used.
_TEXTS_A_CHUNK, _PHOTOS_A_CHUNK = 256, 16


class Searcher:
    """Searches an index as it was when opened, until `refresh()`. Threads may share one.

    `recipe` replaces the index's own settings, and `settings` overrides either. `images` is the
    photo folder, if it has moved. With `follow`, each call answers from the newest generation,
    or fails if that cannot be opened, since an older one may hold what has been deleted. Unless
    `strict`, a search goes on without a model that cannot be loaded, and says so in `warnings`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        recipe: RecipeName | None = None,
        settings: Mapping[str, Any] | None = None,
        images: str | os.PathLike[str] | None = None,
        device: str | None = None,
        follow: bool = False,
        strict: bool = True,
    ) -> None:
        self._folder = IndexFolder(path)
        self._follows = follow
        self._moving = threading.RLock()
        photo_root = None if images is None else PhotoFolder(images).root
        self._context: SearchContext | None = SearchContext(
            self._newest(),
            ModelPool(device),
            recipe=recipe,
            settings=settings,
            photo_root=photo_root,
            strict=strict,
        )

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def settings(self) -> dict[str, Any]:
        """The settings in force, less any that name code, an address or a key."""
        return self._run(lambda context: context.recipe.storable())

    def search_articles(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
    ) -> Hits[ArticleHit]:
        """The articles that a text describes or, with no text, the newest."""
        k, selection = checked_k(k), Selection.of(since, until, where, must, without)
        if (query := _query(text, selection)) is None:
            return self._run(lambda context: asking.browse_articles(context, k, selection))
        return self._run(lambda context: asking.find_articles(context, [query], k, selection))[0]

    def search_images(
        self,
        text: str | None = None,
        k: int = 10,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
        group: bool = False,
    ) -> Hits[PhotoHit]:
        """The photos that a text describes, each once, or with no text, the newest.

        `where` holds conditions such as `width>=2000`. `must` and `without` hold words or phrases.
        `group` folds near-duplicates into one hit.
        """
        k, selection = checked_k(k), Selection.of(since, until, where, must, without)
        if (query := _query(text, selection)) is None:
            return self._run(partial(asking.browse_photos, k=k, selection=selection, group=group))
        find = partial(asking.find_photos, texts=[query], k=k, selection=selection, group=group)
        return self._run(find)[0]

    def similar(
        self,
        photo: PhotoLike,
        k: int = 10,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
        group: bool = False,
    ) -> Hits[PhotoHit]:
        """More photos like one, which is given by its id in the index or as a photo."""
        k, selection = checked_k(k), Selection.of(since, until, where, must, without)
        return self._run(
            partial(asking.find_similar, like=photo, k=k, selection=selection, group=group)
        )

    def facets(
        self,
        field: str,
        text: str | None = None,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
        articles: bool = False,
    ) -> dict[str, int]:
        """How many matching photos, or `articles`, have each value of a field, most first."""
        selection = Selection.of(since, until, where, must, without)
        query = _query(text, selection)
        return self._run(
            lambda context: facets(context, field, query, selection, articles=articles)
        )

    def fields(self) -> list[str]:
        """The fields that a filter or a facet can name."""
        return self._run(lambda context: list(context.fields.names().values()))

    def search_by_image(self, photo: PhotoLike, k: int = 10) -> SourceHits:
        """The articles that carry a photo, or look-alikes of it, each once."""
        return self.batch_search_by_image([photo], k)[0]

    def check(self, photo: PhotoLike, claim: str) -> Check:
        """Trace a photo, and set what is claimed of it beside the archive's words."""
        return self.batch_check([photo], [claim])[0]

    def caption(
        self,
        photo: PhotoLike,
        *,
        captioner: object | None = None,
        style: str | None = None,
        words: int | None = None,
    ) -> Caption:
        """Trace a photo to its article, and caption it from that."""
        return self.batch_caption([photo], captioner=captioner, style=style, words=words)[0]

    def caption_article(
        self,
        article_id: str,
        photo: PhotoLike | None = None,
        *,
        captioner: object | None = None,
        style: str | None = None,
        words: int | None = None,
        trust: bool = False,
    ) -> Caption:
        """Caption a photo whose article is known. `trust` takes it for the article's, unproved."""
        return self.batch_caption_article(
            [article_id], [photo], captioner=captioner, style=style, words=words, trust=trust
        )[0]

    def article(self, article_id: str) -> Article:
        """The article as it was given."""
        return self._run(lambda context: context.article(article_id))

    def full_article(self, article_id: str) -> lookups.FullArticle:
        """The article as hits show it: cleaned, and with its photos described."""
        return self._run(lambda context: lookups.full_article(context, article_id))

    def photo(self, image_id: str) -> PhotoHit:
        """A photo as a hit shows it, with its earliest article and no score."""
        return self._run(lambda context: lookups.described_photo(context, image_id))

    def photo_file(self, image_id: str) -> tuple[Path, bytes]:
        """Where a photo's file is, and the hash that it had when it was indexed."""
        return self._run(lambda context: lookups.photo_file(context, image_id))

    def holdings(self) -> lookups.Holdings:
        """How many articles and photos there are to search."""
        return self._run(lookups.holdings)

    def unfinished(self, question: Question = "any") -> list[Progress]:
        """The stages that are still to be encoded, of those that this kind of question uses."""
        return self._run(lambda context: progress_for(context, question))

    def warm_up(self) -> None:
        """Load every model now, so that no question waits for one."""
        from eventa_search.search.warming import warm_up

        self._run(warm_up)

    def batch_search_articles(
        self,
        texts: Iterable[str],
        k: int = 10,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
    ) -> list[Hits[ArticleHit]]:
        k, selection = checked_k(k), Selection.of(since, until, where, must, without)
        return self._in_chunks(
            partial(asking.find_articles, k=k, selection=selection),
            [checked_text(text) for text in checked_list(texts)],
            _TEXTS_A_CHUNK,
        )

    def batch_search_images(
        self,
        texts: Iterable[str],
        k: int = 10,
        *,
        since: DateLike | None = None,
        until: DateLike | None = None,
        where: Texts = None,
        must: Texts = None,
        without: Texts = None,
        group: bool = False,
    ) -> list[Hits[PhotoHit]]:
        k, selection = checked_k(k), Selection.of(since, until, where, must, without)
        return self._in_chunks(
            partial(asking.find_photos, k=k, selection=selection, group=group),
            [checked_text(text) for text in checked_list(texts)],
            _TEXTS_A_CHUNK,
        )

    def batch_search_by_image(self, photos: Iterable[PhotoLike], k: int = 10) -> list[SourceHits]:
        from eventa_search.imaging.decode import open_query
        from eventa_search.search.tracing.pipeline import SourcePipeline

        k = checked_k(k)
        return self._in_chunks(
            lambda context, chunk: SourcePipeline(context).search([*map(open_query, chunk)], k),
            checked_list(photos),
            _PHOTOS_A_CHUNK,
        )

    def batch_check(self, photos: Iterable[PhotoLike], claims: Iterable[str]) -> list[Check]:
        from eventa_search.search.checking.pipeline import CheckPipeline, checked_claim

        given, said = checked_list(photos), [*map(checked_claim, checked_list(claims))]
        if len(given) != len(said):
            raise InputError(f"{len(given)} photos were given with {len(said)} claims.")
        return self._in_chunks(
            lambda context, chunk: CheckPipeline(context).check(chunk),
            list(zip(given, said, strict=True)),
            _PHOTOS_A_CHUNK,
        )

    def batch_caption(
        self,
        photos: Iterable[PhotoLike],
        *,
        captioner: object | None = None,
        style: str | None = None,
        words: int | None = None,
        sources: Iterable[SourceHit] | None = None,
    ) -> list[Caption]:
        """`sources` holds a hit of `search_by_image` for each photo, which is then not traced."""
        from eventa_search.search.captions import traced_jobs

        given = checked_list(photos)
        known = [None] * len(given) if sources is None else checked_list(sources)
        if len(known) != len(given):
            raise InputError(f"{len(given)} photos were given with {len(known)} sources.")
        pairs = list(zip(given, known, strict=True))
        return self._captions(traced_jobs, pairs, captioner=captioner, style=style, words=words)

    def batch_caption_article(
        self,
        article_ids: Iterable[str],
        photos: Iterable[PhotoLike | None] | None = None,
        *,
        captioner: object | None = None,
        style: str | None = None,
        words: int | None = None,
        trust: bool = False,
    ) -> list[Caption]:
        from eventa_search.search.captions import article_jobs

        ids = checked_list(article_ids)
        given = [None] * len(ids) if photos is None else checked_list(photos)
        if len(given) != len(ids):
            raise InputError(f"{len(ids)} articles were given with {len(given)} photos.")
        jobs, pairs = partial(article_jobs, trust=trust), list(zip(ids, given, strict=True))
        return self._captions(jobs, pairs, captioner=captioner, style=style, words=words)

    def refresh(self) -> None:
        """Move to the index's newest published state. Loaded models are kept."""
        with self._moving:
            pinned, newest = self._current(), self._newest()
            if newest.state != pinned.snapshot.state or self._is_retired(pinned):
                newest.carry_over(pinned.snapshot)
                self._context = pinned.moved_to(newest)

    def close(self) -> None:
        with self._moving:
            context, self._context = self._context, None
        if context is not None:
            context.snapshot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _current(self) -> SearchContext:
        if self._context is None:
            raise StorageError("this Searcher is closed. Open another.")
        return self._context

    def _newest(self) -> Snapshot:
        with storage_errors(self._folder.path):
            return Snapshot.newest(self._folder)

    def _captions(
        self,
        jobs: Callable[[SearchContext, list[ItemT]], list[CaptionJob]],
        items: list[ItemT],
        **options: Any,
    ) -> list[Caption]:
        from eventa_search.search.captions import CaptionPipeline

        return self._in_chunks(
            lambda context, chunk: CaptionPipeline(context).write(jobs(context, chunk), **options),
            items,
            _PHOTOS_A_CHUNK,
        )

    def _in_chunks(
        self,
        work: Callable[[SearchContext, list[ItemT]], list[ResultT]],
        items: list[ItemT],
        size: int,
    ) -> list[ResultT]:
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        return self._run(lambda context: [r for chunk in chunks for r in work(context, chunk)])

    def _run(self, work: Callable[[SearchContext], ResultT]) -> ResultT:
        """Do the work on the pinned generation, or on the newest if a compaction retired it."""
        while True:
            if self._follows:
                self._keep_up()
            elif self._is_retired(self._current()):
                self.refresh()
            context = self._current()
            try:
                return work(context)
            except StorageError:
                if not self._is_retired(context):
                    raise

    def _keep_up(self) -> None:
        with self._moving:
            context = self._current()
            try:
                if self._is_retired(context) or not context.snapshot.is_newest():
                    self.refresh()
            except EventaError as error:
                raise RefreshError(f"the index's newest state cannot be opened: {error}") from error

    def _is_retired(self, context: SearchContext) -> bool:
        """Has another store taken this one's place? A folder that is just gone is searched on."""
        with suppress(OSError):
            store = self._folder.published_store()
            return store is not None and not context.snapshot.catalogue.is_in(store)
        return False


def _query(text: str | None, selection: Selection) -> str | None:
    """None means no text. An empty one with no filter is more likely a mistake, and is refused."""
    is_blank = isinstance(text, str) and not text.strip()
    return None if text is None or (is_blank and selection != Selection()) else checked_text(text)
