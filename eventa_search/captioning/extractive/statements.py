"""Tell an article's statements from quotations, and from the page debris left among them."""

import re
from enum import Enum

from eventa_search.text.entities import NameFinder


class Kind(Enum):
    STATEMENT = "a whole sentence in the reporter's voice"
    ASIDE = "a whole sentence that quotes someone or says 'you', and belongs only in its place"
    SPEECH = "part of a quotation, the writer's 'I', a question, or run together with debris"
    PHOTO_CAPTION = "about one of the page's photos, and we cannot tell which"
    UNSURE = "very short, verbless or in the simple present, as photo captions are"
    DEBRIS = "no sentence at all: a heading, a link or a post"


_SHORTEST, _LONGEST = 6, 60
PAST_VERB = re.compile(
    r"\b(?:was|were|had|did|said|told"
    r"|became|began|beat|bought|broke|brought|built|came|caught|chose|cut|drew|drove|fell|felt|flew"
    r"|fled|fought|found|gave|got|grew|held|hit|kept|knew|led|left|lost|made|meant|met|paid|put|ran"
    r"|rose|sank|sat|saw|sent|set|shook|shot|sold|sought|spent|spoke|spread|stood|struck|swept"
    r"|thought|threw|took|tore|underwent|went|withdrew|won|wore|wrote|agreed)\b"
    r"|(?<!\bthe )(?<!\ba )(?<!\ban )(?<!\bof )(?<!\bhis )(?<!\bher )(?<!-)"
    r"\b[a-z]+[a-df-z]ed\b(?!-| by\b)"
)
_VERB = re.compile(
    r"\b(?:is|are|has|have|will|would|can|could|may|might|must|should|does|do"
    r"|\w+n['’]t|(?:[Hh]e|[Ss]he|[Ii]t|[Tt]here|[Tt]hat|[Tt]hey)['’](?:s|re|ve|ll|d)"
    r"|say|says|tells|believes|thinks|wants|hopes|means|remains?|seems|comes|includes?)\b"
    rf"|{PAST_VERB.pattern}"
)
_ABOUT_A_PHOTO = re.compile(
    r"\b[Pp]ictured\b|\([^()]{0,40}\b(?:left|right|cent(?:er|re)|above|below|top|bottom)\)"
    r"|\((?:\d\w\w ?)?[LRC](?:-[LR])?\)"
    r"|, (?:left|right|cent(?:er|re))[,.]|\b[Ff]rom left\b|\bleft to right\b|Getty|Photograph:"
    r"|^(?:Image|Photo|Picture|Screenshot) (?:from|of)\b"
    r"|\b(?:is|are) (?:seen|shown)\b(?! as| by| to)|\b(?:[Ss]een|[Ss]hown) here\b"
    r"|\b(?:[Tt]h(?:is|ese) (?:\w+ ){0,2}|file )(?:photo|image|picture)|\bAn? (?:\w+ )?view of\b"
)
_POSED = re.compile(
    r"\b(?:celebrates|poses?|attends|speaks|holds|stands|sits|walks|waves|smiles|reacts|looks on"
    r"|lifts|kisses|hugs|embraces|greets|shakes hands|arrives|tees off|plays (?:a|his|her)|hits"
    r"|drives|rides|talks (?:to|with)|addresses|watches|gestures|competes|performs|carries|lines up"
    r"|cheers|scores|in action|protests?(?= \w+day)|(?:is|are) (?:helped|congratulated|escorted"
    r"|carried|treated|led|taken|surrounded|greeted|presented|mobbed|welcomed|displayed|challenged"
    r"|given|\w+ed by)"
    r"|(?<!to )(?:celebrate|gather|attend|stand|walk|wait|march|hold|carry|watch|sit))\b"
)
_HOUSE = re.compile(
    r"https?:|www\.|\.com/|(?<!\w)[@#]\w|[|►•©\[\]{}<>\U0001f000-\U0001faff]|\.\.\.|…"
    r"|\b[A-Z]{3,}(?: [A-Z]{2,})*: |Editor['’]s [Nn]ote|CNN['’]s \w+ \w+ (?:reported|contributed)"
    r"|\b[Tt]his (?:story|article|report|piece|commentary|newsletter|post|gallery)\b"
    r"|CNN (?:has )?(?:contacted|reached out|asked|is seeking)|\bfor comment\b"
    r"|opinions? expressed|\bshared by\b|\b[Aa]ll rights reserved|\buses cookies\b"
    r"|\b(?:video|gallery|player|map|chart|graphic|slideshow) (?:above|below|at the top)"
    r"|^(?:Watch|Read|See|Click|Follow|Visit|Listen|Scroll|Check out|Find out|Take a look|Here)\b"
    r"|^(?:How|Why|Meet|Funny|Welcome|Imagine|Picture|Ignore)\b"
    r"|^(?:\S+ ){0,3}\S+: |^(?:\S+ ){0,3}\d{4} - "
)
_GLUED = re.compile(
    r"[A-Z](?:The|According|After|While)\b|\b[A-Z]{2,}[A-Z][a-z]{3}|\b[a-z]{3,}['\"]?[A-Z]"
    r"|[a-z]{2}[.!?,]?['\"]?(?:The|In|But|It|He|She|As|At|On|After|According|While|When)\b"
    r"|[a-z]{3}[.!?][\"']?[A-Z]|[a-z]{3}[A-Z][a-z]{3,}ing\b"
    r"|[a-z\d]['\"?]? (?:(?<!Serie )A|An|The(?! [A-Z])|In|But|It|He|She|They|His|Her|This|That|As"
    r"|At|On|For|And|With|There|After|According|While|When|Although|Despite|Since|However|If|By"
    r"|Afterwards?)\b(?! [A-Z]\w+ [A-Z])"
)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_SINGLE_QUOTED = re.compile(r" '\w[^']*' ")
_PERSONAL = re.compile(r"\b(?:(?<!War )I|[Ww]e|[Mm]y|me|[Oo]ur|us|of you|[Ll]et['’]s)\b|[?!]")
_YOU = re.compile(r"\b[Yy]our?\b")
_ENDS = re.compile(r"""[.!?。！？]["”’')]{0,2}$""")
_LONGEST_QUOTED_PHRASE = 12


def has_verb(text: str) -> bool:
    """Whether there is a verb of the kind that reports are written in."""
    return bool(_VERB.search(text))


def is_finished(sentence: str) -> bool:
    return bool(_ENDS.search(sentence))


def as_sentence(text: str) -> str:
    return text if not text or is_finished(text) else text.rstrip(",;: ") + "."


def sort_sentences(sentences: list[str], finder: NameFinder) -> list[Kind]:
    """The kind of each sentence. A quotation may run over several."""
    kinds = [_kind(sentence, finder) for sentence in sentences]
    # Link text sets its quotations in single marks, and no photo caption comes before the lead.
    lead = next((number for number, kind in enumerate(kinds) if kind is not Kind.DEBRIS), 0)
    for number, sentence in enumerate(sentences):
        if number > lead and kinds[number] is Kind.STATEMENT and _SINGLE_QUOTED.search(sentence):
            kinds[number] = Kind.SPEECH
        if number == lead and kinds[number] is Kind.UNSURE and len(sentence.split()) >= _SHORTEST:
            kinds[number] = Kind.STATEMENT
    for number in _inside_quotations(sentences):
        kinds[number] = Kind.SPEECH
    return kinds


def _kind(sentence: str, finder: NameFinder) -> Kind:
    own_words = _QUOTED.sub("Q", sentence)
    if not is_finished(sentence) or not any(map(str.isalpha, sentence)):
        return Kind.DEBRIS
    if _ABOUT_A_PHOTO.search(own_words):
        return Kind.PHOTO_CAPTION
    if _is_speech(sentence, own_words) or _HOUSE.search(sentence) or _is_glued(own_words, finder):
        return Kind.SPEECH
    posed, verb = _POSED.search(own_words), _VERB.search(own_words)
    if posed and not (verb and verb.start() < posed.start()) and "said" not in own_words:
        return Kind.PHOTO_CAPTION
    is_whole = sentence.count("(") == sentence.count(")") and re.match(r"[^\W_a-z]", own_words)
    if not is_whole or len(sentence.split()) > _LONGEST:
        return Kind.SPEECH
    if _is_aside(sentence, own_words):
        return Kind.ASIDE if verb and len(own_words.split()) > 2 else Kind.SPEECH
    return Kind.STATEMENT if verb and len(sentence.split()) >= _SHORTEST else Kind.UNSURE


def _is_speech(sentence: str, own_words: str) -> bool:
    is_inside_out = any(quote[1] == " " for quote in _QUOTED.findall(sentence))
    return bool(is_inside_out or re.search('["“”]', own_words) or _PERSONAL.search(own_words))


def _is_aside(sentence: str, own_words: str) -> bool:
    lengths = (len(quote.split()) for quote in _QUOTED.findall(sentence))
    is_quotation = sentence[0] in '"“' or max(lengths, default=0) > _LONGEST_QUOTED_PHRASE
    return is_quotation or bool(_YOU.search(own_words))


def _is_glued(text: str, finder: NameFinder) -> bool:
    """Whether a heading or a link runs straight on into a sentence."""
    lone_capitals = re.findall(r" (?!of |for |and |the )[a-z]+'? ([A-Z][a-z]+)(?=,? [a-z])", text)
    return bool(_GLUED.search(text)) or any(map(finder.is_common, lone_capitals))


def _inside_quotations(sentences: list[str]) -> list[int]:
    """Sentences with no quotation mark of their own, between one that opens and one that closes."""
    inside: list[int] = []
    since_opening: list[int] | None = None
    for number, sentence in enumerate(sentences):
        marks = [_opens_quotation(mark) for mark in re.finditer('["“”]', sentence)]
        if marks:
            if since_opening and (not marks[0] or len(since_opening) <= 2):
                inside += since_opening
            since_opening = [] if marks[-1] else None
        elif since_opening is not None:
            since_opening.append(number)
    return inside


def _opens_quotation(mark: re.Match[str]) -> bool:
    before = mark.string[mark.start() - 1 : mark.start()]
    return mark[0] == "“" or (mark[0] == '"' and before in " (" and mark.end() < len(mark.string))
