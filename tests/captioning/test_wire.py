from dataclasses import replace

import pytest

from eventa_search import Article, Photo
from tests.support.samples.reports import REGATTA, WINNER, Says, edited

NEWS = "Marta Voss won the Harbour Cup in Port Ellery"


def cutline(photo, article=REGATTA, **options):
    result = edited(article, photo, style="cutline", **{"words": 45} | options)
    assert result.warnings == ()
    return " ".join(sentence.text for sentence in result.sentences)


def test_a_cutline_has_the_place_one_absolute_date_and_the_credit():
    said = {"credit": "Harbour Press", "creator": "Ann Lee", "place": "Cape Marrow, England"}
    assert cutline(Photo("p", caption="Voss lifts the cup on Sunday", metadata=said)) == (
        f"Voss lifts the cup in Cape Marrow, England, on June 9, 2019. {NEWS}, beating the course "
        "record by 14 minutes. (Ann Lee/Harbour Press)"
    )


def test_an_older_photo_has_its_own_date_and_its_weekday_is_not_the_storys():
    old = replace(WINNER, caption="Marta Voss trains on Tuesday.")
    assert cutline(old).startswith(
        f"Marta Voss trains, in a file photo from March 2, 2015. {NEWS} on June 9, 2019"
    )
    assert cutline(replace(old, caption=None)).endswith("File photo from March 2, 2015.")


def test_the_storys_year_does_not_date_an_older_photo_of_that_year():
    assert cutline(Photo("p", date="2019-01-05")).endswith("File photo from January 5, 2019.")


def test_a_file_photo_is_labelled_even_if_its_caption_has_a_year():
    old = Photo("p", caption="Voss lifts the 2017 cup", date="2017-06-10")
    assert cutline(old).endswith("File photo from June 10, 2017.")


def test_an_event_that_the_caption_recalls_does_not_take_the_photos_place_and_date():
    said = {"caption": "Voss, seen here, was arrested.", "metadata": {"place": "Cape Marrow"}}
    text = cutline(Photo("p", date="2019-06-10", **said))
    assert text.startswith(said["caption"]) and text.endswith("Photo dated June 10, 2019.")


def test_an_undated_article_loses_its_weekday():
    text = cutline(None, replace(REGATTA, date=None))
    assert text.startswith(NEWS) and "Sunday" not in text


def test_the_day_of_publication_is_not_passed_off_as_the_events():
    article = Article("a", "Bridge", "The council has closed the old bridge.", "2020-02-03")
    assert cutline(None, article) == f"{article.content} Published February 3, 2020."


def test_a_credit_that_the_caption_has_is_not_repeated():
    photo = Photo("p", caption="Voss waves. (Ann Lee/AP)", metadata={"credit": "AP"})
    assert cutline(photo).startswith(f"Voss waves. {NEWS}") and cutline(photo).count("AP") == 1
    assert cutline(replace(photo, metadata={})).endswith("(Ann Lee/AP)")
    assert cutline(photo, captioner=Says("Voss waves. (Ann Lee/AP)")).count("AP") == 1
    assert cutline(replace(photo, caption="Voss holds a map")).endswith("(AP)")


@pytest.mark.parametrize("words", [20, 25, 30, 35, 45])
@pytest.mark.parametrize("captioner", [None, Says("Voss won the cup. Calder finished second.")])
def test_the_date_and_credit_count_towards_the_length(captioner, words):
    photo = Photo("p", caption="Voss on the quay", metadata={"credit": "Harbour Press"})
    text = cutline(photo, captioner=captioner, words=words)
    assert "2019" in text and text.endswith("(Harbour Press)") and len(text.split()) <= words
