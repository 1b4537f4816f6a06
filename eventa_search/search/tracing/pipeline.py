"""Photo to source: a shortlist from several views, then proof, with a gate between the steps."""

from collections.abc import Iterator, Sequence
from functools import partial

from PIL import Image

from eventa_search.arrays import Mask
from eventa_search.hits import SourceHits
from eventa_search.parallel import cpu_threads, in_threads
from eventa_search.recipes.source import ViewName
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.answering.answer import Answers
from eventa_search.search.tracing.examination import Examiner
from eventa_search.search.tracing.parts import (
    distinct_copies,
    find_donors,
    panels_of,
    pasted_parts_of,
    unmark_neighbours,
)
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
            yield from self._find(traces, self._settings.views)
            if self._settings.verifiers:
                self._find_panels(traces)
                yield "panels"
                self._find_donors(traces)
                yield "pasted parts"

    def _find(self, traces: Sequence[Trace], rounds: Sequence[Sequence[ViewName]]) -> Iterator[str]:
        for views in rounds:
            self._shortlist.add_views(_open(traces), views)
            yield f"views: {', '.join(views)}"
            in_threads(self._examiner.settle_if_sure, _open(traces))
            yield "gate"
        for name in self._settings.steps:
            threads = max(1, cpu_threads() // max(1, len(_open(traces))))
            in_threads(partial(self._examiner.rerank, name=name, threads=threads), _open(traces))
            yield name
        in_threads(self._examiner.find_other_copies, traces)
        yield "other copies"

    def _find_panels(self, traces: Sequence[Trace]) -> None:
        """A collage's pictures are seldom turned or framed again, so one round of views will do."""
        for trace, panels in zip(traces, in_threads(panels_of, traces), strict=True):
            trace.parts = panels
        for _ in self._find([p for trace in traces for p in trace.parts], self._settings.views[:1]):
            pass
        for trace in traces:
            unmark_neighbours(trace)

    def _find_donors(self, traces: Sequence[Trace]) -> None:
        def add_parts(trace: Trace) -> list[tuple[Trace, set[bytes | None]]]:
            hosts = {copy.photo.digest for copy in distinct_copies(trace)}
            pasted = pasted_parts_of(trace)
            trace.parts += pasted
            return [(part, hosts) for part in pasted]

        jobs = [job for jobs in in_threads(add_parts, traces) for job in jobs]
        self._shortlist.add_views([part for part, _ in jobs], ["whole"])
        in_threads(lambda job: find_donors(*job), jobs)


def _open(traces: Sequence[Trace]) -> list[Trace]:
    return [trace for trace in traces if not trace.settled]
