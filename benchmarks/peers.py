"""Times a removal beside Big-LaMa's network and PyPatchMatch: medians, with models loaded."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

import cv2
import numpy as np
import torch
from patchmatch import patch_match
from spandrel.architectures.LaMa import LaMa

from benchmarks.cases import read_cases
from inpaint import Photo, Remover
from inpaint.masks import Box


def big_lama(network: LaMa, photo: Photo, mask: np.ndarray) -> None:
    """On IOPaint's default crop. The weights are random: they do not change the time."""
    crop = Box.around(mask).padded(128 if max(photo.shape) > 800 else 800, photo.shape)
    padding = (0, -crop.width % 8, 0, -crop.height % 8)
    image = torch.tensor(photo.rgb[crop.slices]).permute(2, 0, 1)[None] / 255
    hole = torch.tensor(mask[crop.slices])[None, None].float()
    with torch.inference_mode():
        network(*(torch.nn.functional.pad(tensor, padding, mode="reflect") for tensor in (image, hole)))


def py_patch_match(photo: Photo, mask: np.ndarray) -> None:
    """On the hole's box plus three times its largest inner radius."""
    inside = np.pad(mask[Box.around(mask).slices], 1).view(np.uint8)
    radius_px = cv2.distanceTransform(inside, cv2.DIST_L2, 3).max()
    crop = Box.around(mask).padded(round(3 * radius_px), photo.shape).slices
    patch_match.inpaint(photo.rgb[crop].copy(), mask[crop].astype(np.uint8), patch_size=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--count", type=int, help="most photos from each folder")
    options = parser.parse_args()
    best = Remover(device="cpu")
    methods: dict[str, Callable[[Photo, np.ndarray], object]] = {
        "Big-LaMa": partial(big_lama, LaMa(in_nc=4).eval()),
        "PyPatchMatch": py_patch_match,
        "best": best.remove,
        "fast": best.with_settings(quality="fast").remove,
    }
    for method in methods.values():
        method(Photo.from_array(np.zeros((160, 160, 3), np.uint8)), np.pad(np.ones((60, 60), bool), 50))
    print("| Set | Method | Seconds | Speed over Big-LaMa | Over PyPatchMatch |\n|---|---|---|---|---|")
    for folder in options.cases:
        times = defaultdict(list)
        for _, photo, mask in islice(read_cases(folder), options.count):
            for name, method in methods.items():
                began = time.perf_counter()
                method(photo, mask)
                times[name].append(time.perf_counter() - began)
        medians = {name: median(seconds) for name, seconds in times.items()}
        for name, seconds in medians.items():
            ratios = " | ".join(f"{medians[peer] / seconds:.1f}x" for peer in ("Big-LaMa", "PyPatchMatch"))
            print(f"| {folder.name} | {name} | {seconds:.3f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
