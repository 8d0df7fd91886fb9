"""Believing a guess only as far as the known pixels around the hole give reason to.

The prior learnt from photos that have a subject: it puts a moon into a clear sky, and haze on a horizon.
So a plainer fill is tried on the ring of known pixels, and the guess may stray from it about as far as
that fill missed there.
"""

import cv2
import numpy as np

from inpaint.engine.canvas import COLOUR, ENERGY
from inpaint.engine.membrane import local_mean, stretch_membrane


def restrain_to_membrane(guess: np.ndarray, smooth: np.ndarray, hole: np.ndarray) -> np.ndarray:
    """`smooth` is the known colours, with a membrane in the hole."""
    ring = _ring(hole, 3)
    missed = _local_power(stretch_membrane(smooth, hole | ring) - smooth, ring)
    stray = (guess - smooth) * hole[..., None]
    return smooth + _restrained(stray, 3.0**2 * stretch_membrane(missed, hole), hole)


def restrain_to_patches(drift: np.ndarray, hole: np.ndarray, sigma_px: float) -> np.ndarray:
    """How much of `drift`, the guess less the patches' picture, to keep. None finer than `sigma_px` is."""
    ring = _ring(hole, 2)
    missed = local_mean(drift, ring, sigma_px)
    missed[..., ENERGY] = _local_power(missed, ring)[..., 0]  # a free ride on the one membrane
    missed = stretch_membrane(missed, hole, sweeps=8)  # it is blurred already
    stray = cv2.GaussianBlur(drift, (0, 0), sigma_px) - missed
    return missed + _restrained(stray, 2.5**2 * missed[..., ENERGY, None], hole)


def _restrained(stray: np.ndarray, allowed_power: np.ndarray, hole: np.ndarray) -> np.ndarray:
    return stray / (1 + np.square(_local_power(stray, hole) / np.maximum(allowed_power, 1e-9)))


def _ring(hole: np.ndarray, width_px: int) -> np.ndarray:
    return cv2.dilate(hole.view(np.uint8), np.ones((2 * width_px + 1,) * 2, np.uint8)).view(bool) & ~hole


def _local_power(difference: np.ndarray, where: np.ndarray) -> np.ndarray:
    colour = difference[COLOUR]
    return local_mean(np.einsum("yxc,yxc->yx", colour, colour)[..., None], where, 2)
