"""Which terms of a long BM25 query choose its candidates, and which only rescore them.

Most of the time for a query of sixty terms goes on the common ones, which say least.
"""

import math
from collections.abc import Mapping

import numpy as np

# With fewer rows than this, the whole query is quick.
FEWEST_ROWS = 30_000
_POSTINGS_A_ROW, _FEWEST_POSTINGS = 1.5, 300_000
# However common they are, the leading terms carry this share of the query's weight.
_LEAST_SHARE = 0.5


def leading_terms(
    weights: Mapping[str, float], frequencies: Mapping[str, int], rows: int
) -> set[str]:
    """The terms that tell most for the postings read. `frequencies` counts each term's rows."""
    terms = [term for term in weights if frequencies[term]]
    if not terms:
        return set()
    postings = np.array([frequencies[term] for term in terms])
    worth = np.array([weights[term] * math.log((rows + 1) / frequencies[term]) for term in terms])
    order = np.argsort(postings / worth**2, kind="stable")
    budget = max(_POSTINGS_A_ROW * rows, _FEWEST_POSTINGS)
    affordable = np.searchsorted(np.cumsum(postings[order]), budget, side="right")
    needed = np.searchsorted(np.cumsum(worth[order]), _LEAST_SHARE * worth.sum()) + 1
    return {terms[number] for number in order[: max(affordable, needed)]}
