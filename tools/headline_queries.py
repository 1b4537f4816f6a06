"""Turn an archive of photos with headlines into a text-to-photo task.

    python tools/headline_queries.py database.json.gz OUT

OUT/articles.jsonl holds the articles without their headlines. The headlines are the queries, and go
to OUT/train.csv and OUT/test.csv in turn.
"""

import argparse
import csv
import json
from pathlib import Path

from eventa_search.archive.articles import read_articles
from eventa_search.values import photos_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("articles", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    pairs = [(article, photos_of(article)[0].id) for article in read_articles(arguments.articles)]
    arguments.out.mkdir(parents=True, exist_ok=True)
    with (arguments.out / "articles.jsonl").open("w", encoding="utf-8") as archive:
        for article, photo in pairs:
            record = {"id": article.id, "content": article.content, "images": [photo]}
            archive.write(json.dumps(record) + "\n")
    for start, name in enumerate(["train", "test"]):
        with (arguments.out / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["query_index", "caption", "retrieved_article_id", "retrieved_image_id"])
            table.writerows((a.id, a.title, a.id, photo) for a, photo in pairs[start::2])


if __name__ == "__main__":
    main()
