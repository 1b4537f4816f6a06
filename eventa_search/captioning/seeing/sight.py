"""One photo as a `clip` model sees it: how well a text fits it, and a phrase for what it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from eventa_search.arrays import Floats
from eventa_search.captioning.reading.stems import stems
from eventa_search.captioning.seeing.vocabulary import Detail, Encode, Subject, Vocabulary

# These are in standard deviations of the photo's cosines with the subjects, so that they suit any
# model. A subject must stand out from the rest. A detail must stand out from the next of its kind,
# and must better the phrase.
LEAST_LEAD, _LEAST_MARGIN, _LEAST_GAIN = 2.5, 0.65, 0.5
# What a subject gains if the article has all its words.
_BY_THE_ARTICLE = 0.5
_DETAILS: dict[Subject, tuple[Detail, ...]] = {
    "people": ("clothes", "places", "backdrops"),
    "scenes": ("backdrops",),
    "graphics": (),
}
_SUBJECTS_AS_HINTS = 5
_CAN_BE_DRESSED = re.compile(r"an? (?:\w+ )?(?:man|woman|boy|girl)(?: \w+ing)?")


@dataclass(frozen=True)
class Sight:
    """`photo` is a unit vector in the space of `encode`."""

    photo: Floats
    encode: Encode
    vocabulary: Vocabulary

    def cosines(self, texts: Sequence[str]) -> Floats:
        return self.encode(texts) @ self.photo

    @cached_property
    def subjects(self) -> str:
        """The likeliest few, as words to look for in an article."""
        ranked = sorted(self._leads, key=lambda subject: -self._leads[subject])
        return " ".join(phrase for _, phrase in ranked[:_SUBJECTS_AS_HINTS])

    def description(self, article: str = "") -> str | None:
        """Such as "a crowd waving flags at night". None if no phrase stands out."""
        known = stems(article)

        def worth(subject: tuple[Subject, str]) -> float:
            own = stems(subject[1])
            return self._leads[subject] + _BY_THE_ARTICLE * len(own & known) / max(len(own), 1)

        group, phrase = max(self._leads, key=worth)
        if self._leads[group, phrase] < LEAST_LEAD:
            return None
        return phrase if group == "graphics" else self._with_details(group, phrase)

    def _with_details(self, group: Subject, phrase: str) -> str:
        """The likeliest detail of each kind is tried, and kept if the whole then fits better."""
        kinds: tuple[Detail, ...] = ("media", *_DETAILS[group])
        tried = {kind: detail for kind in kinds if (detail := self._detail(kind, phrase))}
        if not tried:
            return phrase
        plain, *cosines = self.cosines([phrase, *(d.format(phrase) for d in tried.values())])
        gains = dict(zip(tried, (np.array(cosines) - plain) / self._spread, strict=True))
        good = sorted((k for k in tried if gains[k] >= _LEAST_GAIN), key=lambda k: -gains[k])
        # More than one guess at clothes or setting is more likely to be wrong than to help.
        for kind in [*[k for k in good if k != "media"][:1], *(k for k in good if k == "media")]:
            phrase = tried[kind].format(phrase)
        return phrase

    def _detail(self, kind: Detail, phrase: str) -> str | None:
        cosines = self.vocabulary.cosines(kind, self.photo)
        best, second = sorted(cosines, key=lambda detail: -cosines[detail])[:2]
        is_clear = cosines[best] - cosines[second] >= _LEAST_MARGIN * self._spread
        can_have_it = kind != "clothes" or _CAN_BE_DRESSED.fullmatch(phrase)
        return best if is_clear and can_have_it and not stems(best) & stems(phrase) else None

    @cached_property
    def _subject_cosines(self) -> dict[tuple[Subject, str], float]:
        return {
            (group, phrase): cosine
            for group in get_args(Subject)
            for phrase, cosine in self.vocabulary.cosines(group, self.photo).items()
        }

    @cached_property
    def _spread(self) -> float:
        return float(np.std([*self._subject_cosines.values()])) or 1.0

    @cached_property
    def _leads(self) -> dict[tuple[Subject, str], float]:
        mean = float(np.mean([*self._subject_cosines.values()]))
        return {key: (value - mean) / self._spread for key, value in self._subject_cosines.items()}
