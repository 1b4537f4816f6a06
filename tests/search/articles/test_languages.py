import unicodedata

import pytest

from eventa_search import Article, EventaError, IndexWriter, Photo, Searcher
from eventa_search.index.lucene.analysis import Analyser, analyse
from eventa_search.recipes.analysers import LANGUAGE_ANALYSERS
from eventa_search.text.folding import folded

ARTICLES = [
    Article("fr", "Vote à Orléans", "L'élection du maire a été reportée après une inondation."),
    Article(
        "de", "Sturm in Köln", "Die Straßen der Altstadt blieben gesperrt. Häuser stürzten ein."
    ),
    Article("pl", "Pożar w Łodzi", "Strażacy gasili magazyn przez całą noc."),
    Article("ru", "Забастовка", "Рабочие завода остановили конвейер из-за ёлки."),
    Article("el", "Σεισμός", "Ισχυρός σεισμός σημειώθηκε στην Κρήτη."),
    Article("zh", "台风登陆", "台风周一在广东省沿海登陆，数千居民被疏散。"),
    Article("en", "The Who play on", "A band that will not retire."),
]


def build(folder, recipe):
    with IndexWriter(folder / "index", recipe=recipe, stages=["bm25"]) as writer:
        writer.add(ARTICLES)
    return Searcher(folder / "index")


def recipe_with(folder, analyser):
    recipe = folder / "recipe.toml"
    recipe.write_text(f'extends = "multilingual"\nstages.bm25.analyser = "{analyser}"')
    return recipe


@pytest.fixture(scope="module")
def neutral(tmp_path_factory):
    with build(tmp_path_factory.mktemp("neutral"), "multilingual") as searcher:
        yield searcher


@pytest.mark.parametrize(
    ("query", "article"),
    [
        ("election", "fr"),
        (unicodedata.normalize("NFD", "ORLÉANS"), "fr"),
        ("strassen koln", "de"),
        ("lodzi", "pl"),
        ("ЕЛКИ", "ru"),
        ("ΚΡΗΤΗ", "el"),
        ("广东", "zh"),
        ("will not", "en"),
    ],
)
def test_the_neutral_analyser_finds_a_word_however_it_is_typed(neutral, query, article):
    assert [hit.article_id for hit in neutral.search_articles(query)] == [article]


def test_a_named_analyser_stems_its_language(neutral, tmp_path):
    with build(tmp_path, recipe_with(tmp_path, "german")) as german:
        assert [hit.article_id for hit in german.search_articles("Haus")] == ["de"]
    assert not neutral.search_articles("Haus")


@pytest.mark.parametrize("stages", ["bm25", "passages"])
def test_a_caption_is_matched_by_the_recipes_analyser(tmp_path, tiny_recipe, stages):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(
        f"extends = '{tiny_recipe}'\nstages.bm25.analyser = 'neutral'\nphotos.weights.caption = 1.0"
    )
    captions = {"a": "Der Hafen", "b": "Die Straße in Köln", "c": "广东省沿海"}
    photos = [Photo(id, caption=caption) for id, caption in captions.items()]
    with IndexWriter(tmp_path / "index", recipe=recipe, stages=stages) as writer:
        writer.add([Article("story", "River", images=photos)])
    with Searcher(tmp_path / "index") as searcher:
        found = searcher.batch_search_images(["river strasse koln", "river 广东省"], 1)
    assert [hit.image_id for (hit,) in found] == ["b", "c"]
    assert all(hit.signals["caption"].score > 0 for (hit,) in found)


def test_every_named_analyser_is_in_lucene():
    assert all(analyse(["2024"], Analyser(name)) == [["2024"]] for name in LANGUAGE_ANALYSERS)


def test_an_unknown_analyser_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(EventaError, match=r"no analyser called 'de'.*german"):
        build(tmp_path, recipe_with(tmp_path, "de"))


@pytest.mark.parametrize("word", ["новый", "हिंदी", "がっこう", "한국어"])
def test_folding_keeps_marks_that_make_another_letter(word):
    assert folded(word) == word
