"""How time and memory grow with the hole, on one photo enlarged to 48 MP, and with the size of a batch."""

import argparse
import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from inpaint import Photo, Remover
from inpaint.batch import Batch, Recipe
from inpaint.photo import save_mask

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


def time_batch(remover: Remover, photo: Photo, count: int) -> float:
    """Seconds for `count` JPEGs of 3 MP, with one hole each."""
    small = Photo.from_array(photo.rgb[::4, ::4].copy())
    with TemporaryDirectory() as folder:
        paths, mask = [Path(folder, f"{number}.jpg") for number in range(count)], Path(folder, "mask.png")
        for path in paths:
            small.save(path)
        save_mask(discs(1, 600)[::4, ::4].copy(), mask)
        began = time.perf_counter()
        assert all(
            one.status == "done" for one in Batch(paths, Path(folder, "out"), Recipe(mask)).run(remover)
        )
        return time.perf_counter() - began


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
    for count in (3, 30):
        print(f"A batch of {count} at 3 MP: {time_batch(remover, photo, count):.1f} s")


if __name__ == "__main__":
    main()
