import pytest

from eventa_search import Searcher
from eventa_search.recipes.check import EntailmentSettings
from tests.support.hub import served
from tests.support.samples.reports import Says

TRUE = "Marta Voss trailed Ines Calder for two days."
SWAPPED = "Ines Calder trailed Marta Voss for two days."
REPLACED = "Ines Calder built her boat in a rented barn."
VISUAL = "Marta Voss stands on the deck in a yellow jacket."


@pytest.fixture(scope="module")
def searcher(regatta_index):
    served(EntailmentSettings().model)
    with Searcher(regatta_index, settings={"caption.unsupported": "flag"}) as searcher:
        yield searcher


def test_the_right_names_in_a_false_relation_are_flagged(searcher):
    says = Says(" ".join([TRUE, SWAPPED, REPLACED, VISUAL]))
    result = searcher.caption_article("regatta", captioner=says)
    assert [sentence.distorted for sentence in result.sentences] == [False, True, True, False]
    assert result.sentences[2].unsupported == ("Ines Calder",)
    assert result.warnings[1] == (
        "Check sentence 3: the source does not seem to say this of “Ines Calder”."
    )


def test_without_the_model_the_words_are_still_checked(regatta_index, tmp_path):
    with Searcher(regatta_index, settings={"entailment.model": str(tmp_path)}) as searcher:
        assert searcher.caption_article("regatta").warnings == ()
        result = searcher.caption_article("regatta", captioner=Says(f"{SWAPPED} Jonas Reed won."))
    assert result.text == SWAPPED
    assert "not meaning" in result.warnings[0] and "Jonas Reed" in result.warnings[1]
