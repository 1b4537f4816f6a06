"""Filters, held to a plain model of what they mean."""

import operator
import random
from datetime import date, timedelta

import pytest

from eventa_search import Article, EventaError, Photo, Searcher
from tests.support import frozen_desk
from tests.support.samples import desk, tagged
from tests.support.samples.archives import article, compact, write
from tests.support.samples.news import image_ids
from tests.support.tiny_text import WORDS

MILLS = {"stock/windmill", "stock/windmill again"}
ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    with Searcher(desk.build(tmp_path_factory.mktemp("desk"))) as opened:
        yield opened


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"where": ["credit=REUTERS"]}, {"rally", "cup"}),
        ({"where": ['Credit = "ap"', "credit=Reuters"]}, {"rally", "cup", "try"}),
        ({"where": ["credit=Reuters", "section=Sport"]}, {"cup"}),
        ({"where": "section!=Sport"}, {"rally", *MILLS}),
        ({"where": ["section="]}, MILLS),
        ({"where": ["keywords=Silver"]}, {"cup"}),
        ({"where": ["creator=zoe adler", "licensor=Mill Images", "usageTerms!="]}, MILLS),
        ({"where": ["width>=36", "height<40"]}, {"cup"}),
        ({"where": ["orientation=portrait"]}, {"try"}),
        ({"where": ["folder=2020/"]}, {"rally"}),
        ({"where": ["pages>4"]}, {"rally", "try", "cup"}),
        ({"where": ["uses=2"]}, {"rally"}),
        ({"where": ["last_used<2021"]}, MILLS),
        ({"where": ["last_used=2021-05"]}, {"rally", "try", "cup"}),
        ({"where": ["date<2021"]}, {"rally"}),
        ({"where": ["restricted=no"]}, {"try", "cup"}),
        ({"must": ["rugby union"]}, {"rally"}),
        ({"must": ["union rugby"]}, set()),
        ({"must": ["crowd at the stadium"]}, {"rally"}),
        ({"must": ["the stadiums for"]}, {"rally", "try", "cup"}),
        ({"must": ["the crowd"]}, set()),
        ({"must": ["mills"]}, MILLS),
        ({"without": ["rugby league", "mill"]}, {"rally"}),
    ],
)
def test_photos_are_filtered_alike_in_searching_and_browsing(searcher, filters, expected):
    assert set(image_ids(searcher.search_images("crowd", **filters))) == expected
    assert set(image_ids(searcher.search_images(**filters))) == expected


def test_a_photo_is_shown_with_a_use_that_meets_the_filter(searcher):
    for section, article_id in [("politics", "REF-1"), ("sport", "final")]:
        [hit] = searcher.search_images("Corbyn crowd", where=[f"section={section}", "uses>1"])
        assert hit.article_id == article_id


def test_an_article_meets_conditions_on_photos_with_one_photo(searcher):
    def found(*where):
        return [hit.article_id for hit in searcher.search_articles(where=where)]

    assert found() == ["final", "REF-1", "notice"]
    assert found("section!=sport") == ["REF-1", "notice"]
    assert found("credit=Reuters", "width<40") == ["final"]
    assert found("credit=AP", "width>=36") == []


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        ({"where": ["credti=AP"]}, "no field 'credti'. The fields are: .*credit.*Section.*width"),
        ({"where": ["Reuters"]}, "is not a condition"),
        ({"where": ["width=>2000"]}, "is not a condition"),
        ({"where": ["width>=2000px"]}, "width is a plain number"),
        ({"where": ["credit>AP"]}, "compares numbers, and dates"),
        ({"where": ["orientation=wide"]}, "one of landscape, portrait, square"),
        ({"where": ["date=March"]}, "not ISO 8601"),
        ({"where": {"credit": "AP"}}, "is not a condition"),
        ({"must": [3]}, "must takes a list of strings"),
        ({"must": ["the"]}, "cannot be looked for"),
        ({"where": ["width>1"] * 201}, "at most 200"),
    ],
    ids=str,
)
def test_a_mistaken_filter_is_named(searcher, filters, message):
    with pytest.raises(EventaError, match=message):
        searcher.search_images("crowd", **filters)


def test_facets_count_each_photo_once_among_what_matches(searcher):
    assert list(searcher.facets("credit").items()) == [("Réuters", 2), ("Zoë Adler", 2), ("AP", 1)]
    assert searcher.facets("credit", "Kennedy") == {"AP": 1, "Réuters": 1}
    assert searcher.facets("section", where=["credit=Reuters"]) == {"Politics": 1, "Sport": 1}
    assert searcher.facets("date") == {"2021": 3, "2020": 1}
    assert searcher.facets("last_used") == {"2021": 3}
    assert searcher.facets("credit", articles=True) == {"Réuters": 2, "AP": 1}
    assert searcher.facets("pages", "Corbyn", articles=True) == {"3": 1}


def test_an_index_of_the_release_is_filtered_before_and_after_it_migrates(tmp_path):
    index, photos = frozen_desk.copy(tmp_path)

    def seen():
        with Searcher(index, images=photos) as searcher:
            hits = searcher.search_images(k=1000, where=["width>0"])
            return searcher.facets("orientation"), [(h.image_id, h.width, h.uses) for h in hits]

    before = seen()
    write(index, images=photos)
    assert before[1] and sum(before[0].values()) == len(before[1]) and seen() == before


def test_hits_are_those_of_the_rows_that_qualify_through_every_write(tmp_path, tiny_recipe):
    chance, index, photos = random.Random(3), tmp_path / "index", tmp_path / "photos"
    widths = {f"p{number}": chance.choice([20, 40, 60]) for number in range(14)}
    for id, width in widths.items():
        tagged.save(photos, f"{id}.jpg", tagged.picture(id).resize((width, 40)))

    def made(number):
        chosen = chance.sample(sorted(widths), 2)
        credits = ({"credit": chance.choice(["AP", "Épa", "PA"])} for _ in chosen)
        when = chance.choice([None, date(2020, 1, 1) + timedelta(chance.randrange(9))])
        images = [Photo(id, metadata=credit) for id, credit in zip(chosen, credits, strict=True)]
        text = article(number, chance.random()).content
        return Article(f"a{number}", "", text, when, None, images, {"page": chance.randrange(4)})

    def filters():
        sign, day = chance.choice(list(ORDERS)), date(2020, 1, chance.randint(2, 8))
        order, word, width = ORDERS[sign], chance.choice(WORDS), chance.choice([20, 40, 60])

        def users(photo):
            return [a for a in live.values() if photo.id in [p.id for p in a.images]]

        def last_used(photo):
            met = [a.date is not None and order(a.date, day) for a in users(photo)]
            return any(met) if ">" in sign else all(met)

        return chance.sample(
            [
                ("where", "credit=epa", lambda a, p: p.metadata["credit"] == "Épa"),
                ("where", "credit!=AP", lambda a, p: p.metadata["credit"] != "AP"),
                ("where", f"page{sign}2", lambda a, p: order(a.metadata["page"], 2)),
                ("where", f"width{sign}{width}", lambda a, p: order(widths[p.id], width)),
                ("where", f"date{sign}{day}", lambda a, p: a.date and order(a.date, day)),
                ("where", f"uses{sign}2", lambda a, p: order(len(users(p)), 2)),
                ("where", f"last_used{sign}{day}", lambda a, p: last_used(p)),
                ("must", word, lambda a, p: word in a.content.lower()),
                ("without", word, lambda a, p: word not in a.content.lower()),
            ],
            chance.randint(1, 3),
        )

    live = {a.id: a for a in map(made, range(12))}
    write(index, live.values(), images=photos, recipe=tiny_recipe)
    searcher, compared = Searcher(index, follow=True), 0
    for step in range(6):
        for _ in range(12):
            chosen, text = filters(), " ".join(chance.sample(WORDS, 2))
            options = {name: [t for n, t, _ in chosen if n == name] for name, _, _ in chosen}
            uses = [
                (a, p) for a in live.values() for p in a.images if all(f(a, p) for *_, f in chosen)
            ]
            hits = searcher.search_images(text, 100, **options)
            assert {hit.image_id for hit in hits if hit.uses} == {p.id for _, p in uses}, options
            assert {(h.article_id, h.image_id) for h in hits if h.uses} <= {
                (a.id, p.id) for a, p in uses
            }
            ids = [hit.article_id for hit in searcher.search_articles(text, 100, **options)]
            assert set(ids) == {a.id for a, _ in uses}, options
            assert [h.article_id for h in searcher.search_articles(text, 2, **options)] == ids[:2]
            compared += bool(uses)
        added, gone = [made(20 + step), made(step + 6)], live.pop(f"a{step}").id
        live |= {a.id: a for a in added}
        write(index, added, images=photos, restore=True, deleted=[gone])
        if step == 3:
            compact(index)
    assert compared > 40
