"""The pyramid's levels as pictures for people to look at."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.engine.canvas import mirrored_crop, to_photo_pixels
from inpaint.engine.pyramid import Fill
from inpaint.engine.regions import BASE_PX, Region
from inpaint.masks import Box
from inpaint.photo import Photo


@dataclass(frozen=True, eq=False)
class Level:
    name: str  # the window's side at this level, "64" to "1024"; or "full" for the finished photo
    job: str  # "content", "texture", or "detail" for the finished photo
    region: int  # 0 for the largest hole
    box: Box  # the part of the photo that `picture` shows
    picture: Photo
    hole: np.ndarray  # bool, the size of `picture`: what was filled


def view_levels(
    photo: Photo, pixels: np.ndarray, holes: np.ndarray, region: Region, rank: int, fills: Iterable[Fill]
) -> Iterator[Level]:
    """A Level for each of `fills`. `pixels` is the photo so far, and `holes` all that is still to fill."""
    window = region.cells[0].window
    shown = window.padded(0, photo.shape)
    halves = [(mirrored_crop(pixels, window), mirrored_crop(holes, window).view(np.uint8))]
    for _ in range(region.halvings):
        picture, hole = halves[-1]
        rows = hole[::2] | hole[1::2]
        smaller = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        halves.append((smaller, rows[:, ::2] | rows[:, 1::2]))
    painted = None
    for fill in fills:
        level, shift = fill.level, region.halvings - fill.level
        picture, hole = halves[shift]
        work = to_photo_pixels(fill.values, photo.mode, pixels.dtype)
        # Holes outside the work box keep the look of the level below: what they hide never shows.
        painted = work if painted is None else np.atleast_3d(cv2.resize(painted, hole.shape[::-1]))
        painted[fill.scale.work.slices] = work
        picture = cv2.copyTo(painted, hole, picture.copy())
        height, width = max(1, shown.height >> shift), max(1, shown.width >> shift)
        box = Box(0, 0, width << shift, height << shift).moved(shown.left, shown.top).padded(0, photo.shape)
        view, job = photo.with_pixels(picture[:height, :width]), "texture" if level else "content"
        yield Level(str(BASE_PX << level), job, rank, box, view, hole[:height, :width] > 0)
