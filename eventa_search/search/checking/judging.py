"""A claim's findings on each of its aspects."""

from eventa_search.search.checking.names import where_findings, who_findings
from eventa_search.search.checking.testimony import Testimony, words_of
from eventa_search.search.checking.verdicts import Finding
from eventa_search.search.checking.what import Entailment, read
from eventa_search.search.checking.when import when_findings
from eventa_search.text.sentences import split_sentences

_ORDER = ("when", "where", "who", "what")


def judge(claim: str, testimony: Testimony, entailment: Entailment) -> list[Finding]:
    findings = [*when_findings(claim, testimony)]
    is_quoted = any(words_of(s.text) == words_of(claim) for s in testimony.statements)
    for sentence in [claim] if is_quoted else split_sentences(claim):
        reading = read(sentence, testimony, entailment)
        denial = reading.statement if reading.verdict == "contradicted" else None
        findings += where_findings(sentence, testimony)
        findings += who_findings(sentence, testimony, denial)
        findings.append(reading.finding(sentence))
    return sorted(dict.fromkeys(findings), key=lambda finding: _ORDER.index(finding.aspect))
