import pytest

from eventa_search import Article, Photo
from eventa_search.captioning.evidence import gather_evidence
from tests.support.samples.reports import REGATTA, edited

ITEMS = [
    "Amara Kip won the Lakeside Marathon in a record time. She left the other runners at 30km.",
    "Mount Sera erupted, sending ash over three villages. The volcano had been quiet since 1987.",
    "The Bank of Ellery raised interest rates for a third time. Lenders are expected to follow.",
]
ROUND_UPS = {
    "titled": ("The week in pictures", "\n".join(ITEMS)),
    "untitled": ("Notes", "\n".join(ITEMS)),
    "run together": ("Notes", " ".join(ITEMS)),
    "bulleted": ("Notes", "".join(f"• {item}" for item in ITEMS)),
    "live": ("Notes", "\n".join(f"1{n}.05am BST\n{item}" for n, item in enumerate(ITEMS))),
}


def text(article, photo, style="story"):
    return " ".join(sentence.text for sentence in edited(article, photo, style=style).sentences)


@pytest.mark.parametrize("style", ["story", "cutline"])
@pytest.mark.parametrize("form", ROUND_UPS)
def test_a_caption_keeps_to_the_photos_own_item(form, style):
    article = Article("a", *ROUND_UPS[form])
    runner = text(article, Photo("p", caption="A runner crosses the line."), style)
    assert "Amara Kip" in runner and "Sera" not in runner and article.title not in runner
    assert text(article, Photo("p", position=0.5), style) == ITEMS[1]
    assert text(article, None, style) == ITEMS[0]


def test_a_photo_that_fits_no_item_is_given_none():
    article = Article("a", *ROUND_UPS["titled"])
    assert text(article, Photo("p", caption="A cat sleeps.")) == "A cat sleeps."


def test_a_timelines_item_has_its_own_date_and_its_subject():
    timeline = (
        "Here is a look at the life of the sailor Marta Voss.\n"
        "March 3, 2011 - Launches her first boat at Port Ellery."
        "June 9, 2019 - Voss wins the Harbour Cup.2020 - A storm destroyed her barn at Cape Marrow."
    )
    article = Article("a", "Marta Voss: a life", timeline, "2021-05-06")
    assert text(article, Photo("p", caption="The first boat."), "cutline") == (
        "The first boat. On March 3, 2011, Marta Voss launches her first boat at Port Ellery."
    )


def test_a_single_story_is_not_cut_up():
    assert gather_evidence(REGATTA).item is None
