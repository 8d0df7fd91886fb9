"""Where a known mark lies on a photo."""

from dataclasses import dataclass

from inpaint.selection.watermark.pattern import Pattern, Placement, Thumbnail, likely_steps

LEAST_LIKENESS = 0.2


@dataclass(frozen=True)
class Locator:
    rough: Pattern  # at the size of a thumbnail
    known_shape: tuple[int, int]
    known_step_px: float

    def locate(self, thumbnail: Thumbnail) -> Placement | None:
        steps_px = likely_steps(thumbnail.photo_shape, self.known_shape, self.known_step_px)
        placement, likeness = self.rough.find(thumbnail, steps_px)
        return placement if likeness > LEAST_LIKENESS else None
