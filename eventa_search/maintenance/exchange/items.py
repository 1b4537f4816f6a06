"""What a stage encodes, under the ids that a file of vectors knows it by."""

from collections.abc import Iterator
from typing import NamedTuple

from eventa_search.errors import RecipeError
from eventa_search.index.catalogue.records import CARD_MARK, StoredPhoto
from eventa_search.index.catalogue.tables import Tables
from eventa_search.index.manifest import Manifest, StageRecord
from eventa_search.index.vectors.inputs import passage_inputs, photo_inputs
from eventa_search.recipes.stages import VectorStage


class Item(NamedTuple):
    """`key` is the hash of the passage's text, or of the photo's file."""

    id: str
    key: bytes
    input: str | StoredPhoto


def vector_stage(manifest: Manifest, name: str) -> tuple[StageRecord, VectorStage]:
    found = [pair for pair in manifest.vector_stages() if pair[0].name == name]
    if not found:
        known = ", ".join(record.name for record, _ in manifest.vector_stages()) or "none"
        raise RecipeError(
            f"the index has no stage of vectors called {name}. It has: {known}. To begin one "
            f"without encoding it, run: eventa-search index add INDEX --stages {name} --defer"
        )
    # Two recipes may each have added a stage of this name.
    return next((pair for pair in found if pair[0].unfinished), found[0])


def items_of(tables: Tables, stage: VectorStage) -> Iterator[Item]:
    """A passage's id ends in a hash, so a vector of its old text cannot be taken for the new."""
    if stage.unit == "photo":
        yield from (Item(photo.id, key, photo) for _, key, photo in photo_inputs(tables, 0))
        return
    articles = tables.articles
    for row, key, text in passage_inputs(tables, 0, stage):
        owner = articles.passage_article[row]
        name = articles.ids[owner].replace(CARD_MARK, "photo:")
        yield Item(f"{name}#{row - articles.passage_bounds[owner]}@{key.hex()[:8]}", key, text)
