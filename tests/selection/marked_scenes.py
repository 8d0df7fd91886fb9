"""Made-up photos to lay marks on."""

import cv2
import numpy as np
from PIL import Image

from benchmarks.drawn_marks import inked, lay, logo, written

WIDE, UPRIGHT = (480, 360), (360, 480)


def scene(seed, size=WIDE):
    """Soft fields of colour, some blurred shapes and fine grain; no two seeds are alike."""
    rng = np.random.default_rng(seed)
    picture = cv2.resize(rng.uniform(20, 200, (3, 4, 3)), size, interpolation=cv2.INTER_CUBIC)
    for _ in range(12):
        centre, axes = rng.integers(0, size).tolist(), rng.integers(25, 90, 2).tolist()
        cv2.ellipse(picture, centre, axes, rng.uniform(0, 180), 0, 360, rng.uniform(20, 190, 3).tolist(), -1)
    grain = cv2.GaussianBlur(rng.normal(0, rng.uniform(2, 14), size[::-1]), (0, 0), 1)
    return Image.fromarray(
        (cv2.GaussianBlur(picture, (0, 0), 2) + grain[..., None]).clip(0, 255).astype(np.uint8)
    )


def with_shop_sign(photo):
    """The photo with a lit board in its middle, a little askew, and the mask of that board."""
    board = Image.new("RGBA", (230, 70), (25, 70, 45, 255))
    letters = written("BAKERY", 30)
    board.paste((235, 225, 190, 255), ((230 - letters.width) // 2, 20), letters)
    photo, opacity = lay(photo, board.rotate(4, Image.Resampling.BICUBIC, expand=True), (0.5, 0.45))
    light = np.linspace(0.75, 1.05, photo.width)[:, None]
    lit = cv2.GaussianBlur(np.asarray(photo) * light, (0, 0), 0.7)
    return Image.fromarray(lit.clip(0, 255).astype(np.uint8)), opacity > 0


def studio_mark(height_px=44, **style):
    return inked(logo("Studio", height_px), **{"opacity": 0.4} | style)


def write_album(folder, count, mark, anchor=(0.5, 0.5), margin_px=10, first_seed=0):
    """JPEGs, every third one upright. Returns (path, clean pixels, the mark's opacity) for each."""
    folder.mkdir(exist_ok=True)
    album = []
    for seed in range(first_seed, first_seed + count):
        clean = scene(seed, UPRIGHT if seed % 3 == 1 else WIDE)
        marked, opacity = lay(clean, mark(clean) if callable(mark) else mark, anchor, margin_px)
        marked.save(path := folder / f"{seed:02}.jpg", quality=88)
        album.append((path, np.asarray(clean), opacity))
    return album


def psnr(pixels, clean, where):
    return 10 * np.log10(255**2 / np.mean((pixels[where].astype(float) - clean[where]) ** 2))
