"""Masks from files, however they were drawn and saved, and back to files."""

import zlib
from dataclasses import replace

import cv2
import numpy as np

from inpaint.errors import InpaintError
from inpaint.photo.formats import Refused
from inpaint.photo.metadata import Metadata
from inpaint.photo.photo import FileName, Photo, shown

_HIGHEST_LABEL = 16  # values up to this are labels, such as 0 and 1, and not shades
_SHAPE_TOLERANCE = 0.01
_PAINT = "Paint what should go in white, on black."


def read_mask(path: FileName, photo: Photo) -> np.ndarray:
    """Bool, of `photo`'s shape; True where the file is white or painted."""
    picture = Photo.open(path)
    try:
        _check_shape(picture.shape, photo.shape)
        mask = _marked(picture)
        if not mask.any():
            raise Refused(f"is an empty mask: nothing is marked in it. {_PAINT}")
        if mask.all():
            raise Refused(f"marks the whole photo, so nothing is left to fill it from. {_PAINT}")
        if _looks_inverted(mask) and _seal(mask) not in picture.metadata.native:
            raise Refused(
                f"looks inverted: it marks {min(mask.mean(), 0.99):.0%} of the photo, and white is removed. "
                "Invert it; or, if so much should go, remove it in smaller parts."
            )
        mask = _scaled(mask, photo.shape)
        if not mask.any():
            raise Refused("has marks too fine for a photo of this size. Draw it at the photo's size.")
    except Refused as reason:
        raise InpaintError(f"{shown(path)} {reason}") from None
    return mask


def save_mask(mask: np.ndarray, path: FileName) -> None:
    """White on black. As PNG, it reads back exactly, however much it marks."""
    mask = np.asarray(mask, bool)
    picture = Photo.from_array(mask * np.uint8(255))
    replace(picture, metadata=Metadata(native=(_seal(mask),))).save(path)


def _seal(mask: np.ndarray) -> tuple[bytes, bytes]:
    """A PNG note that this very mask is meant as it is. Any edit to the pixels voids it."""
    return b"tEXt", b"Comment\0Pyramid Eraser mask, version 1, %08x" % zlib.crc32(np.packbits(mask).data)


def _check_shape(shape: tuple[int, int], photo_shape: tuple[int, int]) -> None:
    (height, width), (photo_height, photo_width) = shape, photo_shape

    def fits(across: int, down: int) -> bool:
        rounding = max(height, width, photo_height, photo_width) / 2  # half a pixel, on the smaller one
        slack = max(rounding, _SHAPE_TOLERANCE * across * photo_height)
        return abs(across * photo_height - down * photo_width) <= slack

    if not fits(width, height):
        way_out = (
            "Turn it by a quarter, as the photo shows." if fits(height, width) else "Draw it on this photo."
        )
        raise Refused(
            f"has another shape than the photo: its size is {width} x {height}, "
            f"and the photo's is {photo_width} x {photo_height}. {way_out}"
        )


def _marked(picture: Photo) -> np.ndarray:
    pixels = picture.rgb if picture.mode == "CMYK" else picture.pixels
    channels = list(cv2.split(pixels))
    alpha = channels.pop() if "A" in picture.mode else None
    brightness = np.maximum.reduce(channels)  # so that red on black counts as white does
    if alpha is not None and alpha.min() < alpha.max():
        painted = _upper(alpha)
        if not _is_black_and_white(brightness[painted]):
            # Strokes on a clear layer; or else a picture from which the object was rubbed out.
            return ~painted if _looks_inverted(painted) else painted
        brightness = brightness * painted
    elif alpha is not None and not alpha.any() and brightness.min() == brightness.max():
        return alpha > 0
    if brightness.max() > _HIGHEST_LABEL and _extreme_share(brightness) < 0.5:
        raise Refused(f"looks like a photo, not a mask. {_PAINT}")
    return _upper(brightness)


def _upper(values: np.ndarray) -> np.ndarray:
    """A soft edge is cut half way."""
    low, high = int(values.min()), int(values.max())
    if low == high:
        return values > np.iinfo(values.dtype).max // 2 if high > _HIGHEST_LABEL else values > 0
    return values > (low if high <= _HIGHEST_LABEL else (low + high) // 2)


def _extreme_share(values: np.ndarray) -> float:
    """The share of values that are nearly the lowest or nearly the highest."""
    low, high = int(values.min()), int(values.max())
    margin = (high - low) // 8
    return np.count_nonzero((values <= low + margin) | (values >= high - margin)) / values.size


def _is_black_and_white(values: np.ndarray) -> bool:
    top = np.iinfo(values.dtype).max
    return bool(values.min() < top / 8 and values.max() > top * 7 / 8 and _extreme_share(values) > 0.9)


def _looks_inverted(mask: np.ndarray) -> bool:
    """A background runs round the photo's edge. Strokes, even over most of it, thin out towards the edge."""
    share = np.count_nonzero(mask) / mask.size
    edge_share = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]]).mean()
    return bool(share > 0.95 or (share > 0.5 and edge_share > max(0.75, share - 0.1)))


def _scaled(mask: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if mask.shape == shape:
        return mask
    shades = mask * np.uint8(255)
    if mask.shape[0] < shape[0]:
        return cv2.resize(shades, shape[::-1], interpolation=cv2.INTER_LINEAR) > 127
    return cv2.resize(shades, shape[::-1], interpolation=cv2.INTER_AREA) > 48  # a thin stroke stays
