"""Steps that compare a query with one original. Each scores it, and may say how they line up."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from eventa_search.arrays import Floats, unit_length
from eventa_search.imaging.views import View, homography_between
from eventa_search.matching.geometry import transform
from eventa_search.matching.keypoints import Keypoints, align_keypoints, find_keypoints
from eventa_search.matching.patches import align_patches, patch_score
from eventa_search.models.pool import ModelPool
from eventa_search.parallel import side_by_side
from eventa_search.recipes.own_steps import identity
from eventa_search.recipes.source import KeypointSettings, SourceSettings
from eventa_search.recipes.stages import VisionStage
from eventa_search.search.tracing.query import Pose
from eventa_search.search.tracing.reranking.describing import DescriptionReranker
from eventa_search.search.tracing.reranking.own_reranker import OwnReranker
from eventa_search.search.tracing.reranking.protocol import Finding, Reranker

if TYPE_CHECKING:
    from eventa_search.models.encoders.vision import VisionEncoder

# With this many inliers, keypoints score a half.
_CONVINCING_INLIERS = 20
_LAYOUT_SIDE, _LEAST_LAYOUT_LIKENESS = 12, 0.15


class FrameReranker:
    """Guesses that the picture is the whole original. It costs nearly nothing, and often is.

    It makes no guess where the two thumbnails' correlation is below `least`.
    """

    def __init__(self, least: float = -1.0) -> None:
        self._least = least

    def compare(self, pose: Pose, original: View) -> Finding:
        ours, theirs = _layout(pose.shown), _layout(original)
        frame = transform(pose.shown.corners, pose.shown.to_photo)
        choices = [
            (np.vdot(ours, theirs), frame),
            (np.vdot(ours[:, ::-1], theirs), frame[[1, 0, 3, 2]]),
        ]
        return Finding(
            0.0,
            [
                homography_between(corners, original.corners)
                for likeness, corners in choices
                if likeness >= self._least
            ],
        )


class KeypointReranker:
    def __init__(self, detector: str, settings: KeypointSettings) -> None:
        self._detector = detector
        self._settings = settings
        self._found: dict[tuple[View, bool], Keypoints] = {}

    def compare(self, pose: Pose, original: View) -> Finding:
        # The query's keypoints are found meanwhile, and `_of` keeps them for the loop.
        _, theirs = side_by_side(
            partial(self._of, pose.picture, False),
            partial(find_keypoints, original, self._detector),
        )
        most, guesses = 0, list[Floats]()
        for mirrored in (False, True):
            alignment = align_keypoints(self._of(pose.picture, mirrored), theirs, self._settings)
            if alignment and len(alignment.points) > most:
                most = len(alignment.points)
                guesses.insert(0, alignment.matrix)
            if most >= 3 * _CONVINCING_INLIERS:
                break
        return Finding(most / (most + _CONVINCING_INLIERS), guesses)

    def _of(self, picture: View, mirrored: bool) -> Keypoints:
        if (picture, mirrored) not in self._found:
            view = picture.mirrored() if mirrored else picture
            self._found[picture, mirrored] = find_keypoints(view, self._detector)
        return self._found[picture, mirrored]


class PatchReranker:
    def __init__(self, encoder: "VisionEncoder") -> None:
        self._encoder = encoder
        self._found: dict[View, Floats] = {}

    def compare(self, pose: Pose, original: View) -> Finding:
        # One call encodes the two side by side.
        views = [original] if pose.shown in self._found else [original, pose.shown]
        prepared = [self._encoder.prepare(view.image()) for view in views]
        theirs, *ours = map(unit_length, self._encoder.encode_patches(prepared))
        if ours:
            self._found[pose.shown] = ours[0]
        similarity = self._found[pose.shown] @ theirs.T
        alignment = align_patches(similarity, pose.shown, original)
        return Finding(patch_score(similarity), [alignment.matrix] if alignment else [])


def _layout(view: View) -> Floats:
    """Where the picture is light and where dark, as a unit vector."""
    step = 1 + min(view.size) // (8 * _LAYOUT_SIDE)
    small = View(view.pixels[::step, ::step], view.to_photo).resized((_LAYOUT_SIDE,) * 2)
    tone = small.pixels.mean(axis=2, dtype=np.float32)
    return unit_length((tone - tone.mean()).ravel()).reshape(tone.shape)


def reranker_makers(
    settings: SourceSettings, models: ModelPool, patch_stage: VisionStage | None
) -> dict[str, Callable[[], Reranker]]:
    """What gives a query each reranker. A model is loaded only when some query needs it."""
    makers: dict[str, Callable[[], Reranker]] = {
        "frame": partial(FrameReranker, _LEAST_LAYOUT_LIKENESS),
        "orb": lambda: KeypointReranker("orb", settings.keypoints),
        "sift": lambda: KeypointReranker("sift", settings.keypoints),
        "descriptions": lambda: models.get(
            settings.descriptions, partial(DescriptionReranker, settings.descriptions, models)
        ),
    }
    if patch_stage:
        makers["patches"] = lambda: PatchReranker(models.encoder(patch_stage))
    for name in settings.plugins.keys() & settings.steps:
        step = settings.plugins[name]
        key = "source_reranker", identity(step.scorer, step.parameters)
        makers[name] = partial(models.get, key, partial(OwnReranker, step))
        # A misspelt name is reported now, and not by the first query that is uncertain.
        makers[name]()
    return makers
