"""How time and memory grow with the hole, on one photo enlarged to 48 MP."""

import argparse
import resource
import time
from pathlib import Path

import cv2
import numpy as np

from inpaint import Photo, Remover

WIDTH, HEIGHT = 8000, 6000


def wire(length_share: float) -> np.ndarray:
    end = round(WIDTH * length_share), round(HEIGHT * length_share)
    return cv2.line(np.zeros((HEIGHT, WIDTH), np.uint8), (0, 0), end, (1,), 6).view(bool)


def discs(count: int, radius_px: int) -> np.ndarray:
    marks = np.zeros((HEIGHT, WIDTH), np.uint8)
    for centre in np.random.default_rng(0).integers(
        radius_px, (WIDTH - radius_px, HEIGHT - radius_px), (count, 2)
    ):
        cv2.circle(marks, centre.tolist(), radius_px, (1,), -1)
    return marks.view(bool)


HOLES = {
    "A 6 px wire, a tenth of the way across": lambda: wire(0.1),
    "A 6 px wire, corner to corner": lambda: wire(1),
    "50 dust spots": lambda: discs(50, 8),
    "500 dust spots": lambda: discs(500, 8),
    "A disc of 0.03 MP": lambda: discs(1, 100),
    "A disc of 0.3 MP": lambda: discs(1, 316),
    "A disc of 3 MP": lambda: discs(1, 1000),
    "A disc of 20 MP": lambda: discs(1, 2523),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path)
    photo = Photo.from_array(cv2.resize(Photo.open(parser.parse_args().photo).rgb, (WIDTH, HEIGHT)))
    remover = Remover(device="cpu")
    remover.warm_up()
    print("| Hole | Seconds | The process's peak so far, GB |\n|---|---|---|")
    for name, make in HOLES.items():
        mask, began = make(), time.perf_counter()
        remover.remove(photo, mask)
        peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"| {name} | {time.perf_counter() - began:.2f} | {peak_gb:.1f} |", flush=True)


if __name__ == "__main__":
    main()
