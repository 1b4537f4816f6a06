import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventa_search import Article, Photo
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner
from eventa_search.text.sentences import split_sentences
from tests.support.samples.reports import DEBRIS, LIFEBOAT, REGATTA, WINNER, request

LEAD = "Marta Voss won the Harbour Cup in Port Ellery on June 9, 2019"


def write(*arguments, **options):
    return ExtractiveCaptioner().caption(request(*arguments, **options))


@pytest.mark.parametrize("words", [30, 45, 60, 80, 105, 140])
def test_a_story_fills_its_length_with_clean_whole_sentences(words):
    text = write(words=words)
    assert 0.8 * words <= len(text.split()) <= words
    assert text.endswith(".")
    assert not [debris for debris in DEBRIS if debris in text]
    assert not re.search(r"\. (But|However)\b", text)
    assert text.index("Voss") == text.index("Marta Voss") + len("Marta ")


def test_a_story_whose_lead_tells_the_news_has_no_frame():
    assert write().startswith(LEAD)


def test_a_story_that_opens_on_an_anecdote_gets_its_headline_and_no_mere_speaker():
    content = (
        "Feathers lay ankle-deep on the road at dawn, Officer Franz Rock said.\n"
        "Rock said the driver had fallen asleep. Rock said that nobody was hurt."
    )
    frame = split_sentences(write(Article("a", "Chicken lorry overturns", content, "2017-07")))[0]
    assert frame == 'The image is from a July 2017 news story headlined "Chicken lorry overturns."'


def test_an_older_photo_keeps_its_own_caption_and_date():
    assert write(photo=WINNER).startswith(
        "Marta Voss at the helm during a training run. The photo is dated March 2, 2015. " + LEAD
    )


def test_a_photos_caption_or_position_draws_in_the_facts_near_it():
    assert "lifeboat" not in write(words=70).lower()
    assert "The lifeboat station was rebuilt in 2016" in write(photo=LIFEBOAT, words=70)
    top, bottom = (write(photo=Photo("p", position=at), words=70) for at in (0, 1))
    assert "parade" in bottom or "safety rules" in bottom
    assert "parade" not in top and "safety rules" not in top


def test_a_cutline_is_two_sentences_at_most():
    assert write(style="cutline", words=45).startswith(LEAD)
    first, second = split_sentences(write(photo=LIFEBOAT, style="cutline", words=45))
    assert first == LIFEBOAT.caption
    assert "lifeboat" in second.lower()


def test_alt_text_says_what_is_visible_only_when_the_publisher_did():
    assert write(photo=LIFEBOAT, style="alt", words=20) == LIFEBOAT.caption
    assert write(style="alt", words=20) == (
        "The image is from a June 2019 news story headlined "
        '"Marta Voss wins storm-hit Harbour Cup."'
    )


@pytest.mark.parametrize(
    "content",
    [
        "Le conseil municipal a fermé le vieux pont lundi. Les travaux dureront six mois.",
        "市議会は月曜日に古い橋を閉鎖した。工事は半年かかる。",
        "The old bridge closes on Monday for repairs. Buses take the ring road.",
    ],
)
def test_other_languages_and_tenses_still_give_the_articles_sentences(content):
    text = write(Article("a", "", content))
    assert all(sentence in text for sentence in split_sentences(content))


def test_an_article_with_no_text_is_captioned_from_its_title():
    assert write(replace(REGATTA, content="")).endswith('"Marta Voss wins storm-hit Harbour Cup."')


PIECES = [
    *split_sentences(request().evidence.text),
    "He",
    "But",
    '"',
    "--",
    "(",
    "\n",
    ".",
    "Ü",
    "7",
]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12).map(" ".join),
    st.text(max_size=12),
    st.sampled_from(["story", "cutline", "alt"]),
    st.integers(1, 200),
)
def test_any_article_gets_a_caption(content, title, style, words):
    assert write(Article("a", title, content), Photo("p", position=0.5), style=style, words=words)
