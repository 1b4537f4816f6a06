"""Shorter forms of a sentence that say less, but nothing different."""

import re
from collections.abc import Iterator

from eventa_search.captioning.extractive.statements import has_verb

_DASH = re.compile(r" ?(?:--|—) ?| – ")
_TAIL = re.compile(
    r", (?=(?:which|where|who|whose|with|including|after|as(?! well)|while|ahead of|despite|amid"
    r"|(?!accord|pend|assum|provid|barr|depend|noth|some|any|every|morn|even)[a-z]{3,}ing)\b)"
)
_INSERT = re.compile(
    r", (?:who|which|whose|(?<=[a-z], )(?:an?|the) |\d\d(?=,))[^,]*, (?=[a-z])(?!and |or |but )"
)
_OPENING = re.compile(r"(?:With|Having|Despite|Following|Amid|After|Speaking) [^,\d]+, (?=[A-Z])")
# A circumstance with no comma before it, unless it completes a phrase such as "two days after".
_CIRCUMSTANCE = re.compile(
    r"(?<=[\w%]) (?=(?:after|despite|amid|following|thanks to|as part of|ahead of|while"
    r"|in an? (?:bid|effort|attempt) to) )"
)
_NEEDS_ITS_END = re.compile(
    r"(?:\b(?:second|minute|hour|day|night|week|month|year|decade|point|shot|stroke|place|the|an?"
    r"|just|only|even|long|soon|well|named|look\w*|sought|go\w*|went|c[ao]m\w+|is|are|was|were"
    r"|be|been|and|or|but|that|morning|one|two|three|finished|\w+ly)s?)$|\b(?:not|no|never|if"
    r"|until|only|\w+n['’]t|first|most|\w+est|will|would|could|may|should|must|can)\b"
)
# Without these words the rest would be more certain, or more sweeping, than its source.
_QUALIFIES = re.compile(
    r"\b(?:said|says?|told|tells|according|alleg\w+|claim\w*|reported\w*|reports|believes?|argue\w*"
    r"|warn\w+|den(?:y|ies|ied|ying)|if|unless|except\w*|but|though|although|not|no|at least"
    r"|rather|maybe|perhaps|almost|nearly|albeit|at most|apparently|supposedly|so far"
    r"|excluding)\b"
)
_SUBORDINATE = re.compile(
    r"(?:When|While|After|Before|As|If|Although|Though|Since|Because|With|Despite|Once|Whether"
    r"|Having|From|Following|Given|Unlike|Like|For|To|\w+ed|\w+ing)\b"
)
_SHORTEST, _MOST_FORMS = 8, 6


def shorter_forms(sentence: str) -> list[str]:
    """Drop an aside or a closing clause, wherever what is left is plainly a whole sentence."""
    once = _cut_once(sentence)
    twice = (form for shorter in once for form in _cut_once(shorter))
    return list(dict.fromkeys([*once, *twice]))[:_MOST_FORMS]


def _cut_once(sentence: str) -> list[str]:
    return [
        kept
        for kept, dropped in _cuts(sentence)
        if not _QUALIFIES.search(dropped) and _is_balanced(dropped) and _is_whole(kept)
    ]


def _cuts(sentence: str) -> Iterator[tuple[str, str]]:
    parts = _DASH.split(sentence)
    if len(parts) == 2:
        yield parts[0].rstrip(",") + ".", parts[1]
    if (
        len(parts) == 3
        and "," not in parts[0]
        and has_verb(parts[0]) != has_verb(parts[2])
        and parts[2][:1].islower()
    ):
        yield f"{parts[0]} {parts[2]}", parts[1]
    for tail in _TAIL.finditer(sentence):
        kept = sentence[: tail.start()]
        if _resumes(sentence[tail.end() :]):
            continue
        if len(_DASH.findall(kept)) != 1 and not re.search(r"ing\b[^,]{0,20}$", kept):
            yield kept + ".", sentence[tail.end() :]
    if (opening := _OPENING.match(sentence)) and sentence.count(",") == 1:
        yield sentence[opening.end() :], opening[0]
    for tail in _CIRCUMSTANCE.finditer(sentence):
        kept, dropped = sentence[: tail.start()], sentence[tail.end() :]
        is_simple = not _DASH.search(kept) and has_verb(kept.rpartition(", ")[2])
        if is_simple and not _NEEDS_ITS_END.search(kept) and not _resumes(dropped):
            yield kept + ".", dropped
    if (insert := _INSERT.search(sentence)) and not has_verb(sentence[: insert.start()]):
        rest = sentence[insert.end() :]
        if "," not in sentence[: insert.start()] and has_verb(rest.split()[0]):
            yield f"{sentence[: insert.start()]} {rest}", insert[0]


def _resumes(tail: str) -> bool:
    """Whether the tail is only an aside, with a verb of the clause before it still to come."""
    return any(has_verb(" ".join(part.split()[:2])) for part in tail.split(", ")[1:])


def _is_balanced(text: str) -> bool:
    pairs_up = text.count("(") == text.count(")") and text.count("“") == text.count("”")
    return pairs_up and text.count('"') % 2 == 0


def _is_whole(sentence: str) -> bool:
    if len(sentence.split()) < _SHORTEST or not re.search(r"[\w%)]\.$", sentence):
        return False
    main = re.sub(r", (?:who|which|whose|where)\b[^,]*", "", sentence)
    if _SUBORDINATE.match(main):
        main = main.partition(", ")[2]
    # A verb after "who" or "that" may belong to the subject, with the main one still to come.
    return has_verb(re.split(r"\b(?:who|that|which|when|where)\b", main)[0])
