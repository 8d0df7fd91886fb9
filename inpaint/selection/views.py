"""A photo as the segmenter sees it: once whole, and in close-ups where that is too coarse."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from inpaint.masks import Box
from inpaint.photo import Photo
from inpaint.selection.cutouts import holds
from inpaint.selection.prompts import Point, Prompt
from inpaint.selection.segmenter import BOTTOM_RIGHT, EXCLUDE, INCLUDE, LOGIT_STRIDE_PX, TOP_LEFT, Segmenter
from inpaint.selection.sketches import Sketch

# Multiples of 224, which SAM 2's attention windows tile without padding.
WHOLE_SIDE_PX, CLOSE_UP_SIDE_PX, GLANCE_SIDE_PX = 896, 672, 448

_FINE_CELL_PX = 5  # outlines from cells this small are within a pixel or two already
_GLANCE_CELLS = 16  # of the whole view
_SMALLEST_FRAME_PX = 256
_CONTEXT = 2.5  # a close-up's side, in lengths of its object
_CLOSE_UPS_KEPT = 4


@dataclass(frozen=True, eq=False)
class View:
    frame: Box
    side_px: int
    features: Any

    @property
    def cell_px(self) -> float:
        """How many of the photo's pixels one logit spans."""
        return max(self.frame.width, self.frame.height) * LOGIT_STRIDE_PX / self.side_px

    def is_too_coarse_for(self, box: Box, context: float = _CONTEXT) -> bool:
        """Whether a close-up would show what is in `box` at least twice as finely."""
        return self.cell_px > 2 * _close_cell_px(_frame_side_px(box, context))

    def shows(self, point: Point) -> bool:
        return (
            self.frame.left <= point[0] < self.frame.right and self.frame.top <= point[1] < self.frame.bottom
        )


@dataclass(eq=False)
class Embedding:
    """All that the segmenter has computed of one photo. It does not hold the photo."""

    whole: View
    close_ups: tuple[View, ...] = ()

    @classmethod
    def of(cls, photo: Photo, segmenter: Segmenter) -> "Embedding":
        frame = Box(0, 0, *photo.shape[::-1])
        return cls(View(frame, WHOLE_SIDE_PX, segmenter.embed(photo.rgb, WHOLE_SIDE_PX)))


@dataclass(frozen=True)
class Viewer:
    """Puts prompts about one photo to a segmenter."""

    segmenter: Segmenter
    photo: Photo
    embedding: Embedding

    @property
    def has_more_detail(self) -> bool:
        """Whether the photo is so large that close-ups can be worth their time."""
        return self.embedding.whole.cell_px > _FINE_CELL_PX

    def close_up(self, box: Box, context: float = _CONTEXT) -> View:
        """A view of `box` that is about `context` times as long: a recent one if that will do."""
        surroundings = box.padded(max(box.width, box.height) // 4, self.photo.shape)
        frame_px = _frame_side_px(box, context)
        for view in self.embedding.close_ups:
            if view.cell_px <= 1.5 * _close_cell_px(frame_px) and holds(view.frame, surroundings):
                return view
        return self._view(box, frame_px, CLOSE_UP_SIDE_PX)

    def glance(self, box: Box) -> View:
        """A quick close-up, for things that are too small to show in the whole view."""
        return self._view(box, ceil(_GLANCE_CELLS * self.embedding.whole.cell_px), GLANCE_SIDE_PX)

    def sketches(self, view: View, prompt: Prompt, hint: Sketch | None = None) -> list[Sketch]:
        """The segmenter's readings of `prompt`, as they come."""
        exclude = list(filter(view.shows, prompt.exclude))
        places = [(x + 0.5, y + 0.5) for x, y in (*prompt.points, *exclude)]
        labels = [INCLUDE] * len(prompt.points) + [EXCLUDE] * len(exclude)
        if box := prompt.box:
            places = [(box.left, box.top), (box.right, box.bottom), *places]
            labels = [TOP_LEFT, BOTTOM_RIGHT, *labels]
        frame = view.frame
        shares = (np.array(places) - frame[:2]) / (frame.width, frame.height)
        logits, scores = self.segmenter.decode(view.features, shares, labels, hint.logits if hint else None)
        return [Sketch(frame, grid, float(score)) for grid, score in zip(logits, scores, strict=True)]

    def is_cut_off(self, sketch: Sketch) -> bool:
        """Whether the object goes on beyond the close-up that it was sketched in."""
        edges = zip(sketch.sides_touched, sketch.frame, self.embedding.whole.frame, strict=True)
        return any(is_touched and edge != photo_edge for is_touched, edge, photo_edge in edges)

    def _view(self, centre: Box, frame_px: int, side_px: int) -> View:
        frame = _square_around(centre, frame_px, self.photo.shape)
        for view in self.embedding.close_ups:
            if (view.frame, view.side_px) == (frame, side_px):
                return view
        view = View(frame, side_px, self.segmenter.embed(self.photo.rgb[frame.slices], side_px))
        self.embedding.close_ups = (view, *self.embedding.close_ups)[:_CLOSE_UPS_KEPT]
        return view


def _close_cell_px(frame_px: int) -> float:
    return frame_px * LOGIT_STRIDE_PX / CLOSE_UP_SIDE_PX


def _frame_side_px(box: Box, context: float) -> int:
    return max(round(context * max(box.width, box.height)), _SMALLEST_FRAME_PX)


def _square_around(box: Box, side_px: int, shape: tuple[int, int]) -> Box:
    """Centred on `box` as far as the photo allows."""
    width, height = min(side_px, shape[1]), min(side_px, shape[0])
    left = min(max((box.left + box.right - width) // 2, 0), shape[1] - width)
    top = min(max((box.top + box.bottom - height) // 2, 0), shape[0] - height)
    return Box(left, top, left + width, top + height)
