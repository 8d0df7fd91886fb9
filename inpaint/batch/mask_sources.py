"""The mask file for a photo: one for all, or the one of its name in a folder."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from inpaint.batch.jobs import list_folder, looks_like_photo
from inpaint.errors import InpaintError
from inpaint.masks import Box, grow_mask
from inpaint.photo import Photo, read_mask

MASK_ENDINGS = ("_mask", "-mask", ".mask", "")


class MaskFolder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Last wins, and a PNG is likelier to be the mask than a JPEG of the same name.
        files = sorted(filter(looks_like_photo, list_folder(folder)), key=lambda f: f.suffix == ".png")
        self._by_stem = {file.stem.casefold(): file for file in files}
        if not files:
            raise InpaintError(f"{folder} holds no masks. Name a mask file, or a folder of them.")

    def find(self, photo: Path) -> Path | None:
        """For a.jpg: a.jpg.png, a_mask.png or a.png, in any format."""
        for stem in (photo.name, *(photo.stem + ending for ending in MASK_ENDINGS)):
            file = self._by_stem.get(stem.casefold())
            if file and file.resolve() != photo.resolve():
                return file
        return None

    def file_for(self, photo: Path) -> Path:
        if file := self.find(photo):
            return file
        raise InpaintError(f"{self._folder} has no mask for {photo.name}. Add {photo.stem}_mask.png to it.")

    def read(self, photo: Photo, path: Path, notes: list[str]) -> np.ndarray:
        return read_mask(self.file_for(path), photo)


class SharedMask:
    def __init__(self, file: Path, fit_any_shape: bool) -> None:
        self._file = file
        self._fit_any_shape = fit_any_shape

    @cached_property
    def as_drawn(self) -> np.ndarray:
        return read_mask(self._file, Photo.open(self._file))

    def find(self, photo: Path) -> Path:
        return self._file

    file_for = find

    def read(self, photo: Photo, path: Path, notes: list[str]) -> np.ndarray:
        try:
            return read_mask(self._file, photo)
        except InpaintError:
            if not self._fit_any_shape:
                raise
        # A mask that reads at its own size was refused for its shape alone.
        mask = keep_to_corners(self.as_drawn, photo.shape)
        notes.append("the mask has another shape, so it was kept to its corner: check the result")
        return mask


def keep_to_corners(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """`mask` on a photo of another shape: each mark keeps its distance to the nearest edges or the middle."""
    scale = max(shape) / max(mask.shape)
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    mask = cv2.resize(mask.astype(np.uint8) * 255, size, interpolation=cv2.INTER_AREA) > 0
    # The letters and words of one mark move together.
    count, groups = cv2.connectedComponents(grow_mask(mask, max(shape) // 25).view(np.uint8))
    placed = np.zeros(shape, bool)
    for group in range(1, count):
        part = mask & (groups == group)
        box = Box.around(part)
        right_px = _shift_px(box.left, box.right, mask.shape[1], shape[1])
        down_px = _shift_px(box.top, box.bottom, mask.shape[0], shape[0])
        target = box.moved(right_px, down_px).padded(0, shape)
        if target.width > 0 and target.height > 0:
            placed[target.slices] |= part[target.moved(-right_px, -down_px).slices]
    return placed


def _shift_px(start: int, stop: int, old_side: int, new_side: int) -> int:
    before, after = start, old_side - stop
    is_centred = abs(before - after) <= (before + after) / 4
    share = 0.5 if is_centred else float(before > after)
    return round(share * (new_side - old_side))
