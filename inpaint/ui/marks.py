"""What the visitor has marked: strokes and outlines from the page into masks, and masks into outlines.

The page keeps the marks and sends them whole with each job, so the server stores no mask.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field

from inpaint.errors import InpaintError
from inpaint.masks import Box, Cutout, default_growth_px, grow_mask
from inpaint.ui.limits import (
    MAX_COATS,
    MAX_MARKS,
    MAX_OUTLINE_LENGTH_PX,
    MAX_OUTLINE_POINTS,
    MAX_STROKE_POINTS,
)

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Point = tuple[Coordinate, Coordinate]
Ring = list[list[int]]

SUBPIXEL_BITS = 3
# What a mark leaves on the sheet. A tight mark already holds its halo, so it is not grown.
INK = {"erase": 0, "remove": 1, "tight": 2, "protect": 1}


class Mark(BaseModel):
    """A stroke (`points` and `radius`; the photo's corner is 0, 0) or a shape (`rings` of pixels)."""

    effect: Literal["remove", "tight", "erase", "protect"]
    points: list[Point] = []
    radius: float = Field(default=1, gt=0, le=10_000)
    rings: list[Annotated[list[Point], Field(min_length=1)]] = []


@dataclass(frozen=True)
class Marked:
    sheet: np.ndarray  # H x W of INK
    protect: np.ndarray | None

    @property
    def mask(self) -> np.ndarray:
        mask = self.sheet != INK["erase"]
        if self.protect is not None:
            mask &= ~self.protect
        if not mask.any():
            raise InpaintError("Nothing is marked yet. Brush over what should go, or click on it.")
        return mask

    def for_removal(self, grow: int | None) -> tuple[np.ndarray, int | None]:
        """The mask, and the growth that is still to be applied to it."""
        mask = self.mask
        if grow is not None or self.sheet.max() < INK["tight"]:
            return mask, grow
        return mask | grow_mask(mask & (self.sheet == INK["remove"]), default_growth_px(mask.shape)), 0


def draw_marks(marks: list[Mark], shape: tuple[int, int]) -> Marked:
    _check_size(marks, shape[0] * shape[1])
    sheet, kept = np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
    for mark in marks:
        target, ink = kept if mark.effect == "protect" else sheet, INK[mark.effect]
        if mark.rings:
            cv2.fillPoly(target, [np.array(ring, np.int32) for ring in mark.rings], ink)
        if mark.points:
            # OpenCV counts from the centre of the first pixel. The repeated point makes a dot of one.
            line = ((np.array([mark.points[0], *mark.points]) - 0.5) * 2**SUBPIXEL_BITS).round()
            width_px = max(1, round(2 * mark.radius))
            cv2.polylines(target, [line.astype(np.int32)], False, ink, width_px, shift=SUBPIXEL_BITS)
    return Marked(sheet, kept.view(bool) if any(mark.effect == "protect" for mark in marks) else None)


def outline(mask: np.ndarray, origin: Box | None = None) -> list[Ring]:
    """Rings through the border pixels. Drawn as a shape, they give exactly `mask` again."""
    offset = (origin.left, origin.top) if origin else (0, 0)
    rings, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=offset)
    if sum(map(len, rings)) > MAX_OUTLINE_POINTS:
        raise InpaintError("That mask has too many separate specks for the page. Use a simpler one.")
    return [ring[:, 0].tolist() for ring in rings]


def shape_of(cutout: Cutout) -> dict[str, object]:
    return {"rings": outline(cutout.inside, cutout.box), "box": list(map(int, cutout.box))}


def _check_size(marks: list[Mark], photo_area: int) -> None:
    rings = [ring for mark in marks for ring in mark.rings]
    lines = [*rings, *(mark.points for mark in marks if mark.points)]
    if (
        len(marks) > MAX_MARKS
        or sum(len(mark.points) for mark in marks) > MAX_STROKE_POINTS
        or sum(len(mark.points) * min(4 * mark.radius**2 / photo_area, 1) for mark in marks) > MAX_COATS
        or sum(map(len, rings)) > MAX_OUTLINE_POINTS
        or sum(np.abs(np.diff(line, axis=0)).sum() for line in lines) > MAX_OUTLINE_LENGTH_PX
    ):
        raise InpaintError("That is a lot of marks for one go. Undo some, press Remove, then mark the rest.")
