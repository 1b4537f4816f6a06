"""A photo and a claim to a verdict: trace the photo, and hear what its uses say."""

from collections.abc import Sequence

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.errors import InputError, ModelError
from eventa_search.hits import Picture, SourceHits
from eventa_search.imaging.decode import PhotoLike, open_query
from eventa_search.models.scorers.entailment import LABELS
from eventa_search.search.checking.judging import judge
from eventa_search.search.checking.testimony import Testimony, Use
from eventa_search.search.checking.verdicts import Check, Finding, combined
from eventa_search.search.context import SearchContext
from eventa_search.search.tracing.answering.earliest import closest_copies
from eventa_search.search.tracing.pipeline import SourcePipeline
from eventa_search.text.cleaning import plain
from eventa_search.text.sentences import split_sentences

MOST_CLAIM_CHARACTERS, _MOST_SENTENCES = 2000, 20
_HITS, _MOST_USES_READ = 10, 8


def checked_claim(claim: str) -> str:
    if not isinstance(claim, str):
        raise InputError(f"a claim must be text, not {type(claim).__name__}.")
    if len(claim) > MOST_CLAIM_CHARACTERS:
        raise InputError(
            f"the claim has {len(claim):,} characters, and the limit is {MOST_CLAIM_CHARACTERS:,}."
        )
    claim = " ".join(plain(claim).split())
    if not any(map(str.isalnum, claim)):
        raise InputError("the claim is empty. Give the words that the photo is going round with.")
    if len(split_sentences(claim)) > _MOST_SENTENCES:
        raise InputError(f"the claim has more than {_MOST_SENTENCES} sentences. Check it in parts.")
    return claim


class CheckPipeline:
    def __init__(self, context: SearchContext) -> None:
        self._context = context
        self._warnings: list[str] = []

    def check(self, asked: Sequence[tuple[PhotoLike, str]]) -> list[Check]:
        traces = SourcePipeline(self._context).search([open_query(p) for p, _ in asked], _HITS)
        return list(map(self._judged, traces, (claim for _, claim in asked)))

    def _judged(self, trace: SourceHits, claim: str) -> Check:
        if trace.earliest is None:
            note = "No verdict is given on a photo that was not verified."
            return Check("unknown", claim, None, (), (note,), trace.warnings, trace)
        pictures = [picture for picture in trace.pictures if not picture.pasted]
        judged = [(picture, self._findings(claim, picture)) for picture in pictures]
        verdicts = [combined(f.verdict for f in findings) for _, findings in judged]
        verdict, notes = combined(verdicts), []
        decisive = pictures[verdicts.index(verdict)]
        if len(pictures) > 1:
            notes += [f"{p.label}: {each}." for p, each in zip(pictures, verdicts, strict=True)]
        if trace.differs and verdict == "consistent":
            verdict = "unknown"
            notes.append("The claim fits the archive's photo, but yours differs from that.")
        elif trace.differs:
            notes.append("The findings are about the archive's photo, from which yours differs.")
        findings = tuple(dict.fromkeys(f for _, each in judged for f in each))
        source = (decisive.earliest or trace.earliest).hit
        warnings = tuple(dict.fromkeys([*trace.warnings, *self._warnings]))
        return Check(verdict, claim, source, findings, tuple(notes), warnings, trace)

    def _findings(self, claim: str, picture: Picture) -> list[Finding]:
        copies = closest_copies(picture.copies)
        # Any use may hold the oldest date, but a stock photo has too many stories to read.
        uses = [
            Use(hit, self._context.article(hit.article_id).content)
            if hit.article_id and place < _MOST_USES_READ
            else Use(hit)
            for place, hit in enumerate(copies)
        ]
        return judge(claim, Testimony(uses), self._entailment) if uses else []

    def _entailment(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        try:
            model = self._context.models.entailment(self._context.recipe.entailment)
        except ModelError as error:
            self._context.do_without("the entailment model", error, self._warnings)
            return np.zeros((len(pairs), len(LABELS)), np.float32)
        return model.probabilities(pairs)
