"""Pictures to edit."""

import cv2
import numpy as np
from PIL import Image

from inpaint.ui.routes import STATIC

EXAMPLES = STATIC / "examples"
RED = (230, 20, 20)


def ground(width=400, height=300, seed=0):
    """Grainy green, with no red in it."""
    grain = np.random.default_rng(seed).normal(0, 25, (height, width, 3))
    return (np.array([60, 140, 90]) + cv2.GaussianBlur(grain, (0, 0), 1)).clip(0, 255).astype(np.uint8)


def with_discs(pixels, *centres, radius=12):
    pixels = pixels.copy()
    for centre in centres:
        cv2.circle(pixels, centre, radius, RED, -1)
    return pixels


def saved(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def read(file):
    with Image.open(file) as image:
        return np.asarray(image.convert("RGB"))


def redness(pixels):
    return pixels[..., 0].astype(int) - pixels[..., 1] > 60


def dot(x, y, radius=16, effect="remove"):
    return {"effect": effect, "points": [[x, y]], "radius": radius}
