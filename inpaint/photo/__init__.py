"""Photos and masks, from files and back to them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inpaint.photo.formats import MAX_PIXELS, PHOTO_SUFFIXES, SAVE_FORMATS

if TYPE_CHECKING:
    from inpaint.photo.mask_files import read_mask, save_mask
    from inpaint.photo.photo import Photo

__all__ = ["MAX_PIXELS", "PHOTO_SUFFIXES", "SAVE_FORMATS", "Photo", "read_mask", "save_mask"]

# Imported on first use, so that `inpaint --help` can list the formats without loading a codec.
_HOMES = {"Photo": "photo", "read_mask": "mask_files", "save_mask": "mask_files"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inpaint.photo' has no attribute {name!r}")
    return getattr(import_module(f"inpaint.photo.{_HOMES[name]}"), name)
