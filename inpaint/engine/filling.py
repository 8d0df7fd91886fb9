"""A whole photo: region after region, each through the pyramid and pasted back."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile, tee

import numpy as np

from inpaint.engine.canvas import cut_canvas, paste_fill
from inpaint.engine.pyramid import TOP_LEVEL, Pyramid
from inpaint.engine.regions import OWN_REGIONS, plan_regions
from inpaint.engine.scales import build_scales
from inpaint.engine.views import Level, view_levels
from inpaint.masks import Box
from inpaint.photo import Photo


def fill_photo(
    pyramid: Pyramid, photo: Photo, hole: np.ndarray, unknown: np.ndarray, seed: int, show: bool
) -> Iterator[Level]:
    """Yields the finished photo; with `show`, the levels of the largest holes before it.

    `unknown` is `hole` and whatever else must have no part in the fill.
    """
    pixels, pending = photo.pixels, hole
    regions = plan_regions(hole, unknown)
    for rank, region in enumerate(regions):
        scales = build_scales(*cut_canvas(region, pixels, photo.mode, unknown), region.halvings)
        # Seeded by position, so that a hole's fill stays the same when another is added far away.
        rng = np.random.default_rng([seed, *region.cells[0].hole.box])
        fills = replace(pyramid, thin=region.is_thin).climb(scales, rng)
        if show and rank < OWN_REGIONS and not region.is_sheet:
            fills, watched = tee(fills)
            shown = takewhile(lambda fill: fill.level <= TOP_LEVEL, watched)
            yield from view_levels(photo, pixels, pending, region, rank, shown)
        fill = deque(fills, maxlen=1)[0]
        if rank == 0:  # copied only now, so that the first level shows sooner
            pixels = pixels.copy()
        paste_fill(region, fill.values, fill.scale.work, pixels, photo.mode)
        if region is regions[-1]:
            break
        if rank == 0:
            pending, unknown = pending.copy(), unknown.copy()
        for cell in region.cells:
            for mask in (pending, unknown):
                mask[cell.hole.box.slices] &= ~cell.hole.inside
    yield Level("full", "detail", 0, Box(0, 0, *photo.shape[::-1]), photo.with_pixels(pixels), hole)
