"""Uses every model and kernel once, so that an image holds the downloads and the compiled code."""

from itertools import product

import numpy as np

from inpaint import Photo, Remover
from inpaint.choices import ENGINES

SIDE_PX = 1400  # beyond the generators' levels


def bake() -> None:
    remover, rng = Remover(device="cpu"), np.random.default_rng(0)
    for engine in ENGINES:
        remover.with_settings(engine=engine).warm_up()
    # A kernel is compiled for each type of pixel, and for large and thin holes.
    hole = np.pad(np.ones((SIDE_PX // 2, SIDE_PX // 2), bool), SIDE_PX // 4)
    hole[40:43] = True
    for channels, dtype in product((1, 2, 3, 4), (np.uint8, np.uint16)):
        pixels = rng.integers(0, np.iinfo(dtype).max, (SIDE_PX, SIDE_PX, channels), dtype)
        remover.with_settings(quality="fast").remove(Photo.from_array(pixels), hole)
    photo = Photo.from_array(rng.integers(0, 255, (256, 256, 3), np.uint8))
    remover.selector.prepare(photo)
    remover.find_people(photo)
    remover.find_text(photo)


if __name__ == "__main__":
    bake()
