"""An estimated mark, and undoing it on a photo."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from inpaint.masks import grow_mask
from inpaint.photo import Photo
from inpaint.selection.watermark.crop import Crop
from inpaint.selection.watermark.locator import LEAST_LIKENESS, Locator, Thumbnail
from inpaint.selection.watermark.matting import Matte
from inpaint.selection.watermark.pattern import Pattern, Placement
from inpaint.selection.watermark.ringing import quantiser_steps
from inpaint.selection.watermark.unblending import REACH_PX, adapted, unblend

PICTURE_PX = 1024
TILE_PX = 768  # a mark may cover a whole large photo; tiles keep the memory small


@dataclass(frozen=True, eq=False)
class Watermark:
    matte: Matte
    locator: Locator
    fine: Pattern  # at the size of the matte
    step_px: float  # the matte's pixels in one of the locator's
    photo_count: int

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.matte.opacity.tobytes() + self.matte.ink.tobytes()).hexdigest()

    @property
    def opacity(self) -> float:
        """Of the mark's solid parts."""
        opacity = self.matte.opacity
        return float(np.quantile(opacity[opacity >= 0.5 * opacity.max()], 0.6))

    def describe(self) -> str:
        return f"Found a mark, about {self.opacity:.0%} opaque, that {self.photo_count} photos share."

    def picture(self) -> Image.Image:
        """The mark as it would look on a plain ground that sets it off."""
        opacity, ink = self.matte.opacity[..., None], self.matte.ink
        is_light = ink.mean() > 110 * opacity.mean()
        ground = np.array((40, 60, 90) if is_light else (215, 225, 240), np.float32)
        picture = Image.fromarray((ground * (1 - opacity) + ink).clip(0, 255).astype(np.uint8))
        picture.thumbnail((PICTURE_PX, PICTURE_PX))
        return picture

    def undo(self, photo: Photo) -> tuple[Photo, np.ndarray, str]:
        """The photo with the blend inverted, a mask of what is still to be filled, and a note."""
        traces = np.zeros(photo.shape, bool)
        if not (found := self._find(photo)):
            return photo, traces, "does not bear the mark"
        matte, placement = found
        pixels, quantiser = photo.pixels.copy(), quantiser_steps(photo)
        for tile in placement.box(matte.opacity.shape).padded(8, photo.shape).tiles(TILE_PX):
            view = tile.padded(REACH_PX, photo.shape)
            part = matte.cut(
                Placement(1, view.left, view.top).inside(placement.inverse), (view.height, view.width)
            )
            if not (part.opacity.any() or part.ink.any()):
                continue
            inner = tile.moved(-view.left, -view.top).slices
            restored, left_over = unblend(photo.rgb[view.slices], part, quantiser)
            traces[tile.slices] = left_over[inner]
            if photo.mode == "CMYK":  # the blend was made in inks that we cannot work back to
                traces[tile.slices] |= grow_mask(part.opacity > 0.05, 2)[inner]
            else:
                _add_change(pixels[tile.slices], restored[inner] - photo.rgb[tile.slices])
        note = "undid the mark, and filled what was left of it" if traces.any() else "undid the mark"
        return photo.with_pixels(pixels), traces, note

    def _find(self, photo: Photo) -> tuple[Matte, Placement] | None:
        if not (rough := self.locator.locate(Thumbnail.of(photo.rgb))):
            return None
        guess = Placement(1 / self.step_px, 0, 0).inside(rough)
        crop = Crop(photo.rgb, guess, self.matte.opacity.shape, self.step_px / 2)
        likeness = crop.fit(self.fine)
        whole, error_px = crop.on_whole_pixels(crop.placement)
        placements = [whole] * (error_px < 1) + [crop.placement] * (error_px > 0.1)
        fits = (
            adapted(self.matte.cut(placement.inverse, crop.rgb.shape), crop.rgb) for placement in placements
        )
        best = min(fits, key=lambda fit: fit.roughness)
        return (best.matte, crop.in_photo) if likeness > LEAST_LIKENESS and best.strength > 0.4 else None


def _add_change(pixels: np.ndarray, change: np.ndarray) -> None:
    """`change` is in 8-bit RGB levels; `pixels` may be grey, have alpha, or have 16 bits."""
    white = np.iinfo(pixels.dtype).max
    if pixels.shape[2] < 3:
        change = change.mean(axis=2, keepdims=True)
    colours = pixels[..., : change.shape[2]]
    colours[:] = (colours + change * (white / 255)).round().clip(0, white)
