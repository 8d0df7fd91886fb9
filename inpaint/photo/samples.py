"""Depth and alpha. Pixels are H x W x C, and span the whole range of uint8 or uint16."""

import cv2
import numpy as np


def to_8_bits(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    return np.atleast_3d(cv2.convertScaleAbs(pixels, alpha=1 / 257))


def widened(values: np.ndarray, bits: int) -> np.ndarray:
    """From `bits` a sample to the whole range of the type."""
    return _scaled(values, np.iinfo(values.dtype).max / (2**bits - 1))


def narrowed(pixels: np.ndarray, bits: int) -> np.ndarray:
    return _scaled(pixels, (2**bits - 1) / np.iinfo(pixels.dtype).max)


def _scaled(values: np.ndarray, factor: float) -> np.ndarray:
    return np.atleast_3d(values if factor == 1 else cv2.addWeighted(values, factor, values, 0, 0))


def premultiplied(pixels: np.ndarray) -> np.ndarray:
    *colours, alpha = cv2.split(pixels)
    share = 1 / np.iinfo(pixels.dtype).max
    return cv2.merge([*(cv2.multiply(colour, alpha, scale=share) for colour in colours), alpha])


def unpremultiplied(pixels: np.ndarray) -> np.ndarray:
    *colours, alpha = cv2.split(pixels)
    top = np.iinfo(pixels.dtype).max
    return cv2.merge([*(cv2.divide(colour, alpha, scale=top) for colour in colours), alpha])


def on_white(pixels: np.ndarray) -> np.ndarray:
    """Without its alpha channel."""
    return premultiplied(pixels)[..., :-1] + ~pixels[..., -1:]


def shrunk(pixels: np.ndarray, size: tuple[int, int], has_alpha: bool) -> np.ndarray:
    """Averaged down to `size` (width, height). Colour that is hidden by transparency has no weight."""
    if has_alpha:
        return unpremultiplied(shrunk(premultiplied(pixels), size, has_alpha=False))
    # Exact halving is several times faster than any other ratio.
    while all(side % 2 == 0 and side >= 2 * new for side, new in zip(pixels.shape[1::-1], size, strict=True)):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.atleast_3d(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
