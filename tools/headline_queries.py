"""Turn an archive of photos with headlines into a text-to-photo task, in two halves.

    python tools/headline_queries.py database.json.gz OUT --count 500

Articles go to `train` and `test` in turn. Each half gets NAME.csv, whose queries are the
headlines, and NAME.jsonl, which holds the articles without them.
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
    parser.add_argument("--count", type=int, help="articles in each half, at most")
    arguments = parser.parse_args()
    articles = list(read_articles(arguments.articles))
    arguments.out.mkdir(parents=True, exist_ok=True)
    for start, name in enumerate(["train", "test"]):
        with (
            (arguments.out / f"{name}.csv").open("w", encoding="utf-8", newline="") as queries,
            (arguments.out / f"{name}.jsonl").open("w", encoding="utf-8") as archive,
        ):
            table = csv.writer(queries)
            table.writerow(["query_index", "caption", "retrieved_article_id", "retrieved_image_id"])
            for article in articles[start::2][: arguments.count]:
                photo = photos_of(article)[0].id
                table.writerow([article.id, article.title, article.id, photo])
                record = {"id": article.id, "content": article.content, "images": [photo]}
                archive.write(json.dumps(record) + "\n")


if __name__ == "__main__":
    main()
