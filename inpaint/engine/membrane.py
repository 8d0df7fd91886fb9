"""Smooth interpolation into a hole. Values are float32, H x W x C."""

import cv2
import numpy as np
from numba import njit

_EDGE_BAND = np.ones((9, 9), np.uint8)


def stretch_membrane(values: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """`values` with the hole solved for Laplace's equation: flat stays flat, a gradient goes on."""
    if hole.all():
        return np.zeros_like(values)
    filled = np.where(hole[..., None], np.float32(0), values)
    if hole.any():
        filled[hole] = _coarse_guess(filled, hole)[hole]
        _relax(filled, np.argwhere(hole), 40, 1.75)
    return filled


def fade_inward(values: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """`values` outside the hole, dying away to zero within a few pixels inside it."""
    faded = values.copy()
    np.copyto(faded, 0, where=hole[..., None])
    band = hole & ~cv2.erode(hole.astype(np.uint8), _EDGE_BAND).view(bool)
    _relax(faded, np.argwhere(band), 5, 1.4)
    return faded


def _coarse_guess(blanked: np.ndarray, hole: np.ndarray) -> np.ndarray:
    height, width = hole.shape
    half = (width + 1) // 2, (height + 1) // 2
    share = cv2.resize((~hole).astype(np.float32), half)
    total = np.atleast_3d(cv2.resize(blanked, half))
    coarse = stretch_membrane(total / np.maximum(share, 1e-3)[..., None], share < 1e-3)
    return np.atleast_3d(cv2.resize(coarse, (width, height)))


@njit(cache=True, nogil=True)
def _relax(values: np.ndarray, free: np.ndarray, sweeps: int, overshoot: float) -> None:
    """Successive over-relaxation of the pixels listed in `free`."""
    height, width, channels = values.shape
    for _ in range(sweeps):
        for index in range(len(free)):
            y, x = free[index, 0], free[index, 1]
            up, down, left, right = (
                max(y - 1, 0),
                min(y + 1, height - 1),
                max(x - 1, 0),
                min(x + 1, width - 1),
            )
            for c in range(channels):
                around = values[up, x, c] + values[down, x, c] + values[y, left, c] + values[y, right, c]
                values[y, x, c] += overshoot * (0.25 * around - values[y, x, c])
