"""Batches for one level's generator.

An example takes the prior, the patch search and the finished levels below to make, far more than a
training step spends on it. So each stays in a sliding pool, and many crops are cut from it.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from inpaint.engine.canvas import mirrored_crop
from inpaint.engine.prior import Guesser
from inpaint.engine.pyramid import Inputs, Pyramid
from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.training.cases import Cases
from inpaint.training.recipes import Stage

Batch = dict[str, Tensor]  # the generator's arguments, and "truth"
# Picks the number of a case, and says who gives its prior.
DrawCase = Callable[[np.random.Generator], tuple[int, Guesser | None]]

POOL = 384

_TRIES = 600
_STEPS_AHEAD = 8


class PhotosTooSmall(InpaintError):
    pass


@dataclass(frozen=True)
class Examples:
    cases: Cases
    draw_case: DrawCase
    pyramid: Pyramid  # with the finished levels below
    level: int
    seed: tuple[int, ...]

    def make(self, index: int) -> Inputs:
        rng = np.random.default_rng([*self.seed, self.level, index])
        for _ in range(_TRIES):
            number, prior = self.draw_case(rng)
            case = self.cases.make(number)
            if case and case.region.halvings >= self.level:
                break
        else:
            raise PhotosTooSmall(f"The photos are too small to train the {64 << self.level} px level.")
        scales, pyramid = case.scales(), replace(self.pyramid, prior=prior, thin=case.region.is_thin)
        below = [None, *islice(pyramid.climb(scales, rng), self.level - pyramid.LEVELS.start)][-1]
        guess, inputs = pyramid.prepare(scales, self.level, below, rng)
        example = inputs | {"truth": case.truth(self.level)[guess.scale.work.slices]}
        return {name: np.array(array, np.float32) for name, array in example.items()}


class Batches:
    """The batch of a step depends on that step's number alone, so a resumed run repeats exactly."""

    def __init__(self, examples: Examples, stage: Stage, workers: Executor) -> None:
        self._examples, self._stage, self._workers = examples, stage, workers
        self._pool: dict[int, Future[Inputs]] = {}

    def at(self, step: int) -> Batch:
        stage, examples = self._stage, self._examples
        newest = stage.batch + round(step * stage.fresh_per_step)
        oldest = max(0, newest - POOL)
        self._pool = {
            index: self._pool.get(index) or self._workers.submit(examples.make, index)
            for index in range(oldest, newest + round(_STEPS_AHEAD * stage.fresh_per_step))
        }
        rng = np.random.default_rng([*examples.seed, examples.level, step, 1])
        chosen = oldest + rng.choice(newest - oldest, stage.batch, replace=False)
        crops = [crop(self._pool[index].result(), stage.crop_px, rng) for index in chosen]
        return stack([recoloured(one, rng) for one in crops] if stage.recolours else crops)


def crop(example: Inputs, side_px: int, rng: np.random.Generator) -> Inputs:
    """A square around some pixel of the hole, mirrored at random."""
    hole = example["hole"][..., 0]
    centre = np.unravel_index(rng.choice(np.flatnonzero(hole)), hole.shape)
    top, left = (
        int(
            np.clip(
                middle - side_px // 2, min(0, room - side_px) // 2, max(room - side_px, (room - side_px) // 2)
            )
        )
        for middle, room in zip(centre, hole.shape, strict=True)
    )
    half = Box(0, 0, side_px // 2, side_px // 2).moved(left // 2, top // 2)
    whole, (down, right) = Box(*(2 * edge for edge in half)), rng.choice([-1, 1], 2)
    return {
        name: mirrored_crop(array, half if name == "below" else whole)[::down, ::right]
        for name, array in example.items()
    }


def recoloured(example: Inputs, rng: np.random.Generator) -> Inputs:
    """Colours swapped, and half of the time inverted: shapes are left to learn, and little to memorise."""
    order, sign = rng.permutation(3), np.float32(rng.choice([-1, 1]))
    return {
        name: sign * array[..., order] if array.shape[2] == 3 else array for name, array in example.items()
    }


def stack(crops: list[Inputs]) -> Batch:
    return {
        name: torch.from_numpy(np.stack([one[name] for one in crops])).permute(0, 3, 1, 2)
        for name in crops[0]
    }
