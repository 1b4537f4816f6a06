"""Chunks, whole articles, BM42 and weighted names, each against a sum done here."""

import math

import numpy as np
import pytest

from eventa_search import Article, EventaError, IndexWriter, Searcher
from eventa_search.text.chunks import chunk_spans
from tests.support.tiny_text import WORDS

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def recipe_file(folder, text):
    (folder / "recipe.toml").write_text(f"passage_words = 10\n{text}")
    return folder / "recipe.toml"


def scores(index, query, signal, **options):
    with Searcher(index, **options) as searcher:
        return {
            hit.article_id: hit.signals[signal].score for hit in searcher.search_articles(query)
        }


@pytest.mark.parametrize(
    ("text", "most", "chunks"),
    [
        ("a b c d e f g h", 9, ["a b c d", "d e f g", "g h"]),
        ("a b c d e f g", 9, ["a b c d", "d e f g"]),
        ("a b c d e f g h", 2, ["a b c d e", "e f g h"]),
        ("a", 9, ["a"]),
        ("", 1, [""]),
    ],
)
def test_chunks_overlap_and_cover_the_text(text, most, chunks):
    assert [text[start:end] for start, end in chunk_spans(text, 4, 1, most=most)] == chunks


def test_chunk_and_whole_views_share_an_index_and_are_fused(tmp_path, tiny_recipe):
    from sentence_transformers import SentenceTransformer

    model = tiny_recipe.parent / "model"
    recipe = recipe_file(
        tmp_path,
        f"[stages.chunks]\nkind = 'text'\nmodel = '{model}'\nchunk_words = 20\nchunk_overlap = 5\n"
        f"[stages.whole]\nkind = 'text'\nmodel = '{model}'\nchunk_words = 1000\n"
        "query_prompt = 'harbour '\n"
        "[articles]\nrrf_k = 60\nrankers = { chunks = 1, whole = 0.5 }\n",
    )
    bodies = {f"a{n}": np.random.default_rng(n).choice(WORDS, 50).tolist() for n in range(4)}
    for ids in (["a0", "a1", "a2"], ["a3"]):
        with IndexWriter(tmp_path / "index", recipe=recipe) as writer:
            writer.add(Article(id, "Falcon", " ".join(bodies[id])) for id in ids)

    encoder = SentenceTransformer(str(model))

    def best(query, runs):
        texts = [" ".join(["Falcon", *run]) for run in runs]
        return float(encoder.similarity(encoder.encode(query), encoder.encode(texts)).max())

    chunks = {id: best("river goal", [w[:20], w[15:35], w[30:]]) for id, w in bodies.items()}
    whole = {id: best("harbour river goal", [words]) for id, words in bodies.items()}
    assert scores(tmp_path / "index", "river goal", "chunks") == pytest.approx(chunks, abs=2e-3)
    assert scores(tmp_path / "index", "river goal", "whole") == pytest.approx(whole, abs=2e-3)

    def rank(view, id):
        return sum(score >= view[id] for score in view.values())

    fused = {id: 1 / (60 + rank(chunks, id)) + 0.5 / (60 + rank(whole, id)) for id in bodies}
    assert scores(tmp_path / "index", "river goal", "fusion") == pytest.approx(fused)


def test_chunks_finer_than_the_passages_are_refused(tmp_path):
    recipe = recipe_file(tmp_path, "[stages.c]\nkind = 'text'\nmodel = 'm'\nchunk_words = 5\n")
    with (
        pytest.raises(EventaError, match="closer together than the index's passages"),
        IndexWriter(tmp_path / "index", recipe=recipe) as writer,
    ):
        writer.add([Article("a", "River")])


def test_bm42_weighs_a_term_by_its_rarity_and_its_attention(tmp_path):
    import torch
    from transformers import AutoModel, AutoTokenizer

    recipe = recipe_file(
        tmp_path,
        f"[stages.sparse]\nkind = 'attention'\nmodel = '{MINILM}'\n[articles.rankers]\nsparse = 1",
    )
    texts = {"a": "Floods, and a flood, hit Valparaiso", "b": "The flood is over", "c": "Goal"}
    with IndexWriter(tmp_path / "index", recipe=recipe, strict=True) as writer:
        writer.add([Article("a", texts["a"]), Article("gone", "Valparaiso"), Article("empty")])
        writer.add([Article("c", texts["c"]), Article("d", "Late goal"), Article("e", "No goal")])
    with IndexWriter(tmp_path / "index") as writer:
        writer.add([Article("b", texts["b"])])
        writer.delete(["gone"])

    tokenizer = AutoTokenizer.from_pretrained(MINILM)
    model = AutoModel.from_pretrained(MINILM, attn_implementation="eager")

    @torch.no_grad()
    def weight(id, *words):
        inputs = tokenizer(texts[id], return_tensors="pt")
        attention = model(**inputs, output_attentions=True).attentions[-1][0, :, 0].mean(0)
        tokens = [slice(*inputs.word_to_tokens(word)) for word in words]
        return math.sqrt(math.log(1 + max(attention[span].sum() for span in tokens)))

    flood, valparaiso = math.log(1 + 3.5 / 2.5), math.log(1 + 4.5 / 1.5)
    expected = {"a": flood * weight("a", 0, 4) + valparaiso * weight("a", 7)}
    expected["b"] = flood * weight("b", 1)
    found = scores(tmp_path / "index", "The flooding of Valparaiso: a flood", "sparse")
    assert found == pytest.approx(expected, rel=2e-3)
    assert scores(tmp_path / "index", "the of", "sparse") == {}


def test_bm25_multiplies_the_share_of_names(news_index):
    def bm25(query, entities):
        settings = {"bm25.entities": entities, "articles.rankers.passages": 0}
        return scores(news_index, query, "bm25", settings=settings)

    name, word = bm25("Rocket", 1), bm25("boats", 1)
    expected = {id: 3 * name.get(id, 0) + word.get(id, 0) for id in name | word}
    assert name and word
    assert bm25("boats in Rocket", 3) == pytest.approx(expected, rel=1e-5)
