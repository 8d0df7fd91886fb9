"""Where a known mark lies on a photo, and at what size, to within a pixel of its thumbnail."""

from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.selection.edges import AXIS, RISE, edge_field
from inpaint.selection.watermark.pattern import Pattern, Placement

THUMBNAIL_PX = 900
LEAST_LIKENESS, CERTAIN_LIKENESS = 0.2, 0.7
# What the size of a mark may follow: nothing, the long side, the short side, the width, the height.
SIZE_RULES = (lambda shape: 1, max, min, lambda shape: shape[1], lambda shape: shape[0])


@dataclass(frozen=True)
class Thumbnail:
    rgb: np.ndarray
    photo_shape: tuple[int, int]
    step_px: float  # of the photo, in one of its pixels

    @classmethod
    def of(cls, rgb: np.ndarray) -> "Thumbnail":
        step_px = max(1, max(rgb.shape) / THUMBNAIL_PX)
        shape = tuple(max(1, round(side / step_px)) for side in rgb.shape[:2])
        return cls(Placement(step_px, 0, 0).cut(rgb, shape, cv2.BORDER_REPLICATE), rgb.shape[:2], step_px)

    def field(self, step_px: float) -> np.ndarray:
        """Its edges, with `step_px` of the photo's pixels to each."""
        shape = tuple(max(1, round(side / step_px)) for side in self.photo_shape)
        return edge_field(Placement(step_px / self.step_px, 0, 0).cut(self.rgb, shape, cv2.BORDER_REPLICATE))


class Locator:
    def __init__(self, field: np.ndarray, known_shape: tuple[int, int], known_step_px: float) -> None:
        """`field` is the mark's edges. On a photo of `known_shape`, each of its pixels spans the step."""
        self.field, self._pattern = field, Pattern(field)
        self._known_shape, self._known_step_px = known_shape, known_step_px

    def locate(self, thumbnail: Thumbnail) -> Placement | None:
        best, best_likeness = None, LEAST_LIKENESS
        ratios = (rule(thumbnail.photo_shape) / rule(self._known_shape) for rule in SIZE_RULES)
        for step_px in dict.fromkeys(self._known_step_px * ratio for ratio in ratios):
            if 0.4 < step_px / thumbnail.step_px < 8 and best_likeness < CERTAIN_LIKENESS:
                field = thumbnail.field(step_px)
                for peak in self._peaks(field):
                    placement = self._pattern.settle(field, peak, 0.5)
                    if (likeness := self._pattern.likeness(field, placement)) > best_likeness:
                        best, best_likeness = placement.inside(Placement(step_px, 0, 0)), likeness
        return best

    def _peaks(self, field: np.ndarray) -> list[Placement]:
        # A tiled mark, or one at the very edge, overhangs.
        down, across = np.maximum(np.subtract(self.field.shape, field.shape)[:2], 0) + 16
        padded = cv2.copyMakeBorder(field, down, down, across, across, cv2.BORDER_CONSTANT)
        rise, axis = (
            cv2.matchTemplate(padded[..., part], self.field[..., part], cv2.TM_CCORR) for part in (RISE, AXIS)
        )
        peaks = dict.fromkeys(cv2.minMaxLoc(match)[3] for match in (rise + axis, axis))
        return [Placement(1, left - across, top - down) for left, top in peaks]
