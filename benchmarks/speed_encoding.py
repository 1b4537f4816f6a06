"""Time the default recipe's encoders beside the libraries' own defaults, in turns.

    python -m benchmarks.speed_encoding passages WORK ARTICLES QUERIES
    python -m benchmarks.speed_encoding photos WORK PHOTOS

Results are added to WORK/results.jsonl. Loading a model, and converting it to int8, are not timed.
EVENTA_PRECISION changes ours, and not the peer. docs/results.md has the figures.
"""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import torch
from PIL import Image
from sentence_transformers import SentenceTransformer
from transformers import AutoImageProcessor, AutoModel

from benchmarks.support.speed_meter import Row, report
from eventa_search.archive.articles import read_articles
from eventa_search.archive.photos.folder import PhotoFolder
from eventa_search.archive.queries import read_labelled_queries
from eventa_search.arrays import Floats, Ints, unit_length
from eventa_search.encoding.encoders import LocalEncoder
from eventa_search.index.catalogue.records import StoredArticle, StoredPhoto, digest
from eventa_search.indexing.ingest.cutting import cut_articles
from eventa_search.models.encoders.vision import VisionEncoder
from eventa_search.models.pool import ModelPool
from eventa_search.models.runtime.device import Runtime
from eventa_search.recipes.loading import load_recipe
from eventa_search.recipes.stages import TextStage, VectorStage, VisionStage
from eventa_search.values import Article

Encode = Callable[[list[Any]], Floats]

EXISTING = click.Path(exists=True, path_type=Path)
RECIPE = load_recipe("default")
OURS = "ours"
# sentence-transformers sorts each call's texts by length, so a short turn would cost it padding.
PASSAGES_A_TURN, PHOTOS_A_TURN = 1024, 96
WARM_UP, PEER_PHOTO_BATCH, DEPTH = 4, 32, 10


class Lap(NamedTuple):
    vectors: Floats
    seconds: float
    processor_seconds: float


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("articles", type=EXISTING)
@click.argument("queries", type=EXISTING)
@click.option("--count", default=500, show_default=True, help="Labelled queries to ask.")
@click.option("--size", default=800, show_default=True, help="Articles to encode.")
def passages(work: Path, articles: Path, queries: Path, count: int, size: int) -> None:
    """Encode the articles that QUERIES name, and a random sample of the other ARTICLES.

    Each system then ranks the articles by their best passage, exactly, with its own vectors.
    """
    archive = {article.id: article for article in read_articles(articles)}
    labelled = [query for query in read_labelled_queries(queries) if query.article_id in archive]
    right = [str(query.article_id) for query in labelled[:count]]
    if not right:
        raise click.UsageError(f"{queries} names no article of {articles}.")
    ids = sample_with(right, list(archive), size)
    cut = titled_passages([archive[id] for id in ids])
    texts = [text for article in cut for text in article]
    owners = np.repeat(np.arange(len(ids)), [len(article) for article in cut])

    [stage] = RECIPE.stages_of(TextStage).values()
    ours, peer = ModelPool().encoder(stage), SentenceTransformer(stage.model)
    laps = in_turns(
        {"sentence-transformers": peer.encode, OURS: ours.encode_passages}, texts, PASSAGES_A_TURN
    )
    asked = [query.text for query in labelled[:count]]
    wanted = np.array([ids.index(id) for id in right])
    peers_vectors = vectors_of(laps["sentence-transformers"])
    peers_ranks = reciprocal_ranks(peer.encode(asked), peers_vectors, owners, wanted)
    ranks = reciprocal_ranks(ours.encode_queries(asked), vectors_of(laps[OURS]), owners, wanted)
    sizes = {"work": "passage encoding", "articles": len(ids), "queries": len(asked)}
    peers_row, row = speeds(laps)
    report_all(
        work,
        sizes | peers_row | {"MRR@10": round(float(peers_ranks.mean()), 4)},
        {
            **sizes,
            **row,
            "MRR@10": round(float(ranks.mean()), 4),
            "MRR less the peer's": round(float(np.mean(ranks - peers_ranks)), 4),
            "standard error": round(float(np.std(ranks - peers_ranks) / len(ranks) ** 0.5), 4),
            "cosine to fp32": mean_cosine(vectors_of(laps[OURS]), peers_vectors),
        },
    )


@main.command()
@click.argument("work", type=click.Path(path_type=Path))
@click.argument("photos", type=EXISTING)
@click.option("--count", default=384, show_default=True, help="Photos to encode.")
def photos(work: Path, photos: Path, count: int) -> None:
    """Decode and encode a random sample of the folder PHOTOS, from files to vectors."""
    folder = PhotoFolder(photos)
    sample = stored_photos(folder, sample_with([], folder.files, count))
    # A build encodes identical files once.
    files = list({file.digest: file for file in sample}.values())
    [stage] = RECIPE.stages_of(VisionStage).values()
    models = ModelPool()
    device = models.runtime.device_name
    systems = {"transformers": plain_encoder(stage, device), OURS: our_encoder(stage, models)}
    laps = in_turns(systems, files, PHOTOS_A_TURN)

    # The peer crops where we squeeze, so precision is checked on our own input.
    exact = ModelPool()
    exact.get(stage, lambda: VisionEncoder(stage, Runtime(device, "fp32")))
    cosine = mean_cosine(laps[OURS][0].vectors, our_encoder(stage, exact)(files[:PHOTOS_A_TURN]))
    peers_row, row = ({"work": "photo encoding"} | row for row in speeds(laps))
    report_all(work, peers_row, row | {"cosine to fp32": cosine})


def sample_with(needed: Sequence[str], names: Sequence[str], size: int) -> list[str]:
    """Every needed name, and others at random up to `size`, shuffled so that turns are alike."""
    chance = random.Random(0)
    chosen = list(dict.fromkeys([*needed, *chance.sample(names, len(names))]))
    chosen = chosen[: max(size, len(set(needed)))]
    chance.shuffle(chosen)
    return chosen


def titled_passages(articles: list[Article]) -> list[list[str]]:
    """For each article, the texts that a build encodes."""
    return [
        StoredArticle("", cut.title, None, None, *cut[1:]).titled_passages()
        for cut in cut_articles(articles, RECIPE.passage_words)
    ]


def stored_photos(folder: PhotoFolder, names: Sequence[str]) -> list[StoredPhoto]:
    root = folder.root
    return [StoredPhoto(n, n, str(root), n, digest((root / n).read_bytes())) for n in names]


def our_encoder(stage: VectorStage, models: ModelPool) -> Encode:
    def encode(files: list[StoredPhoto]) -> Floats:
        lacking = {file.digest or b"" for file in files}
        batches = LocalEncoder(models).photos({stage: lacking}, files)
        return np.concatenate([batch.vectors[stage].vectors for batch in batches])

    return encode


def plain_encoder(stage: VisionStage, device: str) -> Encode:
    """The model's own processor, and fp32."""
    process = AutoImageProcessor.from_pretrained(stage.model)
    model = AutoModel.from_pretrained(stage.model).to(device)

    def encode(files: list[StoredPhoto]) -> Floats:
        vectors = []
        for start in range(0, len(files), PEER_PHOTO_BATCH):
            batch = files[start : start + PEER_PHOTO_BATCH]
            images = [Image.open(str(file.file())).convert("RGB") for file in batch]
            with torch.inference_mode():
                output = model(**process(images, return_tensors="pt").to(device))
            vectors.append(output.pooler_output.cpu().numpy())
        return np.concatenate(vectors)

    return encode


def in_turns(systems: Mapping[str, Encode], items: list[Any], step: int) -> dict[str, list[Lap]]:
    laps: dict[str, list[Lap]] = {name: [] for name in systems}
    for encode in systems.values():
        encode(items[:WARM_UP])
    for start in range(0, len(items), step):
        for name, encode in systems.items():
            clock, processor = time.perf_counter(), time.process_time()
            vectors = encode(items[start : start + step])
            laps[name].append(
                Lap(vectors, time.perf_counter() - clock, time.process_time() - processor)
            )
    return laps


def speeds(laps: Mapping[str, list[Lap]]) -> tuple[Row, Row]:
    """The peer's row, and ours. The spread of the turns shows a machine that was disturbed."""
    peers_row, row = (_speed(name, turns) for name, turns in laps.items())
    peers, ours = (np.array([lap.seconds for lap in turns]) for turns in laps.values())
    return peers_row, row | {
        "times the peer": round(float(peers.sum() / ours.sum()), 2),
        "worst turn": round(float(min(peers / ours)), 2),
        "best turn": round(float(max(peers / ours)), 2),
    }


def _speed(name: str, laps: list[Lap]) -> Row:
    count = sum(len(lap.vectors) for lap in laps)
    return {
        "system": name,
        "encoded": count,
        "a second": round(count / sum(lap.seconds for lap in laps), 1),
        "a CPU second": round(count / sum(lap.processor_seconds for lap in laps), 1),
    }


def reciprocal_ranks(queries: Floats, vectors: Floats, owners: Ints, wanted: Ints) -> Floats:
    """For each query, 1 / the rank of its wanted article, or 0 below `DEPTH`."""
    scores = np.full((owners.max() + 1, len(queries)), -np.inf, np.float32)
    np.maximum.at(scores, owners, unit_length(vectors) @ unit_length(queries).T)
    ranks = 1 + (scores > scores[wanted, np.arange(len(queries))]).sum(axis=0)
    return np.where(ranks <= DEPTH, 1 / ranks, 0)


def vectors_of(laps: list[Lap]) -> Floats:
    return np.concatenate([lap.vectors for lap in laps])


def mean_cosine(vectors: Floats, others: Floats) -> float:
    return round(float(np.sum(unit_length(vectors) * unit_length(others), axis=1).mean()), 4)


def report_all(work: Path, *rows: Row) -> None:
    work.mkdir(parents=True, exist_ok=True)
    for row in rows:
        report(work, row)


if __name__ == "__main__":
    main()
