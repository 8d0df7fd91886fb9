"""Finding a known pattern of edges in a photo: where, and at what size."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from inpaint.masks import Box
from inpaint.selection.edges import AXIS, RISE, dot, edge_field

THUMBNAIL_PX = 900
MAX_POINTS = 2000
CERTAIN_LIKENESS = 0.7
# What the size of a mark may follow: nothing, the long side, the short side, the width, the height.
SIZE_RULES = (lambda shape: 1, max, min, lambda shape: shape[1], lambda shape: shape[0])


class Placement(NamedTuple):
    """A picture's corner lies at (left, top) in another, and each of its pixels spans `scale` there."""

    scale: float
    left: float
    top: float

    def inside(self, outer: "Placement") -> "Placement":
        """Where it lies once the picture that it lies in is itself placed by `outer`."""
        scale, left, top = outer
        return Placement(scale * self.scale, left + scale * self.left, top + scale * self.top)

    @property
    def inverse(self) -> "Placement":
        return Placement(1 / self.scale, -self.left / self.scale, -self.top / self.scale)

    def box(self, shape: tuple[int, ...]) -> Box:
        right, bottom = self.left + self.scale * shape[1], self.top + self.scale * shape[0]
        return Box(
            *np.floor([self.left, self.top]).astype(int).tolist(),
            *np.ceil([right, bottom]).astype(int).tolist(),
        )

    def cut(
        self, picture: np.ndarray, shape: tuple[int, ...], border: int = cv2.BORDER_CONSTANT
    ) -> np.ndarray:
        """What lies under a pattern of `shape`, in the pattern's own pixels."""
        scale, left, top = self
        if scale > 1.5:  # or fine lines would fall between the samples
            picture = cv2.resize(picture, None, fx=1 / scale, fy=1 / scale, interpolation=cv2.INTER_AREA)
            scale, left, top = 1, left / scale, top / scale
        matrix = np.array([[scale, 0, left + (scale - 1) / 2], [0, scale, top + (scale - 1) / 2]])
        return cv2.warpAffine(
            picture, matrix, shape[1::-1], flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, borderMode=border
        )


@dataclass(frozen=True)
class Thumbnail:
    rgb: np.ndarray
    photo_shape: tuple[int, int]
    step_px: float  # of the photo, in one of its pixels

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Thumbnail":
        step_px = max(1, max(rgb.shape) / THUMBNAIL_PX)
        shape = [max(1, round(side / step_px)) for side in rgb.shape[:2]]
        return cls(
            Placement(step_px, 0, 0).cut(rgb, tuple(shape), cv2.BORDER_REPLICATE), rgb.shape[:2], step_px
        )

    def field(self, step_px: float) -> np.ndarray:
        """Its edges, with `step_px` of the photo's pixels to each."""
        shape = tuple(max(1, round(side / step_px)) for side in self.photo_shape)
        return edge_field(Placement(step_px / self.step_px, 0, 0).cut(self.rgb, shape, cv2.BORDER_REPLICATE))


class Pattern:
    def __init__(self, field: np.ndarray) -> None:
        """`field`: the mean edge field of a mark, zero away from it."""
        self.field = field
        strength = dot(field, field)
        rows, columns = np.nonzero(strength > 0.2 * np.quantile(strength[strength > 0], 0.95))
        some = np.random.default_rng(0).permutation(len(rows))[:MAX_POINTS]
        self._points = np.column_stack([columns[some], rows[some]]) + 0.5
        self._vectors = field[rows[some], columns[some]]

    def likeness(self, field: np.ndarray, placement: Placement) -> float:
        """The cosine between its edges and those of `field`."""
        points = (self._points * placement.scale + placement[1:] - 0.5).astype(np.float32)
        seen = cv2.remap(field, points[None], None, cv2.INTER_CUBIC)[0]
        return max(_cosine(seen, self._vectors), 0.9 * _cosine(seen[:, AXIS], self._vectors[:, AXIS]))

    def find(self, thumbnail: Thumbnail, steps_px: Iterable[float]) -> tuple[Placement, float]:
        """The best place in the photo, and the likeness there. `steps_px` are the scales to try."""
        best = Placement(1, 0, 0), -1.0
        for step_px in steps_px:
            if 0.4 < step_px / thumbnail.step_px < 8 and best[1] < CERTAIN_LIKENESS:
                field = thumbnail.field(step_px)
                placement = self._best_place(field)
                if (likeness := self.likeness(field, placement)) > best[1]:
                    best = placement.inside(Placement(step_px, 0, 0)), likeness
        return best

    def _best_place(self, field: np.ndarray) -> Placement:
        # A tiled mark, or one at the very edge, overhangs.
        down, across = np.maximum(np.subtract(self.field.shape, field.shape)[:2], 0) + 16
        padded = cv2.copyMakeBorder(field, down, down, across, across, cv2.BORDER_CONSTANT)
        rise, axis = (
            cv2.matchTemplate(padded[..., part], self.field[..., part], cv2.TM_CCORR) for part in (RISE, AXIS)
        )
        peaks = {cv2.minMaxLoc(match)[3] for match in (rise + axis, axis)}
        placements = (
            self.settle(field, Placement(1, left - across, top - down), 0.5) for left, top in sorted(peaks)
        )
        return max(placements, key=lambda placement: self.likeness(field, placement))

    def settle(
        self, field: np.ndarray, placement: Placement, stride_px: float, finest_px: float = 0.25
    ) -> Placement:
        """Climbs to the best likeness nearby, in ever smaller strides."""
        middle = self._points.mean(axis=0)
        reach_px = np.abs(self._points - middle).max() + 1
        best = self.likeness(field, placement)
        while stride_px >= finest_px:
            start = placement
            for axis, sign in product(range(3), (-1, 1)):
                move = np.eye(3)[axis] * sign * stride_px
                growth = move[0] / reach_px
                moved = Placement(placement.scale + growth, *(placement[1:] + move[1:] - growth * middle))
                if (likeness := self.likeness(field, moved)) > best:
                    placement, best = moved, likeness
            if placement == start:
                stride_px /= 2
        return placement


def likely_steps(shape: tuple[int, int], known_shape: tuple[int, int], known_step_px: float) -> list[float]:
    """The scales that a mark may have on a photo of `shape`, given its scale on another."""
    return list(dict.fromkeys(known_step_px * rule(shape) / rule(known_shape) for rule in SIZE_RULES))


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
