"""Between a photo's own pixels and the canvas that a pyramid works on.

A canvas is uint16, H x W x C: red, green, blue, texture energy, and for some photos one more channel
(alpha, or the absence of black ink).
"""

import cv2
import numpy as np

from inpaint.engine.regions import Region
from inpaint.masks import Box

COLOUR = np.s_[..., :3]
ENERGY = 3
EXTRA = 4
WHITE = 65535


def cut_canvas(
    region: Region, pixels: np.ndarray, mode: str, unknown: np.ndarray
) -> tuple[np.ndarray, np.ndarray, Box]:
    """The region's canvas, blank where it is unknown; that unknown part; and the box of what to fill."""
    places = region.places()
    shape = places[-1].bottom, max(place.right for place in places)
    if region.is_sheet:
        source, hidden = np.zeros((*shape, pixels.shape[2]), pixels.dtype), np.zeros(shape, bool)
        for cell, place in zip(region.cells, places, strict=True):
            source[place.slices] = mirrored_crop(pixels, cell.window)
            hidden[place.slices] = mirrored_crop(unknown, cell.window)
        target = Box(0, 0, shape[1], shape[0])
    else:
        hole, window = region.cells[0].hole, region.cells[0].window
        source, hidden = mirrored_crop(pixels, window), mirrored_crop(unknown, window).copy()
        target = hole.box.moved(-window.left, -window.top)
    canvas = _to_canvas(source, mode)
    blank = Box.around(hidden).slices
    np.copyto(canvas[blank], 0, where=hidden[blank][..., None])
    return canvas, hidden, target


def paste_fill(region: Region, fill: np.ndarray, box: Box, pixels: np.ndarray, mode: str) -> None:
    """Writes the region's holes into `pixels`. `fill` is the canvas inside `box`, in [-1,1]."""
    for cell, place in zip(region.cells, region.places(), strict=True):
        right_px = place.left - cell.window.left - box.left
        down_px = place.top - cell.window.top - box.top
        patch = to_photo_pixels(fill[cell.hole.box.moved(right_px, down_px).slices], mode, pixels.dtype)
        np.copyto(pixels[cell.hole.box.slices], patch, where=cell.hole.inside[..., None])


def mirrored_crop(array: np.ndarray, box: Box) -> np.ndarray:
    inner = box.padded(0, array.shape)
    if inner == box:
        return array[box.slices]
    rows = inner.top - box.top, box.bottom - inner.bottom
    columns = inner.left - box.left, box.right - inner.right
    return np.pad(array[inner.slices], [rows, columns, (0, 0)][: array.ndim], mode="symmetric")


def as_float(canvas: np.ndarray) -> np.ndarray:
    values = np.multiply(canvas, np.float32(2 / WHITE), dtype=np.float32)
    values -= 1
    return values


def to_photo_pixels(fill: np.ndarray, mode: str, dtype: np.dtype) -> np.ndarray:
    colour, extra = fill[COLOUR], fill[..., EXTRA:]
    if mode == "RGB":
        values = colour
    elif mode == "CMYK":
        values = np.dstack([extra - 2 * colour, -extra])
    else:
        values = np.dstack([colour.mean(axis=2) if mode.startswith("L") else colour, extra])
    top = np.iinfo(dtype).max
    return (values * (top / 2) + (top / 2 + 0.5)).clip(0, top).astype(dtype)


def _to_canvas(pixels: np.ndarray, mode: str) -> np.ndarray:
    stretch = np.uint16(WHITE // np.iinfo(pixels.dtype).max)
    if mode == "RGB":
        row = np.tile(np.array([stretch, stretch, stretch, 0], np.uint16), (pixels.shape[1], 1))
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA) * row  # a whole row, or NumPy takes four at a time
    values = np.multiply(pixels, stretch, dtype=np.uint16)
    canvas = np.zeros((*pixels.shape[:2], 4 if mode == "L" else 5), np.uint16)
    if mode == "CMYK":
        # A linear stand-in for colour, so that the inks can be had back exactly.
        canvas[COLOUR] = WHITE - values[..., :3] // 2 - values[..., 3:] // 2
        canvas[..., EXTRA] = WHITE - values[..., 3]
    elif mode == "L":
        canvas[COLOUR] = values
    else:
        canvas[COLOUR], canvas[..., EXTRA] = values[..., :-1], values[..., -1]
    return canvas
