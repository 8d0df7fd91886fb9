"""A benchmark folder: `photos/NAME.*`, each with its hole in `masks/NAME.png`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from inpaint import Photo, read_mask


def read_cases(folder: Path) -> Iterator[tuple[str, Photo, np.ndarray]]:
    for path in sorted((folder / "photos").iterdir()):
        photo = Photo.open(path)
        yield path.stem, photo, read_mask(folder / "masks" / f"{path.stem}.png", photo)
