"""Splitting a mask into regions, so that work follows the holes' area and not the photo's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log2, sqrt

import cv2
import numpy as np

from inpaint.masks import Box, Cutout

BASE_PX = 64  # the window's side at the content level
CONTEXT = 1.6  # least window side over hole extent
OWN_REGIONS = 6  # small holes past this many share sheets

_BLOCK_PX = 8  # holes are measured on blocks of this size
_LONGEST_IN_RADII = 24  # a longer, thinner hole is cut into pieces
_PIECE_IN_RADII = 8
_THIN_RADIUS_PX = 12
_THIN_SHARE = 0.004  # of the photo's long side: twice the default growth
_CELL_MARGIN_PX = 16
_CELL_SIDES_PX = (48, 64, 96, 128)
_SHEET_PX = 768
_SHEET_HALVINGS = 2


@dataclass(frozen=True)
class Cell:
    """A hole and the window of the photo around it. The window may reach past the photo's edge."""

    hole: Cutout
    window: Box


@dataclass(frozen=True)
class Region:
    """What one pyramid fills: one hole, or a sheet of small ones in windows of equal size."""

    cells: list[Cell]
    halvings: int  # from the photo's resolution down to the content level

    @property
    def is_sheet(self) -> bool:
        return len(self.cells) > 1

    @property
    def is_thin(self) -> bool:
        """Whether the holes are so slight (dust, wires, lettering) that their rims say it all."""
        if self.is_sheet:
            return True
        hole = self.cells[0].hole
        step_px = max(1, (1 << self.halvings) // 4)
        inside = np.pad(hole.inside[::step_px, ::step_px], 1).view(np.uint8)
        radius_px = step_px * cv2.distanceTransform(inside, cv2.DIST_L2, 3).max()
        return radius_px < max(
            _THIN_RADIUS_PX, _THIN_SHARE * max(hole.photo_shape), 1.5 * (1 << self.halvings)
        )

    def places(self) -> list[Box]:
        """Where each cell's window lies on the region's canvas."""
        window, columns = self.cells[0].window, ceil(sqrt(len(self.cells)))
        first = Box(0, 0, window.width, window.height)
        return [
            first.moved(index % columns * window.width, index // columns * window.height)
            for index in range(len(self.cells))
        ]


def plan_regions(mask: np.ndarray, unknown: np.ndarray) -> list[Region]:
    """Regions that cover `mask` exactly once, largest first. `unknown` marks all that is no context."""
    holes = sorted(_pieces(mask), key=lambda hole: -np.count_nonzero(hole.inside))
    regions, small = [], defaultdict(list)
    for rank, hole in enumerate(holes):
        cell = _small_cell(hole, unknown) if rank >= OWN_REGIONS else None
        if cell:
            small[cell.window.width].append(cell)
        else:
            regions.append(region_around(hole, unknown))
    for side_px, cells in small.items():
        count = (_SHEET_PX // side_px) ** 2
        regions += [Region(cells[at : at + count], _SHEET_HALVINGS) for at in range(0, len(cells), count)]
    return regions


def region_around(hole: Cutout, unknown: np.ndarray) -> Region:
    """A window of 64 px times a power of two, cut short where the photo ends."""
    photo_px = max(unknown.shape)
    wanted_px = min(CONTEXT * max(hole.box.width, hole.box.height), photo_px)
    halvings = max(1, ceil(log2(wanted_px / BASE_PX)))
    while True:
        left, right = _span(hole.box.left, hole.box.right, unknown.shape[1], halvings)
        top, bottom = _span(hole.box.top, hole.box.bottom, unknown.shape[0], halvings)
        window = Box(left, top, right, bottom)
        if BASE_PX << halvings >= photo_px or _has_context(window, unknown):
            return Region([Cell(hole, window)], halvings)
        halvings += 1


def _span(start: int, stop: int, photo_px: int, halvings: int) -> tuple[int, int]:
    step_px = 2 << halvings  # even at every level
    length = min(BASE_PX << halvings, max(ceil(photo_px / step_px), 4) * step_px)
    first = max(0, min((start + stop - length) // 2, photo_px - length))
    return first, first + length


def _has_context(window: Box, unknown: np.ndarray) -> bool:
    seen = unknown[window.padded(0, unknown.shape).slices]
    return int(np.count_nonzero(seen)) < 0.7 * seen.size


def _small_cell(hole: Cutout, unknown: np.ndarray) -> Cell | None:
    box = hole.box
    for side_px in _CELL_SIDES_PX:
        if max(box.width, box.height) + 2 * _CELL_MARGIN_PX <= side_px:
            corner = (box.left + box.right - side_px) // 2, (box.top + box.bottom - side_px) // 2
            window = Box(0, 0, side_px, side_px).moved(*corner)
            if _has_context(window, unknown):
                return Cell(hole, window)
    return None


def _pieces(mask: np.ndarray) -> Iterator[Cutout]:
    bounds = Box.around(mask)
    blocks = _any_in_block(mask[bounds.slices])
    radii = cv2.distanceTransform(np.pad(blocks, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    _, labels, stats, _ = cv2.connectedComponentsWithStats(blocks)
    for label, (left, top, width, height, _) in enumerate(stats.tolist()[1:], 1):
        around = Box(left, top, left + width, top + height).slices
        for part, chosen in _cut_if_long(np.where(labels[around] == label, radii[around], 0)):
            box = Box(*(edge * _BLOCK_PX for edge in part.moved(left, top)))
            box = box.moved(bounds.left, bounds.top).padded(0, mask.shape)
            inside = chosen.repeat(_BLOCK_PX, 0).repeat(_BLOCK_PX, 1)[: box.height, : box.width]
            inside = inside & mask[box.slices]
            tight = Box.around(inside)
            yield Cutout(tight.moved(box.left, box.top), inside[tight.slices], mask.shape)


def _any_in_block(mask: np.ndarray) -> np.ndarray:
    rows = np.stack([mask[top : top + _BLOCK_PX].any(axis=0) for top in range(0, len(mask), _BLOCK_PX)])
    return np.logical_or.reduceat(rows, range(0, mask.shape[1], _BLOCK_PX), axis=1).astype(np.uint8)


def _cut_if_long(radii: np.ndarray) -> Iterator[tuple[Box, np.ndarray]]:
    """Parts of one connected hole, the thickest first. `radii` is each block's distance to the outside."""
    left_over = radii > 0
    if max(radii.shape) <= _LONGEST_IN_RADII * radii.max():
        yield Box(0, 0, radii.shape[1], radii.shape[0]), left_over
        return
    rows, columns = np.nonzero(left_over)
    for index in np.argsort(-radii[rows, columns], kind="stable"):
        row, column = int(rows[index]), int(columns[index])
        if left_over[row, column]:
            reach = round(_PIECE_IN_RADII * float(radii[row, column]) / 2)
            part = Box(column, row, column + 1, row + 1).padded(reach, radii.shape)
            yield part, left_over[part.slices].copy()
            left_over[part.slices] = False
