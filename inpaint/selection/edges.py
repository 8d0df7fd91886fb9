"""Edges as unit vectors, so that a faint mark counts as much as a bold branch, and where they agree."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

FAINT_SLOPE = 2.5  # levels per pixel: below this an edge fades into noise
RISE, AXIS = slice(0, 2), slice(2, 4)  # the channels of a field


def edge_field(rgb: np.ndarray, blur_px: float = 0.7) -> np.ndarray:
    """H x W x 4: the direction in which brightness rises, and the edge's axis whichever side is brighter.

    The axis finds a grey or coloured mark, which is lighter than some photos and darker than others.
    """
    smooth = cv2.GaussianBlur(rgb.astype(np.float32), (0, 0), blur_px)
    across, down = (cv2.Sobel(smooth, -1, *order, ksize=1, scale=blur_px / 1.4) for order in ((1, 0), (0, 1)))
    xx, yy, xy, x, y = (
        cv2.transform(part, np.full((1, 3), 1 / 3))
        for part in (across**2, down**2, across * down, across, down)
    )
    energy = xx + yy + FAINT_SLOPE**2
    length = np.sqrt(energy)
    field = cv2.merge([x / length, y / length, (xx - yy) / energy, 2 * xy / energy])
    # Unrelated photos share broad trends: level horizons, upright walls, skies that pale downward.
    return field - cv2.blur(field, (2 * round(7 * blur_px) + 1,) * 2) + 1e-6  # zero would mean "not seen"


def dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    products = first * second
    rows = products.reshape(-1, products.shape[-1])  # one long matrix is quicker than a stack of short ones
    return (rows @ np.ones(rows.shape[1], np.float32)).reshape(products.shape[:-1])


@dataclass(frozen=True)
class Consensus:
    """Fields laid on one another."""

    total: np.ndarray
    energy: np.ndarray
    count: np.ndarray  # of the fields that reach each pixel

    @classmethod
    def of(cls, fields: Iterable[np.ndarray]) -> "Consensus":
        """A field is zero where its photo does not reach."""
        others = iter(fields)
        total = next(others).copy()
        energy = dot(total, total)
        count = (energy > 0).astype(np.float32)
        for field in others:
            total += field
            energy += (own := dot(field, field))
            count += own > 0
        return cls(total, energy, count)

    @property
    def pairs(self) -> np.ndarray:
        return np.maximum(self.count * (self.count - 1) / 2, 3)

    def agreement(self, window_px: float) -> np.ndarray:
        """The mean product of two photos' edges: 0 for unrelated photos, about 1 on a mark's outline."""
        return cv2.GaussianBlur(
            (dot(self.total, self.total) - self.energy) / (2 * self.pairs), (0, 0), window_px
        )

    def evidence(self, window_px: float) -> np.ndarray:
        """Agreement in units of its own noise, which falls with more photos and a wider window."""
        return self.agreement(window_px) * np.sqrt(self.pairs) * window_px
