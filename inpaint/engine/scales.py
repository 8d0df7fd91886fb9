"""A canvas at each resolution of its pyramid."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from inpaint.engine.canvas import ENERGY, WHITE, as_float
from inpaint.masks import Box

_WORK_MARGIN_PX = 16


@dataclass(frozen=True)
class Scale:
    known: np.ndarray  # a canvas; 0 where unknown
    unknown: np.ndarray  # bool: the hole, other holes, and whatever is protected
    target: Box  # around the hole that is being filled
    work: Box  # the target with a margin, on even edges: all that is computed at this scale

    @property
    def hole(self) -> np.ndarray:
        return self.unknown[self.work.slices]

    def context(self) -> np.ndarray:
        """The work box's known pixels, in [-1,1]."""
        return as_float(self.known[self.work.slices])


def build_scales(known: np.ndarray, unknown: np.ndarray, target: Box, halvings: int) -> list[Scale]:
    """Coarsest first. The coarsest works on the whole canvas."""
    scales = []
    for _ in range(halvings):
        half = Box(target.left // 2, target.top // 2, (target.right + 1) // 2, (target.bottom + 1) // 2)
        work = Box(*(2 * edge for edge in half)).padded(_WORK_MARGIN_PX, unknown.shape)
        scales.append(Scale(known, unknown, target, work))
        (known, unknown), target = _halve(known, unknown), half
    scales.append(Scale(known, unknown, target, Box(0, 0, unknown.shape[1], unknown.shape[0])))
    return scales[::-1]


@njit(cache=True, nogil=True)
def _halve(known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Averages 2 x 2 blocks, and adds the contrast that each loses to its texture energy."""
    height, width, channels = known.shape[0] // 2, known.shape[1] // 2, known.shape[2]
    half = np.zeros((height, width, channels), np.uint16)
    half_unknown = np.empty((height, width), np.bool_)
    for y in range(height):
        upper, lower = known[2 * y], known[2 * y + 1]
        for x in range(width):
            left, right = 2 * x, 2 * x + 1
            # Any-pixel pooling: averaging would mix blanked pixels in.
            half_unknown[y, x] = (
                unknown[2 * y, left] | unknown[2 * y, right] | unknown[2 * y + 1, left]
            ) | unknown[2 * y + 1, right]
            if half_unknown[y, x]:
                continue
            for c in range(channels):
                total = np.int64(upper[left, c]) + upper[right, c] + lower[left, c] + lower[right, c]
                half[y, x, c] = (total + 2) >> 2
            falling = abs(np.int64(upper[left, 1]) - np.int64(lower[right, 1]))
            rising = abs(np.int64(upper[right, 1]) - np.int64(lower[left, 1]))
            half[y, x, ENERGY] = min(WHITE, half[y, x, ENERGY] // 2 + (falling + rising) // 2)
    return half, half_unknown
