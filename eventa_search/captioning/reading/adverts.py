"""What a publisher says of itself around a story: adverts, appeals and notes to the reader."""

import re

from eventa_search.text.sentences import sentence_spans
from eventa_search.text.ungluing import unglue

# Bullet points, editors' notes and adverts come before the dateline, and the story after it.
_PREAMBLE = re.compile(
    r"\s*(?:(?:Story highlights|Editor['’]s [Nn]ote).{0,1500}?(?=\(CNN ?\w*\))"
    r"|.{40,400}?(?=\(CNN ?\w*\)(?: ?(?:--?|[–—]))? ?[^\sa-z,.;]))",
    re.DOTALL,
)
_ADVERT = re.compile(
    r"(?:^|\b(?:[Yy]ou can|[Pp]lease) )(?:[Ss]ign(?:ing)?[ -]up|[Ss]ubscribe)\b"
    r"|\bby signing up (?:here|now|(?:for|to) (?:our|the (?:\S+ ){0,4}newsletter))\b"
    r"|\b(?:[Oo]ur|[Tt]his|(?:CNN|Guardian|week)['’]s) (?:\S+ ){0,5}newsletters?\b"
    r"|\b(?:to|in) (?:your|thousands of) inbox|^A version of this (?:story|article)\b"
    r"|^(?:Get|Join|Receive|Download|Try|Support|Donate|Become)\b.{0,80}"
    r"\b(?:newsletters?|e-?mails?|app|podcast|journalism|subscri\w+|member\w*)\b"
)
_CUES = re.compile(r"ign(?:ing)?[ -]up|ubscri|newsletter|inbox|version of this|mail|app\b|journali")
# The sentences that go on to sell what an advert has named.
_PITCH = re.compile(
    r"(?:Explore|Get|Discover|Join|Stay|Enjoy|Receive|Learn|Never miss|Don['’]t miss|Catch up"
    r"|Look out|Find out|Start|Keep up|Unsubscribe|It['’]s free|It is free)\b"
    r"|.*\b(?:[Yy]our?|[Ww]e|[Oo]ur)\b"
)
_MOST_PITCH = 2


def after_preamble(content: str) -> str:
    preamble = _PREAMBLE.match(content)
    return content[preamble.end() :] if preamble else content


def without_adverts(text: str) -> str:
    """An advert goes with its pitch, which alone would read like news. Quotations stay."""
    if not _CUES.search(text):
        return text
    given, text = text, unglue(text)
    pieces, done, pitch_left = [], 0, 0
    for start, end in sentence_spans(text):
        sentence = text[start:end]
        is_quoted = sentence[0] in '"“'
        if not is_quoted and _ADVERT.search(sentence):
            pitch_left = _MOST_PITCH
        elif pitch_left and not is_quoted and _PITCH.match(sentence):
            pitch_left -= 1
        else:
            pitch_left = 0
            continue
        pieces.append(text[done:start])
        done = end
    return "\n".join([*pieces, text[done:]]) if pieces else given
