import unicodedata

import pytest

from eventa_search import Article
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.grounding import Grounds
from tests.support.samples.reports import REGATTA, WINNER, Says


def grounded(text, article=REGATTA, photo=None):
    return Grounds(gather_evidence(article, photo), article, photo).sentence(text)


def test_every_sentence_of_the_default_points_at_the_article_as_given(caption):
    result = caption()
    assert result.text == " ".join(sentence.text for sentence in result.sentences)
    assert result.warnings == ()
    for sentence in result.sentences:
        assert sentence.spans and not sentence.unsupported
        for span in sentence.spans:
            assert getattr(REGATTA, span.field)[span.start : span.end] == span.text
    assert result.sentences[0].spans[0].text.startswith("Marta Voss won the Harbour Cup")


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("Marta Voss beat the record by fourteen minutes as 12 boats retired.", ()),
        ("The report of 10 June 2019 says that Voss's boat was built in a barn.", ()),
        ("Dara Quill repaired a sail.", ()),
        ("Cheering crowds met Voss.", ()),
        ("Voss beat Jonas Reed by 15 minutes.", ("Jonas Reed", "15")),
        ("Marta Calder won.", ("Marta Calder",)),
        ("The race ended in Lisbon on Tuesday.", ("Lisbon", "Tuesday")),
        ("Voss won on June 15, 2019.", ("June 15, 2019",)),
        ("Voss won in 2018 with seven crew.", ("2018", "seven")),
        ("The prize was 14 million pounds.", ("14 million",)),
    ],
)
def test_names_numbers_and_dates_are_checked(text, lacking):
    assert grounded(text).unsupported == lacking


def test_a_photos_own_caption_and_date_are_grounds():
    text = "Voss is at the helm on a training run on March 2, 2015."
    assert grounded(text).unsupported == ("March 2, 2015",)
    assert [span.field for span in grounded(text, photo=WINNER).spans] == [
        "photo_caption",
        "photo_date",
    ]


def test_a_sentence_about_something_else_has_no_span():
    assert grounded("A dog sleeps beside an empty bowl.").spans == ()


def test_spans_survive_cleaning():
    given = unicodedata.normalize("NFD", "Zoë  Müller re\xadopened the\xa0café.")
    article = Article("a", content=f"It rained. {given} It cleared.")
    (span,) = grounded("Zoë Müller reopened the café.", article).spans
    assert span.text == given == article.content[span.start : span.end]


def test_a_name_typed_without_its_special_letters_is_supported():
    article = Article("a", content="The mayor of Łódź met Søren Straße.")
    assert not grounded("The mayor of Lodz met Soren Strasse.", article).unsupported


def test_an_unsupported_sentence_is_dropped_unless_it_is_to_be_flagged(caption):
    says = Says("Marta Voss won. Jonas Reed came fifth.")
    flagged = caption(captioner=says, unsupported="flag")
    assert flagged.text == says.text
    assert flagged.warnings == (
        "Check sentence 2: the source does not have “Jonas Reed”, “fifth”.",
    )
    assert caption(captioner=says).text == "Marta Voss won."


def test_when_every_sentence_is_dropped_the_article_speaks(caption):
    result = caption(captioner=Says("Jonas Reed won."))
    assert result.text == caption().text
    assert "extractive" in result.warnings[-1]
