"""Translate a truth file's English captions with T5, for measuring a multilingual model.

    python tools/translate_queries.py captions.csv OUT

It writes OUT/French.csv, OUT/German.csv and OUT/Romanian.csv, the languages that T5 was taught.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from eventa_search.archive.queries import read_labelled_queries

MODEL, LANGUAGES = "google-t5/t5-small", ("French", "German", "Romanian")
TEXTS_A_BATCH, MOST_TOKENS = 16, 200


def translated(model: Any, tokenizer: Any, texts: list[str], language: str) -> Iterator[str]:
    prompts = [f"translate English to {language}: {text}" for text in texts]
    for start in range(0, len(prompts), TEXTS_A_BATCH):
        inputs = tokenizer(prompts[start:][:TEXTS_A_BATCH], padding=True, return_tensors="pt")
        outputs = model.generate(**inputs, max_new_tokens=MOST_TOKENS)
        yield from tokenizer.batch_decode(outputs, skip_special_tokens=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("captions", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    queries = read_labelled_queries(arguments.captions)
    arguments.out.mkdir(parents=True, exist_ok=True)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    for language in LANGUAGES:
        texts = translated(model, tokenizer, [query.text for query in queries], language)
        with (arguments.out / f"{language}.csv").open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["caption", "retrieved_image_id"])
            table.writerows(zip(texts, (query.image_id for query in queries), strict=True))


if __name__ == "__main__":
    main()
