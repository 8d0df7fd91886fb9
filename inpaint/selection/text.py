"""Finding lettering, down to its strokes."""

from dataclasses import dataclass, replace

import numpy as np

from inpaint.masks import Cutout
from inpaint.photo import Photo
from inpaint.selection.lines import Line, join_lines
from inpaint.selection.ocr import Ocr, shared_ocr
from inpaint.selection.overlays import Reading, overlay_odds
from inpaint.selection.tracing import trace_line

FINE_PX = 1280  # the long side at which small lettering is sought
COARSE_PX = 448  # where large letters fit the detector's view, and dots and segments run together


@dataclass(frozen=True, eq=False)
class Lettering(Cutout):
    """A line of text. The mask covers its strokes and their halo, so it needs no growing."""

    text: str
    is_overlay: bool  # laid over the photo, as against a sign in the scene


class TextFinder:
    def __init__(self) -> None:
        self._ocr = shared_ocr()

    def find(self, photo: Photo) -> list[Lettering]:
        """From top to bottom."""
        found = []
        for reading in self.read(photo):
            cutout = reading.tracing.cutout(photo.shape)
            is_overlay = overlay_odds(reading, photo.shape) > 0
            found.append(Lettering(cutout.box, cutout.inside, photo.shape, reading.text, is_overlay))
        return sorted(found, key=lambda lettering: (lettering.box.top, lettering.box.left))

    def read(self, photo: Photo) -> list[Reading]:
        rgb, small = photo.rgb, photo.resized(FINE_PX).rgb
        sizes = min(FINE_PX, round(1.5 * max(small.shape))), COARSE_PX
        factor = max(photo.shape) / max(small.shape[:2])
        lines = [line.enlarged(factor) for size in sizes for line in self._ocr.detect(small, size)]
        readings: list[Reading] = []
        for line in join_lines(lines):
            if tracing := trace_line(rgb, line):
                readings.append(Reading(tracing, *_read(self._ocr, rgb, tracing.line)))
        return _distinct([reading for reading in readings if reading.is_lettering])


def _read(ocr: Ocr, rgb: np.ndarray, line: Line) -> tuple[str, float]:
    line = line.padded(0.2 * line.height, 0.15 * line.height)
    turns = (0, np.pi) if abs(line.angle) > 1 else (0,)  # steep lines run up or down
    return max(
        (ocr.read(rgb, replace(line, angle=line.angle + turn)) for turn in turns), key=lambda read: read[1]
    )


def _distinct(readings: list[Reading]) -> list[Reading]:
    kept: list[Reading] = []
    for reading in sorted(readings, key=lambda reading: -len(reading.text) * reading.confidence):
        if all(reading.tracing.line.share_inside(other.tracing.line) < 0.8 for other in kept):
            kept.append(reading)
    return kept
