"""Text to terms, by one of Lucene's analysers, as indexing does it."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from eventa_search.index.lucene.jvm import call, java, lucene
from eventa_search.recipes.analysers import ENGLISH, LANGUAGE_ANALYSERS, NEUTRAL
from eventa_search.recipes.stages import AttentionStage, LuceneStage
from eventa_search.text.folding import folded
from eventa_search.text.respelling import respelled

# Lucene's tokeniser would keep "l'élection" in one piece.
_APOSTROPHES = str.maketrans("'’", "  ")
# Every analyser leaves a number as one term, and no text can hold one that is not known.
_BETWEEN_WORDS = str(10**17 + secrets.randbelow(10**17))


@dataclass(frozen=True)
class Analyser:
    """A recipe's `analyser`. With `respells`, a word's usual spellings all give the same terms."""

    name: str = ENGLISH
    respells: bool = True

    @classmethod
    def of(cls, stage: LuceneStage | AttentionStage) -> "Analyser":
        """What a stage's new files are written with. Raw text is analysed as Pyserini does it."""
        if isinstance(stage, AttentionStage):
            return cls()
        return cls(stage.analyser, respells=stage.text != "raw")


def analyse(texts: Sequence[str], analyser: Analyser) -> list[list[str]]:
    """Each text's terms: in lower case and, in a named language, stemmed and less stop words."""
    return call(lambda: [_terms(prepared(text, analyser), analyser.name) for text in texts])


def analyse_each(words: Sequence[str], analyser: Analyser) -> list[list[str]]:
    """As `analyse`, but in one call across the bridge, which suits many single words."""
    [terms] = analyse([f" {_BETWEEN_WORDS} ".join(words)], analyser)
    return [some.split() for some in " ".join(terms).split(_BETWEEN_WORDS)] if words else []


def prepared(text: str, analyser: Analyser) -> str:
    """What Lucene is given. Accents go before stemming, so both spellings get one stem."""
    if analyser.respells:
        text = respelled(text, english=analyser.name == ENGLISH)
    elif analyser.name != ENGLISH:
        text = folded(text)
    return text.translate(_APOSTROPHES) if analyser.name == NEUTRAL else text


@cache
def lucene_analyser(analyser: str) -> Any:
    """The Java object. Only a job may ask for one."""
    if analyser == ENGLISH:
        return java("io.anserini.analysis.DefaultEnglishAnalyzer").newDefaultInstance()
    if analyser == NEUTRAL:
        # It splits at Unicode's word boundaries, and pairs characters in scripts with no spaces.
        return lucene("analysis.cjk.CJKAnalyzer")(lucene("analysis.CharArraySet").EMPTY_SET)
    return lucene(f"analysis.{LANGUAGE_ANALYSERS[analyser]}.{analyser.title()}Analyzer")()


def _terms(text: str, analyser: str) -> list[str]:
    terms = java("io.anserini.analysis.AnalyzerUtils").analyze(lucene_analyser(analyser), text)
    # One string crosses the bridge far faster than a list does. No term holds ", ".
    listed = terms.toString()[1:-1]
    return listed.split(", ") if listed else []
