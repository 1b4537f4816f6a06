import pytest

from eventa_search.captioning.extractive.dating import with_absolute_dates

WEDNESDAY = "2017-06-14"


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("The dam broke on Tuesday.", "The dam broke on June 13, 2017."),
        ("Police said Wednesday it will open.", "Police said on June 14, 2017, it will open."),
        ("It will open on Friday night.", "It will open on the night of June 16, 2017."),
        ("On Monday, the dam broke.", "On June 12, 2017, the dam broke."),
        ("She won Sunday's race.", "She won the June 11, 2017 race."),
        ("It has been shut since Monday.", "It has been shut since June 12, 2017."),
        ("The dam broke yesterday.", "The dam broke on June 13, 2017."),
        ("She resigned today.", "She resigned on June 14, 2017."),
        ("For us, Tuesday was hard.", "For us, June 13, 2017, was hard."),
        ("It was built last year.", "It was built in 2016."),
        ("She won this year's cup.", "She won the 2017 cup."),
        ("It was shut earlier this month.", "It was shut earlier in June 2017."),
        ("The dam broke on June 2.", "The dam broke on June 2, 2017."),
        ("It began on June 5 last year.", "It began on June 5, 2016."),
        ("The dam broke on Friday 2 June.", "The dam broke on Friday 2 June 2017."),
        # Each of these could be on either side of the story.
        ("She faces Calder on Sunday.", "She faces Calder."),
        ("They agreed to meet on Friday.", "They agreed to meet."),
        ("They would not say on Monday who won.", "They would not say who won."),
        (
            "She said her crew sail in the final on Saturday.",
            "She said her crew sail in the final.",
        ),
        ("It was moved on Monday to Friday.", "It was moved on June 12, 2017, to Friday."),
        ("The dam broke early on Thursday.", "The dam broke."),
    ],
)
def test_a_relative_date_is_resolved_or_dropped(written, printed):
    assert with_absolute_dates(written, WEDNESDAY) == printed


@pytest.mark.parametrize(
    "sentence",
    [
        "Shops were full on Black Friday.",
        "She told the Sunday Times and USA Today.",
        "They met every Monday.",
        "He had views more liberal than those that many of the governments of Europe hold today.",
        "It was his last year in office.",
        '"We lost on Tuesday," she said.',
        "They landed on Sunday, July 20, 1969.",
        "The Allies landed on June 20.",
        "The dam broke on February 30.",
        "In 1969, they landed on Sunday.",
        "He was killed two years ago today.",
        "It opens Monday through Friday.",
        "The road is closed until Tuesday.",
    ],
)
def test_names_habits_quotations_and_old_dates_stay(sentence):
    assert with_absolute_dates(sentence, WEDNESDAY) == sentence


@pytest.mark.parametrize("today", [None, "2017", "2017-06", "0001-01-01", "9999-12-31"])
def test_with_no_day_to_count_from_the_words_are_dropped(today):
    assert with_absolute_dates("On Tuesday, the dam broke.", today) == "The dam broke."


def test_a_captions_present_tense_is_past():
    caption = "Voss waves on Sunday."
    assert with_absolute_dates(caption, WEDNESDAY, is_past=True) == "Voss waves on June 11, 2017."
    for written, printed in [
        ("Voss waves today.", "Voss waves on June 14, 2017."),
        ("They get ready for Saturday's race.", "They get ready for the race."),
    ]:
        assert with_absolute_dates(written, WEDNESDAY, is_past=True) == printed
