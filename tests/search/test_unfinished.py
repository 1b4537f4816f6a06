"""Searching an index whose vectors are still to be made."""

import json
import shutil
from functools import partial

import pytest

from eventa_search import Article, Index, Searcher
from eventa_search.models.encoders.clip import ClipEncoder
from tests.support import children, shapes
from tests.support.samples import tagged, tracing
from tests.support.samples.archives import QUERIES, articles, compact, files, ranked, write
from tests.support.samples.news import image_ids
from tests.support.serving import QUICK

NAMES = ["-".join(kind) for kind in shapes.KINDS]
NO_TIME, ALL_THE_TIME = {"late_seconds": 0}, {"late_seconds": 600}


@pytest.fixture
def deferred(tmp_path, tiny_recipe):
    return write(tmp_path / "deferred", articles(range(12)), recipe=tiny_recipe, defer=True)


@pytest.fixture
def gallery(tmp_path, tiny_clip):
    (photos := tmp_path / "photos").mkdir()
    for name, kind in zip(NAMES, shapes.KINDS, strict=True):
        shapes.draw(*kind).save(photos / f"{name}.png")
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(f'extends = "default"\n[stages.clip]\nmodel = "{tiny_clip}"\n')
    given = [
        Article("show", "Gallery opens", "An exhibition.", images=NAMES[:-1]),
        Article("other", "Ferry delayed", "Fog lay in the port.", images=NAMES[-1:]),
    ]
    options = {"recipe": recipe, "stages": ["bm25", "clip"], "defer": True}
    return write(tmp_path / "index", given, images=photos, **options)


@pytest.fixture
def photos_encoded(monkeypatch):
    counts, encode = [], ClipEncoder.encode

    def counting(encoder, prepared):
        counts.append(len(prepared))
        return encode(encoder, prepared)

    monkeypatch.setattr(ClipEncoder, "encode", counting)
    return counts


def search(path, text, settings=ALL_THE_TIME, **options):
    with Searcher(path, settings=settings, **options) as searcher:
        return searcher.search_images(text)


def test_a_search_encodes_its_shortlist_once_for_all_who_follow(gallery, photos_encoded):
    hits = search(gallery, "Exhibition. A blue circle.")
    assert hits[0].image_id == "blue-circle" and sum(photos_encoded) == 5
    assert hits.warnings == (
        "The index is unfinished (clip 83% encoded), so a better match may be missed. "
        "`eventa-search index finish` completes it.",
    )
    assert search(gallery, "A red stripe.", NO_TIME)[0].image_id == "red-stripe"
    assert search(gallery, "Exhibition. A green circle.")[0].image_id == "green-circle"
    assert sum(photos_encoded) == 5
    Index(gallery).finish()
    assert sum(photos_encoded) == 6 and search(gallery, "A red stripe.").warnings == ()


def test_with_no_budget_it_goes_by_words(gallery, photos_encoded):
    hits = search(gallery, "Exhibition. A blue circle.", NO_TIME)
    assert image_ids(hits) == NAMES[:-1] and not photos_encoded
    assert "clip 0% encoded" in hits.warnings[0]


def test_moved_and_broken_photos_do_not_stop_it(gallery, tmp_path):
    moved = (tmp_path / "photos").rename(tmp_path / "moved")
    (moved / "red-circle.png").write_bytes(b"no longer a photo")
    hits = search(gallery, "Exhibition. A blue circle.", images=moved)
    assert hits[0].image_id == "blue-circle" and "clip 66%" in hits.warnings[0]


def test_late_passages_score_as_finished_ones_and_reach_no_vector_file(deferred, tiny_index):
    vectors = files(deferred / "store-000001" / "vectors")
    late, whole = ranked(deferred, settings=ALL_THE_TIME), ranked(tiny_index)
    for found, expected in zip(late, whole, strict=True):
        by_words = {id: scores for id, scores in expected if "bm25" in scores}
        assert by_words and {id: dict(found)[id] for id in by_words} == by_words
    assert files(deferred / "store-000001" / "vectors") == vectors


def test_a_question_that_uses_no_unfinished_stage_has_no_warning(deferred, encoded):
    with Searcher(deferred, settings={"articles.rankers.passages": 0}) as searcher:
        assert searcher.search_articles(QUERIES[0]).warnings == () and not encoded
        assert [stage.name for stage in searcher.unfinished()] == ["passages"]


@pytest.mark.parametrize("harm", ["deleted", "torn", "garbled"])
def test_the_cache_is_disposable_even_under_an_open_searcher(deferred, tiny_index, harm):
    with Searcher(deferred, settings=ALL_THE_TIME) as searcher:
        first = searcher.search_articles("violin")
        [cache] = deferred.glob("store-*/late/*.vec")
        content = cache.read_bytes()
        cache.unlink()
        if harm != "deleted":
            cache.write_bytes(content + b"\1" * 500 if harm == "torn" else b"\7" * 999)
        assert searcher.search_articles("violin") == first
        assert all("passages" in hit.signals for hit in searcher.search_articles(QUERIES[2]))
    Index(deferred).finish()
    assert ranked(deferred) == ranked(tiny_index)


def test_compaction_erases_the_vectors_of_what_was_taken_down(deferred, encoded):
    ranked(deferred, settings=ALL_THE_TIME)
    taken_down = sum(text.startswith("Report 3 ") for text in encoded)
    write(deferred, deleted=["a3"])
    compact(deferred)
    assert taken_down and not list(deferred.glob("store-*/late/*"))
    assert Index(deferred).info()["stages"][1]["entries"] == len(encoded) - taken_down


def test_a_read_only_index_encodes_in_memory(deferred, tmp_path):
    expected = ranked(shutil.copytree(deferred, tmp_path / "writable"), settings=ALL_THE_TIME)
    before = files(deferred)
    for path in [*deferred.rglob("*"), deferred]:
        path.chmod(0o555)
    asking = partial(ranked, deferred, settings=ALL_THE_TIME)
    assert children.answer(children.without_privileges, asking) == expected
    assert files(deferred) == before


def test_the_commands_defer_resume_and_finish(cli, tmp_path, tiny_recipe, encoded):
    archive, index = tmp_path / "news.jsonl", tmp_path / "index"
    lines = [json.dumps({"id": a.id, "content": a.content}) for a in articles(range(4))]
    archive.write_text("\n".join(lines[:3]))
    build = ("index", "build", index, archive, "--recipe", tiny_recipe)
    assert "0% of" in cli(*build, "--defer").stdout and not encoded
    archive.write_text("\n".join(lines))
    assert "already an index" in cli(*build).stderr and Index(index).counts()["articles"] == 3
    archive.write_text("\n".join(lines[:3]))
    assert "unfinished" not in cli(*build).stdout and encoded
    assert "already an index" in cli(*build).stderr
    archive.write_text("\n".join(lines))
    assert "unfinished" in cli("index", "add", index, archive, "--defer").stdout
    assert "unfinished" not in cli("index", "finish", index).stdout


def test_a_run_first_finishes_the_stages_that_it_needs(cli, deferred, tiny_index, tmp_path):
    queries = tmp_path / "queries.csv"
    queries.write_text("query_index,query_text\nq1,violin\n")

    def run(index, *options):
        output = tmp_path / "run.trec"
        assert cli("run", "articles", index, queries, "-o", output, *options).exit_code == 0
        return output.read_text()

    run(deferred, "--set", "articles.rankers.passages=0")
    assert Index(deferred).info()["stages"][1]["unfinished"]
    assert run(deferred) == run(tiny_index)
    assert not Index(deferred).info()["stages"][1]["unfinished"]


def test_tracing_an_unfinished_index_never_says_that_there_is_no_copy(tmp_path):
    for name in ("cat", "coffee"):
        tagged.save(tmp_path / "first", f"{name}.jpg", tracing.photo(name))
    index = write(tmp_path / "index", images=tmp_path / "first", stages="photos", defer=True)

    def traced(name):
        with Searcher(index, settings=QUICK) as searcher:
            return searcher.search_by_image(tracing.photo(name))

    assert traced("cat").found is None and "photos 0% encoded" in traced("cat").warnings[0]
    Index(index).finish()
    tagged.save(tmp_path / "second", "rocket.jpg", tracing.photo("rocket"))
    write(index, images=tmp_path / "second", defer=True)
    assert (traced("cat").found, traced("rocket").found) == (True, None)
    assert "No copy" not in traced("rocket").summary
