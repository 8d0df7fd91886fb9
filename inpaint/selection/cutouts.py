"""Set operations on boxes and cutouts, in time that follows their size and not the photo's."""

from collections.abc import Sequence

import cv2
import numpy as np

from inpaint.masks import Box, Cutout
from inpaint.selection.prompts import Point


def shared_box(first: Box, second: Box) -> Box | None:
    common = Box(*map(max, first[:2], second[:2]), *map(min, first[2:], second[2:]))
    return common if common.width > 0 and common.height > 0 else None


def box_area(box: Box) -> int:
    return box.width * box.height


def box_overlap(first: Box, second: Box) -> int:
    common = shared_box(first, second)
    return box_area(common) if common else 0


def box_iou(first: Box, second: Box) -> float:
    common = box_overlap(first, second)
    return common / (box_area(first) + box_area(second) - common)


def gap_px(first: Box, second: Box) -> int:
    """0 if the boxes touch."""
    across = max(first.left, second.left) - min(first.right, second.right)
    down = max(first.top, second.top) - min(first.bottom, second.bottom)
    return max(across, down, 0)


def enclosing(boxes: Sequence[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def holds(outer: Box, inner: Box) -> bool:
    return shared_box(outer, inner) == inner


def part(array: np.ndarray, box: Box, wanted: Box) -> np.ndarray:
    """A view of `wanted` in an array that spans `box`."""
    return array[wanted.moved(-box.left, -box.top).slices]


def trimmed(box: Box, inside: np.ndarray, photo_shape: tuple[int, int]) -> Cutout:
    """A cutout whose box touches its mask on every side."""
    tight = Box.around(inside)
    return Cutout(tight.moved(box.left, box.top), np.ascontiguousarray(inside[tight.slices]), photo_shape)


def specks(mask: np.ndarray, under_px: float) -> np.ndarray:
    """The pieces of `mask` that are smaller than `under_px`, but never the largest."""
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    areas = stats[:, cv2.CC_STAT_AREA]
    is_speck = areas < min(under_px, areas[1:].max(initial=0))
    is_speck[0] = False
    return is_speck[np.asarray(pieces, np.int32)] if is_speck.any() else np.zeros_like(mask)


def distance_px(cutout: Cutout, point: Point) -> float:
    """From `point` to the nearest pixel of the cutout."""
    if covers(cutout, point):
        return 0
    rings, _ = cv2.findContours(cutout.inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return float(np.linalg.norm(np.concatenate(rings)[:, 0] + cutout.box[:2] - point, axis=1).min())


def area(cutout: Cutout) -> int:
    return int(np.count_nonzero(cutout.inside))


def covers(cutout: Cutout, point: Point) -> bool:
    x, y = int(point[0]) - cutout.box.left, int(point[1]) - cutout.box.top
    return 0 <= x < cutout.box.width and 0 <= y < cutout.box.height and bool(cutout.inside[y, x])


def overlap(first: Cutout, second: Cutout) -> int:
    """How many pixels both hold."""
    common = shared_box(first.box, second.box)
    if common is None:
        return 0
    both = part(first.inside, first.box, common) & part(second.inside, second.box, common)
    return int(np.count_nonzero(both))


def iou(first: Cutout, second: Cutout) -> float:
    common = overlap(first, second)
    return common / max(area(first) + area(second) - common, 1)


def union(cutouts: Sequence[Cutout]) -> Cutout:
    box = enclosing([cutout.box for cutout in cutouts])
    inside = np.zeros((box.height, box.width), bool)
    for cutout in cutouts:
        part(inside, box, cutout.box)[:] |= cutout.inside
    return Cutout(box, inside, cutouts[0].photo_shape)


def without(cutout: Cutout, others: Sequence[Cutout]) -> Cutout:
    inside = cutout.inside.copy()
    for other in others:
        if common := shared_box(cutout.box, other.box):
            part(inside, cutout.box, common)[:] &= ~part(other.inside, other.box, common)
    return trimmed(cutout.box, inside, cutout.photo_shape)
