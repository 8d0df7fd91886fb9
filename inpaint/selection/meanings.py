"""Which object a prompt means. A click may mean a button, a shirt or a person: we offer each, and
propose the whole."""

from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box, Cutout
from inpaint.selection.cutouts import area, covers, enclosing, holds, iou, union, without
from inpaint.selection.prompts import Point, Prompt
from inpaint.selection.sketches import DOUBTFUL_LOGIT, Sketch, best_in_box
from inpaint.selection.views import View, Viewer

_ALIKE_IOU = 0.9
_CONFIDENT = 0.6
_TINY_CELLS = 80  # of the whole view
_TINY_SHARE = 0.04  # of a glance: anything larger shows in the whole view too


class Readings(NamedTuple):
    cutouts: list[Cutout]  # from small to large
    best: int
    is_rough: bool  # a closer look may give a better answer


class _Answer(NamedTuple):
    best: Sketch
    others: list[Sketch]
    is_rough: bool = False

    @property
    def all(self) -> list[Sketch]:
        return [self.best, *self.others]


@dataclass(frozen=True)
class Reader:
    viewer: Viewer
    look_closer: bool

    def read(self, prompt: Prompt) -> Readings:
        answer, *additions = self._objects(prompt)
        shape = self.viewer.photo.shape
        added = [addition.best.cutout(shape) for addition in additions]
        cutouts = [sketch.cutout(shape) for sketch in answer.all]
        whole = self.viewer.embedding.whole
        missed = [
            point for point in prompt.points if not any(covers(one, point) for one in (cutouts[0], *added))
        ]
        added += [_spot(whole, Prompt((point,))).best.cutout(shape) for point in missed]
        cutouts = [union([cutout, *added]) for cutout in cutouts] if added else cutouts
        for point in prompt.exclude:
            if any(covers(cutout, point) for cutout in cutouts):
                excluded = self._excluded(point, prompt, cutouts[0])
                cutouts = [without(cutout, [excluded]) for cutout in cutouts]
        if not area(cutouts[0]):
            raise InpaintError("Nothing is left of the selection. Exclude less, or use the brush.")
        distinct: list[Cutout] = []
        for cutout in filter(area, cutouts):
            if all(iou(cutout, other) < _ALIKE_IOU for other in distinct):
                distinct.append(cutout)
        distinct.sort(key=area)
        return Readings(distinct, distinct.index(cutouts[0]), any(a.is_rough for a in (answer, *additions)))

    def _objects(self, prompt: Prompt) -> list[_Answer]:
        """One answer if the points lie on one object, or else one for each object."""
        whole = self.viewer.embedding.whole
        together = self._answer(whole, prompt)
        is_simple = len(prompt.points) + bool(prompt.box) == 1
        if together and (is_simple or self._is_one_object(together.best, prompt)):
            return [self._sharpened(together, prompt)]
        singles = [replace(prompt, points=())] if prompt.box else []
        singles += [replace(prompt, points=(point,), box=None) for point in prompt.points]
        answers: list[_Answer] = []
        for single in singles:
            if single.points and any(answer.best.covers(single.points[0]) for answer in answers):
                continue
            answer = (None if is_simple else self._answer(whole, single)) or _spot(whole, single)
            answers.append(self._sharpened(answer, single))
        return answers

    def _answer(self, view: View, prompt: Prompt) -> _Answer | None:
        sketches = self._sketches(view, prompt)
        if not sketches:
            return None
        best = _whole_object(sketches, prompt)
        if (
            prompt.box
            and not prompt.points
            and (best.score < _CONFIDENT or best.is_background_of(prompt.box))
        ):
            centre = (prompt.box.left + prompt.box.right) // 2, (prompt.box.top + prompt.box.bottom) // 2
            sketches += self._sketches(view, replace(prompt, points=(centre,)))
            best = _whole_object(sketches, prompt)
        others = [sketch for sketch in sketches if sketch is not best]
        if not prompt.box and not best.is_backdrop:
            best = self._completed(view, best, prompt)
        return _Answer(best, others)

    def _completed(self, view: View, first: Sketch, prompt: Prompt) -> Sketch:
        """Told where the object ends, the model fills in what one click left doubtful."""
        again = self._sketches(view, replace(prompt, box=first.box), hint=first)
        again = [sketch for sketch in again if sketch.cells > first.cells / 2]
        if not again:
            return first
        second = _whole_object(again, prompt)
        logits = (first.logits + second.logits) / 2 + DOUBTFUL_LOGIT
        both = replace(second, logits=logits).cleaned(prompt.points, prompt.exclude)
        return both if both.cells else first

    def _sketches(self, view: View, prompt: Prompt, hint: Sketch | None = None) -> list[Sketch]:
        sketches = self.viewer.sketches(view, prompt, hint)
        if prompt.box and not hint:
            bounds = _bounds(prompt).padded(round(view.cell_px), self.viewer.photo.shape)
            held = [sketch for sketch in sketches if sketch.within(bounds).cells > 0.6 * sketch.cells]
            sketches = [sketch.within(bounds) for sketch in held or sketches]
        sketches = [sketch.cleaned(prompt.points, prompt.exclude) for sketch in sketches]
        return [sketch if prompt.box else sketch.near(prompt.points) for sketch in sketches if sketch.cells]

    def _is_one_object(self, sketch: Sketch, prompt: Prompt) -> bool:
        if sketch.is_backdrop or (self.viewer.has_more_detail and any(sketch.sides_touched)):
            return False  # it may be the ground that several small objects stand on
        _, pieces = cv2.connectedComponents(sketch.inside.view(np.uint8))
        pointed_at = {pieces[sketch.cell_at(point)] for point in prompt.points}
        return len(pointed_at) == 1 and 0 not in pointed_at and sketch.stability > 0.7

    def _sharpened(self, answer: _Answer, prompt: Prompt) -> _Answer:
        """Asks again in close-ups, where the object is small or may have been too small to see."""
        if not self.viewer.has_more_detail and not answer.best.is_backdrop:
            return answer
        view = self.viewer.embedding.whole
        is_small = view.is_too_coarse_for(_bounds(prompt, answer.best.box))
        # A click on something too small for the whole view selects the hill or the wall behind it.
        may_have_overlooked = not prompt.box and len(prompt.points) == 1 and answer.best.cells > _TINY_CELLS
        if not is_small and not may_have_overlooked:
            return answer
        if not self.look_closer:
            return answer._replace(is_rough=True)
        if may_have_overlooked:
            glance = self.viewer.glance(_bounds(prompt))
            if tiny := self._tiny_object(glance, prompt):
                view, answer = glance, _Answer(tiny, answer.all)
        for _ in range(2):
            target = _bounds(prompt, answer.best.box)
            if not view.is_too_coarse_for(target):
                break
            view = self.viewer.close_up(target)
            closer = self._answer(view, prompt)
            if not closer or self.viewer.is_cut_off(closer.best):
                break
            wider = [sketch for sketch in answer.all if not holds(view.frame, sketch.box)]
            others = [sketch for sketch in closer.others if not self.viewer.is_cut_off(sketch)]
            answer = _Answer(closer.best, others + wider)
        return answer

    def _tiny_object(self, glance: View, prompt: Prompt) -> Sketch | None:
        """A thing that stands by itself under the click. A button does not: it also reads as its shirt."""
        sketches = [sketch for sketch in self._sketches(glance, prompt) if sketch.score > 0.1]
        if not sketches or max(sketch.score for sketch in sketches) < 0.5:
            return None
        largest = max(sketches, key=_cells)
        is_tiny = largest.cells < _TINY_SHARE * largest.logits.size and not self.viewer.is_cut_off(largest)
        return largest if is_tiny else None

    def _excluded(self, point: Point, prompt: Prompt, selected: Cutout) -> Cutout:
        """What to cut away where the model would not let go of an excluded point: the part that is there."""
        shape, whole = self.viewer.photo.shape, self.viewer.embedding.whole
        view = next(
            (view for view in self.viewer.embedding.close_ups if holds(view.frame, selected.box)), whole
        )
        view = view if view.shows(point) else whole
        opposite = Prompt((point,), prompt.points)
        parts = [sketch.cutout(shape) for sketch in self._sketches(view, opposite)]
        parts = [
            cutout
            for cutout in parts
            if covers(cutout, point)
            and not any(covers(cutout, wanted) for wanted in prompt.points)
            and area(without(selected, [cutout])) > 0.2 * area(selected)
        ]
        return max(parts, key=area) if parts else _spot(view, opposite).best.cutout(shape)


def _whole_object(sketches: list[Sketch], prompt: Prompt) -> Sketch:
    """The largest reading that is still an object. The best-scored one is often just a shirt."""

    def obeyed(sketch: Sketch) -> int:
        return sum(map(sketch.covers, prompt.points)) - sum(map(sketch.covers, prompt.exclude))

    def is_spill(sketch: Sketch, rival: Sketch) -> bool:
        if rival.is_backdrop or rival.score < _CONFIDENT:
            return False
        if sketch.is_backdrop:
            return rival.score > sketch.score - 0.1
        # The ground under a shadow.
        if sum(sketch.sides_touched) > 1 and not any(rival.sides_touched) and not sketch.tapers:
            return rival.score > sketch.score + 0.3
        if sketch.score < 0.1 and sketch.cells > 50 * rival.cells:
            return True
        # One stone, and the stones beside it.
        clicked = sketch.near(prompt.points, reach=0)
        return rival.score > 0.8 and 0.9 * clicked.cells < rival.cells < 0.7 * sketch.cells

    most = max(map(obeyed, sketches))
    fitting = sorted(
        (sketch for sketch in sketches if obeyed(sketch) == most), key=lambda sketch: -sketch.cells
    )
    if prompt.box:
        return best_in_box(fitting, prompt.box, fit_slack=0.5, score_slack=0.005)
    return next(
        sketch
        for index, sketch in enumerate(fitting)
        if not any(is_spill(sketch, smaller) for smaller in fitting[index + 1 :])
    )


def _cells(sketch: Sketch) -> int:
    return sketch.cells


def _bounds(prompt: Prompt, found: Box | None = None) -> Box:
    return enclosing([*map(_pixel_box, prompt.points), *filter(None, (prompt.box, found))])


def _pixel_box(point: Point) -> Box:
    return Box(0, 0, 1, 1).moved(int(point[0]), int(point[1]))


def _spot(view: View, prompt: Prompt) -> _Answer:
    """Where the model sees nothing at all: the user's box, or a dot under the click."""
    frame = prompt.box or _bounds(prompt).padded(ceil(view.cell_px), (view.frame.bottom, view.frame.right))
    return _Answer(Sketch(frame, np.ones((1, 1), np.float32), 0), [])
