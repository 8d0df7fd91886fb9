"""The two papers' own pipelines, as variations on the pyramid."""

from dataclasses import dataclass, replace

import numpy as np

from inpaint.engine.canvas import COLOUR, mirrored_crop
from inpaint.engine.membrane import stretch_membrane
from inpaint.engine.pyramid import Fill, Inputs, Pyramid, enlarge, run_generator
from inpaint.engine.scales import Scale
from inpaint.masks import Box
from inpaint.networks.two_stage import SIDE_STEP_PX


@dataclass(frozen=True)
class PaperPyramid(Pyramid):
    """PyramidFill alone. Above its last generator the fill is only enlarged."""

    def prepare(
        self, scales: list[Scale], level: int, below: Fill | None, rng: np.random.Generator
    ) -> tuple[Fill, Inputs]:
        scale = scales[level]
        if below is None:
            return _white_holes(scale, level)
        rough, inputs = enlarge(below, scale)
        return Fill(level, scale, rough), inputs

    def _finish(self, guess: Fill, inputs: Inputs) -> Fill:
        if guess.level in self.generators:
            _paste(guess, run_generator(self.generators[guess.level], inputs))
        return guess


@dataclass(frozen=True)
class TwoStagePyramid(Pyramid):
    """The two-stage network fills at its own 256 px. Borrowed texture takes that up to the photo's size."""

    LEVELS = range(2, 3)

    def prepare(
        self, scales: list[Scale], level: int, below: Fill | None, rng: np.random.Generator
    ) -> tuple[Fill, Inputs]:
        if below:
            return super().prepare(scales, level, below, rng)
        return _white_holes(scales[level], level)

    def _finish(self, guess: Fill, inputs: Inputs) -> Fill:
        if guess.matches:
            return guess
        work = guess.scale.work
        padded = Box(*(edge + -edge % SIDE_STEP_PX for edge in work))
        inputs = {name: mirrored_crop(array, padded) for name, array in inputs.items()}
        _paste(guess, run_generator(self.generators[self.LEVELS.start], inputs)[work.slices])
        return guess


def _white_holes(scale: Scale, level: int) -> tuple[Fill, Inputs]:
    scale = replace(scale, work=Box(0, 0, scale.unknown.shape[1], scale.unknown.shape[0]))
    values, hole = stretch_membrane(scale.context(), scale.hole), scale.hole[..., None]
    inputs = {"image": np.where(hole, 1, values[COLOUR]), "hole": hole.astype(np.float32)}
    return Fill(level, scale, values), inputs


def _paste(fill: Fill, painted: np.ndarray) -> None:
    np.copyto(fill.values[COLOUR], painted, where=fill.scale.hole[..., None])
