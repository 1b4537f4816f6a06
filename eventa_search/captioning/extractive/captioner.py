"""The default captioner. It says what the photo shows, and then orders the article's own facts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from eventa_search.captioning import frames, wire
from eventa_search.captioning.evidence import Evidence
from eventa_search.captioning.extractive import photo_words
from eventa_search.captioning.extractive.salience import Salience
from eventa_search.captioning.extractive.selection import Selector
from eventa_search.captioning.extractive.statements import Kind, as_sentence
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.extractive.subjects import subjects
from eventa_search.captioning.extractive.verbatim import verbatim_caption, verbatim_story
from eventa_search.captioning.length import STYLE_SENTENCES, Length, sentences_that_fit
from eventa_search.captioning.protocol import CaptionRequest
from eventa_search.captioning.reading.stems import stems
from eventa_search.text.ngrams import count_words
from eventa_search.text.sentences import split_sentences

_MOST_SUBJECTS = 3
_FEWEST_STATEMENTS_READ = 25
_WORDS_A_STATEMENT_READ = 6
# A frame may take this share of a story's words, and what is said of the photo this share.
_FRAME_SHARE, _PHOTO_SHARE = 0.4, 0.6
# Below the first share of its length a story may digress, and below the second it may use sentences
# that could be other photos' captions.
_ENOUGH = (0.88, 0.6)
_STATEMENTS_FOR_A_CUTLINE, _SHARED_WITH_A_HEADLINE = 6, 3
# A fact with this share of its words in the caption already only says them again.
_SAID = 0.7
_NEW_IN_A_HEADLINE = 0.6
_DATED_ITEM = re.compile(r"(?:On|In|From) (?:[\w,-]+ ){0,2}\d{4}\b")


class ExtractiveCaptioner:
    def caption(self, request: CaptionRequest) -> str:
        evidence = request.evidence
        if evidence.language != "english":
            return verbatim_caption(request)
        if request.style == "alt":
            return _alt(evidence, request.words)
        if request.style == "cutline":
            return _cutline(evidence, request.words)
        seen = _about_the_photo(evidence, round(_PHOTO_SHARE * request.words))
        return continued(seen, evidence, request.words) or _alt(evidence, request.words)


def continued(said: list[str], evidence: Evidence, words: int) -> str:
    """A story that opens with these sentences, and goes on with the article's up to `words`."""
    if evidence.language != "english":
        return verbatim_story(said, evidence, words)
    drafts = []
    for story, may_digress in _attempts(evidence):
        room = min(_FRAME_SHARE * words, words - count_words(" ".join(said)))
        wordings = _frames(evidence, story, said, room)
        openings = [" ".join(filter(None, [*said, frame])) for frame in wordings]
        limit = max(_FEWEST_STATEMENTS_READ, words // _WORDS_A_STATEMENT_READ)
        selector = _selector(story, evidence, said, openings, limit, may_digress=may_digress)
        drafts.append(selector.write(Length(words)) or openings[0])
        if count_words(max(drafts, key=count_words)) >= _ENOUGH[may_digress] * words:
            break
    return max(drafts, key=count_words)


def _attempts(evidence: Evidence) -> Iterator[tuple[Story, bool]]:
    """The story under ever looser rules, and whether a caption may then digress."""
    gallery = [passage for passage in evidence.passages if passage not in evidence.text]
    read = partial(
        Story, evidence.story, today=_today(evidence), whole=evidence.item and evidence.text
    )
    story = read(gallery=gallery)
    yield story, False
    yield story, True
    yield read(lenient=True), True


def _today(evidence: Evidence) -> str | None:
    """In a timeline's item, "the next Monday" does not count from the day of publication."""
    is_dated = evidence.item and _DATED_ITEM.match(evidence.item)
    return None if is_dated else evidence.date


def _selector(
    story: Story,
    evidence: Evidence,
    said: list[str],
    openings: list[str],
    limit: int,
    *,
    may_digress: bool,
) -> Selector:
    near = _near_the_photo(evidence, story)
    facts = [fact for fact in story.facts(limit, near) if not _repeats(fact.text, said)]
    if may_digress:
        facts = [replace(fact, assumed_nouns=frozenset(), topics=None) for fact in facts]
    salience = Salience(story, evidence.title, evidence.gallery)
    return Selector(facts, salience, story.people, openings, near)


def _cutline(evidence: Evidence, words: int) -> str:
    """One sentence on the photo, and one on the news. The news comes before a mere description."""
    own = photo_words.caption_sentences(evidence)
    seen = own or [*map(frames.without_opening, photo_words.description_sentences(evidence)[:1])]
    seen = [*(photo_words.with_place_and_date(text, evidence) for text in seen[:1]), *seen[1:]]
    seen = seen[: sentences_that_fit(seen, words, "cutline")]
    headline = frames.headline_of(evidence) if evidence.verified else ""
    headlined = [*seen, headline] if headline and not _repeats(headline, seen) else seen
    for opening in [seen] if own or evidence.photo_date else [seen, []]:
        if len(opening) < STYLE_SENTENCES["cutline"] and (text := _news(opening, evidence, words)):
            # An anecdote tells a reader less than the headline does.
            is_anecdote = not (own or evidence.item) and _lacks_the_news(text, headline)
            return " ".join(headlined) if is_anecdote else text
    return " ".join(headlined) or _alt(evidence, words)


def _lacks_the_news(text: str, headline: str) -> bool:
    title = stems(headline)
    return len(title) > _SHARED_WITH_A_HEADLINE and len(title & stems(text)) <= 1


def _news(opening: list[str], evidence: Evidence, words: int) -> str:
    """The opening and the story's gist, with room for a note of the date if that is needed."""
    # The headline is safer than a sentence that could be another photo's caption.
    for story, may_digress in islice(_attempts(evidence), 2 if frames.headline_of(evidence) else 3):
        selector = _selector(
            story,
            evidence,
            opening,
            [" ".join(opening)],
            _STATEMENTS_FOR_A_CUTLINE,
            may_digress=may_digress,
        )
        start_at = _gist(evidence, story)
        most = STYLE_SENTENCES["cutline"] - len(opening)
        text = selector.write(Length(words, fills=False), most, start_at)
        if count_words(f"{text} {(note := wire.date_note(text, evidence))}") > words:
            room = Length(max(1, words - count_words(note)), fills=False)
            text = selector.write(room, most, start_at)
        if text:
            return text
    return ""


def _gist(evidence: Evidence, story: Story) -> set[int]:
    """The statements that tell the news, as the headline does, and not an opening anecdote.

    Or those near the photo, if its own caption has nothing in common with them.
    """
    title = stems(frames.headline_of(evidence)) if evidence.item is None else frozenset()
    first = story.numbers(Kind.STATEMENT)[:_STATEMENTS_FOR_A_CUTLINE]
    gist = [n for n in first if len(title & stems(story.sentences[n])) >= _SHARED_WITH_A_HEADLINE]
    gist = first[:1] if gist[:1] in (first[:1], []) else gist
    own = stems(evidence.photo_caption or "")
    is_apart = own and not any(own & stems(story.sentences[n]) for n in [*first[:1], *gist])
    return (_near_the_photo(evidence, story) if is_apart else None) or set(gist)


def _about_the_photo(evidence: Evidence, words: int) -> list[str]:
    """Only the publisher's caption, or a description made from the photo, says what is in it."""
    sentences = photo_words.caption_sentences(evidence)
    sentences += photo_words.description_sentences(evidence)
    kept = sentences[: sentences_that_fit(sentences, words, "story")]
    is_dated = evidence.photo_date is None or evidence.photo_date[:4] in " ".join(kept)
    return kept if is_dated else [*kept, frames.photo_date_sentence(evidence)]


def _near_the_photo(evidence: Evidence, story: Story) -> set[int]:
    """The sentences of the passages that fit the photo, or those of them most like its caption."""
    about = stems(evidence.photo_caption or "")
    shared = {
        number: len(about & stems(sentence))
        for number, sentence in enumerate(story.sentences)
        if story.kinds[number] in (Kind.STATEMENT, Kind.PHOTO_CAPTION, Kind.UNSURE)
        and any(sentence in passage for passage in evidence.passages)
    }
    return {number for number, count in shared.items() if 2 * count >= max(shared.values())}


def _frames(evidence: Evidence, story: Story, said: list[str], room: float) -> list[str]:
    if evidence.article_id is None:
        return [""]
    title = stems(frames.headline_of(evidence))
    lead = "".join(story.of_kind(Kind.STATEMENT, Kind.ASIDE, Kind.SPEECH)[:1])
    # A story that opens on an anecdote needs its headline to say what happened.
    is_news = len(title - stems(" ".join([*said, lead]))) > _NEW_IN_A_HEADLINE * len(title)
    if evidence.verified and not is_news:
        return [""]
    names = subjects(story, evidence.title, _MOST_SUBJECTS) if title else []
    wordings = (
        frames.story_frame(evidence, names[:count], headline=True)
        for count in range(len(names), -1, -1)
    )
    return list(dict.fromkeys(text for text in wordings if count_words(text) <= room)) or [""]


def _repeats(fact: str, said: list[str]) -> bool:
    own = stems(fact)
    return any(
        sentence.rstrip(".") in fact or len(own & stems(sentence)) > _SAID * len(own)
        for sentence in said
    )


def _alt(evidence: Evidence, words: int) -> str:
    """With nothing known of what is visible, it can only say where the image is from."""
    if visible := evidence.alt_text or evidence.description:
        return frames.without_opening(split_sentences(as_sentence(visible))[0])
    if own := photo_words.caption_sentences(evidence):
        return own[0]
    if not evidence.verified or evidence.article_id is None:
        return ""
    headlined = frames.story_frame(evidence, [], headline=True)
    if frames.headline_of(evidence) and count_words(headlined) <= words:
        return headlined
    names = subjects(Story(evidence.story), evidence.title, 2)
    return frames.story_frame(evidence, names, headline=False)
