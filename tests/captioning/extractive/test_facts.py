import pytest

from eventa_search.captioning.extractive.statements import Kind
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.extractive.subjects import subjects
from eventa_search.captioning.extractive.trimming import shorter_forms

LEAD = "Marta Voss said she had won the race in Port Ellery on Sunday."


def wordings(*sentences):
    story = Story("\n".join(sentences))
    return [fact for fact in story.facts() if fact.number == len(sentences) - 1]


@pytest.mark.parametrize(
    "debris",
    [
        "Boats retired as the storm hit",
        "Voss (second from the right) won the junior title in 2009.",
        "Voss poses with the trophy that she won on Sunday.",
        "Voss is soaked by a wave at the finish line.",
        "Image from the harbour camera, which recorded the finish.",
        "June 9, 2019 - Voss was declared the winner of the race.",
        "The fleet is pictured off the cape in the storm.",
        "Follow @harbourcup, where the results were posted all week.",
        "Sailor breaks old record The storm had forced twelve boats to retire.",
        "CNN's Ann Other reported from the harbour on Sunday.",
        '"The waves were as high as houses," Voss said on Sunday.',
        "We were told that the harbour would be closed all week.",
        "Could the record have fallen without the storm?",
    ],
)
def test_debris_and_speech_are_not_statements(debris):
    assert Story(f"{LEAD}\n{debris}").of_kind(Kind.STATEMENT) == [LEAD]


def test_the_middle_of_a_quotation_is_not_the_reporters_word():
    quotation = '"It was rigged. The judges were paid by the winning team. It stinks," Voss said.'
    assert Story(f"{LEAD}\n{quotation}").of_kind(Kind.STATEMENT) == [LEAD]


@pytest.mark.parametrize(
    "sentence",
    [
        "They had waited at the harbour since dawn.",
        "That was enough to break the course record.",
        "Crews also reported damage to several masts.",
        "Two days later, the fleet was back at sea.",
        "Officials said he had ignored the storm warning.",
    ],
)
def test_a_sentence_that_points_back_needs_the_one_before(sentence):
    assert {fact.leans_on_previous for fact in wordings(LEAD, sentence)} == {True}


def test_a_connective_is_dropped():
    (fact,) = wordings(LEAD, "However, twelve boats retired during the night.")
    assert (fact.text, fact.leans_on_previous) == ("Twelve boats retired during the night.", False)


def test_a_pronoun_becomes_a_name_only_when_one_person_can_be_meant():
    second = "She built the boat in a rented barn."
    alone = {fact.text for fact in wordings(LEAD, second)}
    assert "Marta Voss built the boat in a rented barn." in alone
    for lead in (
        "Marta Voss said she had beaten Ines Calder on Sunday.",
        "Marta Voss said she owed the win to a sister who stayed ashore.",
    ):
        assert {fact.text for fact in wordings(lead, second)} == {second}


@pytest.mark.parametrize(
    ("second", "first"),
    [
        ("Marta Voss has now won her first big race.", "Marta Voss built the boat in a barn."),
        ("Marta Voss said she had never met the builder.", "She built the boat in a barn."),
        ("Piet Voss has now won his first big race.", "She built the boat in a barn."),
    ],
)
def test_an_opening_pronoun_takes_the_next_name_only_if_it_must_be_hers(second, first):
    facts = Story(f"She built the boat in a barn.\n{second}").facts()
    assert [fact.text for fact in facts if fact.number == 0][-1] == first


def test_a_surname_that_two_people_share_is_never_filled_in():
    lead = "Marta Voss said she had beaten her brother Piet Voss on Sunday."
    last = "Voss said the boat had leaked all night."
    assert [fact.text for fact in wordings(lead, last)] == [last]


@pytest.mark.parametrize(
    ("sentence", "shorter"),
    [
        (
            "The fleet left the harbour at dawn on Friday, heading for the cape.",
            ["The fleet left the harbour at dawn on Friday."],
        ),
        (
            "Marta Voss, who grew up nearby, built her boat in a rented barn.",
            ["Marta Voss built her boat in a rented barn."],
        ),
        ("Racing resumed on Friday after the skipper Marta Voss, who was ill, tested clear.", []),
        ("The race would make for a fine Hollywood -- or rather Bollywood -- script.", []),
        ("The skipper was drunk when the two boats collided, according to a rival.", []),
        ("The skipper was drunk when the two boats collided -- a claim that he denies.", []),
        ("When the fleet had left the harbour at dawn on Friday, with a gale due, crews wept.", []),
        ("The crews who had left the harbour at dawn, including Voss, were rescued.", []),
    ],
)
def test_trimming_keeps_the_main_verb_and_every_attribution(sentence, shorter):
    assert shorter_forms(sentence) == shorter


def test_subjects_are_noun_phrases():
    story = Story(
        "Marta Voss won the Harbour Cup for the Bank of Ellery, she told CNN on Sunday.\n"
        "Voss beat Spanish crews and Spanish boats to the Harbour Cup, CNN was told.\n"
        "Voss said the Bank of Ellery had paid for the boat."
    )
    assert subjects(story, "Voss wins", 5) == [
        "Marta Voss",
        "the Harbour Cup",
        "the Bank of Ellery",
    ]
