"""What a check returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from eventa_search.hits import SourceHit, SourceHits

Verdict = Literal["contradicted", "consistent", "unknown"]
Aspect = Literal["when", "where", "who", "what"]


@dataclass(frozen=True)
class Finding:
    """One part of a claim, in its own words, beside the archive's.

    `quote` is None where the archive is silent. Otherwise it runs from `start` to `end` in `field`,
    which is the article's `title`, `content` or `date`, or else `photo_caption` or `photo_date`.
    """

    aspect: Aspect
    verdict: Verdict
    claim: str
    reason: str
    quote: str | None = None
    article_id: str | None = None
    field: str | None = None
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Check:
    """`source` is the verified hit that the verdict rests on, and `trace` all that was found.

    Show `notes` with the verdict: they say what limits it. `warnings` are as a search's.
    """

    verdict: Verdict
    claim: str
    source: SourceHit | None
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    trace: SourceHits = field(repr=False, compare=False)


def combined(verdicts: Iterable[Verdict]) -> Verdict:
    """One false part makes a claim false, and it holds only if every part does."""
    given = set(verdicts)
    if "contradicted" in given:
        return "contradicted"
    return "consistent" if given == {"consistent"} else "unknown"
