"""A claim's findings on each of its aspects."""

import re

from eventa_search.search.checking.names import where_findings, who_findings
from eventa_search.search.checking.testimony import Testimony, words_of
from eventa_search.search.checking.verdicts import Finding
from eventa_search.search.checking.what import Entailment, read
from eventa_search.search.checking.when import when_findings
from eventa_search.text.cleaning import clean_article
from eventa_search.text.sentences import split_sentences

_ORDER = ("when", "where", "who", "what")


def judge(claim: str, testimony: Testimony, entailment: Entailment) -> list[Finding]:
    # A headline is often copied with its site's name, which the archive's own has lost.
    claim = clean_article(claim, "").title or claim
    findings = [*when_findings(claim, testimony)]
    settled = [finding.claim for finding in findings if finding.verdict == "consistent"]
    is_quoted = any(words_of(s.text) == words_of(claim) for s in testimony.statements)
    for sentence in [claim] if is_quoted else split_sentences(claim):
        reading = read(
            sentence if is_quoted else _without(settled, sentence), testimony, entailment
        )
        denial = reading.statement if reading.verdict == "contradicted" else None
        findings += where_findings(sentence, testimony)
        findings += who_findings(sentence, testimony, denial)
        findings.append(reading.finding(sentence))
    return sorted(dict.fromkeys(findings), key=lambda finding: _ORDER.index(finding.aspect))


def _without(dates: list[str], sentence: str) -> str:
    """A story seldom spells out its own date, so the model would find it silent on the whole."""
    for date in dates:
        sentence = re.sub(rf"(?<=\w)(?:,? (?:in|on)|,) {re.escape(date)}(?=[.,]|$)", "", sentence)
    return sentence
