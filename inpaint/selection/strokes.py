"""Tightening a rough stroke or box to the lettering or logo inside it."""

import cv2
import numpy as np

from inpaint.masks import Box, grow_mask
from inpaint.networks.strokes import STRIP_HEIGHT_PX
from inpaint.photo import Photo
from inpaint.selection.lines import Line, join_lines
from inpaint.selection.ocr import shared_ocr
from inpaint.selection.tracing import LIKELY, SURE, colours_of, see_strokes, trace_line

WORKING_PX = 768


def tighten(photo: Photo, rough: np.ndarray) -> np.ndarray:
    """The strokes and halo within `rough` (bool, H x W). A piece in which nothing stands out stays whole."""
    rgb, tight = photo.rgb, np.zeros(photo.shape, bool)
    outlines, _ = cv2.findContours(rough.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        left, top, width, height = cv2.boundingRect(outline)
        box = Box(left, top, left + width, top + height).padded(8 + min(width, height) // 3, photo.shape)
        piece = np.zeros((box.height, box.width), np.uint8)
        cv2.drawContours(piece, [outline], 0, (1,), cv2.FILLED, offset=(-box.left, -box.top))
        inside = rough[box.slices] & piece.view(bool)
        is_speck = min(width, height) < 8
        tight[box.slices] |= inside if is_speck else _tighten_piece(rgb[box.slices], inside)
    return tight


def _tighten_piece(rgb: np.ndarray, rough: np.ndarray) -> np.ndarray:
    scale = min(1, WORKING_PX / max(rough.shape))
    size = [max(1, round(side * scale)) for side in rough.shape[::-1]]
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)
    inside = cv2.resize(rough.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT).view(bool)
    if not inside.any():
        return rough
    band = _band_through(inside)
    chances = _stroke_chances(small, band) * inside
    # Colours that only the piece has, or that only the surest strokes have, belong to the logo as well.
    is_foreign = colours_of(small, inside, ~inside) | colours_of(small, chances > SURE, chances < LIKELY)
    # Where the network is in doubt, take more: a spare pixel is merely filled, a missed one shows.
    certainty = (chances > SURE).sum() / max((chances > LIKELY).sum(), 1)
    logo = (chances > np.interp(certainty, (0.1, 0.35), (0.22, 0.55))) | (is_foreign & (chances > 0.12))
    found = grow_mask(logo, max(2, round(0.02 * band.height)))
    for line in join_lines(shared_ocr().detect(small, int(np.clip(2 * max(size), 128, 512)))):
        if line.length > 1.5 * line.height and (tracing := trace_line(small, line)):
            found |= tracing.cutout(inside.shape).mask
    if (found & inside).sum() < 0.04 * inside.sum():
        return rough
    return rough & (cv2.resize(found.view(np.uint8) * 255, rough.shape[::-1]) > 64)


def _band_through(mask: np.ndarray) -> Line:
    """The slimmest rectangle around `mask`; level, unless it is long enough to have a direction."""
    points = cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)
    _, (length, height), degrees = cv2.minAreaRect(points)
    angle = np.radians((degrees + 90 * (height > length) + 90) % 180 - 90)
    origin = Line(0, 0, 0, 0, angle if max(length, height) > 1.5 * min(length, height) else 0)
    return origin.around(origin.locate(points)).padded(0.5, 0.5)


def _stroke_chances(rgb: np.ndarray, band: Line) -> np.ndarray:
    """Seen at two sizes: the small one for solid shapes, the large one for fine lines."""
    view, chances = band.padded(0.3 * band.height, 0.1 * band.height), []
    for height_px in (STRIP_HEIGHT_PX, 2 * STRIP_HEIGHT_PX):
        seen, _ = see_strokes(view.strip(rgb, height_px))
        chances.append(cv2.warpAffine(seen, view.strip_to_photo(seen.shape), rgb.shape[1::-1]))
    return 0.4 * chances[0] + 0.6 * chances[1]
