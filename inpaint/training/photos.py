"""A folder of photos to train or evaluate on."""

import logging
from pathlib import Path

import numpy as np

from inpaint.errors import InpaintError
from inpaint.photo import PHOTO_SUFFIXES, Photo

SMALLEST_PX = 64

log = logging.getLogger(__name__)


class PhotoFolder:
    """Every photo under `root`, in subfolders too. One that cannot be used is named once, then skipped."""

    def __init__(self, root: Path) -> None:
        found = (path.relative_to(root) for path in root.rglob("*") if path.suffix.lower() in PHOTO_SUFFIXES)
        self.root = root
        self.names = sorted(path.as_posix() for path in found if not any(p[0] == "." for p in path.parts))
        self._skipped: set[str] = set()
        if not self.names:
            raise InpaintError(f"There are no photos in {root}. Name a folder that holds some.")

    def read(self, name: str) -> np.ndarray | None:
        """Upright, H x W x 3, uint8."""
        if name in self._skipped:
            return None
        try:
            photo = Photo.open(self.root / name)
            if min(photo.shape) < SMALLEST_PX:
                raise InpaintError(f"{self.root / name} is under {SMALLEST_PX} px.")
            return photo.rgb
        except InpaintError as error:
            self._skipped.add(name)
            log.warning("Skipped: %s", error)
        if len(self._skipped) == len(self.names):
            raise InpaintError(f"None of the photos in {self.root} can be used.")
        return None
