"""The climb from the content level to the photo's own resolution."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import cv2
import numpy as np
import torch
from torch import nn

from inpaint.devices import fast_autocast
from inpaint.engine.borrowing import Matches, borrow_texture
from inpaint.engine.canvas import COLOUR, ENERGY
from inpaint.engine.faces import find_faces
from inpaint.engine.likeness import Likeness
from inpaint.engine.membrane import stretch_membrane
from inpaint.engine.prior import Guesser
from inpaint.engine.restraint import restrain_to_membrane
from inpaint.engine.scales import Scale
from inpaint.masks import Box

# A generator's arguments by name, each float32, H x W x C.
Inputs = dict[str, np.ndarray]

TOP_LEVEL = 4  # 1024 px: the last that has a generator

_REACH_PX = 14
_ROUNDING = 0.003  # the contrast that 8 bits alone give an even gradient
_SURROUNDINGS = (15, 15)


@dataclass(frozen=True)
class Fill:
    """One scale's work box, filled."""

    level: int
    scale: Scale
    values: np.ndarray  # canvas channels in [-1,1]
    matches: Matches | None = None
    # Found once, at the first level, and handed up. Thin holes have neither.
    faces: np.ndarray | None = None
    likeness: Likeness | None = None

    def inside(self, box: Box) -> np.ndarray:
        return self.values[box.moved(-self.scale.work.left, -self.scale.work.top).slices]


@dataclass(frozen=True)
class Pyramid:
    """Ours: each generator corrects a first guess. A level that has no generator keeps the guess."""

    LEVELS: ClassVar[range] = range(TOP_LEVEL + 1)  # those that can have a generator

    generators: dict[int, nn.Module] = field(default_factory=dict)  # by level; 0 is the content level
    prior: Guesser | None = None
    borrows: bool = True
    thin: bool = False  # for holes whose rims say it all: no prior, and no look at the rest of the window

    def climb(self, scales: list[Scale], rng: np.random.Generator) -> Iterator[Fill]:
        """Each scale's fill, coarsest first."""
        fill = None
        for level in range(min(self.LEVELS.start, len(scales) - 1), len(scales)):
            guess, inputs = self.prepare(scales, level, fill, rng)
            fill = self._finish(guess, inputs)
            yield fill

    def prepare(
        self, scales: list[Scale], level: int, below: Fill | None, rng: np.random.Generator
    ) -> tuple[Fill, Inputs]:
        """A level's first guess, and what its generator is given. Training calls this too."""
        scale = scales[level]
        if below is None:
            hole = scale.hole[..., None].astype(np.float32)
            values = stretch_membrane(scale.context(), scale.hole)
            smooth = values[COLOUR].copy()
            prior = self.prior.guess(scales, smooth, rng) if self.prior and not self.thin else None
            prior = smooth if prior is None else prior
            return Fill(level, scale, values), {"image": smooth, "hole": hole} | _with_surroundings(prior)
        if self.borrows and not below.matches:  # only now, so that the first level shows sooner
            below = _surveyed(below, scales, self.thin, rng)
        rough, inputs = enlarge(below, scale)
        values, matches = rough, None
        if self.borrows:
            values, matches = borrow_texture(scale, rough, below.matches, level, below.faces, rng)
        if below.likeness and level < TOP_LEVEL:
            below.likeness.restore_contrast(values, scale)
        if level in self.LEVELS:
            depth_px = cv2.distanceTransform(scale.hole.view(np.uint8), cv2.DIST_L2, 3)[..., None]
            inputs["reach"] = inputs["hole"] * (1 - depth_px / _REACH_PX).clip(0)
            inputs |= _with_surroundings(values[COLOUR])
        return Fill(level, scale, values, matches, below.faces, below.likeness), inputs

    def _finish(self, guess: Fill, inputs: Inputs) -> Fill:
        values, generator = guess.values, self.generators.get(guess.level)
        if guess.level > 0:
            if generator:
                values[COLOUR] = run_generator(generator, inputs)
            return guess
        content = run_generator(generator, inputs) if generator else inputs["guess"]
        values[COLOUR] = restrain_to_membrane(content, inputs["image"], guess.scale.hole)
        return guess


def _surveyed(first: Fill, scales: list[Scale], thin: bool, rng: np.random.Generator) -> Fill:
    """The first level, with all that borrowing starts from."""
    values, hole = first.values.copy(), first.scale.hole
    faces = likeness = None
    if not thin:
        faces, likeness = find_faces(scales), Likeness.of(values, hole)
        energy = likeness.expected(values[..., ENERGY], 1 - hole.astype(np.float32))
        values[hole, ENERGY] = cv2.resize(energy, hole.shape[::-1])[hole]
    matches = borrow_texture(first.scale, values, None, first.level, faces, rng)[1]
    return Fill(first.level, first.scale, values, matches, faces, likeness)


def enlarge(below: Fill, scale: Scale) -> tuple[np.ndarray, Inputs]:
    """`below` doubled inside the hole, with the known pixels around it; and a texture generator's inputs."""
    small = below.inside(Box(*(edge // 2 for edge in scale.work)))
    rough = scale.context()
    doubled = cv2.resize(small, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    cv2.copyTo(doubled, scale.hole.view(np.uint8), rough)
    hole = scale.hole[..., None].astype(np.float32)
    return rough, {"below": small[COLOUR], "rough": rough[COLOUR], "hole": hole}


def _with_surroundings(guess: np.ndarray) -> Inputs:
    guess = np.ascontiguousarray(guess)
    local_mean = cv2.blur(guess, _SURROUNDINGS)
    contrast = cv2.blur(cv2.cvtColor(cv2.absdiff(guess, local_mean), cv2.COLOR_RGB2GRAY), _SURROUNDINGS)
    contrast = (contrast - _ROUNDING).clip(0)[..., None]
    return {"guess": guess, "local_mean": local_mean, "contrast": contrast}


def run_generator(generator: nn.Module, inputs: Inputs) -> np.ndarray:
    """The generator's final picture."""
    device = next(generator.parameters()).device
    tensors = {
        name: torch.from_numpy(np.ascontiguousarray(array))[None].permute(0, 3, 1, 2).to(device)
        for name, array in inputs.items()
    }
    with torch.inference_mode(), fast_autocast(device):
        picture = generator(**tensors)[-1]
    return picture[0].permute(1, 2, 0).float().clamp(-1, 1).cpu().numpy()
