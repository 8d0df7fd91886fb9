"""Everyone in a photo, and who of them is its subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from inpaint.masks import Cutout
from inpaint.photo import Photo
from inpaint.selection.belongings import with_belongings
from inpaint.selection.clicks import ClickSelector
from inpaint.selection.cutouts import area, covers, distance_px
from inpaint.selection.detector import Detr
from inpaint.selection.figures import outline_people
from inpaint.selection.prompts import Point, checked_points
from inpaint.selection.subject import choose_subject
from inpaint.selection.views import Embedding, Viewer

_NEAR = 0.08  # of a person's length


@dataclass(frozen=True, eq=False)
class Person(Cutout):
    """One person with what they carry. No two share a pixel."""

    score: float  # the detector's, 0 to 1
    is_subject: bool

    def covers(self, point: Point) -> bool:
        return covers(self, point)


class Sorted(NamedTuple):
    remove: np.ndarray
    protect: np.ndarray
    removed: int
    kept: int


def person_at(people: Sequence[Person], point: Point) -> Person | None:
    """Whom a point is on, or just beside: between their feet, say."""
    distances = {person: distance_px(person, point) for person in people}
    near = [one for one in people if distances[one] <= _NEAR * max(one.box.width, one.box.height)]
    return min(near, key=distances.__getitem__, default=None)


def sort_people(
    people: Sequence[Person], shape: tuple[int, int], keep: Sequence[Point] = (), remove: Sequence[Point] = ()
) -> Sorted:
    """The subject stays and the rest go, but for those under a point of `keep` or `remove`."""
    keep, remove = checked_points(keep, shape), checked_points(remove, shape)
    spared = [person_at(people, point) for point in keep]
    going, staying, kept = np.zeros(shape, bool), np.zeros(shape, bool), 0
    for person in people:
        stays = person in spared or (person.is_subject and not any(map(person.covers, remove)))
        (staying if stays else going)[person.box.slices] |= person.inside
        kept += stays
    return Sorted(going, staying, len(people) - kept, kept)


class PeopleFinder:
    def __init__(self, selector: ClickSelector, device: torch.device) -> None:
        self._selector, self._detector = selector, Detr(device)

    def find(self, photo: Photo) -> list[Person]:
        """The subject first, then the others from large to small."""
        detections = self._detector.survey(photo.rgb)
        if not any(detection.kind == "person" for detection in detections):
            return []
        # With close-ups of its own, so that those of the user's clicks are not pushed out.
        viewer = Viewer(self._selector.segmenter, photo, Embedding(self._selector.prepare(photo).whole))
        figures = outline_people(viewer, detections)
        bodies = [figure.body for figure in figures]
        subject = choose_subject(bodies)
        people = [
            Person(cutout.box, cutout.inside, photo.shape, figures[index].score, index in subject)
            for index, cutout in enumerate(with_belongings(viewer, bodies, detections))
        ]
        return sorted(people, key=lambda person: (not person.is_subject, -area(person)))
