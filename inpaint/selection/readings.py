"""The lines of text in a photo: detected, traced and read."""

from dataclasses import dataclass, replace

import numpy as np

from inpaint.photo import Photo
from inpaint.selection.lines import Line, join_lines
from inpaint.selection.ocr import READER_HEIGHT_PX, Ocr
from inpaint.selection.stamps import (
    Ink,
    count_digits,
    distinct_rows,
    find_stamp_rows,
    is_numerals,
    lies_along_edge,
    squared,
)
from inpaint.selection.tracing import Look, Tracing, trace_line

FINE_PX = 1280  # the long side at which small lettering is sought
COARSE_PX = 448  # where large letters fit the detector's view, and dots and segments run together
MOST_LINES = 150  # the largest; a page of print has more


@dataclass(frozen=True, eq=False)
class Reading:
    tracing: Tracing
    text: str
    confidence: float

    @property
    def line(self) -> Line:
        return self.tracing.body

    @property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.text)) + count_digits(self.text)


def read_lines(ocr: Ocr, photo: Photo, small: Photo) -> list[Reading]:
    """`small` is the photo within FINE_PX. One line may be read more than once."""
    factor, fine_px = max(photo.shape) / max(small.shape), min(FINE_PX, round(1.5 * max(small.shape)))
    lines = join_lines(ocr.detect(small.rgb, fine_px) + ocr.detect(small.rgb, min(COARSE_PX, fine_px // 2)))
    lines = sorted(lines, key=lambda line: -line.length * line.height)[:MOST_LINES]
    readings = [reading for line in lines if (reading := read_line(ocr, photo.rgb, line.enlarged(factor)))]
    rows = [(row.enlarged(factor), ink) for row, ink in find_stamp_rows(small.rgb)]
    rows += [
        (squared(each.line), ink) for each in readings if _may_be_part_of_stamp(each, photo) for ink in Ink
    ]
    for row, ink in distinct_rows(rows):
        reading = read_line(ocr, photo.rgb, row, ink.alone)
        if reading and is_numerals(reading.text):
            readings.append(reading)
            # The filter shows no outline or shadow, which must go too.
            if whole := trace_line(photo.rgb, reading.line):
                readings.append(replace(reading, tracing=whole))
    return readings


def _may_be_part_of_stamp(reading: Reading, photo: Photo) -> bool:
    is_short_number = reading.letters <= 6 and any(map(str.isdigit, reading.text))
    return is_short_number and lies_along_edge(reading.line, photo.shape)


def read_line(ocr: Ocr, rgb: np.ndarray, line: Line, look: Look | None = None) -> Reading | None:
    if not (tracing := trace_line(rgb, line, look)):
        return None
    line = tracing.body
    strip = line.padded(0.25 * line.height, 0.27 * line.height).strip(rgb, READER_HEIGHT_PX)
    strip = look(strip) if look else strip
    strips = [strip, strip[::-1, ::-1]] if abs(line.angle) > 1 else [strip]  # steep lines run up or down
    text, confidence = max(
        map(ocr.read, strips), key=lambda read: read[1] * (len(read[0]) + count_digits(read[0])) ** 0.5
    )
    return Reading(tracing, text, confidence)
