"""The first write turns the release's index into format 2, whole, and with no model."""

import json
import sqlite3
from contextlib import closing

import pytest

from eventa_search import EventaError, IndexWriter
from eventa_search.index.folder import IndexFolder
from eventa_search.index.snapshot import Snapshot
from eventa_search.indexing.amending import amending
from eventa_search.models.pool import ModelPool
from eventa_search.recipes.loading import load_recipe
from tests.support import frozen_desk
from tests.support.samples import tagged
from tests.support.samples.archives import check, compact, files, info, write


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The frozen index. Asking for any model fails the test."""
    monkeypatch.setattr(ModelPool, "get", lambda _, key, load: pytest.fail(f"loaded {key}"))
    return frozen_desk.copy(tmp_path)[0]


def formats(index):
    store = IndexFolder(index).current_store()
    with closing(sqlite3.connect(store / "catalogue.sqlite")) as connection:
        [(version,)] = connection.execute("PRAGMA user_version")
    return {
        json.loads((index / "index.json").read_text())["format"],
        version,
        info(index)["format"],
    }


def kept(index):
    """All that must outlive a migration."""
    with closing(Snapshot.newest(IndexFolder(index))) as snapshot:
        tables, manifest = snapshot.tables, snapshot.manifest
        rows = tables.usable_photos.nonzero()[0]
        ids = [photo.id for photo in tables.stored_photos(rows)]
        trained = snapshot.arrays(manifest.trained_adapter.file)
        return {
            "articles": list(tables.given_articles(tables.articles.searchable.nonzero()[0])),
            "vectors": {
                stage.name: dict(zip(ids, snapshot.vectors(stage).raw(rows).tolist(), strict=True))
                for stage in manifest.stages
                if stage.settings.unit == "photo"
            },
            "trained": {name: array.tolist() for name, array in trained.items()},
            "entries": {stage["name"]: stage["entries"] for stage in info(index)["stages"]},
        } | {key: info(index)[key] for key in ("tuned", "loose_photos", "deleted_photos")}


def publish(index):
    with amending(index) as session:
        session.publish()


def test_reading_leaves_it_as_it_is(desk):
    before = files(desk)
    held = kept(desk)
    assert held["articles"] == frozen_desk.ARTICLES
    assert set(held["vectors"]["clip"]) == {*frozen_desk.KINDS, *frozen_desk.LOOSE}
    assert (held["loose_photos"], held["deleted_photos"]) == (2, 2)
    assert held["tuned"]["photos"]["weights"]
    assert check(desk) == []
    assert formats(desk) == {1}
    assert files(desk) == before


@pytest.mark.parametrize(
    "first_write",
    [write, publish, compact, lambda index: write(index, images=index.parent / "photos")],
    ids=["add", "amend", "compact", "scan"],
)
def test_the_first_write_keeps_everything(desk, first_write):
    before = kept(desk)
    first_write(desk)
    assert formats(desk) == {2}
    assert kept(desk) == before
    assert check(desk) == []


def test_a_write_that_fails_leaves_format_1(desk):
    before = kept(desk)
    with pytest.raises(EventaError), IndexWriter(desk) as writer:
        writer.delete(["unknown"])
    assert formats(desk) == {1}
    assert kept(desk) == before


def test_what_the_release_deleted_stays_out(desk):
    photos = desk.parent / "photos"
    write(desk, images=photos)
    tagged.save(photos, f"{frozen_desk.WITHDRAWN}.jpg", caption="A glacier, edited")
    before = kept(desk)
    assert kept(write(desk, [frozen_desk.DELETED], images=photos)) == before


def test_cards_are_not_counted_as_passages(desk):
    assert kept(desk)["entries"]["passages"] == info(desk)["passages"]


def test_todays_default_clip_stage_is_found_before_and_after_the_migration(desk):
    def found():
        with closing(Snapshot.newest(IndexFolder(desk))) as snapshot:
            return snapshot.manifest.find(load_recipe("default").stages["clip"])

    before = found()
    publish(desk)
    assert (found().vectors, found().parts) == (before.vectors, before.parts)
    assert found().settings.model.startswith("hf-hub:")
