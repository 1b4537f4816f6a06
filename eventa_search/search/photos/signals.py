"""The signals that rerank candidate photos. `recipes.ranking.PHOTO_SIGNALS` names them.

Each returns None where it cannot apply.
"""

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.index.manifest import Adapter
from eventa_search.ranking.overlap import term_overlap
from eventa_search.ranking.position import local_match, nearness
from eventa_search.ranking.signals import Column
from eventa_search.recipes.stages import LuceneStage
from eventa_search.search.articles.readings import LexicalReading
from eventa_search.search.photos.adapters import adapter_cosines, reading_for, sentence_mean
from eventa_search.search.photos.candidates import PhotoCandidates

ARTICLE, ADAPTER, TRAINED = "article", "adapter", "trained"


def article(candidates: PhotoCandidates) -> Column:
    column = Column.standardised(candidates.articles.scores)
    return Column(column.raw[candidates.owner], column.scaled[candidates.owner])


def few_photos(candidates: PhotoCandidates) -> Column:
    """An article's evidence is shared among its photos."""
    bounds, rows = candidates.tables.links.article_bounds, candidates.article_rows
    return Column.as_is(-np.log(bounds[rows + 1] - bounds[rows]))


def position(candidates: PhotoCandidates) -> Column | None:
    links, articles = candidates.tables.links, candidates.articles.candidates
    trust = np.where(links.stated[candidates.links], 1, candidates.context.position_trust)
    if not trust.any() or not articles.passage_scores:
        return None
    raw = np.zeros(len(candidates.links))
    for owner, places in candidates.by_article():
        story, chosen = articles.articles[owner], candidates.links[places]
        weights = nearness(
            story.spans, story.body_length, links.position[chosen], links.spread[chosen]
        )
        raw[places] = local_match(weights, articles.passage_match[articles.span(owner)])
    return Column(raw, trust * raw)


def caption(candidates: PhotoCandidates) -> Column | None:
    """The words that the query shares with the photo's own caption, keywords and credit."""
    captions = candidates.own_words
    if not any(captions):
        return None
    query, *documents = analyse([candidates.query.text, *captions], _analyser(candidates))
    return Column.standardised(term_overlap(query, documents))


def _analyser(candidates: PhotoCandidates) -> Analyser:
    """BM25's. The recipe still says what language the archive is in when BM25 is turned off."""
    if words := candidates.query.reading(LexicalReading):
        return words.index.analyser
    stages = candidates.context.recipe.stages_of(LuceneStage).values()
    return next(map(Analyser.of, stages), Analyser())


def adapter(candidates: PhotoCandidates) -> Column | None:
    """It stands in for a `clip` stage. Beside one, it would only blur that stage's order."""
    fitted = None if candidates.pixels else candidates.context.snapshot.manifest.adapter
    if fitted and fitted.trust and (meaning := reading_for(candidates.query, fitted)):
        return _adapted(candidates, fitted, meaning.vector)
    return None


def trained(candidates: PhotoCandidates) -> Column | None:
    fitted = candidates.context.snapshot.manifest.trained_adapter
    mean = sentence_mean(candidates.context, candidates.query) if fitted and fitted.trust else None
    return None if fitted is None or mean is None else _adapted(candidates, fitted, mean)


def _adapted(candidates: PhotoCandidates, fitted: Adapter, text: Floats) -> Column:
    cosines = adapter_cosines(candidates.context.snapshot, fitted, text, candidates.photo_rows)
    return Column(cosines, fitted.trust * Column.standardised(cosines).scaled)
