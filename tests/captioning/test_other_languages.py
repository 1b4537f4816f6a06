import pytest

from eventa_search import Article, CaptionRequest, IndexWriter, Photo, Searcher
from eventa_search.captioning.editing import Editor
from eventa_search.captioning.evidence import gather_evidence
from eventa_search.captioning.extractive.captioner import ExtractiveCaptioner
from eventa_search.captioning.generative.captioner import GenerativeCaptioner
from eventa_search.captioning.grounding import Grounds
from eventa_search.models.chat.protocol import Reply
from eventa_search.recipes.caption import CaptionSettings
from tests.support.samples.reports import Says

# For each language: a headline, a line that is no sentence, the gap between sentences, sentences.
REPORTS = {
    "de": (
        "Hochwasser in Ellerbach",
        "Von Jana Roth",
        " ",
        [
            "Am 3. Mai ist die Eller in Ellerbach über die Ufer getreten.",
            "Laut Prof. Dr. Karin Vogt wurden ca. 1.200 Häuser bzw. Höfe geräumt.",
            "„So etwas gab es nie. Wir stehen vor dem Nichts“, sagte ein Anwohner.",
            "Die Feuerwehr war die ganze Nacht im Einsatz.",
        ],
    ),
    "es": (
        "El río inunda Valdemora",
        "Por Ana Ruiz",
        " ",
        [
            "El río se desbordó el martes en Valdemora, según la Sra. Ibáñez.",
            "¿Quién pagará los daños?",
            "Desde EE. UU. llegó ayuda para 300 familias.",
            "«Fue terrible. Lo perdimos todo», dijo un vecino.",
        ],
    ),
    "ru": (
        "Паводок в Заречье",
        "Автор Анна Белова",
        " ",
        [
            "В г. Заречье на ул. Садовой река затопила 40 домов.",
            "Мэр И. П. Соколов оценил ущерб в 5 млн. рублей.",
            "«Вода пришла ночью. Мы ничего не успели», — сказал житель.",
            "Спасатели работали до утра.",
        ],
    ),
    "zh": (
        "洪水淹没青石镇",
        "记者 林雨",
        "",
        [
            "5月3日，洪水淹没了青石镇的300户人家。",
            "一位居民说：“水来得太快了。我们什么都没带走。”",
            "救援人员连夜转移了村民。",
            "镇政府已开放三所学校安置灾民。",
        ],
    ),
}
ARTICLES = {
    name: Article(name, title, f"{byline}\n{gap.join(sentences)}", date="2021-05-04")
    for name, (title, byline, gap, sentences) in REPORTS.items()
}
SOURCE = CaptionSettings(language="source")


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    path = tmp_path_factory.mktemp("languages") / "index"
    with IndexWriter(path, stages=["bm25"]) as writer:
        writer.add([*ARTICLES.values(), Article("bare", "Nur eine Schlagzeile"), Article("empty")])
    with Searcher(path, settings={"caption.language": "source"}) as searcher:
        yield searcher


def edited(article, photo=None, settings=SOURCE, **known):
    evidence = gather_evidence(article, photo, language="source", **known)
    grounds = Grounds(evidence, article, photo)
    draft = Editor(settings).edit(ExtractiveCaptioner(), CaptionRequest(evidence), grounds)
    return [sentence.text for sentence in draft.sentences]


@pytest.mark.parametrize("name", REPORTS)
def test_a_story_is_the_articles_whole_sentences_and_nothing_else(searcher, name):
    _, _, gap, sentences = REPORTS[name]
    caption = searcher.caption_article(name)
    assert (caption.text, caption.warnings) == (gap.join(sentences), ())
    assert [sentence.text for sentence in caption.sentences] == sentences
    assert [sentence.spans[0].text for sentence in caption.sentences] == sentences


@pytest.mark.parametrize("name", REPORTS)
def test_shorter_forms_end_where_a_sentence_does(searcher, name):
    title, _, gap, sentences = REPORTS[name]
    assert searcher.caption_article(name, words=3).text == sentences[0]
    assert searcher.caption_article(name, style="cutline").text == gap.join(sentences[:2])
    assert searcher.caption_article(name, style="alt").text == title + ("." if gap else "。")


def test_an_article_with_no_text_gives_its_headline_or_a_warning(searcher):
    assert searcher.caption_article("bare").text == "Nur eine Schlagzeile."
    empty = searcher.caption_article("empty")
    assert (empty.text, empty.warnings) == ("", ("The archive has no words for this photo.",))


def test_the_photos_own_caption_comes_first_with_no_english_date():
    photo = Photo("p", caption="Helfer am 4. Mai", date="2020-01-02")
    expected = ["Helfer am 4. Mai.", *REPORTS["de"][3]]
    assert " ".join(edited(ARTICLES["de"], photo)) == " ".join(expected)


def test_an_unverified_source_is_marked_without_english():
    assert edited(ARTICLES["es"], verified=False) == ["(?)", *REPORTS["es"][3]]
    assert edited(None, verified=False) == ["(?)"]
    own = CaptionSettings(language="source", unverified_notice="Quelle ungeprüft.")
    assert edited(ARTICLES["de"], settings=own, verified=False)[0] == "Quelle ungeprüft."


def test_figures_are_checked_and_german_nouns_are_not_taken_for_names(searcher):
    says = Says("Das Unglück traf am 03.05.2021 rund 1200 Gebäude und 75 Schulen.")
    assert searcher.caption_article("de", captioner=says).warnings[0].endswith("not have “75”.")


def test_a_model_is_told_to_keep_the_language_and_its_sentences_survive():
    class Model:
        sees = False

        def answer(self, question):
            self.system = question.system
            return Reply("Житель сказал: «Вода пришла ночью.» Мэр И. П. Соколов оце", is_cut=True)

    model, evidence = Model(), gather_evidence(ARTICLES["ru"], language="source")
    text = GenerativeCaptioner(model, SOURCE).caption(CaptionRequest(evidence))
    assert text == "Житель сказал: «Вода пришла ночью.»"
    assert "language of the source" in model.system
