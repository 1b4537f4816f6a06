"""Sources, reasoning, windows and Gaussian length: the steps that the published captioners add."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np
import pytest

from eventa_search import CaptionRequest, EventaError, Evidence
from eventa_search.captioning.generative.captioner import GenerativeCaptioner
from eventa_search.captioning.normalising import Normaliser, best_selection
from eventa_search.captioning.reading.windows import with_best_windows
from eventa_search.models.chat.protocol import Reply
from eventa_search.recipes.caption import CaptionSettings
from tests.support.samples.reports import Says

TOPICS = ("flood", "boat", "mayor", "goal")
FIVE = ("summary", "questions", "entities", "description", "photo_caption")


def embed(texts):
    """Counts of `TOPICS`, so that a cosine can be worked out on paper."""
    counts = np.array([[text.lower().count(topic) for topic in TOPICS] for text in texts], float)
    return counts / np.maximum(np.linalg.norm(counts, axis=1, keepdims=True), 1)


class Numbering:
    """A chat model whose answers say which question they answer."""

    sees = False

    def __init__(self):
        self.prompts = []

    def answer(self, question):
        self.prompts.append(question.prompt)
        return Reply(f"Answer {len(self.prompts)} <is> here.")


def test_the_model_reasons_over_five_sources_and_then_writes_from_its_reasoning():
    evidence = Evidence(
        title="TITLE",
        text="The ARTICLE.",
        entities=("Marta Voss",),
        photo_caption="At the helm.",
        description="A sailor.",
    )
    settings = CaptionSettings(
        sources=FIVE, reasoning=True, generate=("summary", "questions"), instruction="Give dates."
    )
    model = Numbering()
    captioner = GenerativeCaptioner(model, settings)
    request = captioner.with_written_evidence(CaptionRequest(evidence))
    assert captioner.caption(request) == "Answer 7 <is> here."
    *research, reasoning, caption = model.prompts
    five = (
        "<source>\nNames: Marta Voss\nSummary: Answer 1 ‹is› here.\n"
        "What happened? Answer 2 ‹is› here.\nWho was involved? Answer 3 ‹is› here.\n"
        "Where and when? Answer 4 ‹is› here.\nWhy does it matter? Answer 5 ‹is› here.\n"
        "Publisher's caption for this photo: At the helm.\nWhat the photo shows: A sailor.\n"
    )
    assert all("ARTICLE" in prompt for prompt in research)
    assert reasoning.startswith(five + "</source>") and "step by step" in reasoning
    assert caption.startswith(five + "Your reasoning so far: Answer 6 ‹is› here.\n</source>")
    assert caption.endswith("Give dates.")


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "is empty"), (b"L\xe9gende", "UTF-8"), (b"{{ words + style }}", "cannot be used")],
)
def test_a_faulty_template_is_named(tmp_path, content, message):
    (tmp_path / "reasoning.txt").write_bytes(content)
    settings = CaptionSettings(prompts=str(tmp_path), reasoning=True)
    with pytest.raises(EventaError, match=f"prompt reasoning.txt .*{message}"):
        GenerativeCaptioner(Numbering(), settings).caption(CaptionRequest(Evidence()))


def test_the_best_windows_do_not_overlap_and_keep_the_articles_order():
    text = "Mayor. Boat. Mayor. Goal. Goal. Flood. Boat. Flood. Mayor."
    evidence = Evidence(title="Goal", text=text, description="A boat in a flood.")
    # Cosines to (flood + boat) / √2, by start: 1/√10, 1/√6, 0, 1/√10, 2/√6, 3/√10, 2/√6.
    best = with_best_windows(evidence, embed, count=2, size=3).passages
    assert best == ("Boat. Mayor. Goal.", "Flood. Boat. Flood.")
    by_title = with_best_windows(replace(evidence, description=None), embed, count=1, size=2)
    assert by_title.passages == ("Goal. Goal.",)
    short = with_best_windows(replace(evidence, text="Boat."), embed, count=2, size=3)
    assert short.passages == ("Boat.",)


def test_a_worthier_sentence_wins_until_the_gaussian_costs_more():
    # Ten words with the second score 1.0; sixteen with the third, 1.5 · exp(-36 / 2σ²).
    lengths, worths = [4, 6, 12], [1, 1, 5 / 3]
    assert best_selection(lengths, worths, 10, 6) == (0, 1)  # 1.5 · 0.607 = 0.91
    assert best_selection(lengths, worths, 10, 7) == (0, 2)  # 1.5 · 0.693 = 1.04


@pytest.mark.parametrize("seed", range(10))
def test_the_selection_is_the_best_of_every_subset(seed):
    rng = random.Random(seed)
    lengths, worths = (
        [rng.randint(3, 35) for _ in range(9)],
        [rng.uniform(0.1, 2) for _ in range(9)],
    )

    def score(chosen):
        words = sum(lengths[n] for n in chosen)
        return (
            sum(lengths[n] * worths[n] for n in chosen)
            / words
            * math.exp(-((words - 70) ** 2) / 72)
        )

    subsets = (
        (0, *rest) for size in range(9) for rest in itertools.combinations(range(1, 9), size)
    )
    assert best_selection(lengths, worths, 70, 6) == max(subsets, key=score)


def test_trimming_drops_the_sentence_furthest_from_the_story():
    own = ["A boat was sunk.", "A goal was scored.", "The flood was deep."]
    kept = Normaliser(embed, 1).normalised(own, Evidence(title="Flood"), 8)
    assert kept == [own[0], own[2]]


def test_enriching_adds_what_fits_the_story_and_has_not_been_said():
    facts = [
        "A flood swept through a valley town.",
        "A late goal settled a football match.",
        "A mayor blamed planners for one flood.",
    ]
    evidence = Evidence(title="Flood", text=" ".join(facts))
    own = ["A flood struck."]
    assert Normaliser(embed, 1).normalised(own, evidence, 10) == [*own, facts[2]]


def test_both_steps_serve_any_captioner_with_a_real_encoder(caption):
    says = Says("Lifeboat crews rescued sailors.")
    result = caption(captioner=says, words=60, length="gaussian", windows=1, window_sentences=1)
    assert result.text.startswith(says.text) and abs(len(result.text.split()) - 60) <= 6
    assert all(sentence.spans and not sentence.unsupported for sentence in result.sentences)
    assert says.requests[0].evidence.passages[0].startswith("Marta Voss won the Harbour Cup")
    assert (
        caption(captioner=says, style="cutline", length="gaussian").sentences[0].text == says.text
    )
