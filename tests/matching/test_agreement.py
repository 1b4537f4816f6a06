import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from eventa_search.imaging.views import View
from eventa_search.matching.agreement import measure_agreement
from eventa_search.matching.keypoints import align_keypoints, find_keypoints
from eventa_search.matching.registration import tighten
from eventa_search.recipes.source import KeypointSettings
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.verification import verify
from tests.support.samples.tracing import copy_of, photo, with_banner


def same_in_place(query, original):
    return measure_agreement(View.of(query), View.of(original), np.eye(3)).is_same_photograph


def inliers_and_verdict(*images):
    views = [View.of(image) for image in images]
    rough = align_keypoints(*(find_keypoints(view, "sift") for view in views), KeypointSettings())
    matrix = (tighten(*views, rough.matrix) or rough).matrix
    return len(rough.points), measure_agreement(*views, matrix).is_same_photograph


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "edits", [["recolour", "noise"], ["blur", "pixelate"], ["recolour", "overlay"]]
)
def test_a_degraded_copy_agrees(edits, seed):
    assert same_in_place(copy_of("astronaut", *edits, seed=seed), photo("astronaut"))


def test_a_corner_pinned_copy_agrees_though_no_homography_fits_it():
    original = photo("motorcycle")
    pinned = original.transform(original.size, Image.QUAD, (60, 0, 0, 320, 480, 270, 410, 45))
    assert inliers_and_verdict(pinned, original)[1]


def test_the_archives_photo_may_be_the_degraded_one():
    assert same_in_place(photo("astronaut"), copy_of("astronaut", "blur", "overlay"))


@pytest.mark.parametrize("names", [("cat", "coffee"), ("rocket", "camera"), ("moon", "rocket")])
def test_a_shared_banner_and_logo_do_not_verify(names):
    inliers, verdict = inliers_and_verdict(*(with_banner(photo(name)) for name in names))
    assert inliers > 30
    assert not verdict


def test_a_shared_watermark_does_not_verify():
    mark = photo("coins").resize((480, 320))
    marked = [Image.blend(photo(name).resize(mark.size), mark, 0.3) for name in ("cat", "rocket")]
    assert not same_in_place(*marked)


@pytest.mark.parametrize("rows", [[120], range(0, 320, 60)])
@pytest.mark.parametrize("names", [("moon", "clock"), ("moon", "rocket")])
def test_lettering_does_not_verify_smooth_photos_that_have_little_else(names, rows):
    marked = [photo(name).resize((480, 320)) for name in names]
    for image in marked:
        for top in rows:
            pen, font = ImageDraw.Draw(image, "RGBA"), ImageFont.load_default(48)
            pen.text((20, top), "stock photo agency", (255, 255, 255, 150), font)
    assert not same_in_place(*marked)


def test_a_second_exposure_of_one_scene_does_not_verify():
    inliers, verdict = inliers_and_verdict(photo("motorcycle"), photo("motorcycle-again"))
    assert inliers > 100
    assert not verdict


def test_a_subject_who_moved_before_a_fixed_camera_does_not_verify():
    frames = [photo("motorcycle").copy() for _ in range(2)]
    for frame, left in zip(frames, (150, 175), strict=True):
        frame.paste(photo("astronaut").crop((60, 20, 320, 420)).resize((130, 200)), (left, 100))
    assert not same_in_place(*frames)


def test_two_blanks_prove_nothing():
    assert not same_in_place(*[Image.new("RGB", (200, 200), "navy")] * 2)


def test_a_banner_that_is_taken_for_the_picture_does_not_verify():
    night = Image.new("RGB", (480, 320))
    night.paste(photo("moon").resize((50, 50)), (60, 40))
    query, original = QueryPhoto(with_banner(night)), View.of(with_banner(photo("cat")))
    (pose,) = query.new_poses(["picture"])
    assert pose.picture.size[1] < 100
    assert verify(query, pose.picture, original, np.eye(3)).proof is None
