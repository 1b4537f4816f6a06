import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eventa_search.text.cleaning import CleanArticle
from eventa_search.text.passages import article_passages, passage_spans
from eventa_search.text.sentences import split_sentences
from eventa_search.text.windows import fitting_windows

prose = st.lists(st.sampled_from(["Rain", "fell", "U.S.", "end.", "\n", "why?", "東" * 45])).map(
    " ".join
)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Gov. Lee met Dr. J. Smith on Jan. 5.", "It rained."],
        ["He left the U.S.", "The team stayed."],
        ['"Why?" she asked.', '"No idea!"', "Then it ended."],
        ["The U.S. Senate voted 3.5 times.", "2020 was long."],
        ["雨が降った。", "川が溢れた。"],
    ],
)
def test_sentences(sentences):
    joint = "" if "。" in sentences[0] else " "
    assert split_sentences(joint.join(sentences)) == sentences


def test_passages_are_whole_sentences_of_even_length():
    text = " ".join(["One two three four five."] * 9)
    lengths = [len(text[start:end].split()) for start, end in passage_spans(text, 20)]
    assert lengths == [15, 15, 15]


def test_captions_never_share_a_passage_with_the_body():
    article = CleanArticle("Title", "It rained.", ("A boat.", "A dog."))
    passages = [article.text[start:end] for start, end in article_passages(article, 100)]
    assert passages == ["It rained.", "A boat.\nA dog."]


def test_an_empty_article_has_one_passage_for_its_title():
    assert article_passages(CleanArticle("Title", ""), 100) == [(0, 0)]


@quick
@given(prose, st.integers(2, 12))
def test_passages_lose_and_repeat_nothing(text, words):
    pieces = "".join(text[start:end] for start, end in passage_spans(text, words))
    assert "".join(pieces.split()) == "".join(text.split())


@quick
@given(prose, st.integers(4, 40))
def test_windows_fit_and_hold_the_whole_text(text, room):
    def length(part):
        return len("".join(part.split()))

    windows = fitting_windows(text, length, room, most=len(text) + 1)
    assert max(map(length, windows)) <= room
    assert "".join("".join(windows).split()) == "".join(text.split())


@pytest.mark.parametrize("word", ["наводнение ", "洪水"])
def test_text_past_the_last_window_is_never_measured(word):
    measured = []
    windows = fitting_windows(
        word * 100_000, lambda part: measured.append(part) or len(part), 20, 4
    )
    assert len(windows) == 4 and sum(map(len, measured)) < 5000


@pytest.mark.parametrize(
    "sentence",
    [
        "市长今天在新建的大桥上发表了讲话。",
        "市長はニュースでこう語った。",
        "没有标点的长文",
    ],
)
def test_chinese_and_japanese_passages_are_short(sentence):
    assert max(end - start for start, end in passage_spans(sentence * 40, 50)) < 120


def test_a_quoted_chinese_name_changes_nothing():
    english = "The mayor of {} spoke on the new bridge this morning to a crowd. " * 40
    assert passage_spans(english.format(*["北京市"] * 40), 50) == passage_spans(
        english.format(*["Ulm"] * 40), 50
    )
