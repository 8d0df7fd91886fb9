"""Following the strokes along one line of text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
import torch
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from inpaint.masks import Cutout, grow_mask
from inpaint.networks.strokes import STRIP_HEIGHT_PX, STRIP_WIDTH_PX, load_stroke_network
from inpaint.selection.lines import Line

LETTER_SHARE = 0.54  # of a strip's height: the middle of what the network was trained on
LIKELY, SURE = 0.3, 0.85  # chances of being a stroke

COLOUR_STEPS = 16
INK_SPREAD = 45  # how far apart in RGB two strokes of one line may be

Look = Callable[[np.ndarray], np.ndarray]  # shows only the strokes of a strip, black on white

_network = cache(load_stroke_network)


@dataclass(frozen=True)
class Tracing:
    line: Line  # close around the strokes
    body: Line  # the same without stray specks, tails and accents
    view: Line
    chances: np.ndarray  # of each pixel in the strip of `view` being one of this line's strokes
    overlay_odds: float  # the logarithm of the odds that, by its looks, it was laid over the photo
    is_vivid: bool  # compression smears colour farther than brightness

    def moved(self, right_px: float, down_px: float) -> "Tracing":
        line, body, view = (part.moved(right_px, down_px) for part in (self.line, self.body, self.view))
        return replace(self, line=line, body=body, view=view)

    def enlarged(self, factor: float) -> "Tracing":
        line, body, view = (part.enlarged(factor) for part in (self.line, self.body, self.view))
        return replace(self, line=line, body=body, view=view)

    def cutout(self, shape: tuple[int, int]) -> Cutout:
        """The strokes, with room for their soft edge and the ringing that compression leaves."""
        halo_px = max(3 if self.is_vivid else 2, round(0.04 * self.body.height))
        box = self.line.padded(2 * halo_px + 2, 2 * halo_px + 2).box(shape)
        to_box = self.view.strip_to_photo(self.chances.shape) - [[0, 0, box.left], [0, 0, box.top]]
        strokes = cv2.warpAffine((255 * self.chances).astype(np.uint8), to_box, (box.width, box.height))
        return Cutout(box, grow_mask(strokes > 255 * LIKELY, halo_px), shape)


def see_strokes(strip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For a strip: the chance of a stroke at each pixel, and the overlay odds in each column."""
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


def trace_line(rgb: np.ndarray, detected: Line, look: Look | None = None) -> Tracing | None:
    """Looks again from what the first look found: the detector's boxes are loose, and often stop short."""
    tracing = _trace(rgb, detected, look)
    for _ in range(3):
        if tracing is None:
            break
        before = tracing.body
        tracing = _trace(rgb, before, look) or tracing
        if tracing.body.length < before.length + before.height and tracing.body.height > 0.85 * before.height:
            break
    return tracing


def _trace(rgb: np.ndarray, letters: Line, look: Look | None) -> Tracing | None:
    view = replace(letters, length=letters.length + 7 * letters.height, height=letters.height / LETTER_SHARE)
    strip = view.strip(rgb, STRIP_HEIGHT_PX)
    chances, odds = see_strokes(strip)
    if look:  # the odds stay as they are: a filter hides the board that would give a sign away
        filtered = look(strip)
        chances = see_strokes(filtered)[0] * np.minimum((255 - filtered[..., 0]) / 128, 1)
    to_photo = view.strip_to_photo(chances.shape)
    columns, rows = np.meshgrid(np.arange(chances.shape[1]), np.arange(len(chances)))
    points = np.dstack([columns, rows, np.ones_like(rows)]) @ to_photo.T
    chances *= ((points >= 0) & (points <= np.subtract(rgb.shape[1::-1], 1))).all(axis=2)
    known_share = letters.length / view.length
    own = _own_strokes(strip, chances, known_share)
    if not own.any():
        return None
    # Where the network hesitates, the colour of the strokes that it is sure of can decide.
    in_row = own.any(axis=1, keepdims=True)
    is_ink = colours_of(strip, own & (chances > SURE), chances < LIKELY) & in_row
    chances = np.maximum(chances, is_ink)
    own |= _own_strokes(strip, chances, known_share)
    step_px = view.height / STRIP_HEIGHT_PX
    line = _slimmest(view, points[own]).padded(step_px / 2, step_px / 2)
    located = line.locate(points[own])
    top, bottom = np.quantile(located[:, 1], [0.04, 0.96], weights=chances[own] ** 3, method="inverted_cdf")
    body = line.around(located.clip((-np.inf, top), (np.inf, bottom))).padded(0, step_px / 2)
    soft_edge = cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8))
    is_vivid = bool(np.ptp(strip[own].mean(axis=0) - strip.mean(axis=(0, 1))) > 40)
    return Tracing(line, body, view, chances * soft_edge, float(odds[columns[own]].mean()), is_vivid)


def _slimmest(view: Line, points: np.ndarray) -> Line:
    """The line around `points`, turned a little if that gathers them in clearly fewer rows."""
    if view.length > 12 * LETTER_SHARE * view.height:
        turned = [replace(view, angle=view.angle + turn) for turn in np.linspace(-0.08, 0.08, 17)]
        spreads = [line.locate(points[::5])[:, 1].std() for line in turned]
        if min(spreads) < 0.97 * spreads[8]:
            view = turned[int(np.argmin(spreads))]
    return view.around(view.locate(points))


def colours_of(rgb: np.ndarray, thing: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The pixels whose colour is common in `thing` and all but absent from `rest`."""
    cube = (COLOUR_STEPS,) * 3
    bins = rgb // (256 // COLOUR_STEPS) @ COLOUR_STEPS ** np.arange(3)
    own, other = (
        gaussian_filter(
            np.bincount(bins[part], minlength=COLOUR_STEPS**3).reshape(cube) / max(part.sum(), 1), 0.6
        )
        for part in (thing, rest)
    )
    return ((own > 15 * other) & (own > 0.001)).ravel()[bins]


def _own_strokes(strip: np.ndarray, chances: np.ndarray, known_share: float) -> np.ndarray:
    """Leaves out the lines above and below and, beyond the known ends, all but clear letters in its ink."""
    height, width = chances.shape
    count, labels, stats, centres = cv2.connectedComponentsWithStats((chances > LIKELY).view(np.uint8))
    sure_area = np.bincount(labels[chances > SURE], minlength=count)
    left, _, span, _, area = stats.T
    in_row = np.abs(centres[:, 1] - height / 2) < 0.38 * height
    beyond_px = np.abs(left + span / 2 - width / 2) - span / 2 - known_share * width / 2
    is_own = in_row & (beyond_px < 0) & (np.arange(count) > 0)
    if len(inks := strip[is_own[labels] & (chances > SURE)]):
        # Someone standing at the end of the line looks like a letter, but not in its colour.
        is_inked = KDTree(inks).query(strip[chances > SURE], [1 + len(inks) // 30])[0][:, 0] < INK_SPREAD
        inked_area = np.bincount(labels[chances > SURE], is_inked, count)
        is_own |= in_row & (sure_area > 0.3 * area) & (area > 12) & (inked_area > 0.3 * sure_area)
    return is_own[labels] & bool(sure_area[is_own].any())
