import numpy as np
import pytest
from PIL import Image

from eventa_search.imaging.blocks import without_blocks
from eventa_search.imaging.edits import EDITS, edited
from eventa_search.imaging.views import View, nested_pictures
from eventa_search.matching.geometry import transform
from tests.support.samples.tracing import copy_of, photo


def difference(view, image):
    small = (np.asarray(x.resize((24, 24)), float) for x in (view.image(), image))
    return np.abs(np.subtract(*small)).mean()


@pytest.mark.parametrize(
    "change",
    [
        lambda view: view.turned(1),
        lambda view: view.mirrored().turned(3),
        lambda view: view.centre(0.7).turned(2).scaled(2),
        lambda view: view.boxed(np.array([(10, 5), (70, 50)])).mirrored(),
        lambda view: view.cut(np.array([(20, 2), (90, 20), (80, 58), (10, 40)])),
    ],
)
def test_a_view_knows_where_its_pixels_came_from(change):
    pixels = np.zeros((60, 100, 3), np.uint8)
    pixels[19:22, 39:42] = 255
    view = change(View.of(Image.fromarray(pixels)))
    spot = np.argwhere(view.pixels[..., 0] > 127).mean(axis=0)[::-1]
    assert transform(spot[None], view.to_photo)[0] == pytest.approx((40, 20), abs=0.4)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("edits", [["screenshot"], ["border"], ["border", "screenshot"]])
def test_the_picture_is_found_inside_its_frames(edits, seed):
    picture = nested_pictures(View.of(copy_of("cat", *edits, seed=seed)))[0]
    assert difference(picture, photo("cat")) < 8


@pytest.mark.parametrize("angle", [-30, 8, 20])
def test_a_tilt_is_undone(angle):
    picture = nested_pictures(View.of(photo("cat").rotate(angle, expand=True)))[0]
    assert difference(picture, photo("cat")) < 5


def test_a_plain_photo_is_its_own_picture():
    (picture,) = nested_pictures(View.of(photo("coffee")))
    assert np.array_equal(picture.pixels, photo("coffee"))


def test_smoothing_brings_a_pixelated_photo_nearer_to_the_original():
    cat = photo("cat")
    blocky = np.asarray(cat.resize((56, 37), Image.BOX).resize(cat.size, Image.NEAREST))
    before, after = ((x - np.asarray(cat, float)).std() for x in (blocky, without_blocks(blocky)))
    assert after < before


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_is_repeatable_and_changes_the_photo(name):
    assert copy_of("cat", name) == copy_of("cat", name) != copy_of("cat")


@pytest.mark.parametrize("size", [(1, 1), (2, 400), (900, 1), (40, 40)])
def test_any_shape_survives_every_edit_and_framing(size):
    for seed in range(3):
        copy = edited(photo("cat").resize(size), EDITS, np.random.default_rng(seed))
        assert nested_pictures(View.of(copy))[-1].size == View.of(copy).size
