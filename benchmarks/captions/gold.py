"""The challenge's caption rows, and an index of their articles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eventa_search import Article, IndexWriter, Photo
from eventa_search.archive.articles import read_articles
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.evaluation.cider import CiderD


@dataclass(frozen=True)
class Row:
    """`reference` is the row's number in its file."""

    article: Article
    photo: Path | None
    reference: int


@dataclass(frozen=True)
class Truth:
    """The n-gram weights come from all the file's references, whichever have their article."""

    name: str
    rows: list[Row]
    references: list[str]
    cider: CiderD


def read_truths(data: Path, *names: str) -> list[Truth]:
    files = {name: read_labelled_queries(data / name) for name in names}
    wanted = {row.article_id for rows in files.values() for row in rows}
    articles = {a.id: a for a in read_articles(data / "database.json.gz") if a.id in wanted}
    truths = []
    for name, labelled in files.items():
        rows = []
        for number, row in enumerate(labelled):
            if article := articles.get(row.article_id or ""):
                file = (data / name).parent / "images" / f"{row.id}.jpg"
                # The file is the article's photo under the row's id, and so keeps its page order.
                images = [
                    Photo(str(i), file.name) if i == row.image_id else i for i in article.images
                ]
                found = file.exists()
                rows.append(
                    Row(replace(article, images=images), file, number)
                    if found
                    else Row(article, None, number)
                )
        references = [row.text for row in labelled]
        truths.append(Truth(name, rows, references, CiderD(references)))
    return truths


def build_index(path: Path, rows: Sequence[Row], recipe: str | None = None) -> Path:
    """With a recipe, its `clip` stage is built too, on the rows' photos."""
    folder = next((row.photo.parent for row in rows if row.photo and recipe), None)
    stages = ["bm25", "clip"] if folder else ["bm25"]
    with IndexWriter(path, recipe=recipe, stages=stages) as writer:
        writer.add({row.article.id: row.article for row in rows}.values(), images=folder)
    return path
