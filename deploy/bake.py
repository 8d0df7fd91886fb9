"""Uses the default models and the kernels once, so that an image holds them downloaded and compiled."""

from itertools import product

import numpy as np

from inpaint import Photo, Remover

SIDE_PX = 1400  # beyond the generators' levels


def bake() -> None:
    remover, rng = Remover(device="cpu"), np.random.default_rng(0)
    remover.warm_up()
    # Each type of pixel, and a large and a thin hole, so that no path is left to compile.
    hole = np.pad(np.ones((SIDE_PX // 2, SIDE_PX // 2), bool), SIDE_PX // 4)
    hole[40:43] = True
    for channels, dtype in product((1, 2, 3, 4), ("uint8", "uint16")):
        pixels = rng.integers(0, 2**16, (SIDE_PX, SIDE_PX, channels)).astype(dtype)
        remover.with_settings(quality="fast").remove(Photo.from_array(pixels), hole)
    photo = Photo.from_array(rng.integers(0, 255, (256, 256, 3), np.uint8))
    remover.selector.prepare(photo)
    remover.find_people(photo)
    remover.find_text(photo)


if __name__ == "__main__":
    bake()
