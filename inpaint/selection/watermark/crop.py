"""The part of a photo around a mark, and the mark's exact place in it."""

from itertools import product

import cv2
import numpy as np

from inpaint.selection.edges import edge_field
from inpaint.selection.watermark.pattern import Pattern, Placement


class Crop:
    def __init__(self, rgb: np.ndarray, guess: Placement, shape: tuple[int, ...], doubt_px: float) -> None:
        """`guess` places a mark of `shape` in the photo, to within `doubt_px` of the mark's own pixels."""
        box = guess.box(shape).padded(round((8 + 3 * doubt_px) * guess.scale), rgb.shape)
        # A photo at about the mark's scale is kept as it is, to be resampled once at most.
        shrink = guess.scale if guess.scale > 1.5 else 1
        self.rgb = Placement(shrink, 0, 0).cut(
            rgb[box.slices], (int(box.height / shrink), int(box.width / shrink))
        )
        self.in_photo = Placement(shrink, box.left, box.top)
        self.placement = guess.inside(self.in_photo.inverse)
        self._shape = shape
        self._middle = np.array(shape[1::-1]) / 2
        self._doubt_px = doubt_px

    def aligned(self) -> np.ndarray:
        return self.placement.cut(self.rgb, self._shape, cv2.BORDER_REPLICATE)

    def aligned_field(self, blur_px: float = 0.7) -> np.ndarray:
        return edge_field(self.aligned(), blur_px) * (self.trust() > 0)[..., None]

    def trust(self) -> np.ndarray:
        """For each pixel of `aligned`: 0 outside the photo, and low throughout if resampling softened it."""
        is_seen = self.placement.cut(np.ones(self.rgb.shape[:2], np.uint8), self._shape)
        return is_seen * np.uint8(10 if self.placement.scale == 1 else 1)

    def fit(self, pattern: Pattern, blur_px: float = 0.7) -> float:
        """Moves the placement onto `pattern`; returns the likeness there."""
        field, (scale, left, top) = edge_field(self.rgb, blur_px), self.placement
        offsets = np.arange(-round(self._doubt_px), round(self._doubt_px) + 1) * scale
        guesses = (Placement(scale, left + x, top + y) for x, y in product(offsets, repeat=2))
        best = max(guesses, key=lambda guess: pattern.likeness(field, guess))
        self.placement, self._doubt_px = pattern.settle(field, best, 1, 0.06), 0
        return pattern.likeness(field, self.placement)

    def on_whole_pixels(self, placement: Placement) -> tuple[Placement, float]:
        """The nearest placement that needs no resampling, and how far off that is."""
        corner = np.array(placement[1:]) + (placement.scale - 1) * self._middle
        error_px = np.abs(corner - corner.round()).max() + abs(placement.scale - 1) * self._middle.max() / 2
        return Placement(1, *corner.round()), float(error_px)

    def snapped(self, placement: Placement) -> Placement:
        """Most marks are pasted at whole pixels."""
        whole, error_px = self.on_whole_pixels(placement)
        return whole if error_px < 0.45 else placement


def share_one_grid(crops: list[Crop]) -> None:
    """The mark's own grid is free to choose: takes the one on which most photos need no resampling."""
    grids = [
        crop.on_whole_pixels(crop.placement)[0].inside(crop.placement.inverse)
        for crop in crops
        if abs(crop.placement.scale - 1) < 0.05
    ]
    choices = ([crop.snapped(grid.inside(crop.placement)) for crop in crops] for grid in grids)
    best = max(choices, key=lambda choice: sum(placement.scale == 1 for placement in choice), default=[])
    for crop, placement in zip(crops, best, strict=False):
        crop.placement = placement
