import numpy as np
import pytest

from eventa_search import PhotoHit
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.check import EntailmentSettings
from eventa_search.search.checking import testimony
from eventa_search.search.checking.judging import judge
from eventa_search.search.checking.verdicts import combined
from tests.support import hub

CAPTION = "Mayor Ann Reid rows through floodwater in Leeds, England, on 27 December 2015."
FILLER = "The committee met again and talked about the budget for a long time. " * 8
STORY = f"{FILLER}\n\nFirefighters  rescued a tabby cat from the library roof. It was unhurt."


def use(content="", *, title="", date=None, **photo):
    return testimony.Use(PhotoHit("p", None, "a", 0, title, date, None, "", {}, **photo), content)


def on(aspect, claim, *uses):
    """The rules' verdicts, under a model that has no opinion."""
    found = judge(claim, testimony.Testimony(uses), lambda pairs: np.zeros((len(pairs), 3)))
    return [finding.verdict for finding in found if finding.aspect == aspect]


@pytest.fixture(scope="module")
def model():
    hub.served(EntailmentSettings().model)
    return ModelPool("cpu").entailment(EntailmentSettings()).probabilities


@pytest.mark.parametrize(
    ("claim", "verdicts"),
    [
        ("A flood in October 2024", ["contradicted"]),
        ("A flood on 2 Jan. 2016", ["contradicted"]),
        ("A flood, 2024-10-30", ["contradicted"]),
        ("A flood on 29 December 2015", ["consistent"]),
        ("A flood on December 26th, 2015", ["consistent"]),
        ("A flood in 2015", ["consistent"]),
        ("A flood in 1998", ["unknown"]),
        ("A flood in 1998, recalled in 2024", ["unknown"]),
        ("A flood ahead of the 2016 election", []),
        ("A flood left 2020 people homeless and cost $2019", []),
        ("The Olympic site, to open in 2020", ["unknown"]),
        ("It opens in 2020", ["consistent"]),
        ("A flood in 2020", ["unknown"]),
        ("A candidate in the 2016 election drives a 2017 Ford", []),
        ("Runners at the 2016 Olympics", ["contradicted"]),
        ("A flood on 03/04/2024", ["contradicted"]),
        ("A flood on 12/01/2015", ["unknown"]),
        ("A flood hits, 2020 dead", []),
        ("A flood hits, 2020 evacuated", []),
        ("A flood forces the evacuation of 2020", []),
        ("The worst flood in 2020 years", []),
        ("A flood, worse than those in 2019", []),
        ("More than 90 die in 2019", ["contradicted"]),
        ("A flood in the winter of 2019", ["contradicted"]),
        ("This photo is not from 2025.", []),
        ("It wasn’t taken in 2015 but in 2025.", ["contradicted"]),
    ],
)
def test_a_date_is_contradicted_if_the_photo_was_published_before_it(claim, verdicts):
    assert on("when", claim, use(f"{STORY} It opens in 2020.", date="2015-12-28")) == verdicts


@pytest.mark.parametrize(
    ("claim", "known", "verdict"),
    [
        ("in 2024", use("It damaged 2024 homes.", date="2019-05-01"), "contradicted"),
        ("in 2024", use("A dam will be finished in 2024.", date="2019-05-01"), "unknown"),
        ("in 2015", use("The mayor has served since 2015.", date="2019-05-01"), "unknown"),
        ("in May 2024", use(date="2024-04-30T23:30:00Z"), "unknown"),
        ("in May 2024", use(date="2024-04-28"), "contradicted"),
        ("in May 2024", use(caption="The winner of the 2019 cup", date="2024-05-03"), "consistent"),
    ],
)
def test_only_a_date_of_the_photo_settles_the_claims(claim, known, verdict):
    assert on("when", f"Floods in Valencia {claim}", known) == [verdict]


@pytest.mark.parametrize(
    ("claimed", "given", "verdict"),
    [
        ("Paris, Texas", "Paris, France", "contradicted"),
        ("Sudan", "South Sudan", "contradicted"),
        ("Scotland", "London, England", "unknown"),
        ("Ontario", "Toronto", "unknown"),
        ("Victoria", "Melbourne", "unknown"),
        ("Kent", "Dover, England", "unknown"),
        ("China", "Hong Kong", "unknown"),
        ("Europe", "Turkey", "consistent"),
        ("Africa", "Turkey", "contradicted"),
    ],
)
def test_namesakes_and_regions(claimed, given, verdict):
    assert on("where", f"A march in {claimed}", use(caption=f"A march in {given}")) == [verdict]


def test_a_bare_name_in_the_headline_does_not_outweigh_the_captions_country():
    known = use(title="Floods hit Valencia", caption="A street in Valencia, Spain")
    assert on("where", "Floods in Valencia, Venezuela", known) != ["consistent"]
    assert on("where", "Floods in Valencia, Spain", known) == ["consistent"]


def test_a_denied_place_is_not_taken_as_given():
    assert on("where", "This photo was not taken in Paris.", use(caption=CAPTION)) == []
    known = use(caption="This flood was not in Paris but in Leeds, England.")
    assert on("where", "A flood in Paris", known) != ["consistent"]
    assert on("where", "A flood in Leeds", known) == ["consistent"]


def test_a_name_is_not_pieced_together_from_two_others():
    known = use(caption="Bram Voss speaks with Marta J. Calder")
    assert on("who", "Marta Voss speaks", known) == ["unknown"]
    assert on("who", "Marta Calder speaks", known) == ["consistent"]


def test_a_claim_that_the_archive_only_asks_or_refutes_word_for_word_is_unknown():
    claim = "The army blew up the dam."
    assert on("what", claim, use(f"{FILLER}{claim} That is false.")) == ["unknown"]
    assert on("what", claim, use(title="The army blew up the dam?")) == ["unknown"]
    assert on("what", claim, use(f"{FILLER}{claim}")) == ["consistent"]


def test_a_later_story_does_not_excuse_the_date_of_a_reused_photo():
    uses = use(STORY, date="2015-12-28"), use("A flood came in May 2024.", date="2024-05-03")
    assert on("when", "A flood in May 2024", *uses) == ["contradicted"]


@pytest.mark.parametrize(
    ("place", "verdict"),
    [
        ("Valencia", "contradicted"),
        ("Spain", "contradicted"),
        ("Plymouth, England", "contradicted"),
        ("Leeds", "consistent"),
        ("Europe", "consistent"),
        ("the UK", "consistent"),
        ("Bradford", "unknown"),
    ],
)
def test_a_place_is_contradicted_only_if_it_cannot_be_the_captions(place, verdict):
    assert on("where", f"A flood in {place}", use(caption=CAPTION)) == [verdict]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("A cat was rescued from a roof.", "consistent"),
        ("A cat was rescued from a roof on 29 June 2012.", "consistent"),
        ("Firefighters failed to rescue the tabby cat from the library roof.", "contradicted"),
        ("The rescued cat belongs to a dentist.", "unknown"),
        ("Troops enter a village in Peru in 1998.", "unknown"),
    ],
)
def test_a_story_supports_denies_or_is_silent(model, claim, verdict):
    found = judge(claim, testimony.Testimony([use(STORY, date="2012-06-30")]), model)
    assert combined(finding.verdict for finding in found) == verdict
    for finding in filter(lambda finding: finding.field == "content", found):
        assert STORY[finding.start : finding.end] == finding.quote


def test_a_headline_is_consistent_even_with_its_sites_name():
    claim, story = (
        "WHO Backs Ann Reid for 2030 - CNN",
        use(STORY, title="WHO Backs Ann Reid for 2030"),
    )
    assert on("what", claim, story) == ["consistent"]
    assert "unknown" not in on("who", claim, story)


def test_another_person_in_the_captions_place_is_contradicted(model):
    claim = "Photo shows Taylor Swift rows through floodwater in Leeds in December 2015."
    found = judge(claim, testimony.Testimony([use(caption=CAPTION)]), model)
    verdicts = {finding.aspect: finding.verdict for finding in found}
    assert verdicts == dict.fromkeys(["when", "where"], "consistent") | dict.fromkeys(
        ["who", "what"], "contradicted"
    )
    assert {(finding.field, finding.quote) for finding in found} == {("photo_caption", CAPTION)}


def test_a_debunked_claim_is_not_supported_by_being_repeated(model):
    story = use(f"{FILLER}Posts claim that a shark swam along the flooded motorway.")
    [what] = judge("A shark swam along the flooded motorway.", testimony.Testimony([story]), model)
    assert what.verdict == "unknown"
