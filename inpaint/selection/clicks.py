"""Selecting by clicks and boxes. The selector is shared; what it computes of a photo goes with the photo."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
import torch

from inpaint.photo import Photo
from inpaint.selection.meanings import Reader, Readings
from inpaint.selection.prompts import Point, Prompt
from inpaint.selection.segmenter import load_segmenter
from inpaint.selection.views import Embedding, Viewer

__all__ = ["ClickSelector", "Embedding", "Readings"]


@dataclass
class _Slot:
    lock: Lock = field(default_factory=Lock)
    embedding: Embedding | None = None


class ClickSelector:
    def __init__(self, segmenter: str, checkpoint: Path | None, device: torch.device) -> None:
        self.segmenter = load_segmenter(segmenter, checkpoint, device)
        self._slots: WeakKeyDictionary[Photo, _Slot] = WeakKeyDictionary()

    def prepare(self, photo: Photo) -> Embedding:
        """The slow step. It runs once for a Photo, and its result is freed with that Photo."""
        slot = self._slots.setdefault(photo, _Slot())
        with slot.lock:
            slot.embedding = slot.embedding or Embedding.of(photo, self.segmenter)
            return slot.embedding

    def readings(
        self,
        photo: Photo,
        points: Sequence[Point] = (),
        exclude: Sequence[Point] = (),
        box: Sequence[float] | None = None,
        look_closer: bool = True,
        embedding: Embedding | None = None,
    ) -> Readings:
        """What the prompt may mean, from a part to the whole.

        A small object in a large photo is embedded again in a close-up. Without `look_closer` that is
        left out, so that the answer comes at once, and `is_rough` says whether to ask again.
        """
        prompt = Prompt.checked(photo.shape, points, exclude, box)
        viewer = Viewer(self.segmenter, photo, embedding or self.prepare(photo))
        return Reader(viewer, look_closer).read(prompt)

    def select(
        self,
        photo: Photo,
        points: Sequence[Point] = (),
        exclude: Sequence[Point] = (),
        box: Sequence[float] | None = None,
    ) -> np.ndarray:
        """The mask of the whole object at `points` or in `box`, without what lies at `exclude`."""
        readings = self.readings(photo, points, exclude, box)
        return readings.cutouts[readings.best].mask
