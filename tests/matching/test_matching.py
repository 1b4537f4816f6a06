import numpy as np
import pytest
from PIL import Image

from eventa_search.imaging.views import View
from eventa_search.matching.geometry import plausible_overlap, polygon_area, transform
from eventa_search.matching.keypoints import align_keypoints, find_keypoints
from eventa_search.matching.patches import align_patches, patch_score
from eventa_search.matching.registration import tighten
from eventa_search.recipes.source import KeypointSettings
from tests.support.samples.tracing import photo

BOX = (100, 40, 400, 280)
BOX_CORNERS = np.array([(99.5, 39.5), (399.5, 39.5), (399.5, 279.5), (99.5, 279.5)])


def align(query, original, detector):
    found = (find_keypoints(view, detector) for view in (query, original))
    return align_keypoints(*found, KeypointSettings())


@pytest.mark.parametrize("detector", ["sift", "orb"])
def test_keypoints_locate_a_turned_crop(detector):
    query = View.of(photo("coffee").crop(BOX).rotate(90, expand=True))
    matrix = align(query, View.of(photo("coffee")), detector).matrix
    corners = transform(query.corners, matrix)
    np.testing.assert_allclose(corners, np.roll(BOX_CORNERS, -1, axis=0), atol=4)


@pytest.mark.parametrize("detector", ["sift", "orb"])
@pytest.mark.parametrize("size", [(200, 100), (1, 1), (1500, 1)])
def test_a_blank_has_no_alignment(detector, size):
    assert align(View.of(Image.new("RGB", size)), View.of(photo("cat")), detector) is None


def test_tightening_corrects_a_rough_guess():
    query = View.of(photo("coffee").crop(BOX))
    guess = np.array([(1.04, 0, 88), (0, 0.97, 52), (0, 0, 1)])
    matrix = tighten(query, View.of(photo("coffee")), guess).matrix
    np.testing.assert_allclose(transform(query.corners, matrix), BOX_CORNERS, atol=0.7)


@pytest.mark.parametrize(
    "matrix",
    [
        pytest.param([(1, 0, 0), (0, 0.2, 0), (0, 0, 1)], id="crushed"),
        pytest.param([(1, 0, 0), (0, 1, 0), (-0.02, 0, 1)], id="folded"),
        pytest.param([(0.1, 0, 0), (0, 0.1, 0), (0, 0, 1)], id="a speck of the original"),
        pytest.param([(4, 0, 0), (0, 4, 0), (0, 0, 1)], id="a corner of the query"),
        pytest.param([(1, 0, 500), (0, 1, 0), (0, 0, 1)], id="apart"),
    ],
)
def test_implausible_transforms_are_refused(matrix):
    assert plausible_overlap(np.array(matrix, float), (100, 100), (100, 100)) is None


def test_a_mirrored_shift_is_plausible():
    matrix = np.array([(-1.0, 0, 129), (0, 1, 0), (0, 0, 1)])
    assert polygon_area(plausible_overlap(matrix, (100, 100), (100, 100))) == pytest.approx(7000)


def test_the_patch_score_averages_both_directions():
    similarity = np.array([(0.9, 0.1), (0.5, 0.3)])
    assert patch_score(similarity) == pytest.approx(((0.9 + 0.5) / 2 + (0.9 + 0.3) / 2) / 2)


def test_patches_in_mirrored_order_give_a_mirroring():
    similarity = np.eye(16)[np.arange(16).reshape(4, 4)[:, ::-1].ravel()]
    query, original = View.of(Image.new("RGB", (40, 40))), View.of(Image.new("RGB", (200, 80)))
    corners = transform(query.corners, align_patches(similarity, query, original).matrix)
    np.testing.assert_allclose(corners, original.corners[[1, 0, 3, 2]], atol=0.01)
