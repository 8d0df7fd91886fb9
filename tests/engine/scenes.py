import cv2
import numpy as np

from inpaint import Photo


def gravel(height, width, seed=0):
    rng = np.random.default_rng(seed)
    grey = 128 + rng.normal(0, 6, (height, width)).astype(np.float32)
    for size in (3, 9):
        stones = rng.normal(0, 22, (height // size + 1, width // size + 1)).astype(np.float32)
        grey += cv2.resize(stones, (width, height), interpolation=cv2.INTER_CUBIC)
    return (grey[..., None] * np.float32([1, 0.95, 0.85])).clip(0, 255).astype(np.uint8)


def bricks(height, width):
    y, x = np.mgrid[:height, :width]
    mortar = (y % 20 < 3) | ((x + y // 20 % 2 * 22) % 44 < 3)
    wall = np.where(mortar[..., None], [205, 200, 190], [150, 70, 50])
    return (wall + np.random.default_rng(0).normal(0, 4, (height, width, 1))).astype(np.uint8)


def disc(shape, x, y, radius):
    return cv2.circle(np.zeros(shape[:2], np.uint8), (x, y), radius, 1, -1).view(bool)


def rectangle(shape, left, top, right, bottom):
    mask = np.zeros(shape[:2], bool)
    mask[top:bottom, left:right] = True
    return mask


def erase(remover, pixels, mask, **options):
    return remover.remove(Photo.from_array(pixels), mask, **options).pixels


def detail(pixels, where, sigma=1.0):
    grey = pixels[..., 1].astype(np.float32)
    return np.abs(grey - cv2.GaussianBlur(grey, (0, 0), sigma))[where].mean()
