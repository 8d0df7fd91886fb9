"""From clicks and boxes to the object that was meant."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch

from inpaint.masks import Box, Cutout
from inpaint.photo import Photo
from inpaint.selection.segmenter import load_segmenter
from inpaint.selection.sketches import Point, Sketch


@dataclass(frozen=True)
class Readings:
    cutouts: list[Cutout]
    best: int
    is_rough: bool


class ClickSelector:
    def __init__(self, segmenter: str, checkpoint: Path | None, device: torch.device) -> None:
        self.segmenter = load_segmenter(segmenter, checkpoint, device)
        self._embeddings: WeakKeyDictionary[Photo, Any] = WeakKeyDictionary()

    def prepare(self, photo: Photo) -> Any:
        if photo not in self._embeddings:
            self._embeddings[photo] = self.segmenter.embed(photo.rgb, 672)
        return self._embeddings[photo]

    def readings(
        self,
        photo: Photo,
        points: Sequence[Point] = (),
        exclude: Sequence[Point] = (),
        box: Sequence[float] | None = None,
        look_closer: bool = True,
        embedding: Any = None,
    ) -> Readings:
        corners = [box[:2], box[2:]] if box else []
        labels = [2, 3][: len(corners)] + [1] * len(points) + [0] * len(exclude)
        places = (np.array([*corners, *points, *exclude]) + 0.5) / photo.shape[::-1]
        logits, scores = self.segmenter.decode(embedding or self.prepare(photo), places, labels)
        frame = Box(0, 0, *photo.shape[::-1])
        sketches = [Sketch(frame, *answer).cleaned() for answer in zip(logits, scores, strict=True)]
        sketches.sort(key=lambda sketch: sketch.cells)
        return Readings([sketch.cutout(photo.shape) for sketch in sketches], 2, False)

    def select(
        self,
        photo: Photo,
        points: Sequence[Point] = (),
        exclude: Sequence[Point] = (),
        box: Sequence[float] | None = None,
    ) -> np.ndarray:
        readings = self.readings(photo, points, exclude, box)
        return readings.cutouts[readings.best].mask
