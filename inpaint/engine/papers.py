"""The two papers' own pipelines, as variations on the pyramid."""

from dataclasses import dataclass

import numpy as np

from inpaint.engine.canvas import COLOUR
from inpaint.engine.membrane import stretch_membrane
from inpaint.engine.pyramid import Fill, Inputs, Pyramid, enlarge, run_generator
from inpaint.engine.scales import Scale


@dataclass(frozen=True)
class PaperPyramid(Pyramid):
    """PyramidFill alone. Above its last generator the fill is only enlarged."""

    def prepare(
        self, scales: list[Scale], level: int, below: Fill | None, rng: np.random.Generator
    ) -> tuple[Fill, Inputs]:
        scale = scales[level]
        if below is None:
            return _white_holes(scale)
        small, rough = enlarge(below, scale)
        hole = scale.hole[..., None].astype(np.float32)
        return Fill(scale, rough), {"below": small[COLOUR], "rough": rough[COLOUR], "hole": hole}

    def _finish(self, guess: Fill, inputs: Inputs, level: int, rng: np.random.Generator) -> Fill:
        if level in self.generators:
            painted = run_generator(self.generators[level], inputs)
            np.copyto(guess.values[COLOUR], painted, where=guess.scale.hole[..., None])
        return guess


@dataclass(frozen=True)
class TwoStagePyramid(Pyramid):
    LEVELS = range(2, 3)


def _white_holes(scale: Scale) -> tuple[Fill, Inputs]:
    values, hole = stretch_membrane(scale.context(), scale.hole), scale.hole[..., None]
    return Fill(scale, values), {"image": np.where(hole, 1, values[COLOUR]), "hole": hole.astype(np.float32)}
