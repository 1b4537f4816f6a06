"""Putting a query's candidates through the rerankers, and verifying what they line up."""

from collections.abc import Iterable
from functools import partial

from eventa_search.models.pool import ModelPool
from eventa_search.parallel import in_threads
from eventa_search.recipes.source import SourceSettings
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.reranking.rerankers import reranker_makers
from eventa_search.search.tracing.shortlist import Shortlist
from eventa_search.search.tracing.trace import Trace
from eventa_search.search.tracing.verification import verify

# Other copies are sought among a verified photo's neighbours, until so many in a row have failed.
_LEAST_COSINE_OF_A_COPY = 0.4
_MISSES_IN_A_ROW = 3
# It is fixed, so that which photos are examined does not depend on the number of threads.
_AT_ONCE = 4


class Examiner:
    def __init__(self, settings: SourceSettings, shortlist: Shortlist, models: ModelPool) -> None:
        self._settings = settings
        self._shortlist = shortlist
        self._makers = reranker_makers(settings, models, shortlist.patch_stage)

    def settle_if_sure(self, trace: Trace) -> None:
        """The gate. A sure query stops here, unless its leader is checked and is no copy."""
        if not (self._settings.gate.enabled and trace.is_sure(self._settings)):
            return
        leaders = trace.by_likeness()[:1]
        if self._settings.verifiers and leaders:
            self._examine(trace, leaders[0], self._settings.verifiers)
            trace.settled = leaders[0].proof is not None
        else:
            trace.settled = True

    def rerank(self, trace: Trace, name: str, threads: int) -> None:
        """The leader goes first and alone. That also readies what the others share of the query."""
        gate = self._settings.gate
        seeks_proof = gate.enabled and name in self._settings.verifiers
        ranked = trace.contenders(gate) if seeks_proof else trace.by_likeness()
        ranked = ranked[: self._settings.steps[name].depth]
        turns = [ranked[n : n + _AT_ONCE] for n in range(1, len(ranked), _AT_ONCE)]
        for turn in (ranked[:1], *turns):
            in_threads(partial(self._examine, trace, names=[name]), turn, threads)
            if gate.enabled and any(candidate.proof for candidate in turn):
                trace.settled = True
                return

    def find_other_copies(self, trace: Trace) -> None:
        """Stopping at the first proof would miss an earlier use under another id."""
        for first in trace.verified()[:1]:
            # Patches run the model again, so they are used only where the query needed them.
            names = [n for n in self._settings.verifiers if n != "patches" or n in first.scores]
            near = self._shortlist.neighbours(trace, first, _LEAST_COSINE_OF_A_COPY)
            self._examine_until_misses(trace, near, names)
            self._examine_until_misses(trace, trace.rivals(first), names)

    def _examine_until_misses(
        self, trace: Trace, candidates: Iterable[Candidate], names: list[str]
    ) -> None:
        misses: set[bytes | None] = set()
        for candidate in candidates:
            self._examine(trace, candidate, names)
            candidate.resembles_a_copy = True
            if candidate.proof:
                misses.clear()
            elif candidate.is_checkable:
                misses.add(candidate.photo.digest)
            if len(misses) == _MISSES_IN_A_ROW:
                return

    def _examine(self, trace: Trace, candidate: Candidate, names: Iterable[str]) -> None:
        for twin in trace.verified():
            if twin.photo.digest == candidate.photo.digest and not candidate.proof:
                candidate.scores = twin.scores | candidate.scores
                candidate.agreement, candidate.proof = twin.agreement, twin.proof
                candidate.cutouts = twin.cutouts
        for name in filter(self._makers.__contains__, names):
            if not candidate.proof and (name, candidate.pose) not in candidate.tried:
                candidate.tried.add((name, candidate.pose))
                self._compare(trace, candidate, name)

    def _compare(self, trace: Trace, candidate: Candidate, name: str) -> None:
        if candidate.original is None:
            return
        if name not in trace.rerankers:
            trace.rerankers[name] = self._makers[name]()
        finding = trace.rerankers[name].compare(candidate.pose, candidate.original)
        candidate.scores[name] = max(finding.score, candidate.scores.get(name, 0.0))
        for guess in finding.guesses if self._settings.verify else ():
            picture = candidate.pose.picture
            verdict = verify(trace.query, picture, candidate.original, guess, candidate.file_size)
            if verdict.proof or verdict.agreement > candidate.agreement:
                candidate.agreement, candidate.proof = verdict.agreement, verdict.proof
            if verdict.proof:
                candidate.cutouts = verdict.cutouts
                return
