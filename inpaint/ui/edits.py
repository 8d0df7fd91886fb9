"""One photo and the removals made on it."""

import threading
from copy import copy
from dataclasses import dataclass
from weakref import WeakValueDictionary

import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.photo import Photo
from inpaint.ui.limits import MB

ORIGINAL = 0
SMALLEST_HISTORY_BYTES = 16 * MB
EMBEDDING_BYTES = 42 * MB  # with its close-ups


@dataclass(frozen=True)
class Step:
    """The pixels that one removal changed."""

    version: int
    box: Box
    packed_hole: np.ndarray  # the box's mask, eight pixels to a byte
    values: np.ndarray  # N x C

    @property
    def hole(self) -> np.ndarray:
        bits = np.unpackbits(self.packed_hole, count=self.box.height * self.box.width)
        return bits.view(bool).reshape(self.box.height, self.box.width)

    @property
    def size_bytes(self) -> int:
        return self.packed_hole.nbytes + self.values.nbytes


class Edits:
    """Each state of the photo has a version number that is never used again.

    The page says which version it means, so undo and redo change nothing here, and a
    removal that fails or is cancelled leaves every version as it was.
    """

    def __init__(self, original: Photo, name: str, max_steps: int) -> None:
        self.original = original
        self.name = name
        self.oldest = ORIGINAL  # the earliest version that undo can still reach
        self._oldest_photo = original
        self._steps: list[Step] = []
        self._max_steps = max_steps
        self._max_bytes = max(original.pixels.nbytes, SMALLEST_HISTORY_BYTES)
        self._newest = ORIGINAL
        # An embedding for clicks lives as long as its Photo object, so only this one is kept alive.
        self._shown: Photo | None = None
        self._alive: WeakValueDictionary[int, Photo] = WeakValueDictionary()
        self._lock = threading.RLock()

    @property
    def most_bytes(self) -> int:
        """What this can grow to: the original, the oldest and the shown version, and the steps."""
        return 3 * self.original.nbytes + self._max_bytes + EMBEDDING_BYTES

    def photo(self, version: int, keep: bool = True) -> Photo:
        """The same object each time, for as long as `version` is the one that was last kept."""
        with self._lock:
            photo = self._alive.get(version)
            if photo is None:
                photo = self._alive[version] = self._rebuild(version)
            if keep:
                self._shown = photo
            return photo

    def add(self, result: Photo, hole: np.ndarray, made_from: int, after: int) -> Step:
        """Puts `result` next after version `after`, in place of anything that was undone.

        It differs from version `made_from` in `hole` alone. That version lies before `after`
        when a removal is tried again.
        """
        with self._lock:
            earlier = self._steps[: self._position(after)]
            for replaced in earlier[self._position(made_from) :]:
                hole = hole.copy()
                hole[replaced.box.slices] |= replaced.hole
            box = Box.around(hole)
            inside = hole[box.slices]
            self._newest += 1
            step = Step(self._newest, box, np.packbits(inside), result.pixels[box.slices][inside])
            self._steps = [*earlier, step]
            self._shown = self._alive[step.version] = result
            self._forget_oldest()
            return step

    def _position(self, version: int) -> int:
        versions = [self.oldest, *(step.version for step in self._steps)]
        if version not in versions:
            raise InpaintError("That step is too far back to return to. Go on from the photo as it is now.")
        return versions.index(version)

    def _rebuild(self, version: int) -> Photo:
        if version in (ORIGINAL, self.oldest):
            return copy(self.original if version == ORIGINAL else self._oldest_photo)  # shares the pixels
        return self._replay(self._steps[: self._position(version)])

    def _replay(self, steps: list[Step]) -> Photo:
        pixels = self._oldest_photo.pixels.copy()
        for step in steps:
            pixels[step.box.slices][step.hole] = step.values
        return self.original.with_pixels(pixels)

    def _forget_oldest(self) -> None:
        forgotten = []
        while len(self._steps) > 1 and (
            len(self._steps) > self._max_steps or sum(s.size_bytes for s in self._steps) > self._max_bytes
        ):
            forgotten.append(self._steps.pop(0))
        if forgotten:
            self.oldest = forgotten[-1].version
            self._oldest_photo = self._replay(forgotten)
