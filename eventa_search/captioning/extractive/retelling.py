"""Retell a caption of the page in the past tense, as a fact that claims nothing of any one photo.

"Voss (left) celebrates on the quay" says what is pictured. "Voss celebrated on the quay" does not.
"""

import re

from eventa_search.captioning.extractive.statements import PAST_VERB
from eventa_search.text.ngrams import word_set

# Only what a camera can catch. "Uses" or "works" may tell of what is always so.
_REGULAR = word_set(
    """acknowledge address announce applaud approach arrive attend battle board carry celebrate
    challenge chant chase chat cheer clap clash climb comfort compete congratulate cross dance
    deliver demonstrate depart detain disembark display dive embrace enter escort examine gather
    gesture greet guard hug inspect jump kick kiss lift line listen look march mourn participate
    patrol pause perform play pose pray prepare present protest queue race raise rally react rescue
    sail salute score search shout show sign smile survey tackle talk tee testify tour train unveil
    visit vote wait walk watch wave welcome"""
)
_DOUBLED = word_set("chat clap hug patrol")
_IRREGULAR = dict(
    pair.split(":")
    for pair in """cast:cast catch:caught drive:drove fight:fought flee:fled fly:flew hit:hit
    hold:held lay:laid lead:led leave:left light:lit meet:met ride:rode shake:shook sing:sang
    sit:sat speak:spoke stand:stood swim:swam take:took throw:threw wear:wore win:won""".split()
)
_WHERE_IN_THE_PHOTO = re.compile(
    r" \((?:(?:far|front|back|top|bottom|second|third|\d\w\w|from|on|the|pictured) ?)*"
    r"(?:left|right|cent(?:er|re)|middle|[LRC])\)|, (?:left|right|cent(?:er|re)),"
)
_STILL_OF_THE_PHOTO = re.compile(
    r"\b(?:[Pp]ictured|photo(?:graph)?|image|picture|view|here|above|below|from left|to right"
    r"|foreground|background|Getty|[Tt]h(?:is|ese)|I|[Ww]e|[Yy]ou)\b|[():?!|]|, (?:left|right)\b"
    r"| (?:is|are|has|have|will|can|does|do|which|who|what|each|every|usually|often)\b|['’]re\b"
    r"|^(?:But|And|Although|Now|It|Everything)\b|[;–—]|--"
)
_PASSIVE = re.compile(
    r" (is|are)(?= (?:arrested|carried|congratulated|detained|escorted|greeted|helped|led|mobbed"
    r"|presented|seen|surrounded|taken|treated|welcomed)\b(?! as))"
)
_ONE = r"[A-Z][\w'’.-]*,?|s?he|it|\w*(?:man|er|or|ist|ant|ent|ian|boy|girl|child|fan|crowd|team)"
_SEVERAL = (
    r"[A-Za-z]{2,}[^s'’ ]s,?|[Pp]eople|[Pp]olice|\w*[Mm]en|[Cc]hildren|they|and(?: [A-Z]\w+)+,?"
)
_CLAUSE = re.compile(r"\b(?=(?:as|while|after|before|when|where|and) )")
_UNTURNED = re.compile(
    r"\b(?:s?he|it) [a-z]+[^s ]s\b(?<! was)|\bthey (?!\w+ed\b|were\b)"
    r"|(?:\b[A-Z]\w+|,| and) [a-z]+[^sa ]s (?:the|an?|to|his|her|its)\b"
    r"|\b(?:team|side) (?!\w+ed |won |lost |beat |against |during |after )[a-z]{5,} (?:an?|the)\b"
)
_SHORTEST, _LONGEST = 7, 36


def retold(caption: str) -> str | None:
    """None unless every verb can be turned, and nothing else points at the photo."""
    text = _WHERE_IN_THE_PHOTO.sub("", caption)
    text = _PASSIVE.sub(lambda found: " was" if found[1] == "is" else " were", text)
    is_plain = _SHORTEST <= len(text.split()) <= _LONGEST and re.match(r"[A-Z].* [A-Z]", text)
    if not is_plain or _STILL_OF_THE_PHOTO.search(text):
        return None
    turned = _turned(text)
    if turned is None or _UNTURNED.search(turned) or turned.count('"') % 2:
        return None
    return turned


def _turned(text: str) -> str | None:
    """The first verb after a subject, and then each one that opens a further clause."""
    has_verb = False
    may_have_verb = True
    pieces, done = [], 0
    for word in re.finditer(r"(?<= )[a-z]+(?=[ ,.])(?! of | were )", text):
        before = text[: word.start()]
        if _CLAUSE.match(text, word.start()):
            may_have_verb = True
        elif word[0] in ("was", "were"):
            has_verb, may_have_verb = True, False
        elif may_have_verb and (past := _past(word[0], before, has_verb)):
            pieces += [text[done : word.start()], past]
            done, has_verb, may_have_verb = word.end(), True, False
        elif not has_verb and PAST_VERB.fullmatch(word[0]) and not word[0].endswith("ed"):
            return None
    return "".join([*pieces, text[done:]]) if has_verb else None


def _past(word: str, before: str, has_verb: bool) -> str | None:
    singular = re.sub(r"ies$", "y", word)
    for base in (word, singular, word[:-1], word[:-2]):
        is_inflected = base != word
        if (base in _REGULAR or base in _IRREGULAR) and (not is_inflected or word.endswith("s")):
            subject = _ONE if is_inflected else _SEVERAL
            joined = has_verb and is_inflected and before.endswith(" and ")
            if joined or re.search(rf"(?:^| )(?:{subject}) $", before):
                is_noun = re.search(r"(?:['’]s|\bas|\b[a-z]+ (?:an?|the) \S+) $", before)
                return None if is_noun and not _opens_clause(before) else _inflected(base)
    return None


def _opens_clause(before: str) -> bool:
    return bool(re.search(r"\b(?:as|while|when|where) (?:an?|the) \S+ $", before))


def _inflected(base: str) -> str:
    if base in _IRREGULAR:
        return _IRREGULAR[base]
    if base in _DOUBLED:
        return f"{base}{base[-1]}ed"
    return re.sub(r"(?<![aeiou])y$", "i", base).removesuffix("e") + "ed"
