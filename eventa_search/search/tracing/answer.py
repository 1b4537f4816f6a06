"""From a query's candidates to its hits: one for each article, verified ones first."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from eventa_search.dates import time_span
from eventa_search.hits import Signal, SourceHit, SourceHits
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Appearance, appearance_at, photo_fields
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.earliest import earliest_use
from eventa_search.search.tracing.shortlist import Shortlist
from eventa_search.search.tracing.trace import Trace

_AGREEMENT = "agreement"


@dataclass(frozen=True)
class _Use:
    """A photo in an article, which is a row, or in none."""

    candidate: Candidate
    article: int | None
    position: float
    score: float


class Answers:
    def __init__(self, context: SearchContext, shortlist: Shortlist) -> None:
        self._context = context
        self._settings = context.recipe.source
        self._shortlist = shortlist
        steps = {name: step.weight for name, step in self._settings.steps.items()}
        self._weights = {**shortlist.shares, **steps, _AGREEMENT: 1.0}
        self._verifies = bool(self._settings.verifiers)

    def hits(self, trace: Trace, k: int) -> SourceHits:
        uses, depth = self._uses(trace, trace.candidates.values()), self._settings.shortlist
        # Photos that share an article give one hit between them.
        while len(uses) < k and depth < len(self._context.tables.usable_photos):
            depth = max(k, 4 * depth)
            self._shortlist.extend(trace, depth)
            uses = self._uses(trace, trace.candidates.values())
        proved = [use for use in uses if use.candidate.proof]
        settled = {use.article for use in proved} - {None}
        suspects = self._uses(trace, trace.suspects(self._settings))
        hits = self._hits(trace, uses[: max(k, len(proved))])
        copies = sorted(hits[: len(proved)], key=_when)
        unchecked = sorted(
            self._hits(trace, [use for use in suspects if use.article not in settled]), key=_when
        )
        return SourceHits(
            hits[:k],
            [*self._shortlist.warnings, *self._unchecked(trace, uses[:k])],
            found=True if copies else None if unchecked or self._is_blind(trace) else False,
            copies=copies,
            unchecked=unchecked,
            earliest=earliest_use(copies, unchecked),
        )

    def _is_blind(self, trace: Trace) -> bool:
        """Whether so few photos could be compared that finding no copy means nothing."""
        if not self._verifies:
            return bool(trace.candidates)
        wanted = [candidate for candidate in trace.candidates.values() if candidate.tried]
        return 2 * sum(candidate.is_checkable for candidate in wanted) < len(wanted)

    def _hits(self, trace: Trace, uses: list[_Use]) -> list[SourceHit]:
        if not uses:
            return []
        rivals = _sorted_signals(trace)
        described = photo_fields(self._context, [self._appearance(use) for use in uses])
        return [
            SourceHit(
                **fields,
                score=use.score,
                signals=self._signals(use.candidate, rivals),
                verified=self._verdict(use.candidate),
                proof=use.candidate.proof,
            )
            for use, fields in zip(uses, described, strict=True)
        ]

    def _uses(self, trace: Trace, candidates: Iterable[Candidate]) -> list[_Use]:
        links, uses = self._context.tables.links, []
        scores = {candidate.row: self._score(candidate) for candidate in candidates}
        if not scores:
            return []
        shown = links.of_photos(np.array(list(scores), np.int64))
        for link in shown[~links.by_card[shown]]:
            row, article = int(links.photo[link]), int(links.article[link])
            uses.append(_Use(trace.candidates[row], article, links.position[link], scores[row]))
        loose = scores.keys() - {use.candidate.row for use in uses}
        uses += [_Use(trace.candidates[row], None, 0.0, scores[row]) for row in loose]
        best: dict[int | Candidate, _Use] = {}
        for use in sorted(uses, key=self._order):
            best.setdefault(use.candidate if use.article is None else use.article, use)
        return list(best.values())

    def _score(self, candidate: Candidate) -> float:
        if candidate.proof:
            closest = self._settings.copies == "closest"
            # A proof outweighs all that a look-alike could gather.
            ceiling = sum(self._weights.values())
            return ceiling + 1 + (candidate.likeness + candidate.agreement if closest else 0)
        added = (self._weights[name] * score for name, score in _signals_of(candidate).items())
        return round(sum(added), 5)

    def _order(self, use: _Use) -> tuple[float, float, float, str]:
        articles, candidate = self._context.tables.articles, use.candidate
        closeness = candidate.likeness + candidate.agreement
        if use.article is None:
            return -use.score, np.inf, -closeness, candidate.photo.id
        when = float(np.nan_to_num(articles.earliest[use.article], nan=np.inf))
        return -use.score, when, -closeness, articles.ids[use.article]

    def _appearance(self, use: _Use) -> Appearance:
        if use.article is None:
            return Appearance(use.candidate.photo)
        return appearance_at(self._context.tables, use.candidate.photo, use.article, use.position)

    def _verdict(self, candidate: Candidate) -> bool | None:
        if candidate.proof:
            return True
        return False if self._verifies and candidate.is_checkable else None

    def _signals(self, candidate: Candidate, rivals: dict[str, list[float]]) -> dict[str, Signal]:
        return {
            name: Signal(
                rank=1 + len(rivals[name]) - bisect_right(rivals[name], score),
                score=score,
                contribution=0.0 if candidate.proof else self._weights[name] * score,
            )
            for name, score in _signals_of(candidate).items()
        }

    def _unchecked(self, trace: Trace, listed: list[_Use]) -> list[str]:
        wanted = [use.candidate for use in listed] + [c for c in trace.by_likeness() if c.tried]
        lost = [c for c in wanted if self._verifies and self._verdict(c) is None]
        if not lost:
            return []
        folder = self._context.photo_root or lost[0].photo.root
        return [
            f"Could not verify against archive photos that are missing from {folder}, or have "
            "changed. If the folder has moved, name it with --images (in Python, images=)."
        ]


def _when(hit: SourceHit) -> float:
    return time_span(hit.date)[0] if hit.date else np.inf


def _signals_of(candidate: Candidate) -> dict[str, float]:
    return candidate.scores | ({_AGREEMENT: candidate.agreement} if candidate.agreement else {})


def _sorted_signals(trace: Trace) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = {}
    for candidate in trace.candidates.values():
        for name, score in _signals_of(candidate).items():
            scores.setdefault(name, []).append(score)
    return {name: sorted(values) for name, values in scores.items()}
