"""From a photo's source to its caption."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import get_args

from PIL import Image

from eventa_search.captioning.caption import Caption
from eventa_search.captioning.captioners import CaptionWriter, Task
from eventa_search.captioning.editing import EditedCaption
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.grounding import Grounds
from eventa_search.captioning.language import LANGUAGES
from eventa_search.captioning.length import STYLE_WORDS
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.captioning.seeing.describing import description
from eventa_search.errors import RecipeError
from eventa_search.hits import Hits, SourceHit
from eventa_search.imaging.decode import PhotoLike, open_query
from eventa_search.recipes.caption import MOST_WORDS, Style
from eventa_search.search.context import SearchContext
from eventa_search.search.evidence import (
    Identity,
    adds_to_evidence,
    identify_photo,
    loose_photo_record,
    photo_record,
)
from eventa_search.search.seeing import sight_of
from eventa_search.search.tracing.answering.wording import cautions
from eventa_search.search.tracing.pipeline import SourcePipeline
from eventa_search.values import Article

_MAY_MISLEAD = "The caption may tell another photo's story."
_LEFT_OUT = "That photo's story is left out, unless you set caption.unverified=closest."


@dataclass(frozen=True)
class CaptionJob:
    """`source` is None when the caller named the article, or when no source was found.

    A `trusted` photo is taken to be the named article's, unproved.
    """

    article_id: str | None
    photo: Image.Image | None = None
    source: SourceHit | None = None
    warnings: tuple[str, ...] = ()
    trusted: bool = False


def traced_jobs(
    context: SearchContext, photos: Sequence[tuple[PhotoLike, SourceHit | None]]
) -> list[CaptionJob]:
    """Photos that come with no source are traced."""
    opened = [(open_query(photo), source) for photo, source in photos]
    unknown = [image for image, source in opened if source is None]
    traces = iter(SourcePipeline(context).search(unknown, 1) if unknown else ())
    jobs = []
    for image, source in opened:
        hits = Hits([source]) if source else next(traces)
        best = hits[0] if hits else None
        warnings = (*(cautions(best.proof) if best else ()), *hits.warnings)
        jobs.append(CaptionJob(best.article_id if best else None, image, best, warnings))
    return jobs


def article_jobs(
    _: SearchContext, articles: Sequence[tuple[str, PhotoLike | None]], *, trust: bool
) -> list[CaptionJob]:
    return [
        CaptionJob(id, None if photo is None else open_query(photo), trusted=trust)
        for id, photo in articles
    ]


class CaptionPipeline:
    def __init__(self, context: SearchContext) -> None:
        self._context = context
        self._settings = context.recipe.caption

    def write(
        self,
        jobs: Sequence[CaptionJob],
        *,
        captioner: object | None,
        style: str | None,
        words: int | None,
    ) -> list[Caption]:
        style = _checked_style(self._settings.style if style is None else style)
        usual_words = STYLE_WORDS.get(style, self._settings.words)
        words = _checked_words(usual_words if words is None else words)
        chosen = self._settings.captioner if captioner is None else captioner
        writer = CaptionWriter(chosen, self._context.recipe, self._context.models)
        warnings: list[list[str]] = [[] for _ in jobs]
        tasks = [self._task(job, style, words, w) for job, w in zip(jobs, warnings, strict=True)]
        return [
            _caption(job, request, edited, own)
            for job, (request, edited), own in zip(jobs, writer.write(tasks), warnings, strict=True)
        ]

    def _task(self, job: CaptionJob, style: str, words: int, warnings: list[str]) -> Task:
        article = None if job.article_id is None else self._context.article(job.article_id)
        identity, record = self._identity(job, article), None
        warnings += identity.cautions
        if job.source and not identity.proved and not self._tells_of_look_alikes:
            article = None
        if article:
            record = photo_record(self._context, article, identity.image_id)
        elif identity.image_id:
            record = loose_photo_record(self._context, identity.image_id)
        # The archive's photo is free of a copy's edits, but alt text is for the copy as it stands.
        original = identity.image_id if identity.proved and style != "alt" else None
        sight = sight_of(self._context, job.photo, original, warnings)
        evidence = gather_evidence(
            article, record, verified=identity.proved, language=self._settings.language, sight=sight
        )
        evidence = replace(
            evidence,
            named=article is not None and job.source is None,
            description=description(sight, evidence, style) if sight else None,
        )
        return CaptionRequest(evidence, job.photo, style, words), Grounds(evidence, article, record)

    @property
    def _tells_of_look_alikes(self) -> bool:
        """A recipe that proves nothing would otherwise never tell a story."""
        return self._settings.unverified == "closest" or not self._context.recipe.source.verifiers

    def _identity(self, job: CaptionJob, article: Article | None) -> Identity:
        """A look-alike's caption would describe another photo, so only a proved copy counts."""
        if job.source and job.source.verified:
            return Identity(job.source.image_id, proved=True)
        # A recipe that proves nothing has only likeness to go by.
        if job.source and article and not self._context.recipe.source.verifiers:
            return Identity(job.source.image_id)
        if job.source or article is None:
            return Identity()
        if job.photo is None or (job.trusted and not adds_to_evidence(self._context, article)):
            return Identity(proved=True)
        found = identify_photo(self._context, article, job.photo)
        return replace(found, proved=found.proved or job.trusted)


def _caption(
    job: CaptionJob, request: CaptionRequest, edited: EditedCaption, warnings: list[str]
) -> Caption:
    doubt = () if request.evidence.verified else (_doubt(job, request.evidence.article_id),)
    return Caption(
        text=LANGUAGES[request.evidence.language].join(s.text for s in edited.sentences),
        source=job.source,
        evidence=request.evidence,
        sentences=edited.sentences,
        warnings=(*doubt, *job.warnings, *warnings, *edited.warnings),
    )


def _doubt(job: CaptionJob, told: str | None) -> str:
    source = job.source
    if source is None and job.article_id is not None:
        return (
            "The source is not verified: this photo was not shown to be one of the article's. "
            + _MAY_MISLEAD
        )
    if source is None:
        return "No source was found for this photo."
    cause = "could not be checked against" if source.verified is None else "was not shown to be"
    return (
        f"The source is not verified: this photo {cause} the archive's closest one, "
        f"{source.image_id}. {_MAY_MISLEAD if told else _LEFT_OUT}"
    )


def _checked_style(style: object) -> str:
    if not isinstance(style, str) or style not in get_args(Style):
        raise RecipeError(f"style {style!r} is unknown. Use one of {', '.join(get_args(Style))}.")
    return style


def _checked_words(words: object) -> int:
    if (
        isinstance(words, bool)
        or not isinstance(words, Integral)
        or not 0 < int(words) <= MOST_WORDS
    ):
        raise RecipeError(f"words must be a whole number from 1 to {MOST_WORDS:,}, not {words!r}.")
    return int(words)
