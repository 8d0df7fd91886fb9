"""Turning pixels between upright and the way that a file stores them, by EXIF's eight orientations."""

import cv2
import numpy as np

_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # OpenCV's codes; 5 to 8 are transposed first
_INVERSES = {6: 8, 8: 6}


def to_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """`pixels` is H x W x C, and is not changed."""
    if orientation > 4:
        pixels = cv2.transpose(pixels)
    if orientation in _FLIPS:
        pixels = cv2.flip(pixels, _FLIPS[orientation], dst=pixels if orientation > 4 else None)
    return np.atleast_3d(pixels)


def to_stored(pixels: np.ndarray, orientation: int) -> np.ndarray:
    return to_upright(pixels, _INVERSES.get(orientation, orientation))
