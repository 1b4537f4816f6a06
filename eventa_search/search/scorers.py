"""The recipe's rerankers of articles and scorers of photos, built in or a user's own.

A user's class has `score(query, items)`, which returns a number for each text or PIL image.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from eventa_search.arrays import Floats, Ints
from eventa_search.errors import EventaError, ModelError, PhotoError, RecipeError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.catalogue.records import StoredPhoto
from eventa_search.models.plugins import load_plugin
from eventa_search.ranking.joining import sigmoid
from eventa_search.ranking.signals import Column
from eventa_search.recipes.scorers import PhotoScorer, Reranker, ScorerSettings
from eventa_search.search.articles.candidates import ArticleCandidates, TextQuery
from eventa_search.search.context import SearchContext

if TYPE_CHECKING:
    from eventa_search.search.photos.candidates import PhotoCandidates

Score = Callable[[str, list[Any]], Floats]


def reranker_column(name: str, candidates: ArticleCandidates, order: Ints) -> Column | None:
    """The reranker's score for the leading candidates. `order` lists them all, best first."""
    query = candidates.query
    settings = query.context.recipe.rerankers[name]
    try:
        score = _reranker(query.context, settings)
    except ModelError as error:
        query.context.do_without(f"the reranker {name}", error, query.warnings)
        return None
    best = order[: settings.depth]
    texts = [_text(candidates, candidate, settings) for candidate in best.tolist()]
    scores = _scored_once(name, query, texts, score)
    return Column.for_the_best(best, scores, len(order))


def photo_scorer_column(name: str, candidates: "PhotoCandidates", order: Ints) -> Column | None:
    """The scorer's score for the leading candidates. It says nothing of a photo it cannot see."""
    query, context = candidates.query, candidates.context
    settings = context.recipe.photo_scorers[name]
    best = order[: settings.depth]
    photos = [candidates.photos[place] for place in best]
    try:
        if not any(map(context.photo_path, photos)):
            raise PhotoError("the index has no photo folder.")
        score = _photo_scorer(query, settings)
    except ModelError as error:
        context.do_without(f"the photo scorer {name}", error, query.warnings)
        return None
    except PhotoError as error:
        query.warnings.append(f"Searched without the photo scorer {name}: {error}")
        return None
    scores = _scored_once(name, query, photos, score)
    seen = ~np.isnan(scores)
    return Column.for_the_best(best[seen], scores[seen], len(order)) if seen.any() else None


def _text(candidates: ArticleCandidates, candidate: int, settings: Reranker) -> str:
    article = candidates.articles[candidate]
    if settings.reads == "article":
        return f"{article.title}\n{article.text}".strip()
    return article.titled_passages()[candidates.best_passage(candidate)]


def _scored_once(name: str, query: TextQuery, items: Sequence[Hashable], score: Score) -> Floats:
    """A search's variants mostly share their candidates, and so share the scores too."""
    shared = query.context.shared_scores
    known = {} if shared is None else shared.setdefault((name, query.text), {})
    if new := [item for item in dict.fromkeys(items) if item not in known]:
        known.update(zip(new, score(query.text, new).tolist(), strict=True))
    return np.array([known[item] for item in items])


def _reranker(context: SearchContext, settings: Reranker) -> Score:
    """The first two give a probability, which the formulas of `photos.join` can multiply by."""
    if settings.is_own:
        return _own(context, "reranker", settings)
    if settings.scorer == "cross_encoder":
        from eventa_search.models.scorers.cross_encoder import CrossEncoder

        encoder = _model(context, settings, CrossEncoder)
        return lambda query, texts: sigmoid(encoder.score(query, texts))
    if settings.scorer == "yes_no":
        from eventa_search.models.scorers.yes_no import YesNoReranker

        judge = _model(context, settings, YesNoReranker)
        asking = settings.instruction, settings.max_tokens
        return lambda query, texts: sigmoid(judge.score(query, texts, *asking))
    from eventa_search.models.scorers.late_interaction import LateInteraction

    score: Score = _model(context, settings, LateInteraction).score
    return score


def _photo_scorer(query: TextQuery, settings: PhotoScorer) -> Score:
    if settings.is_own:
        return partial(_score_files, query, _own(query.context, "photo_scorer", settings))
    from eventa_search.models.scorers.joint_embedding import PHOTO_SIDE, JointEmbedding

    model = _model(query.context, settings, JointEmbedding)

    def score(text: str, photos: list[StoredPhoto]) -> Floats:
        asked, scores = model.encode_query(text, settings.instruction), []
        for photo in photos:
            try:
                [vector] = model.recent.get([photo], encode)
            except PhotoError as error:
                query.warnings.append(f"Photo {photo.id} was not scored: {error}")
                vector = asked * np.nan
            scores.append(vector @ asked)
        return np.array(scores)

    def encode(photos: list[StoredPhoto]) -> list[Floats]:
        return [model.encode_photo(_opened(query.context, photo, PHOTO_SIDE)) for photo in photos]

    return score


def _score_files(query: TextQuery, score: Score, text: str, photos: list[StoredPhoto]) -> Floats:
    images: dict[int, Image.Image] = {}
    for place, photo in enumerate(photos):
        try:
            images[place] = _opened(query.context, photo)
        except PhotoError as error:
            query.warnings.append(f"Photo {photo.id} was not scored: {error}")
    scores = np.full(len(photos), np.nan)
    if images:
        scores[list(images)] = score(text, list(images.values()))
    return scores


def _opened(context: SearchContext, photo: StoredPhoto, size: int | None = None) -> Image.Image:
    if (path := context.photo_path(photo)) is None:
        raise PhotoError("it has no file.")
    return open_photo(path, size=size)


def _model(context: SearchContext, settings: ScorerSettings, kind: Callable[..., Any]) -> Any:
    key = (settings.scorer, settings.model)
    return context.models.get(key, lambda: kind(settings.model, context.models.runtime))


def _own(context: SearchContext, kind: str, settings: ScorerSettings) -> Score:
    name, label = settings.scorer, f"{kind.replace('_', ' ')} {settings.scorer}"
    offered = {"device": context.models.runtime.device_name}
    offered |= settings.model_dump(include={"model", "instruction"}, exclude_defaults=True)
    scorer: Any = context.models.get(
        (kind, name, *offered.items()),
        lambda: load_plugin(kind, name, settings.built_in, **offered),
    )
    if not callable(getattr(scorer, "score", None)):
        raise RecipeError(f"{label} has no method score(query, items).")

    def score(query: str, items: list[Any]) -> Floats:
        try:
            scores = np.asarray(scorer.score(query, list(items)), np.float64)
        except EventaError:
            raise
        # A user's code may fail in any way, and that must cost a batch run only one row.
        except Exception as error:
            raise ModelError(f"{label} failed: {type(error).__name__}: {error}") from error
        if scores.shape != (len(items),) or not np.isfinite(scores).all():
            raise ModelError(f"{label} must return one finite number for each of its items.")
        return scores

    return score
