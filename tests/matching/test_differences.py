"""What a proof says was changed. Pairs go straight from keypoints to verification."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from eventa_search.imaging.views import View
from eventa_search.recipes.source import KeypointSettings
from eventa_search.search.tracing.query import QueryPhoto
from eventa_search.search.tracing.reranking.rerankers import KeypointReranker
from eventa_search.search.tracing.verification import verify
from tests.support.samples.drawn import reposted
from tests.support.samples.tracing import SPLICE, copy_of, photo, spliced, with_banner


def proof_of(image, archived):
    query, original = QueryPhoto(image), View.of(archived)
    [pose] = query.new_poses(["picture"])
    guess = KeypointReranker("sift", KeypointSettings()).compare(pose, original).guesses[0]
    return verify(query, pose.picture, original, guess).proof


def test_a_splice_is_boxed_where_the_repost_shows_it():
    repost = reposted(ImageEnhance.Brightness(ImageOps.mirror(spliced())).enhance(1.2), 0.8)
    proof = proof_of(repost, photo("motorcycle"))
    left, top, right, bottom = SPLICE
    np.testing.assert_allclose(proof.altered, [(1 - right, top, 1 - left, bottom)], atol=0.03)
    assert proof.edits == ("mirrored", "resized", "recoloured")


def test_a_thing_that_moved_before_a_fixed_camera_is_marked_in_both_places():
    frames = [photo("motorcycle").copy() for _ in range(2)]
    for frame, left in zip(frames, (40, 380), strict=True):
        frame.paste(photo("cat").resize((48, 32)), (left, 240))
    boxes = sorted(proof_of(*frames).altered)
    assert [box[0] for box in boxes] == pytest.approx([40 / 480, 380 / 480], abs=0.02)


@pytest.mark.parametrize(
    ("edits", "said"),
    [
        (("crop", "recolour"), {"cropped", "recoloured"}),
        (("quarter_turn", "noise"), {"turned"}),
        (("tilt",), {"tilted"}),
        (("blur",), {"blurred"}),
        (("stretch", "screenshot"), {"stretched", "framed"}),
        ((), {"recompressed"}),
    ],
)
def test_other_edits_are_named_and_not_marked(edits, said):
    proof = proof_of(copy_of("motorcycle", *edits), photo("motorcycle"))
    assert proof.altered == ()
    assert said <= set(proof.edits) <= said | {"resized", "cropped", "framed"}


def test_a_photo_under_a_shared_banner_is_not_taken_for_a_splice():
    assert proof_of(with_banner(photo("cat")), with_banner(photo("coffee"))) is None


@pytest.mark.parametrize(("sky", "top"), [((252, 253, 255), 0.0), ((150, 190, 240), 0.3)])
def test_a_pale_sky_beside_a_white_margin_is_no_crop(sky, top):
    archived = photo("motorcycle").resize((480, 320))
    ImageDraw.Draw(archived).rectangle((0, 0, 480, 96), sky)
    page, cut = Image.new("RGB", (600, 560), "white"), round(top * 320)
    page.paste(archived.crop((0, cut, 480, 320)), (60, 120 + cut))
    proof = proof_of(page, archived)
    assert min(y for _, y in proof.outline) == pytest.approx(top, abs=0.02)
    assert (proof.altered, "cropped" in proof.edits) == ((), bool(top))
