"""With a tiny real model, which knows coloured shapes, and phrases for those."""

import shutil

import numpy as np
import pytest

from eventa_search import Article, IndexWriter, Photo, Searcher
from eventa_search.captioning.claims import claims
from eventa_search.captioning.extractive.story import Story
from eventa_search.captioning.seeing import sight, vocabulary
from eventa_search.text.entities import NameFinder
from tests.support import shapes

SHOW = Article(
    "show",
    "Town gallery opens winter exhibition",
    "The town gallery opened its winter exhibition with works by local painters.\n"
    "Curators who had worked all night with three ladders and a borrowed drill in the cold of the "
    "entrance hall at last hung a red circle.\n"
    "Children from a nearby school, whose teacher had brought them by bus for an afternoon of "
    "drawing on the stairs, said they liked a blue stripe.\n"
    "A collector from overseas, who had come to buy landscapes for a new hotel beside the "
    "harbour, paid thousands of pounds for a green circle.",
    images=[Photo("red", caption="Curators were proud.")],
)


@pytest.fixture(autouse=True)
def _phrases_of_shapes(monkeypatch, request):
    if "real_phrases" not in request.node.name:
        known = tuple(f"a {colour} {shape}" for colour, shape in shapes.KINDS)
        others = {"scenes": (shapes.FILLER,), "people": (shapes.FILLER.lower(),)}
        phrases = {"graphics": known, **others}
        monkeypatch.setattr(vocabulary, "phrases", lambda group: phrases.get(group, ("{} again",)))
        monkeypatch.setattr(sight, "LEAST_LEAD", 1.0)


@pytest.fixture(scope="module")
def index(tmp_path_factory, tiny_clip):
    folder = tmp_path_factory.mktemp("shapes")
    (folder / "photos").mkdir()
    shapes.draw("red", "circle").save(folder / "photos/red.png")
    model = shutil.copytree(tiny_clip.removeprefix("local-dir:"), folder / "model")
    recipe = folder / "recipe.toml"
    recipe.write_text(f'extends = "default"\n[stages.clip]\nmodel = "local-dir:{model}"\n')
    with IndexWriter(folder / "index", recipe=recipe, stages=["bm25", "clip"]) as writer:
        writer.add([SHOW], images=folder / "photos")
    return folder / "index"


@pytest.fixture(scope="module")
def searcher(index):
    with Searcher(index) as searcher:
        yield searcher


@pytest.mark.parametrize("kind", [("blue", "stripe"), ("green", "circle")])
def test_the_photo_gives_the_opening_and_chooses_the_sentences(searcher, kind):
    seen = "a {} {}.".format(*kind)
    # There is room for either shape's sentence, trimmed, and not for both.
    result = searcher.caption_article("show", shapes.draw(*kind), trust=True, words=30)
    assert result.text.startswith(f"The image shows {seen} The town gallery opened")
    assert result.text.endswith(seen) and result.warnings == ()


def test_alt_text_says_only_what_is_visible(searcher):
    alt = searcher.caption_article("show", shapes.draw("blue", "stripe"), trust=True, style="alt")
    assert (alt.text, alt.warnings) == ("A blue stripe.", ())
    assert "poor alt text" in searcher.caption_article("show", style="alt").warnings[0]


def test_looking_can_be_turned_off(index):
    with Searcher(index, settings={"caption.look": False}) as searcher:
        result = searcher.caption_article("show", shapes.draw("blue", "stripe"), trust=True)
        assert result.text == searcher.caption_article("show").text


def test_a_lost_model_costs_only_the_look(index):
    model = (index.parent / "model").rename(index.parent / "away")
    try:
        with Searcher(index) as searcher:
            result = searcher.caption_article("show", shapes.draw("blue", "stripe"), trust=True)
    finally:
        model.rename(index.parent / "model")
    assert result.text.startswith("The town gallery opened")
    assert result.warnings[0].startswith("Captioned without looking at the photo: model")


def test_the_phrases_are_encoded_once_and_again_if_their_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    calls = []

    def encode(texts):
        calls.append(texts)
        return np.full((len(texts), 4), 0.5, np.float32)

    def encodings(probe):
        calls.clear()
        vocabulary.Vocabulary.encoded(encode, np.array([probe]), "")
        return len(calls)

    assert (encodings(1), encodings(1), encodings(2)) == (1, 0, 1)
    for file in tmp_path.rglob("*.npy"):
        file.write_bytes(file.read_bytes()[:150])
    assert (encodings(1), encodings(1)) == (1, 0)


def test_the_real_phrases_have_no_name_or_number():
    groups = ("people", "scenes", "graphics", "media", "clothes", "places", "backdrops")
    texts = [f"It shows {phrase}." for group in groups for phrase in vocabulary.phrases(group)]
    assert len(texts) > 500
    assert [text for text in texts if claims(text, NameFinder([]))] == []


def test_a_model_that_knows_faces_is_given_no_name_to_match():
    text = "Chancellor Angela Quill met Marta Voss in Port Ellery. Voss said she was glad."
    story = Story(text)
    assert [story.people.unnamed(sentence) for sentence in story.sentences] == [
        "a person met a person in Port Ellery.",
        "a person said she was glad.",
    ]
