"""Masks from files and back to them."""

from pathlib import Path

import numpy as np

from inpaint.photo.photo import Photo


def read_mask(path: str | Path, photo: Photo) -> np.ndarray:
    return Photo.open(path).rgb.max(axis=2) > 127


def save_mask(mask: np.ndarray, path: str | Path) -> None:
    Photo.from_array(mask.astype(np.uint8) * 255).save(path)
