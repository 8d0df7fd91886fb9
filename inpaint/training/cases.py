"""A case is a photo with a hole, cut and scaled as the engine would. Its number alone decides it."""

from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.engine.canvas import cut_canvas, mirrored_crop
from inpaint.engine.regions import Region, region_around
from inpaint.engine.scales import Scale, build_scales
from inpaint.masks import Box, Cutout
from inpaint.training.holes import HOLE_ODDS, training_hole
from inpaint.training.person_masks import PersonMasks
from inpaint.training.photos import PhotoFolder

_VALIDATION_EVERY = 40
_LONGEST_PX = 2048


@dataclass(frozen=True)
class Case:
    pixels: np.ndarray
    hole: np.ndarray
    region: Region

    def scales(self) -> list[Scale]:
        return build_scales(*cut_canvas(self.region, self.pixels, "RGB", self.hole), self.region.halvings)

    def truth(self, level: int) -> np.ndarray:
        """The whole window at `level`, in [-1,1]."""
        window = mirrored_crop(self.pixels, self.region.cells[0].window).astype(np.float32)
        shrink = 2.0 ** (level - self.region.halvings)
        return cv2.resize(window, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA) / 127.5 - 1


class Cases:
    def __init__(
        self,
        photos: PhotoFolder,
        people: PersonMasks | None,
        kinds: tuple[str, ...],
        validation: bool = False,
    ) -> None:
        self._photos, self._people, self._kinds = photos, people, kinds
        held_out = photos.names[_VALIDATION_EVERY // 2 :: _VALIDATION_EVERY]
        # A handful of photos is too few to spare any.
        self._names = (held_out or photos.names) if validation else sorted(set(photos.names) - set(held_out))
        # Larger files have more to teach, so they come up more often.
        self._running_odds = np.sqrt(
            [(photos.root / name).lstat().st_size + 1 for name in self._names]
        ).cumsum()

    def make(self, number: int) -> Case | None:
        """None if the photo cannot be read, or the hole comes to nothing."""
        rng = np.random.default_rng(number)
        name = self._names[np.searchsorted(self._running_odds, rng.random() * self._running_odds[-1])]
        pixels = self._photos.read(name)
        if pixels is None:
            return None
        shrink = _LONGEST_PX / max(pixels.shape)
        if min(pixels.shape[:2]) > 512 and rng.random() < 0.5:
            shrink = min(shrink, rng.uniform(0.4, 1))
        if shrink < 1:
            pixels = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        shape, odds = (pixels.shape[0], pixels.shape[1]), np.array([HOLE_ODDS[kind] for kind in self._kinds])
        hole = training_hole(rng.choice(self._kinds, p=odds / odds.sum()), shape, self._people, rng)
        if self._people and (subject := self._people.subject(name, shape)) is not None:
            hole &= ~subject
        if not hole.any() or hole.all():
            return None
        box = Box.around(hole)
        return Case(pixels, hole, region_around(Cutout(box, hole[box.slices], shape), hole))
