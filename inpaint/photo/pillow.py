"""Pixels to and from Pillow's images, palette images included."""

import cv2
import numpy as np
from PIL import Image

from inpaint.photo.samples import premultiplied, to_8_bits

MODES = ("L", "LA", "RGB", "RGBA")  # by number of channels; CMYK has four too
_COLOURS_AT_ONCE = 16_384


def mode_of(pixels: np.ndarray) -> str:
    return MODES[pixels.shape[2] - 1]


def from_pillow(image: Image.Image) -> tuple[np.ndarray, str]:
    """H x W x C pixels and their mode."""
    if image.mode.startswith("I"):
        return np.atleast_3d(np.asarray(image).clip(0, 65535).astype(np.uint16)), "L"
    if image.mode == "CMYK":
        mode = "CMYK"
    else:
        mode = "L" if image.mode in ("1", "L", "LA", "La", "F") else "RGB"
        mode += "A" if image.has_transparency_data else ""
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(mode))), mode


def to_pillow(pixels: np.ndarray, mode: str) -> Image.Image:
    """8 bits a sample. It may share its memory with `pixels`; Pillow copies it before any change."""
    pixels = np.ascontiguousarray(to_8_bits(pixels))
    return Image.frombuffer(mode, pixels.shape[1::-1], pixels, "raw", mode, 0, 1)


def palette_of(image: Image.Image) -> np.ndarray | None:
    """N x 4: the colours of a palette image, with their alpha."""
    if image.mode != "P":
        return None
    strip = image.crop((0, 0, 256, 1))
    strip.putdata(range(256))
    count = max(len(image.getpalette() or ()) // 3, int(np.asarray(image).max()) + 1)
    return np.asarray(strip.convert("RGBA"))[0, :count]


def palette_indices(pixels: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """H x W: each RGB or RGBA pixel's own entry in `palette`, or else the nearest."""
    rgba = pixels if pixels.shape[2] == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    colours = np.ascontiguousarray(rgba).view(np.uint32)[..., 0]
    known, entries = np.unique(np.ascontiguousarray(palette).view(np.uint32), return_index=True)
    places = np.searchsorted(known[:-1], colours).astype(np.uint8)
    indices = entries.astype(np.uint8)[places]
    is_new = known[places] != colours
    if is_new.any():
        new, which = np.unique(colours[is_new], return_inverse=True)
        indices[is_new] = _nearest(new.view(np.uint8).reshape(-1, 4), palette)[which]
    return indices


def _nearest(colours: np.ndarray, palette: np.ndarray) -> np.ndarray:
    wanted, offered = (premultiplied(rows[:, None])[:, 0].astype(np.float32) for rows in (colours, palette))
    lengths = (offered**2).sum(axis=1)
    parts = np.array_split(wanted, 1 + len(wanted) // _COLOURS_AT_ONCE)
    return np.concatenate([(lengths - 2 * part @ offered.T).argmin(axis=1) for part in parts])


def to_palette_image(pixels: np.ndarray, palette: np.ndarray) -> Image.Image:
    """The palette's alpha is left to the caller, since each format stores it differently."""
    image = Image.fromarray(palette_indices(pixels, palette))
    image.putpalette(palette[:, :3].tobytes())
    return image
