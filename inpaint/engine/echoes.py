"""The offsets at which a photo repeats the hole's rim: along a straight edge, or by one column or window.

Patches that borrow at these offsets bend lines less. The idea is from He and Sun (2012).
"""

from typing import NamedTuple

import cv2
import numpy as np
from scipy import fft

from inpaint.engine.membrane import local_mean
from inpaint.engine.scales import Scale

_RIM_SHARE = 0.08  # of the window's side
_SHADING_SHARE = 0.025  # what is coarser than this is lighting, not structure
_LEAST_OVERLAP = 0.3  # of the rim's own energy: a few pixels that agree by chance are no echo
_SUGGESTIONS = 32


class Echoes(NamedTuple):
    cost: np.ndarray  # float32, [down, right] wrapping round: multiplies the cost of a patch at that offset
    best: np.ndarray  # int32, N x (down, right)


NO_ECHOES = Echoes(np.ones((1, 1), np.float32), np.zeros((0, 2), np.int32))


def find_echoes(scale: Scale) -> Echoes:
    shape, is_known = scale.unknown.shape, ~scale.unknown
    known, green = is_known.astype(np.float32), scale.known[..., 1] / np.float32(257)
    structure = (green - local_mean(green[..., None], is_known, _SHADING_SHARE * max(shape))[..., 0]) * known
    rim = known * (cv2.distanceTransform(is_known.view(np.uint8), cv2.DIST_L2, 3) <= _RIM_SHARE * max(shape))

    def correlated(*pairs: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
        return fft.irfft2(sum(fft.rfft2(fixed).conj() * fft.rfft2(moved) for fixed, moved in pairs), shape)

    power = np.square(structure)
    energy = correlated((rim * power, known), (rim, power)) + _LEAST_OVERLAP * np.vdot(rim, power) + 1
    agreement = (2 * correlated((rim * structure, structure)) / energy).clip(-0.3, 0.95)
    # An offset is of use as far as it leads out of the hole.
    use = agreement * np.sqrt(correlated((1 - known, known)).clip(0))
    peaks = use * (use == cv2.dilate(use, np.ones((3, 3), np.uint8)))
    best = np.column_stack(
        np.unravel_index(np.argsort(-peaks, axis=None, kind="stable")[:_SUGGESTIONS], shape)
    )
    half = np.floor_divide(shape, 2)
    return Echoes(1 - agreement, ((best + half) % shape - half).astype(np.int32))
