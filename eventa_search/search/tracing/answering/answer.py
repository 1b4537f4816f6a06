"""From a query's candidates to its hits: one for each article, verified ones first."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from eventa_search.dates import time_span
from eventa_search.hits import Signal, SourceHit, SourceHits
from eventa_search.search.context import SearchContext
from eventa_search.search.matches import Appearance, appearance_at, photo_fields
from eventa_search.search.tracing.answering.grouping import group_copies
from eventa_search.search.tracing.answering.wording import described, summary
from eventa_search.search.tracing.candidate import Candidate
from eventa_search.search.tracing.shortlist import Shortlist
from eventa_search.search.tracing.trace import Trace

_AGREEMENT = "agreement"
# Closeness adds at most 2 to a score, and each step outweighs all that comes below it.
_SAME_STEP, _PICTURE_STEP = 3, 6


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
        groups = group_copies(trace)
        # Each picture's copies outscore the next one's, so the host of a splice is the first hit.
        proved = [
            self._uses(group.copies, lead=_PICTURE_STEP * (len(groups) - place))
            for place, group in enumerate(groups, 1)
        ]
        found = [use for uses in proved for use in uses]
        others = self._look_alikes(trace, found, k - len(found))
        rivals = _sorted_signals(trace)
        copies = [self._hits(uses, rivals) for uses in proved]
        suspects = [c for each in _with_panels(trace) for c in each.suspects(self._settings)]
        unchecked = sorted(self._hits(self._unproved(suspects, found), rivals), key=_when)
        is_alone = sum(not group.pasted for group in groups) == 1
        pictures = [
            described(group, sorted(hits, key=_when), unchecked, is_alone=is_alone)
            for group, hits in zip(groups, copies, strict=True)
        ]
        is_found = True if found else None if unchecked or self._is_blind(trace) else False
        return SourceHits(
            [*chain(*copies), *self._hits(others, rivals)][:k],
            [*self._shortlist.warnings, *self._unchecked(trace, [*found, *others][:k])],
            found=is_found,
            copies=[hit for picture in pictures for hit in picture.copies],
            unchecked=unchecked,
            pictures=pictures,
            summary=summary(is_found, pictures),
        )

    def _look_alikes(self, trace: Trace, found: list[_Use], count: int) -> list[_Use]:
        uses, depth = self._unproved(trace.candidates.values(), found), self._settings.shortlist
        # Photos that share an article give one hit between them.
        while len(uses) < count and depth < len(self._context.tables.usable_photos):
            depth = max(count, 4 * depth)
            self._shortlist.extend(trace, depth)
            uses = self._unproved(trace.candidates.values(), found)
        return uses[: max(0, count)]

    def _unproved(self, candidates: Iterable[Candidate], found: list[_Use]) -> list[_Use]:
        rows, articles = {u.candidate.row for u in found}, {u.article for u in found} - {None}
        uses = self._uses(c for c in candidates if not c.proof and c.row not in rows)
        return [use for use in uses if use.article not in articles]

    def _is_blind(self, trace: Trace) -> bool:
        """Whether so few photos could be compared that finding no copy means nothing."""
        if self._shortlist.is_partial:
            return True
        if not self._verifies:
            return bool(trace.candidates)
        wanted = [candidate for candidate in trace.candidates.values() if candidate.tried]
        return 2 * sum(candidate.is_checkable for candidate in wanted) < len(wanted)

    def _hits(self, uses: list[_Use], rivals: dict[str, list[float]]) -> list[SourceHit]:
        if not uses:
            return []
        details = photo_fields(self._context, [self._appearance(use) for use in uses])
        return [
            SourceHit(
                **fields,
                score=use.score,
                signals=self._signals(use.candidate, rivals),
                verified=self._verdict(use.candidate),
                proof=use.candidate.proof,
            )
            for use, fields in zip(uses, details, strict=True)
        ]

    def _uses(self, candidates: Iterable[Candidate], lead: float = 0) -> list[_Use]:
        links, uses = self._context.tables.links, []
        by_row = {candidate.row: candidate for candidate in candidates}
        scores = {row: lead + self._score(candidate) for row, candidate in by_row.items()}
        if not scores:
            return []
        shown = links.of_photos(np.array(list(scores), np.int64))
        for link in shown[~links.by_card[shown]]:
            row, article = int(links.photo[link]), int(links.article[link])
            uses.append(_Use(by_row[row], article, links.position[link], scores[row]))
        loose = scores.keys() - {use.candidate.row for use in uses}
        uses += [_Use(by_row[row], None, 0.0, scores[row]) for row in loose]
        best: dict[int | Candidate, _Use] = {}
        for use in sorted(uses, key=self._order):
            best.setdefault(use.candidate if use.article is None else use.article, use)
        return list(best.values())

    def _score(self, candidate: Candidate) -> float:
        if candidate.proof:
            closest = self._settings.copies == "closest"
            # A proof outweighs all that a look-alike could gather.
            ceiling = sum(self._weights.values())
            closeness = candidate.likeness + candidate.agreement if closest else 0
            return ceiling + 1 + closeness + _SAME_STEP * (not candidate.differs)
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


def _with_panels(trace: Trace) -> list[Trace]:
    return [trace, *(part for part in trace.parts if part.role == "panel")]


def _when(hit: SourceHit) -> float:
    return time_span(hit.date)[0] if hit.date else np.inf


def _signals_of(candidate: Candidate) -> dict[str, float]:
    return candidate.scores | ({_AGREEMENT: candidate.agreement} if candidate.agreement else {})


def _sorted_signals(trace: Trace) -> dict[str, list[float]]:
    scores: dict[str, list[float]] = defaultdict(list)
    proved_in_parts = (candidate for part in trace.parts for candidate in part.verified())
    for candidate in chain(trace.candidates.values(), proved_in_parts):
        for name, score in _signals_of(candidate).items():
            scores[name].append(score)
    return defaultdict(list, {name: sorted(values) for name, values in scores.items()})
