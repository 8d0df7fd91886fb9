"""A pattern of edges, and its place in a picture."""

from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from inpaint.masks import Box
from inpaint.selection.edges import AXIS, dot

MAX_POINTS = 2000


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
            shrink_x, shrink_y = (max(1 / scale, 1 / side) for side in picture.shape[1::-1])
            picture = cv2.resize(picture, None, fx=shrink_x, fy=shrink_y, interpolation=cv2.INTER_AREA)
            scale, left, top = 1, left / scale, top / scale
        matrix = np.array([[scale, 0, left + (scale - 1) / 2], [0, scale, top + (scale - 1) / 2]])
        return cv2.warpAffine(
            picture, matrix, shape[1::-1], flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, borderMode=border
        )


class Pattern:
    """A sample of a mark's strongest edges."""

    def __init__(self, field: np.ndarray) -> None:
        """`field`: the mean edge field of a mark, zero away from it."""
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


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
