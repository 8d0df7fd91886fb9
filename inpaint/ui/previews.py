"""What the page is shown of a removal: only the part that changes, so that it is on the screen at once."""

from typing import TYPE_CHECKING

import numpy as np

from inpaint.masks import Box
from inpaint.photo import Photo
from inpaint.ui.limits import MAX_PICTURE_SIDE_PX
from inpaint.ui.marks import outline
from inpaint.ui.messages import View
from inpaint.ui.pictures import data_url

if TYPE_CHECKING:
    from inpaint.remover import Level

SURROUNDINGS = 1.25  # a level's side, in lengths of its hole


class LevelPreviews:
    """Cuts all levels of a region to the same square about its hole."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[Box, int]] = {}  # the square at the region's first level, and that level

    def of(self, level: "Level") -> dict[str, object]:
        if level.region not in self._first:
            self._first[level.region] = _square_about(level.hole), int(level.name)
        square, first_px = self._first[level.region]
        part = Box(*(edge * int(level.name) // first_px for edge in square)).padded(0, level.hole.shape)
        steps = np.divide((level.box.width, level.box.height), level.hole.shape[::-1])
        box = Box(*np.multiply(part, np.tile(steps, 2)).round().astype(int).tolist())
        return {
            "name": level.name,
            "job": level.job,
            "region": level.region,
            "box": box.moved(int(level.box.left), int(level.box.top)),
            "picture": data_url(level.picture.preview(part)),
            "rings": outline(level.hole[part.slices]),
        }


def _square_about(hole: np.ndarray) -> Box:
    box = Box.around(np.ascontiguousarray(hole))
    side = round(SURROUNDINGS * max(box.width, box.height)) + 2
    left = max(0, min((box.left + box.right - side) // 2, hole.shape[1] - side))
    top = max(0, min((box.top + box.bottom - side) // 2, hole.shape[0] - side))
    return Box(left, top, left + side, top + side)


def patch(photo: Photo, changed: Box, view: View) -> dict[str, object] | None:
    """What has changed of what is in view; None if nothing has."""
    box = Box(*map(int, [*np.maximum(changed, view.box)[:2], *np.minimum(changed, view.box)[2:]]))
    if box.width <= 0 or box.height <= 0:
        return None
    side_px = min(int(view.scale * max(box.width, box.height)) + 1, MAX_PICTURE_SIDE_PX)
    return {"box": box, "picture": data_url(photo.preview(box, side_px))}
