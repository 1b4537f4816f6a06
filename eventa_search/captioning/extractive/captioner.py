"""The default captioner. It needs no model: it frames and orders the article's own facts."""

from collections.abc import Iterator
from dataclasses import replace

from eventa_search.captioning import frames
from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive.salience import Salience
from eventa_search.captioning.extractive.selection import Selector
from eventa_search.captioning.extractive.statements import Kind, as_sentence
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.extractive.subjects import subjects
from eventa_search.captioning.extractive.verbatim import verbatim_caption
from eventa_search.captioning.length import STYLE_SENTENCES, Length, sentences_that_fit
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.text.ngrams import FUNCTION_WORDS, count_words, lower_tokens
from eventa_search.text.sentences import split_sentences

_MOST_SUBJECTS = 3
_FEWEST_STATEMENTS_READ = 25
_WORDS_A_STATEMENT_READ = 6
# A frame may take this share of a story's words, and what is said of the photo this share.
_FRAME_SHARE, _PHOTO_SHARE = 0.4, 0.6
# A story that holds together at this share of its length is better than a full one that wanders.
_ENOUGH = 0.6


class ExtractiveCaptioner:
    def caption(self, request: CaptionRequest) -> str:
        if request.evidence.language != "english":
            return verbatim_caption(request)
        if request.style == "alt":
            return _alt(request.evidence, request.words)
        enough = _ENOUGH * request.words if request.style == "story" else 1
        drafts = []
        for text in _attempts(request):
            if count_words(text) >= enough:
                return text
            drafts.append(text)
        return max(drafts, key=count_words) or _alt(request.evidence, request.words)


def _attempts(request: CaptionRequest) -> Iterator[str]:
    """Captions under ever looser rules."""
    story = Story(request.evidence.text)
    yield _written(request, story, may_digress=False)
    yield _written(request, story, may_digress=True)
    yield _written(request, Story(request.evidence.text, lenient=True), may_digress=True)


def _written(request: CaptionRequest, story: Story, *, may_digress: bool) -> str:
    evidence, is_story = request.evidence, request.style == "story"
    seen = _about_the_photo(evidence, round(_PHOTO_SHARE * request.words), request.style)
    room = min(_FRAME_SHARE * request.words, request.words - count_words(" ".join(seen)))
    wordings = _frames(evidence, story, room) if is_story else [""]
    openings = [" ".join(filter(None, [*seen, frame])) for frame in wordings]
    near = _near_the_photo(evidence, story)
    limit = max(_FEWEST_STATEMENTS_READ, request.words // _WORDS_A_STATEMENT_READ)
    facts = [
        fact
        for fact in story.facts(limit if is_story else 2, near)
        if not _repeats(fact.text, seen)
    ]
    if may_digress:
        facts = [replace(fact, assumed_nouns=frozenset(), topics=None) for fact in facts]
    selector = Selector(facts, Salience(story, evidence.title), story.people, openings, near)
    most = len(facts) if is_story else STYLE_SENTENCES["cutline"] - len(seen)
    return selector.write(Length(request.words, fills=is_story), most) or openings[0]


def _about_the_photo(evidence: Evidence, words: int, style: str) -> list[str]:
    """Only the publisher's caption, or a description made from the photo, says what is in it."""
    sentences = split_sentences(as_sentence(evidence.photo_caption or ""))
    sentences += split_sentences(as_sentence(evidence.description or ""))
    kept = sentences[: sentences_that_fit(sentences, words, style)]
    is_dated = evidence.photo_date is None or evidence.photo_date[:4] in " ".join(kept)
    return kept if is_dated or style != "story" else [*kept, frames.photo_date_sentence(evidence)]


def _near_the_photo(evidence: Evidence, story: Story) -> set[int]:
    """The statements of the passages that fit the photo, or those of them most like its caption."""
    about = set(lower_tokens(evidence.photo_caption or "")) - FUNCTION_WORDS
    shared = {
        number: len(about.intersection(lower_tokens(sentence)))
        for number, sentence in enumerate(story.sentences)
        if story.kinds[number] is Kind.STATEMENT
        and any(sentence in passage for passage in evidence.passages)
    }
    return {number for number, count in shared.items() if 2 * count >= max(shared.values())}


def _frames(evidence: Evidence, story: Story, room: float) -> list[str]:
    if evidence.article_id is None:
        return ["" if evidence.photo_caption or evidence.description else frames.NO_ARTICLE]
    names = subjects(story, evidence.title, _MOST_SUBJECTS)
    lead = "".join(story.of_kind(Kind.STATEMENT, Kind.ASIDE, Kind.SPEECH)[:1])
    # A story that opens on an anecdote needs its headline to say what happened.
    says_who = bool(names) and names[0].split()[-1] in lead and lead in (evidence.summary or "")
    wordings = (
        frames.story_frame(evidence, names[:count], headline=headline)
        for headline in ((True, False) if says_who else (True,))
        for count in range(len(names), -1, -1)
        if count or headline or not names
    )
    fitting = [text for text in wordings if count_words(text) <= room]
    return list(dict.fromkeys(fitting)) or [""]


def _repeats(fact: str, said: list[str]) -> bool:
    return any(fact.rstrip(".") in sentence or sentence.rstrip(".") in fact for sentence in said)


def _alt(evidence: Evidence, words: int) -> str:
    if visible := evidence.description or evidence.photo_caption:
        return as_sentence(split_sentences(visible)[0])
    if evidence.article_id is None:
        return frames.NO_ARTICLE
    names = subjects(Story(evidence.text), evidence.title, 2)
    headlined = frames.alt_frame(evidence, [], headline=True)
    if evidence.title and count_words(headlined) <= words:
        return headlined
    return frames.alt_frame(evidence, names, headline=False)
