"""The signals that rerank candidate photos, by the names that `photos.weights` uses.

Each returns None where it cannot apply.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from eventa_search.arrays import Ints
from eventa_search.errors import ModelError, PhotoError
from eventa_search.imaging.decode import open_photo
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.ranking.overlap import term_overlap
from eventa_search.ranking.position import local_match, nearness
from eventa_search.ranking.signals import Column
from eventa_search.recipes.stages import ClipStage, LuceneStage
from eventa_search.search.articles.rankers import LexicalRanker
from eventa_search.search.photos.adapters import adapter_cosines
from eventa_search.search.photos.candidates import PhotoCandidates

ARTICLE, ADAPTER, TRAINED, LIKELIHOOD = "article", "adapter", "trained", "likelihood"


def _article(candidates: PhotoCandidates) -> Column:
    column = Column.standardised(candidates.articles.scores)
    return Column(column.raw[candidates.owner], column.scaled[candidates.owner])


def _few_photos(candidates: PhotoCandidates) -> Column:
    """An article's evidence is shared among its photos."""
    bounds, rows = candidates.context.tables.links.article_bounds, candidates.article_rows
    return Column.as_is(-np.log(bounds[rows + 1] - bounds[rows]))


def _page_order(candidates: PhotoCandidates) -> Column:
    first = candidates.context.tables.links.article_bounds[candidates.article_rows]
    return Column.as_is(-np.log1p(candidates.links - first))


def _position(candidates: PhotoCandidates) -> Column | None:
    links, articles = candidates.context.tables.links, candidates.articles.candidates
    trust = np.where(
        links.stated[candidates.links], 1, candidates.context.snapshot.manifest.position_trust
    )
    if not trust.any() or not articles.passage_scores:
        return None
    raw = np.zeros(len(candidates.links))
    for owner, places in candidates.by_article():
        article, chosen = articles.articles[owner], candidates.links[places]
        weights = nearness(
            article.spans, article.body_length, links.position[chosen], links.spread[chosen]
        )
        raw[places] = local_match(weights, articles.passage_match[articles.span(owner)])
    return Column(raw, trust * raw)


def _caption(candidates: PhotoCandidates) -> Column | None:
    """The words that the query shares with the photo's own caption, keywords and credit."""
    captions = candidates.own_words
    if not any(captions):
        return None
    query, *documents = analyse([candidates.query.text, *captions], _analyser(candidates))
    return Column.standardised(term_overlap(query, documents))


def _analyser(candidates: PhotoCandidates) -> Analyser:
    """BM25's. The recipe still says what language the archive is in when BM25 is turned off."""
    if ranker := candidates.query.ranker_of(LexicalRanker):
        return ranker.analyser
    stages = candidates.context.recipe.stages_of(LuceneStage).values()
    return next(map(Analyser.of, stages), Analyser())


def _adapted(trained: bool, candidates: PhotoCandidates) -> Column | None:
    found = adapter_cosines(candidates.query, candidates.photo_rows, trained=trained)
    if found is None:
        return None
    cosines, trust = found
    return Column(cosines, trust * Column.standardised(cosines).scaled)


SCORERS: dict[str, Callable[[PhotoCandidates], Column | None]] = {
    ARTICLE: _article,
    "few_photos": _few_photos,
    "page_order": _page_order,
    "position": _position,
    "caption": _caption,
    ADAPTER: partial(_adapted, False),
    TRAINED: partial(_adapted, True),
}


def photo_columns(candidates: PhotoCandidates, names: Iterable[str]) -> dict[str, Column]:
    """Every named signal but the likelihood, which needs the others' result."""
    # An index's stored recipe may have a stage of a signal's name, and the name then means it.
    stages = candidates.context.recipe.stages_of(ClipStage)
    known = SCORERS | {name: partial(_clip, name) for name in stages}
    scorers = {name: known[name] for name in names if name in known}
    columns = {name: scorer(candidates) for name, scorer in scorers.items()}
    return {name: column for name, column in columns.items() if column is not None}


def likelihood_column(candidates: PhotoCandidates, best: Ints) -> Column | None:
    """A vision-language model's log-probability of the query, for each of the `best` photos."""
    from eventa_search.models.scorers.likelihood import CaptionLikelihood

    query, context = candidates.query, candidates.context
    name = context.recipe.photos.likelihood_model
    paths = [context.photo_path(candidates.photos[place]) for place in best]
    try:
        if None in paths:
            raise PhotoError("the index has no photo folder.")
        images = [open_photo(path) for path in paths if path]
        model = context.models.get(
            (LIKELIHOOD, name), lambda: CaptionLikelihood(name, context.models.runtime)
        )
    except ModelError as error:
        context.do_without("the caption's likelihood", error, query.warnings)
        return None
    except PhotoError as error:
        query.warnings.append(f"Searched without the caption's likelihood: {error}")
        return None
    scores = np.array([model.score(image, query.text) for image in images])
    return Column.for_the_best(best, scores, len(candidates.links))


def _clip(stage: str, candidates: PhotoCandidates) -> Column | None:
    cosines = candidates.clip.cosines(stage, candidates.query.number, candidates.photo_rows)
    return None if cosines is None else Column.standardised(cosines)
