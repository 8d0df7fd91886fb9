"""Calming the ripples that compression leaves around a mark's edges. They outlive the mark, and spell it."""

import numpy as np
from scipy.fft import dct

from inpaint.photo import Photo

_ONE_WAY = dct(np.eye(8, dtype=np.float32), axis=0, norm="ortho")
_DCT = np.kron(_ONE_WAY, _ONE_WAY)
_SHIFTS = ((0, 0), (1, 3), (2, 6), (3, 1), (4, 4), (5, 7), (6, 2), (7, 5))
# Other lossy formats do not say how coarse they are. These steps are about those of a JPEG at quality 90.
_USUAL_STEPS = 2 + 1.5 * np.add.outer(np.arange(8), np.arange(8))


def quantiser_steps(photo: Photo) -> np.ndarray | None:
    """How coarsely each frequency of brightness was stored (8 x 8); None for a lossless file."""
    if tables := getattr(photo.encoding, "tables", None):
        steps = np.reshape(tables[0], (8, 8))
        return (steps + steps.T) / 2  # the photo may have been turned upright since
    return _USUAL_STEPS if photo.format in ("jpeg", "webp", "heic", "avif") else None


def calm(plane: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Damps the frequencies that are no stronger than `noise` (8 x 8), in blocks at several offsets."""
    height, width = plane.shape
    rows, columns = height // 8 + 2, width // 8 + 2
    padded = np.pad(plane, ((8, 8 * rows - height), (8, 8 * columns - width)), "symmetric")
    total, weights = np.zeros((2, *padded.shape), np.float32)
    floor = np.ravel(noise).astype(np.float32) ** 4 + 1e-6
    for top, left in _SHIFTS:
        part = np.s_[top : top + 8 * rows, left : left + 8 * columns]
        spectra = padded[part].reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(-1, 64) @ _DCT.T
        power = np.square(np.square(spectra))
        gains = power / (power + floor)
        gains[:, 0] = 1
        weight = 1 / gains.sum(axis=1, keepdims=True)  # a block with little left in it is the surer one
        blocks = ((spectra * gains * weight) @ _DCT).reshape(rows, columns, 8, 8)
        total[part] += blocks.swapaxes(1, 2).reshape(8 * rows, -1)
        weights[part] += weight.reshape(rows, columns).repeat(8, axis=0).repeat(8, axis=1)
    inside = np.s_[8 : 8 + height, 8 : 8 + width]
    return total[inside] / weights[inside]
