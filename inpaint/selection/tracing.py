"""Following the strokes along one line of text."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import torch

from inpaint.masks import Cutout, grow_mask
from inpaint.networks.strokes import STRIP_HEIGHT_PX, STRIP_WIDTH_PX, load_stroke_network
from inpaint.selection.lines import Line

LETTER_SHARE = 0.54  # of a strip's height: the middle of what the network was trained on
LIKELY, SURE = 0.3, 0.85  # chances of being a stroke

_network = cache(load_stroke_network)


@dataclass(frozen=True)
class Tracing:
    line: Line  # close around the strokes
    view: Line
    chances: np.ndarray  # of each pixel in the strip of `view` being one of this line's strokes
    overlay_odds: float  # the logarithm of the odds that, by its looks, it was laid over the photo

    def cutout(self, shape: tuple[int, int]) -> Cutout:
        """The strokes, with room for their soft edge and the ringing that compression leaves."""
        halo_px = max(2, round(0.07 * self.line.height))
        box = self.line.padded(2 * halo_px + 2, 2 * halo_px + 2).box(shape)
        to_box = self.view.strip_to_photo(self.chances.shape) - [[0, 0, box.left], [0, 0, box.top]]
        strokes = cv2.warpAffine((255 * self.chances).astype(np.uint8), to_box, (box.width, box.height))
        return Cutout(box, grow_mask(strokes > 255 * LIKELY, halo_px), shape)


def see_strokes(strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a strip 48 px high: the chance of a stroke at each pixel, and the overlay odds in each column."""
    width = strip.shape[1]
    strip = cv2.copyMakeBorder(strip, 0, 0, 0, max(STRIP_WIDTH_PX - width, 0), cv2.BORDER_REFLECT)
    last = strip.shape[1] - STRIP_WIDTH_PX
    starts = np.linspace(0, last, 1 + int(np.ceil(last / (0.6 * STRIP_WIDTH_PX)))).astype(int)
    windows = np.stack([strip[:, start : start + STRIP_WIDTH_PX] for start in starts])
    with torch.inference_mode():
        strokes, overlays = _network()(torch.from_numpy(windows).permute(0, 3, 1, 2) / 255)
    chances, odds, total = np.zeros(strip.shape[:2]), *np.zeros((2, strip.shape[1]))
    weight = np.hanning(STRIP_WIDTH_PX + 2)[1:-1]
    for start, window, overlay in zip(starts, strokes.sigmoid().numpy(), overlays.numpy(), strict=True):
        columns = slice(start, start + STRIP_WIDTH_PX)
        chances[:, columns] += weight * window
        odds[columns] += weight * overlay
        total[columns] += weight
    return (chances / total)[:, :width], (odds / total)[:width]


def trace_line(rgb: np.ndarray, detected: Line) -> Tracing | None:
    """Looks again from what the first look found: the detector's boxes are loose, and often stop short."""
    tracing = _trace(rgb, replace(detected, height=0.68 * detected.height))
    for _ in range(3):
        if tracing is None:
            break
        before = tracing.line
        tracing = _trace(rgb, replace(before, height=0.85 * before.height)) or tracing
        if tracing.line.length < before.length + before.height:
            break
    return tracing


def _trace(rgb: np.ndarray, letters: Line) -> Tracing | None:
    view = replace(letters, length=letters.length + 7 * letters.height, height=letters.height / LETTER_SHARE)
    chances, odds = see_strokes(view.strip(rgb, STRIP_HEIGHT_PX))
    to_photo = view.strip_to_photo(chances.shape)
    height, width = rgb.shape[:2]
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    chances *= cv2.warpAffine(
        np.ones((1, 1), np.uint8),
        to_photo / [[width], [height]] - [[0, 0, 0.5]],
        chances.shape[::-1],
        flags=flags,
    )
    own = _own_strokes(chances, letters.length / view.length)
    if not own.any():
        return None
    rows, columns = np.nonzero(own)
    points = np.column_stack([columns, rows, np.ones_like(rows)]) @ to_photo.T
    step_px = view.height / STRIP_HEIGHT_PX
    line = view.around(view.locate(points)).padded(step_px / 2, step_px / 2)
    soft_edge = cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8))
    return Tracing(line, view, chances * soft_edge, float(odds[columns].mean()))


def _own_strokes(chances: np.ndarray, known_share: float) -> np.ndarray:
    """Leaves out the lines above and below and, beyond the known ends, all but clear letters."""
    height, width = chances.shape
    count, labels, stats, centres = cv2.connectedComponentsWithStats((chances > LIKELY).view(np.uint8))
    sure_area = np.bincount(labels[chances > SURE], minlength=count)
    left, _, span, _, area = stats.T
    in_row = np.abs(centres[:, 1] - height / 2) < 0.38 * height
    beyond_px = np.abs(left + span / 2 - width / 2) - span / 2 - known_share * width / 2
    is_clear = (sure_area > 0.45 * area) & (area > 12)
    is_own = in_row & ((beyond_px < 0) | is_clear)
    is_own[0] = False
    return is_own[labels] & bool(sure_area[is_own].any())
