"""Colour profiles: for showing a photo, and for a format that cannot hold its mode."""

from functools import lru_cache
from io import BytesIO
from typing import NamedTuple

import cv2
import imagecodecs
import numpy as np
from PIL import Image, ImageCms

from inpaint.photo.samples import to_8_bits


class Cicp(NamedTuple):
    """A colour space by its numbers in ITU-T H.273, which HEIC, AVIF and PNG may use instead of a profile."""

    primaries: int
    transfer: int
    matrix: int


SRGB = Cicp(1, 13, 6)
IDENTITY_MATRIX = 0  # RGB stored as it is, which only lossless files do

_D65 = (0.3127, 0.3290, 1.0)
_PRIMARIES_XY = {
    1: ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    12: ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060)),
}
_PQ, _HLG = 16, 18
_PAPER_WHITE_NITS = 203
_SPACES = {"L": b"GRAY", "LA": b"GRAY", "RGB": b"RGB ", "RGBA": b"RGB ", "CMYK": b"CMYK"}


def fits(icc: bytes, mode: str) -> bool:
    return icc[16:20] == _SPACES[mode]


def to_srgb(pixels: np.ndarray, mode: str, icc: bytes) -> np.ndarray:
    """Grey or CMYK as 8-bit RGB, with alpha if it had any."""
    pixels = to_8_bits(pixels)
    if mode == "CMYK":
        return _transformed(pixels, mode, icc)
    ramp = _transformed(np.arange(256, dtype=np.uint8).reshape(1, 256, 1), "L", icc)
    rgb = cv2.LUT(cv2.cvtColor(pixels[..., 0], cv2.COLOR_GRAY2RGB), ramp)
    return np.dstack([rgb, pixels[..., 1]]) if mode == "LA" else rgb


def _transformed(pixels: np.ndarray, mode: str, icc: bytes) -> np.ndarray:
    image = Image.frombuffer(mode, pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", mode, 0, 1)
    transform = _transform(mode, icc) if fits(icc, mode) else None
    return np.asarray(transform.apply(image) if transform else image.convert("RGB"))


@lru_cache(maxsize=4)
def _transform(mode: str, icc: bytes) -> ImageCms.ImageCmsTransform | None:
    try:
        flags = ImageCms.Flags.NOCACHE  # so that threads can share it
        return ImageCms.buildTransform(BytesIO(icc), ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags)
    except ImageCms.PyCMSError:
        return None


@lru_cache(maxsize=8)
def profile_for(cicp: Cicp | None) -> bytes:
    """An ICC profile that shows such RGB well on an ordinary screen; empty if sRGB does."""
    if cicp is None or (cicp.primaries not in (9, 12) and cicp.transfer not in (_PQ, _HLG)):
        return b""
    corners = _PRIMARIES_XY.get(cicp.primaries, _PRIMARIES_XY[1])
    curve = _light(np.linspace(0, 1, 1024), cicp.transfer)
    return imagecodecs.cms_profile(
        "rgb",
        whitepoint=_D65,
        primaries=[value for x, y in corners for value in (x, y, 1.0)],
        transferfunction=np.rint(curve * 65535).astype(np.uint16),
    )


def _light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Linear light, 0 to 1. The curves are those of ITU-R BT.2100 and sRGB."""
    if transfer == _PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (
            1 / 0.1593017578
        )
    elif transfer == _HLG:
        upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2
    else:
        return np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
    return np.tanh(nits / _PAPER_WHITE_NITS)  # highlights roll off instead of clipping
