"""What a sentence takes for granted from the ones before it."""

import re

from eventa_search.captioning.extractive.people import NATIONALITY
from eventa_search.text.entities import Name

_CONNECTIVE = re.compile(
    r"(?:(?:But|And|Yet)(?: now| so| then)?,?|Meanwhile,?|(?:However|Still|Indeed|In fact|Moreover"
    r"|Furthermore|Nevertheless|Nonetheless|Of course|In addition|Additionally|Elsewhere|Also"
    r"|Separately|Instead|After all|Overall|Ultimately|Similarly|Likewise|Well|Plus"
    r"|What['’]s more),) +(?=\w)"
)
_FOLLOWS_ON = re.compile(
    r"^(?:So|Or|Nor|Then|Now|Not|Also|Instead|Yet|Still|Both|Neither|Each|All|Most|Many|Some|One|None"
    r"|Others?|Another|Such|Later|Earlier|Afterwards?|Next|Soon|Again|Even|Only|Just|Because|Which"
    r"|(?:More|Most) recently|Elsewhere|Back|Take|Perhaps|Luckily|Fortunately"
    r"|Unfortunately|Thankfully"
    r"|Finally|Eventually|First|Second|Third|There(?! (?:is|are|was|were|has|have|will))"
    r"|As (?:a result|such|for|well)|For (?:example|instance)|(?:By|In) (?:contrast|comparison"
    r"|response|turn|total|the (?:end|meantime))|At (?:the|one) (?:time|point))\b"
    r"|^(?:\S+ ){1,4}(?:later|earlier|on),|\b(?:also|too(?=[,.])|either\.|however|though[,.]"
    r"|instead(?! of)|meanwhile|therefore|thus|as well(?! as)|the (?:latter|former[,.]|same|other"
    r"|rest|pair|duo|trio|two|three|others)|another|similar(?:ly)?|such(?! as)|then(?!-)|there[,.]"
    r"|here|added|adds|agreed? with|agrees|echoed|replied|responded|went on|do(?:ing)? so|did so"
    r"|thinks? so|did it|at the time|the (?:visitors|hosts)|not the only|n't the only)\b"
    r"|(?:^|\b(?:of|in|on|at|to|for|with|by|from|[Aa]fter|[Bb]efore|[Dd]espite|[Ss]ince|[Dd]uring"
    r"|In|On|At|For|With|By) |, )[Tt]hat\b|\b[Tt]h(?:ese|ose(?! who))\b"
    r"|\b(?:that (?:night|day|week|year|season|time|moment)|(?:said|CNN) that (?:would|was|is))\b"
    r"|\b[Tt]his\b(?! (?:year|season|month|week|weekend|summer|winter|spring|fall|autumn|\w+day)\b)"
    r"|^(?:\S+ ){0,8}(?:it|them)[,.]|^(?:\S+ ){0,3}(?:[Tt]he|[Aa]) \d+-year-old(?! [A-Z])"
)
_AGE_OR_NATION = re.compile(rf"\b[Tt]he (?:\d+-year-old|(?:\w+ )?{NATIONALITY})\b(?! [A-Z])")
_STAND_IN = re.compile(
    rf"(?:He|She)(?= [a-z])(?! and)|(?:His|Her)(?= [a-z])"
    rf"|The (?:\d+-year-old|{NATIONALITY})(?=['’]s |, who| (?:has|had|is|was|will|won|said|\w+ed) )"
)
_BLIND = re.compile(
    r"(?:He|She|(?:\w+ t|T)hey|Their|This(?! year| week)|That|These)\b"
    r"|[A-Z][^,A-Z]+, (?:he|she)\b"
)
_HE_OR_SHE = re.compile(r"\b(?:[Hh]e|[Ss]he|[Hh]is|[Hh]er|him|himself|herself)\b")
_IT_OR_THEY = re.compile(r"\b(?:[Ii]ts?|[Tt]hey|[Tt]heir|them)\b")
_SOMEONE = re.compile(
    r"\b(?:[Aa]n?|[Oo]ne) (?:\S+ ){0,3}(?:man|woman|boy|girl|teenager|officer|driver|player)\b"
)
_DEFINITE = re.compile(
    r"(?:^|^[^,]{3,40}, )[Tt]he (?:new |latest )?([a-z][\w-]+)\b(?! (?:\S+ )?of\b)"
)
_DOCUMENT = re.compile(
    r"\b[Tt]he (statement|report|study|letter|video|post|interview|incident|company|group|agency"
    r"|organi[sz]ation|project|move|decision|case|deal|attack|event|tournament|couple|court|film"
    r"|match|game|race|club|team|side|win|victory|defeat|result|goal|ruling|trial|crash|meeting|vote"
    r"|bill|law|plan|program|documentary|book|show|protest|ceremony|festival|award|competition"
    r"|franchise|series|ship|home|children|parents|family|victim|suspect|run|fight|role|issue)\b"
    r"(?! (?:of|to|that|[A-Z]))"
)
_BARE = re.compile(
    r"\bthe (?!world|year|season|week|past|future|country|time|sport|end)([a-z]{3,})(?=[,.]|['’]s)"
)
_WORDS_BEFORE_AN_ANTECEDENT = 5


def without_connective(sentence: str) -> str:
    """ "But the vote failed" is as true, alone, as "The vote failed"."""
    connective = _CONNECTIVE.match(sentence)
    if connective is None:
        return sentence
    rest = sentence[connective.end() :]
    return rest[0].upper() + rest[1:]


def opening_stand_in(sentence: str) -> re.Match[str] | None:
    """The "He" or "The 24-year-old" that a sentence opens with in place of a name."""
    return _STAND_IN.match(sentence)


def has_other_gender(stand_in: str, sentence: str) -> bool:
    genders = {_gender(found) for found in _HE_OR_SHE.findall(f"{stand_in} {sentence}")}
    return len(genders) > 1


def goes_on_about(stand_in: str, sentence: str) -> bool:
    """Whether the sentence may name the "He" before it, and not someone who speaks of him."""
    is_report = re.search(r"\b(?:said|says|told|tells|according)\b", sentence, re.IGNORECASE)
    agrees = _HE_OR_SHE.search(sentence) and not has_other_gender(stand_in, sentence)
    return bool(agrees and not is_report)


def _gender(pronoun: str) -> str:
    return "she" if pronoun.lower() in ("she", "her", "herself") else "he"


def opens_blind(sentence: str, names: list[Name]) -> bool:
    """Whether even a story's first sentence would leave a reader asking who or what is meant."""
    is_nameless = not names and _HE_OR_SHE.search(sentence) and not _SOMEONE.search(sentence)
    return bool(is_nameless or _BLIND.match(sentence) or _STAND_IN.match(sentence))


def leans_on_previous(sentence: str, people: list[Name], names: list[Name]) -> bool:
    """Whether the sentence makes sense only straight after the one before it."""
    own_words = re.sub(r'"[^"]*"|“[^”]*”', lambda quote: "Q" * len(quote[0]), sentence)
    if _FOLLOWS_ON.search(own_words):
        return True
    someone = _SOMEONE.search(sentence)
    subjects = [name.start for name in people] + ([someone.start()] if someone else [])
    subjects += [name.start for name in names if " " in name.text and name.start < 40]
    for pattern in (_HE_OR_SHE, _AGE_OR_NATION):
        if (found := pattern.search(sentence)) and not any(at < found.start() for at in subjects):
            return True
    found = _IT_OR_THEY.search(sentence)
    if found is None:
        return False
    before = sentence[: found.start()]
    is_owner = found[0] in ("its", "their") and any(name.start < len(before) for name in names)
    opens_clause = before.endswith((", ", ", as ", ", but ", ", and ")) and before.count(",") == 1
    return opens_clause or (not is_owner and len(before.split()) < _WORDS_BEFORE_AN_ANTECEDENT)


def assumed_nouns(sentence: str) -> set[str]:
    """Nouns that come with "the", as if already mentioned: the "ruling" of "The ruling means"."""
    return {*_DEFINITE.findall(sentence), *_DOCUMENT.findall(sentence), *_BARE.findall(sentence)}
