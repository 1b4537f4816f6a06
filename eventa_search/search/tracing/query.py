"""The views of one query that a recipe can name."""

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass

from PIL import Image

from eventa_search.hits import Box
from eventa_search.imaging.boxes import box_around
from eventa_search.imaging.levelling import levelled
from eventa_search.imaging.views import View, nested_pictures
from eventa_search.matching.geometry import transform
from eventa_search.recipes.source import ViewName

_CENTRE = 0.7
# A blur of this share of the picture removes heavy noise, and leaves its subject.
_GRAIN = 0.008


@dataclass(frozen=True, eq=False)
class Pose:
    """`shown` is what the model sees. It was turned, mirrored or cut from `picture`."""

    picture: View
    shown: View


class QueryPhoto:
    """A query, or one `part` of it. `size` and `page` are always those of the whole query."""

    def __init__(self, image: Image.Image) -> None:
        self.size = image.size
        self.page = View.of(image)
        self._look_at(self.page)

    def part(self, view: View) -> "QueryPhoto":
        part = copy(self)
        part._look_at(view)
        return part

    def _look_at(self, view: View) -> None:
        self.whole = view
        self._nested = nested_pictures(view)
        self._tried: set[View] = set()

    @property
    def is_a_part(self) -> bool:
        return self.whole is not self.page

    @property
    def region(self) -> Box:
        """The box of what is inside every frame."""
        picture = self._nested[0]
        return box_around(transform(picture.corners, picture.to_photo), self.size)

    def around(self, picture: View) -> list[View]:
        """The frames that enclose one of the query's pictures, from the outermost in."""
        return self._nested[: self._nested.index(picture) : -1]

    def new_poses(self, names: Iterable[ViewName]) -> list[Pose]:
        """The named views, less those that were given before."""
        poses = []
        for name in names:
            for pose in _POSES[name](self._nested):
                if pose.shown not in self._tried:
                    self._tried.add(pose.shown)
                    poses.append(pose)
        return poses


def _turns(picture: View, start: View, quarters: Iterable[int]) -> list[Pose]:
    return [Pose(picture, start.turned(count)) for count in quarters]


def _levelled(picture: View) -> list[Pose]:
    level = levelled(picture)
    return _turns(picture, level, range(4)) if level else []


# Each takes the query's nested pictures, innermost first.
_POSES: dict[ViewName, Callable[[list[View]], list[Pose]]] = {
    "picture": lambda views: [Pose(views[0], views[0])],
    "turns": lambda views: _turns(views[0], views[0], (1, 2, 3)),
    "whole": lambda views: [Pose(views[-1], views[-1])],
    "mirrors": lambda views: _turns(views[0], views[0].mirrored(), range(4)),
    "smooth": lambda views: _turns(views[0], views[0].blurred(_GRAIN), range(4)),
    "centre": lambda views: [Pose(views[0], views[0].centre(_CENTRE))],
    "frames": lambda views: [
        *_levelled(views[0]),
        *(p for view in views[1:] for p in [Pose(view, view), *_turns(view, view, (1, 2, 3))]),
    ],
}
