"""A PyTerrier transformer."""

from collections.abc import Mapping, Sequence
from typing import Any

from eventa_search.adapters import needing
from eventa_search.adapters.passages import as_passage
from eventa_search.evaluation.runs.trec import strictly_falling
from eventa_search.search.searcher import Searcher

with needing("pyterrier"):
    import pandas as pd
    import pyterrier as pt

_ADDED = {"docno": "str", "score": "float64", "rank": "int64", "text": "str"}


class Retriever(pt.Transformer):
    """Turns queries into results, whose `text` suits a reranker further down the pipeline."""

    def __init__(
        self,
        searcher: Searcher,
        *,
        num_results: int = 100,
        photos: bool = False,
        filters: Mapping[str, Any] | None = None,
    ) -> None:
        self.searcher, self.num_results, self.photos = searcher, num_results, photos
        self.filters = filters or {}

    def transform(self, inp: Any) -> Any:
        pt.validate.query_frame(inp, extra_columns=["query"], context=self)
        searcher = self.searcher
        search = searcher.batch_search_images if self.photos else searcher.batch_search_articles
        asked = inp[inp["query"].astype(str).str.strip().str.len() > 0]
        found: Sequence[Any] = search([*asked["query"]], self.num_results, **self.filters)
        places, rows = [], []
        for place, hits in enumerate(found):
            passages = [as_passage(hit) for hit in hits]
            # The measures sort by score, and would break ties in their own way.
            scores = strictly_falling(passage.score for passage in passages)
            for rank, (passage, score) in enumerate(zip(passages, scores, strict=True)):
                places.append(place)
                rows.append((passage.id, score, rank + pt.model.FIRST_RANK, passage.text))
        results = pd.DataFrame(rows, columns=[*_ADDED]).astype(_ADDED)
        return asked.iloc[places].reset_index(drop=True).assign(**results)

    def __repr__(self) -> str:
        return f"eventa-search({self.searcher.path.name})"
