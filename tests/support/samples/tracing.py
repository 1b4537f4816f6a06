"""A small archive of real photos, which scikit-image ships, under made-up headlines."""

import functools
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps

from eventa_search import Article, IndexWriter
from eventa_search.imaging.edits import edited

FILES = {
    "astronaut": "astronaut.png",
    "cat": "chelsea.png",
    "coffee": "coffee.png",
    "rocket": "rocket.jpg",
    "camera": "camera.png",
    "coins": "coins.png",
    "moon": "moon.png",
    "clock": "clock_motion.png",
    "motorcycle": "motorcycle_left.png",
    "motorcycle-again": "motorcycle_right.png",
}

SPLICE = (0.6, 0.15, 0.9, 0.7)

ARTICLES = [
    Article("crew", "Crew named", "A pilot.", "2005-07-01", images=["astronaut", "rocket"]),
    Article("pets", "=Cat wins", "A cat.", "2019-03-05", "https://example.org/p", images=["cat"]),
    Article("pets-again", "Cat wins again", "The same cat.", "2021-01-01", images=["cat"]),
    Article("pets-undated", "A cat", "Once more.", images=["cat"]),
    Article("pets-first", "Cat found", "First.", "2012-06-30T22:00:00Z", images=["cat-small"]),
    Article("cafe", "Coffee is dearer", "Prices rose.", "2018-02-02", images=["coffee"]),
    Article("garage", "Motorcycle restored", "It runs.", "2014-09-09", images=["motorcycle"]),
]


@functools.cache
def photo(name):
    with Image.open(files("skimage.data") / FILES[name]) as image:
        image = image.convert("RGB")
    image.thumbnail((480, 480))
    return image


def copy_of(name, *edits, seed=0):
    return edited(photo(name), edits, np.random.default_rng(seed))


def with_banner(image):
    """A station's caption bar and logo, both rich in keypoints, over a 480 by 320 photo."""
    image = image.resize((480, 320))
    with Image.open(files("skimage.data") / "page.png") as page:
        image.paste(page.crop((0, 0, 384, 64)).resize((480, 80)), (0, 240))
    image.paste(photo("coins").resize((110, 90)), (360, 10))
    return image


@functools.cache
def build(base):
    """The index and the photo folder, made once under pytest's base folder."""
    photos = base / "tracing" / "photos"
    photos.mkdir(parents=True)
    for name in ("astronaut", "rocket", "cat", "coffee", "motorcycle"):
        photo(name).save(photos / f"{name}.jpg", quality=92)
    photo("cat").crop((20, 10, 430, 280)).resize((300, 198)).save(photos / "cat-small.jpg")
    with IndexWriter(photos.parent / "index", stages=["photos"]) as writer:
        writer.add(ARTICLES, images=photos)
    return photos.parent / "index", photos


def spliced(host="motorcycle"):
    """The host with the astronaut's head pasted in, at `SPLICE`."""
    image = photo(host).resize((480, 320))
    image.paste(photo("astronaut").crop((120, 20, 300, 240)).resize((144, 176)), (288, 48))
    return image


def side_by_side(*names):
    page = Image.new("RGB", (360 * len(names), 280))
    for place, name in enumerate(names):
        page.paste(ImageOps.fit(photo(name), (360, 280)), (360 * place, 0))
    return page
