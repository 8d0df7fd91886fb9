"""Photos whose objects are known to the pixel."""

import cv2
import numpy as np
from skimage import data

from inpaint.masks import Box, Cutout

RED, BLUE = (215, 35, 40), (30, 70, 210)


def lawn(height, width):
    grain = np.random.default_rng(0).normal(0, 7, (height // 4 + 1, width // 4 + 1, 1))
    return cv2.resize((grain + np.array([105, 150, 85])).astype(np.uint8), (width, height))


def paint_disc(pixels, centre, radius, colour=RED):
    mask = cv2.circle(np.zeros(pixels.shape[:2], np.uint8), centre, radius, 1, -1).view(bool)
    pixels[mask] = colour
    return mask


def paste_cameraman(pixels, left, top, side):
    """A square photo of one man. Returns a point on his coat."""
    man = cv2.resize(data.camera(), (side, side), interpolation=cv2.INTER_AREA)
    pixels[top : top + side, left : left + side] = man[..., None]
    return left + side // 5, top + side // 2


def block(left, top, right, bottom, photo_shape=(1000, 1500)):
    box = Box(left, top, right, bottom)
    return Cutout(box, np.ones((box.height, box.width), bool), photo_shape)


def mask_iou(first, second):
    return np.count_nonzero(first & second) / np.count_nonzero(first | second)
