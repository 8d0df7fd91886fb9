"""The holes of the papers' tables, laid over photos and filled."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageOps

from inpaint.engine.filling import fill_photo
from inpaint.engine.pyramid import Pyramid
from inpaint.errors import InpaintError
from inpaint.photo import Photo
from inpaint.training.holes import centre_hole, free_form_hole, person_hole
from inpaint.training.person_masks import PersonMasks

BANDS = range(5)  # of hole share: 0-10% to 40-50%


@dataclass(frozen=True)
class Trial:
    photo: str
    kind: str
    band: int
    truth: np.ndarray
    hole: np.ndarray
    fill: np.ndarray


def leave_out(part: str, pyramid: Pyramid) -> Pyramid:
    """Our ablations: `part` is "prior", "borrowing" or "generators"."""
    if type(pyramid) is not Pyramid:
        raise InpaintError("--without is for the engine pyramid alone.")
    if part == "prior":
        return replace(pyramid, prior=None)
    return replace(pyramid, borrows=False) if part == "borrowing" else replace(pyramid, generators={})


def fill_exactly(pyramid: Pyramid, pixels: np.ndarray, hole: np.ndarray) -> np.ndarray:
    levels = fill_photo(pyramid, Photo.from_array(pixels), hole, hole, seed=0, show=False)
    return deque(levels, maxlen=1)[0].picture.pixels


def run_trials(
    pyramid: Pyramid,
    name: str,
    pixels: np.ndarray,
    side_px: int,
    kinds: tuple[str, ...],
    people: PersonMasks | None,
) -> Iterator[Trial]:
    """One hole of each kind and band. The holes depend on the photo's name alone, so engines compare."""
    truth = np.asarray(ImageOps.fit(Image.fromarray(pixels), (side_px, side_px), Image.Resampling.LANCZOS))
    for kind in kinds:
        for band in BANDS:
            rng = np.random.default_rng([band, *f"{kind} {name}".encode(errors="replace")])
            hole = hole_in_band(kind, band, side_px, people, rng)
            yield Trial(name, kind, band, truth, hole, fill_exactly(pyramid, truth, hole))


def hole_in_band(
    kind: str, band: int, side_px: int, people: PersonMasks | None, rng: np.random.Generator
) -> np.ndarray:
    shape = side_px, side_px
    if kind == "centre":
        return centre_hole(shape, ((band + 0.5) / 10) ** 0.5)
    hole = np.zeros(shape, bool)
    while not hole.any() or int(hole.mean() * 10) != band:
        if kind == "person" and people:
            more = hole | person_hole(shape, side_px * rng.uniform(0.2, 0.9), people, rng)
            hole = more if more.mean() * 10 < band + 1 else hole
        else:
            hole = free_form_hole(shape, (band + rng.uniform(0.1, 0.9)) / 10, rng)
    return hole
