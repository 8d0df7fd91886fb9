"""What is special about a camera's date stamp: its ink, its place and its wording."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum
from itertools import product

import cv2
import numpy as np

from inpaint.masks import Box
from inpaint.selection.lines import Line

MONTHS = r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
FULL_DATE = re.compile(
    rf"(19|20)\d\d\W+\d\d?\W+\d\d?|\d\d?\W+\d\d?\W+((19|20)?\d\d)|({MONTHS})\w*\W*\d\d?\W*\d\d|\d\W*({MONTHS})\w*\W*\d\d",
    re.IGNORECASE,
)
LEVEL_RADIANS = 0.05
EDGE_SHARE = 0.16
ROWS_PER_INK = 3


class Ink(Enum):
    """Stamps come in few colours. Seen by one of them, a stamp stands clear of most clutter."""

    # The weights of red, green and blue in what stands out, and the channel that must be bright.
    YELLOW = (2.5, 0, -2.5), 0
    RED = (2.5, -2.5, 0), 0
    WHITE = (0, 1, 1), 2

    def strength(self, rgb: np.ndarray, stroke_px: int) -> np.ndarray:
        """From 0 to 255, in strokes thinner than `stroke_px`."""
        weights, channel = self.value
        plane = cv2.transform(rgb.astype(np.float32), np.array([weights], np.float32))
        thin = cv2.morphologyEx(plane, cv2.MORPH_TOPHAT, np.ones((stroke_px | 1,) * 2, np.uint8))
        least = 190 if self is Ink.WHITE else 110
        thin *= np.clip((rgb[..., channel] - np.float32(least)) / 50, 0, 1)
        return cv2.GaussianBlur(np.minimum(thin, 255), (0, 0), 0.7)

    def alone(self, strip: np.ndarray) -> np.ndarray:
        """The strokes of this ink, black on white."""
        strength = self.strength(strip, 13)
        ink = np.clip(1.3 * strength / max(np.quantile(strength, 0.98), 60) - 0.2, 0, 1)
        return cv2.cvtColor((255 * (1 - ink)).astype(np.uint8), cv2.COLOR_GRAY2RGB)


def find_stamp_rows(rgb: np.ndarray) -> list[tuple[Line, Ink]]:
    """Rows of like marks along the edges. A text detector overlooks sparse digits of segments or dots."""
    long_px, best = max(rgb.shape), []
    for ink in Ink:
        strength, rows = ink.strength(rgb, 3 + long_px // 120), []
        for is_upright, level in product((False, True), (35, 60, 100, 160)):
            marked = ((strength.T if is_upright else strength) > level).astype(np.uint8, order="C")
            for score, (left, top, right, bottom) in _rows(marked, long_px):
                x, y = (left + right - 1) / 2, (top + bottom - 1) / 2
                x, y = (y, x) if is_upright else (x, y)
                rows.append((score, Line(x, y, right - left, bottom - top, is_upright * np.pi / 2)))
        rows.sort(key=lambda row: -row[0])
        best += distinct_rows((line, ink) for _, line in rows[:50])[:ROWS_PER_INK]
    return best


def distinct_rows(rows: Iterable[tuple[Line, Ink]]) -> list[tuple[Line, Ink]]:
    distinct: list[tuple[Line, Ink]] = []
    for line, ink in rows:
        if not any(ink is own and line.is_much_like(other) for other, own in distinct):
            distinct.append((line, ink))
    return distinct


def _rows(marked: np.ndarray, long_px: int) -> Iterator[tuple[float, Box]]:
    """Digit-sized marks whose tops and bottoms line up, scored by their share of all marks around."""
    band_px = round(EDGE_SHARE * len(marked))
    marked[band_px + long_px // 40 : -band_px - long_px // 40] = 0
    joined = cv2.morphologyEx(marked, cv2.MORPH_CLOSE, np.ones((3 + long_px // 300, 2), np.uint8))
    left, top, width, height, area = cv2.connectedComponentsWithStats(joined)[2][1:].T
    is_digit = (height > max(6, 0.007 * long_px)) & (height < 0.06 * long_px) & (width < 2.5 * height)
    for first in np.flatnonzero(is_digit):
        slack = 1 + 0.18 * height[first]
        row = (
            is_digit
            & (abs(top - top[first]) < slack)
            & (abs(top + height - top[first] - height[first]) < slack)
        )
        row &= (left >= left[first]) & (left < left[first] + 10 * height[first])
        box = Box(left[first], top[row].min(), (left + width)[row].max(), (top + height)[row].max())
        if row.sum() >= 2 and box.width > 2.5 * box.height:
            purity = area[row].sum() / joined[box.padded(box.height // 2, joined.shape).slices].sum()
            yield min(row.sum(), 6) * purity, box


def squared(line: Line) -> Line:
    """Turned to the nearest of level and upright."""
    return replace(line, angle=np.pi / 2 * round(line.angle / (np.pi / 2)))


def tilt(line: Line) -> float:
    return abs(line.angle - squared(line).angle)


def lies_along_edge(line: Line, shape: tuple[int, ...]) -> bool:
    place = line.y / shape[0] if abs(np.cos(line.angle)) > 0.7 else line.x / shape[1]
    return min(place, 1 - place) < EDGE_SHARE and tilt(line) < LEVEL_RADIANS + 0.4 * line.height / line.length


def count_digits(text: str) -> int:
    """A one of two segments reads as a colon."""
    return len(re.findall(r"\d|(?<!\d):|:(?!\d)", text))


def is_numerals(text: str) -> bool:
    """Segments and dots are often misread, so any run of mostly digits may be a date."""
    return count_digits(text) >= 3 and count_digits(text) >= 1.5 * sum(map(str.isalpha, text))
