"""Photo to source: a shortlist from several views, then proof, with a gate between the steps."""

from collections.abc import Iterator, Sequence
from functools import partial

from PIL import Image

from eventa_search.arrays import Mask
from eventa_search.hits import SourceHits
from eventa_search.parallel import in_threads
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.answer import Answers
from eventa_search.search.tracing.examination import Examiner
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.serial_blas import serial_blas
from eventa_search.search.tracing.shortlist import Shortlist
from eventa_search.search.tracing.trace import Trace


class SourcePipeline:
    """`allowed` narrows the search to some of the photo rows."""

    def __init__(self, context: SearchContext, allowed: Mask | None = None) -> None:
        self._settings = context.recipe.source
        usable = context.tables.usable_photos
        self._shortlist = Shortlist(context, usable if allowed is None else usable & allowed)
        self._examiner = Examiner(self._settings, self._shortlist, context.models)
        self.answers = Answers(context, self._shortlist)

    def search(self, images: Sequence[Image.Image], k: int) -> list[SourceHits]:
        traces = [Trace(QueryPhoto(image)) for image in images]
        for _ in self.steps(traces):
            pass
        return [self.answers.hits(trace, k) for trace in traces]

    def steps(self, traces: Sequence[Trace]) -> Iterator[str]:
        """Take the queries through the recipe, pausing to name each step once it is done."""
        with serial_blas:
            for views in self._settings.views:
                self._shortlist.add_views(_open(traces), views)
                yield f"views: {', '.join(views)}"
                in_threads(self._examiner.settle_if_sure, _open(traces))
                yield "gate"
            for name in self._settings.steps:
                in_threads(partial(self._examiner.rerank, name=name), _open(traces))
                yield name
            in_threads(self._examiner.find_other_copies, traces)
            yield "other copies"


def _open(traces: Sequence[Trace]) -> list[Trace]:
    return [trace for trace in traces if not trace.settled]
