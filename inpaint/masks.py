"""Masks are boolean H x W arrays, True = remove. Boxes and growth for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

_GROWTH_TILE_PX = 256


class Box(NamedTuple):
    """Pixel edges; `right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, mask: np.ndarray) -> "Box":
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        return cls(left, top, left + width, top + height)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def moved(self, right_px: int, down_px: int) -> "Box":
        return Box(self.left + right_px, self.top + down_px, self.right + right_px, self.bottom + down_px)

    def padded(self, margin_px: int, shape: tuple[int, ...]) -> "Box":
        """Wider by `margin_px` on each side, but inside an array of `shape`."""
        return Box(
            max(self.left - margin_px, 0),
            max(self.top - margin_px, 0),
            min(self.right + margin_px, shape[1]),
            min(self.bottom + margin_px, shape[0]),
        )

    def tiles(self, side_px: int) -> Iterator["Box"]:
        """Squares that cover it row by row, cut short at its edges."""
        for top, left in product(
            range(self.top, self.bottom, side_px), range(self.left, self.right, side_px)
        ):
            yield Box(left, top, min(left + side_px, self.right), min(top + side_px, self.bottom))


@dataclass(frozen=True, eq=False)
class Cutout:
    """A mask kept as its box alone, so that fifty of them on a large photo stay small."""

    box: Box
    inside: np.ndarray  # bool, box.height x box.width
    photo_shape: tuple[int, int]

    @property
    def mask(self) -> np.ndarray:
        mask = np.zeros(self.photo_shape, bool)
        mask[self.box.slices] = self.inside
        return mask


def default_growth_px(shape: tuple[int, ...]) -> int:
    """Enough to swallow a soft edge and a slightly tight outline: 8 px at 12 MP."""
    return max(6, round(0.002 * max(shape[:2])))


def grow_mask(mask: np.ndarray, growth_px: int) -> np.ndarray:
    """A new mask: every pixel within `growth_px` of `mask`."""
    grown = np.zeros(mask.shape, bool)
    # Tile by tile, so that a wire or scattered dust costs its area and not its box.
    for tile in Box(0, 0, mask.shape[1], mask.shape[0]).tiles(max(_GROWTH_TILE_PX, 16 * growth_px)):
        if (part := mask[tile.slices]).any():
            near = Box.around(part).moved(tile.left, tile.top).padded(growth_px, mask.shape).slices
            outside = (~mask[near]).view(np.uint8)
            grown[near] |= cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= growth_px
    return grown
