"""The lines of text in a photo: detected, traced and read."""

from dataclasses import dataclass, replace

import numpy as np

from inpaint.photo import Photo
from inpaint.selection.lines import Line, join_lines
from inpaint.selection.ocr import READER_HEIGHT_PX, Ocr
from inpaint.selection.stamps import ink_alone, is_numerals, lies_along_edge
from inpaint.selection.tracing import Look, Tracing, trace_line

FINE_PX = 1280  # the long side at which small lettering is sought
COARSE_PX = 448  # where large letters fit the detector's view, and dots and segments run together
STAMP_PX = 768
MOST_LINES = 150  # the largest; a page of print has more


@dataclass(frozen=True)
class Reading:
    tracing: Tracing
    text: str
    confidence: float
    is_by_ink: bool = False  # seen with all but a stamp's colours filtered away

    @property
    def line(self) -> Line:
        return self.tracing.line

    @property
    def letters(self) -> int:
        return sum(map(str.isalnum, self.text))


def read_lines(ocr: Ocr, photo: Photo) -> list[Reading]:
    """One line may be read more than once."""
    rgb, small = photo.rgb, photo.resized(FINE_PX)

    def detect(picture: np.ndarray, long_side_px: int) -> list[Line]:
        factor = max(photo.shape) / max(picture.shape[:2])
        return [line.enlarged(factor) for line in ocr.detect(picture, long_side_px)]

    fine_px = min(FINE_PX, round(1.5 * max(small.shape)))
    lines = join_lines(detect(small.rgb, fine_px) + detect(small.rgb, min(COARSE_PX, fine_px // 2)))
    lines = sorted(lines, key=lambda line: -line.length * line.height)[:MOST_LINES]
    readings = [reading for line in lines if (reading := read_line(ocr, rgb, line))]

    inked = detect(ink_alone(small.rgb, 3 + max(small.shape) // 120), min(STAMP_PX, fine_px))
    numerals = [
        reading.line.padded(0, 0.15 * reading.line.height)
        for reading in readings
        if is_numerals(reading.text) or reading.letters < 4
    ]
    for line in join_lines(line for line in inked + numerals if lies_along_edge(line, photo.shape)):
        level = replace(line, angle=np.pi / 2 * round(line.angle / (np.pi / 2)))
        for look in (ink_alone, np.asarray):
            if (reading := read_line(ocr, rgb, level, look)) and is_numerals(reading.text):
                readings.append(reading)
    return readings


def read_line(ocr: Ocr, rgb: np.ndarray, line: Line, look: Look = np.asarray) -> Reading | None:
    if not (tracing := trace_line(rgb, line, look)):
        return None
    line = tracing.line
    strip = look(line.padded(0.2 * line.height, 0.15 * line.height).strip(rgb, READER_HEIGHT_PX))
    strips = [strip, strip[::-1, ::-1]] if abs(line.angle) > 1 else [strip]  # steep lines run up or down
    text, confidence = max(map(ocr.read, strips), key=lambda read: read[1] * len(read[0]) ** 0.3)
    return Reading(tracing, text, confidence, look is ink_alone)
