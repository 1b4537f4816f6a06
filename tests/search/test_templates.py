"""A shared template is not the picture. Pairs go straight from alignment to verification."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from eventa_search.imaging.decode import open_photo
from eventa_search.imaging.views import View, homography_between
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.verification import verify
from tests.support.samples import drawn
from tests.support.samples.drawn import reposted

WHOLE = (0, 0, 1, 1)
TEMPLATES = [
    drawn.post,
    drawn.dark_post,
    drawn.letter,
    drawn.quote_card,
    drawn.chart,
    drawn.watermarked_sky,
    drawn.tiled_sky,
    drawn.lower_third,
    drawn.framed_sky,
    drawn.framed_notice,
]


def verifies(image, archived, box=WHOLE):
    """`box` is the part of the archive's picture that the query is laid on."""
    query, original = QueryPhoto(image), View.of(archived)
    left, top, right, bottom = np.multiply(box, original.size * 2) - 0.5
    place = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    guess = homography_between(query.whole.corners, place)
    poses = query.new_poses(["picture", "whole", "frames"])
    pictures = {pose.picture for pose in poses}
    return any(verify(query, picture, original, guess).proof for picture in pictures)


@pytest.mark.parametrize("draw", TEMPLATES)
def test_another_picture_on_the_template_is_refused_and_a_repost_is_not(draw):
    assert not verifies(reposted(draw(1), 0.7), draw(0))
    assert verifies(reposted(draw(0), 0.7), draw(0))


@pytest.mark.parametrize(
    ("asked", "archived"),
    [(2, 0), (0, 3), (0, 4), (4, 0)],
    ids=["one word", "a further line", "filled in", "emptied"],
)
def test_a_post_must_say_the_same(asked, archived):
    assert not verifies(drawn.post(asked), drawn.post(archived))


def test_one_word_is_seen_in_a_small_and_rough_copy():
    assert not verifies(reposted(drawn.quote_card(2), 0.6, quality=50), drawn.quote_card(0))


def test_a_cropped_post_verifies_only_with_its_message():
    message, heading = (0.02, 0.04, 0.9, 0.76), (0, 0, 0.7, 0.33)
    assert verifies(reposted(drawn.post(0), 0.9, message), drawn.post(0), message)
    assert not verifies(reposted(drawn.post(1), 1, heading), drawn.post(0), heading)


def test_a_picture_with_nothing_in_it_is_not_even_its_own_copy():
    speck = Image.new("RGB", (600, 400))
    ImageDraw.Draw(speck).point((300, 200), "white")
    for blank in (Image.new("RGB", (600, 400), "white"), speck, drawn.sky(0)):
        assert not verifies(blank, blank)


def test_white_logos_on_transparency_are_told_apart():
    def opened(number):
        file = io.BytesIO()
        drawn.white_logo(number).save(file, "PNG")
        return open_photo(file.getvalue())

    assert not verifies(opened(1), opened(0))
    assert verifies(open_photo(drawn.white_logo(0).resize((300, 180))), opened(0))
