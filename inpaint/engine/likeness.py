"""How rough each part of the hole should be: as rough as the known pixels near it that look like it.

A patch search drifts toward flat patches, and mixing patches flattens them further. This undoes both.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.engine.canvas import COLOUR, WHITE
from inpaint.engine.scales import Scale

_GRID = 32
_ALIKE = 0.1  # colours this far apart count a quarter
_ROWS_APART = 1.5  # a photo changes faster from top to bottom than from side to side
_DETAIL_SIGMA_PX = 1.5
_FLAT = 0.002
_RESTORED_SHARE = 0.85  # of the gap in contrast: the rest may be real
_GAINS = 0.8, 1.5


@dataclass(frozen=True)
class Likeness:
    """On a coarse grid over the window."""

    weights: np.ndarray  # cells with some hole x cells with something known; each row sums to 1
    known_share: np.ndarray

    @classmethod
    def of(cls, content: np.ndarray, hole: np.ndarray) -> "Likeness":
        """`content` is the whole window at any scale, filled."""
        cell_px = -(-max(hole.shape) // _GRID)
        size = hole.shape[1] // cell_px, hole.shape[0] // cell_px
        known_share = _shrunk(1 - hole.astype(np.float32), size)
        colours = cv2.GaussianBlur(_shrunk(content[COLOUR], size), (0, 0), 0.5) / _ALIKE
        rows, columns = np.indices(known_share.shape, np.float32)
        unlike, far = (
            _squared_distances(points[known_share < 1], points[known_share > 0])
            for points in (colours, np.dstack([_ROWS_APART * rows, columns]))
        )
        weights = known_share[known_share > 0] / (np.square(1 + unlike) * (far + 0.25))
        return cls(weights / weights.sum(axis=1, keepdims=True), known_share)

    def expected(self, values: np.ndarray, known: np.ndarray) -> np.ndarray:
        """The grid of `values`, which cover the window at any scale, with the hole predicted."""
        share, size = self.known_share, self.known_share.shape[::-1]
        grid = _shrunk(values * known, size) / (_shrunk(known, size) + 1e-6)
        grid[share < 1] = self.weights @ grid[share > 0]
        return grid

    def restore_contrast(self, fill: np.ndarray, scale: Scale) -> None:
        """Strengthens or weakens the finest detail in the hole of `fill`, the work box, in place."""
        known, green = 1 - scale.unknown.astype(np.float32), scale.known[..., 1] * np.float32(2 / WHITE)
        wanted = self.expected(np.abs(green - _softened(green) / (_softened(known) + 1e-6)), known)
        colour = np.ascontiguousarray(fill[COLOUR])
        detail = colour - _softened(colour)

        def on_grid(values: np.ndarray) -> np.ndarray:
            window = np.zeros_like(known)
            window[scale.work.slices] = values
            return _shrunk(window, wanted.shape[::-1])

        area, found = on_grid(scale.hole), on_grid(np.abs(detail[..., 1]) * scale.hole)
        wanted, found = (
            cv2.GaussianBlur(total + _FLAT * area + 1e-9, (0, 0), 1) for total in (wanted * area, found)
        )
        gain = cv2.resize(((wanted / found) ** _RESTORED_SHARE).clip(*_GAINS), known.shape[::-1])
        fill[COLOUR] += ((gain[scale.work.slices] - 1) * scale.hole)[..., None] * detail


def _squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.square(some).sum(axis=1)[:, None] + np.square(others).sum(axis=1) - 2 * some @ others.T


def _shrunk(values: np.ndarray, size: tuple[int, ...]) -> np.ndarray:
    return cv2.resize(values, size, interpolation=cv2.INTER_AREA)


def _softened(values: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(values, (7, 7), _DETAIL_SIGMA_PX)
