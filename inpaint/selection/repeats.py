"""The other copies of a tiled watermark, most of which are too faint or too cut off to be read."""

import cv2
import numpy as np

from inpaint.masks import Box
from inpaint.selection.edges import dot, edge_field
from inpaint.selection.lines import Line
from inpaint.selection.tracing import Tracing, trace_line

LEAST_COPIES = 4
MOST_COPIES = 400
SIGNIFICANT = 7  # standard deviations of the match


def find_repeats(rgb: np.ndarray, seed: Tracing) -> list[Tracing]:
    """Every copy of `seed`, itself included; none unless they are spread over the photo."""
    shape, field = rgb.shape[:2], edge_field(rgb)
    strokes = seed.cutout(shape)
    shifts = _matches(field, field[strokes.box.slices] * strokes.inside[..., None], strokes.box, seed.body)
    if len(shifts) < LEAST_COPIES:
        return []
    # In the mean of the copies the photo fades, and the letters that the seed lacks come out.
    reach = np.ptp(seed.body.padded(10 * seed.body.height, seed.body.height).corners, axis=0).astype(int) // 2
    middle = np.array([seed.body.x, seed.body.y], int)
    box = Box(*middle - reach, *middle + reach)
    detail = (rgb - cv2.blur(rgb.astype(np.float32), (round(1.5 * seed.body.height) | 1,) * 2)).clip(-70, 70)
    mean = (128 + 1.5 * _mean_at(detail, box, shifts)).astype(np.uint8)
    line = seed.body.moved(-box.left, -box.top)
    if not (whole := trace_line(mean, line)):
        return []
    strokes = whole.cutout(mean.shape[:2])
    own_box = strokes.box.moved(box.left, box.top)
    whole = whole.moved(box.left, box.top)
    shifts = _matches(
        field, _mean_at(field, own_box, shifts) * strokes.inside[..., None], own_box, whole.body
    )
    if len(shifts) < LEAST_COPIES or (np.ptp(shifts, axis=0) < 0.3 * np.array(shape[::-1])).any():
        return []
    return [whole.moved(*shift) for shift in shifts]


def _matches(field: np.ndarray, template: np.ndarray, box: Box, line: Line) -> list[tuple[int, int]]:
    """The shifts (right, down) of `box` at which `template` is found, the best first."""
    margins = (box.height,) * 2 + (box.width,) * 2
    match, overlap = (
        cv2.matchTemplate(cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT), part, cv2.TM_CCORR)
        for picture, part in (
            (field, template),
            (np.ones(field.shape[:2], np.float32), dot(template, template)),
        )
    )
    # A copy that the photo's edge cuts off matches less, and so does noise there.
    share = overlap / overlap.max()
    match = match / np.sqrt(np.maximum(share, 0.08))
    is_peak = match == cv2.dilate(match, np.ones((5, 5), np.uint8))
    rows, columns = np.nonzero(is_peak & (match > SIGNIFICANT * 1.25 * np.abs(match[share > 0.5]).mean()))
    shifts: list[tuple[int, int]] = []
    taken = np.zeros(match.shape, np.uint8)
    for index in np.argsort(-match[rows, columns]):
        row, column = int(rows[index]), int(columns[index])
        if not taken[row, column] and len(shifts) < MOST_COPIES:
            shifts.append((column - box.width - box.left, row - box.height - box.top))
            # Letters resemble their neighbours, so a copy also matches a little to either side of itself.
            overlapping = Line(column, row, 1.5 * line.length, 1.9 * line.height, line.angle)
            cv2.fillConvexPoly(taken, overlapping.corners.round().astype(np.int32), (1,))
    return shifts


def _mean_at(picture: np.ndarray, box: Box, shifts: list[tuple[int, int]]) -> np.ndarray:
    """The mean of `box` in `picture` at each shift."""
    total = np.zeros((box.height, box.width, picture.shape[2]), np.float32)
    count = np.full((box.height, box.width, 1), 1e-3, np.float32)
    for right, down in shifts[:30]:
        seen = box.moved(right, down).padded(0, picture.shape)
        if seen.width > 0 and seen.height > 0:
            part = seen.moved(-box.left - right, -box.top - down).slices
            total[part] += picture[seen.slices]
            count[part] += 1
    return total / count
