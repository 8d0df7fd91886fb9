"""The geometry of a line of text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inpaint.masks import Box


@dataclass(frozen=True)
class Line:
    """A turned rectangle around a line of text, in the photo's pixels."""

    x: float
    y: float
    length: float
    height: float
    angle: float  # of the reading direction, in radians; y points down

    @property
    def axes(self) -> np.ndarray:
        """Unit vectors along the line and down its letters, as rows."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    @property
    def corners(self) -> np.ndarray:
        halves = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (self.length, self.height) / 2
        return (halves @ self.axes + (self.x, self.y)).astype(np.float32)

    def padded(self, ends_px: float, sides_px: float) -> "Line":
        return replace(self, length=self.length + 2 * ends_px, height=self.height + 2 * sides_px)

    def strip_to_photo(self, strip_shape: tuple[int, ...]) -> np.ndarray:
        """The 2 x 3 matrix from the pixels of a strip of this line to those of the photo."""
        size = np.array([strip_shape[1], strip_shape[0]])
        linear = self.axes.T * (self.length, self.height) / size
        return np.column_stack([linear, (self.x, self.y) - linear @ ((size - 1) / 2)])

    def strip(self, rgb: np.ndarray, height_px: int) -> np.ndarray:
        """The rectangle, turned level and scaled to `height_px`."""
        width_px = max(8, 8 * round(self.length * height_px / self.height / 8))
        # Sampled densely and then averaged down, or thin strokes would fall between the samples.
        factor = int(np.clip(round(self.height / height_px), 1, 8))
        shape = (height_px * factor, width_px * factor)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        dense = cv2.warpAffine(
            rgb, self.strip_to_photo(shape), shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        return cv2.resize(dense, (width_px, height_px), interpolation=cv2.INTER_AREA)

    def box(self, shape: tuple[int, ...]) -> Box:
        """The upright box around it, inside a photo of `shape`."""
        left, top, width, height = cv2.boundingRect(self.corners)
        return Box(left, top, left + width, top + height).padded(0, shape)

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Points of the photo (N x 2) as distances along and down from the line's middle."""
        return (points - (self.x, self.y)) @ self.axes.T

    def around(self, located: np.ndarray) -> "Line":
        """The line of this angle that just holds points given as `locate` gives them."""
        least, most = located.min(axis=0), located.max(axis=0)
        x, y = (self.x, self.y) + (least + most) / 2 @ self.axes
        length, height = most - least
        return Line(x, y, length, height, self.angle)

    def moved(self, right_px: float, down_px: float) -> "Line":
        return replace(self, x=self.x + right_px, y=self.y + down_px)

    def enlarged(self, factor: float) -> "Line":
        """The same line in a photo `factor` times the size."""
        x, y = (self.x + 0.5) * factor - 0.5, (self.y + 0.5) * factor - 0.5
        return Line(x, y, self.length * factor, self.height * factor, self.angle)

    def is_much_like(self, other: "Line") -> bool:
        """Whether both are, wholly or in part, the same line of text."""
        shared, _ = cv2.intersectConvexConvex(self.corners, other.corners)
        smaller = min(self.length * self.height, other.length * other.height)
        return shared > 0.6 * smaller and 0.5 < self.height / other.height < 2


def join_lines(lines: Iterable[Line]) -> list[Line]:
    """Joins the words of a line, and the sightings of it at several scales."""
    joined: list[Line] = []
    for line in sorted(lines, key=lambda line: -line.length):
        while host := next((other for other in joined if _continues(other, line)), None):
            joined.remove(host)
            host, line = sorted((host, line), key=lambda line: -line.length)
            both = host.around(host.locate(np.vstack([host.corners, line.corners])))
            line = replace(both, height=(both.height + host.height) / 2)
        joined.append(line)
    return joined


def _continues(first: Line, second: Line) -> bool:
    long, short = sorted((first, second), key=lambda line: -line.length)
    along, down = np.abs(long.locate(np.array([short.x, short.y])))
    gap = along - (long.length + short.length) / 2
    is_parallel = abs(np.sin(long.angle - short.angle)) * short.length < 0.7 * short.height
    is_as_high = 0.67 < short.height / long.height < 1.5
    return bool(is_parallel and is_as_high and down < 0.45 * long.height and gap < 1.5 * long.height)
