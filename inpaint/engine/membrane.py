"""Smooth interpolation into a hole. Values are float32, H x W x C."""

import cv2
import numpy as np
from numba import njit

_EDGE_BAND = np.ones((9, 9), np.uint8)


def stretch_membrane(values: np.ndarray, hole: np.ndarray, sweeps: int = 40) -> np.ndarray:
    """`values` with the hole solved for Laplace's equation: flat stays flat, a gradient goes on."""
    if hole.all():
        return np.zeros_like(values)
    filled, hole = _blanked(values, hole), np.ascontiguousarray(hole)
    if hole.any():
        cv2.copyTo(_coarse_guess(filled, hole, sweeps), hole.view(np.uint8), filled)
        _relax(filled, hole, sweeps, 2 / (1 + 5.7 / sweeps))  # fewer sweeps have less time to settle
    return filled


def fade_inward(values: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """`values` outside the hole, dying away to zero within a few pixels inside it."""
    faded = _blanked(values, hole)
    band = hole & ~cv2.erode(hole.astype(np.uint8), _EDGE_BAND).view(bool)
    _relax(faded, band, 5, 1.4)
    return faded


def local_mean(values: np.ndarray, where: np.ndarray, sigma_px: float) -> np.ndarray:
    """H x W x C: the mean over the nearby pixels of `where`."""
    weight = where.astype(np.float32)[..., None]
    total, count = (np.atleast_3d(cv2.GaussianBlur(a, (0, 0), sigma_px)) for a in (values * weight, weight))
    return total / (count + 1e-6)


def _blanked(values: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return cv2.copyTo(values, (~hole).view(np.uint8)).reshape(values.shape)


def _coarse_guess(blanked: np.ndarray, hole: np.ndarray, sweeps: int) -> np.ndarray:
    height, width = hole.shape
    half = (width + 1) // 2, (height + 1) // 2
    share = cv2.resize((~hole).astype(np.float32), half)
    total = np.atleast_3d(cv2.resize(blanked, half))
    coarse = stretch_membrane(total / np.maximum(share, 1e-3)[..., None], share < 1e-3, sweeps)
    return np.atleast_3d(cv2.resize(coarse, (width, height)))


@njit(cache=True, nogil=True, fastmath=True)
def _relax(values: np.ndarray, is_free: np.ndarray, sweeps: int, overshoot: float) -> None:
    """Successive over-relaxation, in chessboard order, so that no pixel waits for the one before it."""
    height, width, channels = values.shape
    flat, share = values.reshape(-1), np.float32(overshoot)
    stars, count = np.empty((np.count_nonzero(is_free), 5), np.uint32), 0  # a pixel and its four neighbours
    for colour in range(2):
        for y in range(height):
            for x in range((y + colour) % 2, width, 2):
                if is_free[y, x]:
                    at = y * width + x
                    star = (
                        at,
                        at - width * (y > 0),
                        at + width * (y < height - 1),
                        at - (x > 0),
                        at + (x < width - 1),
                    )
                    for arm in range(5):
                        stars[count, arm] = star[arm] * channels
                    count += 1
    for _ in range(sweeps):
        for index in range(count):
            for channel in range(channels):
                c = np.uint64(channel)
                around = (
                    flat[stars[index, 1] + c]
                    + flat[stars[index, 2] + c]
                    + flat[stars[index, 3] + c]
                    + flat[stars[index, 4] + c]
                )
                flat[stars[index, 0] + c] += share * (np.float32(0.25) * around - flat[stars[index, 0] + c])
