"""Everyone in a photo, and who of them is its subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from inpaint.masks import Cutout
from inpaint.photo import Photo
from inpaint.selection.clicks import ClickSelector
from inpaint.selection.detector import Detr
from inpaint.selection.prompts import Point


@dataclass(frozen=True, eq=False)
class Person(Cutout):
    score: float
    is_subject: bool

    def covers(self, point: Point) -> bool:
        x, y = int(point[0]) - self.box.left, int(point[1]) - self.box.top
        return 0 <= x < self.box.width and 0 <= y < self.box.height and bool(self.inside[y, x])


class Sorted(NamedTuple):
    remove: np.ndarray
    protect: np.ndarray
    removed: int
    kept: int


def sort_people(
    people: Sequence[Person], shape: tuple[int, int], keep: Sequence[Point] = (), remove: Sequence[Point] = ()
) -> Sorted:
    """The subject stays and the rest go, but for those under a point of `keep` or `remove`."""
    going, staying, kept = np.zeros(shape, bool), np.zeros(shape, bool), 0
    for person in people:
        stays = any(map(person.covers, keep)) or (person.is_subject and not any(map(person.covers, remove)))
        (staying if stays else going)[person.box.slices] |= person.inside
        kept += stays
    return Sorted(going, staying, len(people) - kept, kept)


class PeopleFinder:
    def __init__(self, selector: ClickSelector, device: torch.device) -> None:
        self._selector, self._detector = selector, Detr(device)

    def find(self, photo: Photo) -> list[Person]:
        chances, boxes = self._detector.look(photo.rgb)
        found = []
        for score, box in zip(chances[:, 1], boxes.reshape(-1, 2, 2) * photo.shape[::-1], strict=True):
            if score > 0.8:
                edges = [*(box[0] - box[1] / 2), *(box[0] + box[1] / 2)]
                found.append((self._selector.readings(photo, box=edges).cutouts[-1], float(score)))
        largest = max((cutout.inside.sum() for cutout, _ in found), default=0)
        return [
            Person(cutout.box, cutout.inside, photo.shape, score, bool(cutout.inside.sum() > largest / 2))
            for cutout, score in found
        ]
