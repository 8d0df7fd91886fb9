"""Finding lettering, down to its strokes."""

from dataclasses import dataclass, replace

import numpy as np

from inpaint.masks import Box, Cutout
from inpaint.photo import Photo
from inpaint.selection.ocr import shared_ocr
from inpaint.selection.overlays import is_lettering, is_overlay, may_be_tiled
from inpaint.selection.readings import FINE_PX, Reading, read_lines
from inpaint.selection.repeats import find_repeats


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
        small = photo.resized(FINE_PX)
        readings = list(filter(is_lettering, read_lines(self._ocr, photo, small)))
        tiles = _tiles(readings, photo, small)
        found = []
        for same in _by_line(tiles + readings):
            cutouts = [reading.tracing.cutout(photo.shape) for reading in same]
            laid_over = any(reading in tiles or is_overlay(reading, photo.shape) for reading in same)
            found.append(_united(cutouts, same[0].text, laid_over))
        return sorted(found, key=lambda lettering: (lettering.box.top, lettering.box.left))


def _tiles(readings: list[Reading], photo: Photo, small: Photo) -> list[Reading]:
    """The copies of a line that is repeated all over the photo."""
    factor = max(photo.shape) / max(small.shape)
    seeds = [each for each in readings if may_be_tiled(each, readings, photo.shape)]
    for seed in sorted(seeds, key=lambda each: -each.tracing.overlay_odds - each.letters)[:2]:
        if copies := find_repeats(small.rgb, seed.tracing.enlarged(1 / factor)):
            return [replace(seed, tracing=copy.enlarged(factor)) for copy in copies]
    return []


def _by_line(readings: list[Reading]) -> list[list[Reading]]:
    """Readings of one line together, the fullest first."""
    groups: list[list[Reading]] = []
    for reading in sorted(readings, key=lambda reading: -reading.letters * reading.confidence**2):
        group = next((group for group in groups if group[0].line.is_much_like(reading.line)), None)
        if group:
            group.append(reading)
        else:
            groups.append([reading])
    return groups


def _united(parts: list[Cutout], text: str, laid_over: bool) -> Lettering:
    edges = np.array([part.box for part in parts])
    box = Box(*edges[:, :2].min(axis=0).tolist(), *edges[:, 2:].max(axis=0).tolist())
    inside = np.zeros((box.height, box.width), bool)
    for part in parts:
        inside[part.box.moved(-box.left, -box.top).slices] |= part.inside
    return Lettering(box, inside, parts[0].photo_shape, text, laid_over)
