"""A segmenter's coarse answers, and clean masks at the photo's resolution from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import ceil, floor

import cv2
import numpy as np

from inpaint.masks import Box, Cutout
from inpaint.selection.cutouts import box_area, box_iou, enclosing, gap_px, specks, trimmed
from inpaint.selection.prompts import Point

DOUBTFUL_LOGIT = 0.7  # down to minus this, a cell had better go with the object than be left behind

_SPECK_SHARE = 0.03  # of the largest piece
_PINHOLE_SHARE = 0.01  # of the whole object
_FAINT = 0.25  # of the main piece's mean logit
_WAVERING = 1.5
_NEARBY = 0.2  # of an object's length: the most that a railing or an arm hides of it
_SURE = 6.0  # a logit beyond doubt


@dataclass(frozen=True, eq=False)
class Sketch:
    """One reading of a prompt, on a grid of cells that spans `frame`, a part of the photo."""

    frame: Box
    logits: np.ndarray  # float32, positive inside
    score: float  # the model's own estimate of its IoU

    @cached_property
    def inside(self) -> np.ndarray:
        return self.logits > 0

    @cached_property
    def cells(self) -> int:
        return int(np.count_nonzero(self.inside))

    @property
    def stability(self) -> float:
        """Near 1 where the outline hardly moves with the threshold."""
        return int(np.count_nonzero(self.logits > 1)) / max(int(np.count_nonzero(self.logits > -1)), 1)

    @cached_property
    def box(self) -> Box:
        return self._in_photo(Box.around(self.inside))

    @property
    def sides_touched(self) -> tuple[bool, ...]:
        """Whether it reaches the frame's left, top, right and bottom."""
        inside = self.inside
        return tuple(bool(side.any()) for side in (inside[:, :2], inside[:2], inside[:, -2:], inside[-2:]))

    @property
    def is_backdrop(self) -> bool:
        """Sky, lawn or wall, by the look of it: it runs from one side of the frame to the other."""
        left, top, right, bottom = self.sides_touched
        return ((left and right) or (top and bottom and (left or right))) and not self.tapers

    @property
    def tapers(self) -> bool:
        """Narrow and free-standing at its top, as a portrait is though its shoulders leave the frame."""
        cells = Box.around(self.inside)
        top = self.inside[cells.top : cells.top + 2 * cells.height // 5 + 1]
        is_free = not top[:, :2].any() and not top[:, -2:].any()
        return is_free and int(np.count_nonzero(top)) < 0.55 * cells.width * len(top)

    def is_background_of(self, box: Box) -> bool:
        """Asked for a loose box, the model may outline all that is in it but the object."""
        left, top, right, bottom = box.left + 1, box.top + 1, box.right - 2, box.bottom - 2
        corners = sum(map(self.covers, product((left, right), (top, bottom))))
        (first_row, first_column), (last_row, last_column) = map(self.cell_at, ((left, top), (right, bottom)))
        within = self.inside[first_row : last_row + 1, first_column : last_column + 1]
        return corners >= 3 and int(np.count_nonzero(within)) < 0.9 * within.size

    def cell_at(self, point: Point) -> tuple[int, int]:
        """The row and column."""
        rows, columns = self.logits.shape
        row = (point[1] + 0.5 - self.frame.top) * rows / self.frame.height
        column = (point[0] + 0.5 - self.frame.left) * columns / self.frame.width
        return min(max(int(row), 0), rows - 1), min(max(int(column), 0), columns - 1)

    def covers(self, point: Point) -> bool:
        return bool(self.inside[self.cell_at(point)])

    def cleaned(
        self, include: Sequence[Point] = (), exclude: Sequence[Point] = (), speck_share: float = _SPECK_SHARE
    ) -> "Sketch":
        """Without specks and pinholes, but for those that the user pointed at."""
        # Where the model wavers, its cells alternate like a chessboard. Firm outlines are left alone.
        is_wavering = cv2.blur(np.abs(self.logits), (3, 3)) < _WAVERING
        logits = np.where(is_wavering, cv2.GaussianBlur(self.logits, (5, 5), 1.2), self.logits)
        strays = self._pieces_under(logits > 0, speck_share, None, include) | self._faint(logits, include)
        logits = np.where(strays, np.float32(-_SURE), logits)
        pinholes = self._pieces_under(logits <= 0, _PINHOLE_SHARE, self.cells, exclude)
        return replace(self, logits=np.where(pinholes, np.float32(_SURE), logits))

    def near(self, points: Sequence[Point], reach: float = _NEARBY) -> "Sketch":
        """The pieces under `points` and those close by, without look-alikes elsewhere in the photo."""
        count, pieces, stats, _ = cv2.connectedComponentsWithStats(self.inside.view(np.uint8))
        kept = {int(pieces[self.cell_at(point)]) for point in points} - {0}
        boxes = [
            self._in_photo(Box(x, y, x + width, y + height)) for x, y, width, height, _ in stats.tolist()
        ]
        while kept:
            whole = enclosing([boxes[piece] for piece in kept])
            reach_px = reach * max(whole.width, whole.height)
            close = kept | {piece for piece in range(1, count) if gap_px(boxes[piece], whole) < reach_px}
            if close == kept:
                is_far = self.inside & ~np.isin(pieces, list(kept))
                return replace(self, logits=np.where(is_far, np.float32(-_SURE), self.logits))
            kept = close
        return self

    def within(self, box: Box) -> "Sketch":
        top, left = self.cell_at((box.left, box.top))
        bottom, right = self.cell_at((box.right - 1, box.bottom - 1))
        logits = np.full_like(self.logits, -_SURE)
        logits[top : bottom + 1, left : right + 1] = self.logits[top : bottom + 1, left : right + 1]
        return replace(self, logits=logits)

    def enlarged(self) -> tuple[Box, np.ndarray]:
        """The object's surroundings at the photo's resolution: uint8 confidence, 128 and more inside."""
        cells = Box.around(self.inside).padded(2, self.logits.shape)
        box = self._in_photo(cells)
        levels = np.clip(self.logits[cells.slices], -_SURE, _SURE) * (127 / _SURE) + 127.5
        # Cubic while it is small rounds the cells' corners; from there on, bytes are much quicker.
        halfway = min(box.width, 4 * cells.width), min(box.height, 4 * cells.height)
        levels = np.clip(cv2.resize(levels, halfway, interpolation=cv2.INTER_CUBIC) + 0.5, 0, 255).astype(
            np.uint8
        )
        # Cells near the threshold leave new specks and pinholes between them.
        flaw_px = 3 * levels.size / box_area(cells)
        levels[specks(levels > 127, flaw_px)] = 0
        levels[specks(levels <= 127, flaw_px)] = 255
        return box, cv2.resize(levels, (box.width, box.height))

    def cutout(self, photo_shape: tuple[int, int]) -> Cutout:
        box, confidence = self.enlarged()
        return trimmed(box, confidence > 127, photo_shape)

    def _in_photo(self, cells: Box) -> Box:
        across, down = self.frame.width / self.logits.shape[1], self.frame.height / self.logits.shape[0]
        left = min(floor(cells.left * across + 0.5), self.frame.width - 1)
        top = min(floor(cells.top * down + 0.5), self.frame.height - 1)
        right = max(ceil(cells.right * across - 0.5), left + 1)
        bottom = max(ceil(cells.bottom * down - 0.5), top + 1)
        return Box(left, top, right, bottom).moved(self.frame.left, self.frame.top)

    def _faint(self, logits: np.ndarray, spared: Sequence[Point]) -> np.ndarray:
        """Detached pieces that the model only half believes in, such as a ball beside a foot."""
        _, pieces = cv2.connectedComponents((logits > 0).view(np.uint8))
        weights = np.bincount(pieces.ravel(), np.maximum(logits, 0).ravel())
        means = weights / np.maximum(np.bincount(pieces.ravel()), 1)
        is_faint = means < _FAINT * means[weights.argmax()]
        is_faint[[0, *(pieces[self.cell_at(point)] for point in spared)]] = False
        return is_faint[pieces]

    def _pieces_under(
        self, mask: np.ndarray, share: float, of_cells: int | None, spared: Sequence[Point]
    ) -> np.ndarray:
        _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
        areas = stats[:, cv2.CC_STAT_AREA]
        areas[0] = 0
        is_small = areas < share * (of_cells or areas.max())
        is_small[[0, *(pieces[self.cell_at(point)] for point in spared)]] = False
        return is_small[np.asarray(pieces, np.int32)]


def best_in_box(sketches: list[Sketch], box: Box, fit_slack: float, score_slack: float) -> Sketch:
    """The largest of the best-scored readings that fill `box`. The score alone may favour a neat half."""
    objects = [sketch for sketch in sketches if not sketch.is_background_of(box)] or sketches
    fits = {sketch: box_iou(sketch.cleaned().box, box) for sketch in objects}
    filling = [sketch for sketch in objects if fits[sketch] > max(fits.values()) - fit_slack]
    least_score = max(sketch.score for sketch in filling) - score_slack
    return max((sketch for sketch in filling if sketch.score >= least_score), key=lambda sketch: sketch.cells)
