"""The people of an article, so that a caption can give a full name before a bare surname."""

import re
from collections import defaultdict
from functools import cache

from eventa_search.text.entities import Name, NameFinder, with_names
from eventa_search.text.ngrams import word_set

_ACTS_AS_A_PERSON = (
    r"\b{0},? (?:said|says|told|tells|added|wrote|explains|explained|who|\d\d,)"
    r"|\b(?:said|says) {0}\b|\b{0}\b[^A-Z]{{0,90}}\b(?:he|she|his|her|himself|herself)\b"
)
_NOT_A_PERSON = r"\b(?:[Tt]he|[Aa]n?|[Ii]n|[Aa]t) {0}\b(?!['’-]| [A-Z])"
_TITLE = re.compile(
    r"(?:Mrs?|Ms|Dr|Sir|President|Minister|Chancellor|Senator|Governor|Mayor|Judge|Professor"
    r"|General|Secretary|CEO|Director|Officer|Chief|Captain|Gov|Sen|Rep|Gen"
    r"|Mum|Mom|Dad|Mother|Father|Brother|Sister|Son|Daughter|Wife|Husband)\.?"
)
NATIONALITY = (
    r"(?:American|Argentine|Australian|Austrian|Belgian|Brazilian|Brit|Briton|Californian|Canadian"
    r"|Dane|Finn|German|Indian|Italian|Japanese|Korean|Mexican|Monegasque|Norwegian|Pole|Portuguese"
    r"|Romanian|Russian|Ukrainian|Croatian|Colombian|Egyptian|Kenyan|Nigerian"
    r"|Scot|Serb|Spaniard|Swede|Swiss|Texan|African|Zealander"
    r"|(?:English|French|Dutch|Irish|Welsh|Scots)(?:wo)?man)"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:father|mother|son|daughter|brother|sister|wife|husband|partner|friend|man|woman|boy|girl"
    r"|child|lawyer|attorney|spokes\w+|officer|victim|suspect|teammate|rival|opponent)\b"
)
_NEVER_SURNAMES = word_set(
    """Championship City Club Committee Council Cup Department House League Ministry Open Party
    Police Prix Tour United University"""
)
_UP_TO_NATIONALITY = re.compile(rf"^.*\b{NATIONALITY} ")


def is_given_name(word: str) -> bool:
    return word.lower() in _given_names()


@cache
def _given_names() -> frozenset[str]:
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return frozenset(FREQUENCY_LISTS["male_names"] + FREQUENCY_LISTS["female_names"])


class People:
    """`full_names` maps a surname to its one full form. `shared` are those with several.

    `short_forms` maps the last word of any longer name that the story gave first to that name.
    """

    def __init__(self, sentences: list[str], finder: NameFinder) -> None:
        self._finder = finder
        self.full_names: dict[str, str] = {}
        self.shared: set[str] = set()
        self.short_forms: dict[str, str] = {}
        text = " ".join(sentences)
        for surname, mentions in _by_last_word(sentences, finder).items():
            forms = sorted({name for name in mentions if _is_full(name)}, key=lambda n: (len(n), n))
            if mentions[0] in forms:
                self.short_forms[surname] = mentions[0]
            if forms and _is_person(surname, text):
                is_one_person = all(name.endswith(forms[0]) for name in forms)
                # "Ferrari" is not Enzo Ferrari in a story that used the word before naming him.
                if is_one_person and mentions[0] != surname and len(forms[0].split()) <= 4:
                    self.full_names[surname] = forms[0]
                else:
                    self.shared.add(surname)

    def mentions(self, sentence: str) -> dict[str, Name]:
        """The first mention of each person in the sentence, by surname."""
        found: dict[str, Name] = {}
        for name in self._finder.names(sentence):
            surname = name.text.split()[-1]
            if surname in self.full_names or surname in self.shared:
                found.setdefault(surname, name)
        return found

    def unexplained(self, sentence: str) -> set[str]:
        """Short forms that cannot be spelled out here, such as "Ellis" in "Ellis' side"."""
        names = {name.text for name in self._finder.names(sentence)}
        return (names & self.short_forms.keys()) - self.full_names.keys()

    def unnamed(self, text: str) -> str:
        """With "a person" for each person, so that a model that knows faces has none to match."""
        people = (name for name in self._finder.names(text) if self._is_someone(name.text))
        return with_names(text, dict.fromkeys(people, "a person"))

    def _is_someone(self, name: str) -> bool:
        *first, last = name.split()
        return last in self.full_names or last in self.shared or any(map(is_given_name, first))

    def named_in_full(self, text: str) -> frozenset[str]:
        return frozenset(surname for surname, name in self.full_names.items() if name in text)

    def only_subject(self, sentence: str) -> str | None:
        """The surname of the person whom the sentence opens with, if it has no one else in it."""
        mentions = self.mentions(sentence)
        if len(mentions) != 1 or _SOMEONE_ELSE.search(sentence):
            return None
        ((surname, name),) = mentions.items()
        is_subject = len(sentence[: name.start].split()) <= 4 and not re.match(
            r"['’]| and\b", sentence[name.end :]
        )
        others = (other for other in self._finder.names(sentence) if other.start > name.start)
        is_alone = all(_is_place_or_thing(other, sentence) for other in others)
        return surname if is_subject and is_alone and surname in self.full_names else None


def _is_place_or_thing(name: Name, sentence: str) -> bool:
    before = sentence[: name.start]
    return " " not in name.text or bool(re.search(r"\b(?:the|in|at|an?|\d{4}) $", before))


def _by_last_word(sentences: list[str], finder: NameFinder) -> dict[str, list[str]]:
    mentions = defaultdict(list)
    for name in (name for sentence in sentences for name in finder.names(sentence)):
        mentions[name.text.split()[-1]].append(_UP_TO_NATIONALITY.sub("", name.text))
    return mentions


def _is_full(name: str) -> bool:
    words = name.split()
    return len(words) > 1 and "of" not in words and not _TITLE.fullmatch(words[-2])


def _is_person(surname: str, text: str) -> bool:
    word = re.escape(surname)
    as_person = len(re.findall(_ACTS_AS_A_PERSON.format(word), text))
    as_thing = len(re.findall(_NOT_A_PERSON.format(word), text))
    return not surname.isupper() and surname not in _NEVER_SURNAMES and (as_person > 2 * as_thing)
