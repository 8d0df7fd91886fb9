"""Pyramid Eraser: remove things from photos, at full resolution."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inpaint.errors import InpaintError

if TYPE_CHECKING:
    from inpaint.photo import Photo, read_mask
    from inpaint.remover import Level, Remover

__all__ = ["InpaintError", "Level", "Photo", "Remover", "read_mask"]

# Imported on first use, so that `inpaint --help` does not wait for torch.
_HOMES = {"Photo": "photo", "read_mask": "photo", "Level": "remover", "Remover": "remover"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'inpaint' has no attribute {name!r}")
    return getattr(import_module(f"inpaint.{_HOMES[name]}"), name)
