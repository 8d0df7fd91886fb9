"""What training draws on: photos, person masks, the prior and VGG-16."""

from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from inpaint.engine.prior import Guesser, Prior
from inpaint.networks.vgg import fetch_vgg
from inpaint.training.cases import Cases
from inpaint.training.holes import hole_kinds
from inpaint.training.person_masks import PersonMasks
from inpaint.training.photos import PhotoFolder

PRIOR_SHARE = 0.75  # the rest teaches the generators to do without, for the quality `fast`


class Supplies:
    def __init__(
        self, photos: Path, person_masks: Path | None, kinds: tuple[str, ...], prior_on: torch.device | None
    ) -> None:
        """`kinds` of hole: empty for all that can be made. `prior_on` is None to leave the prior out."""
        folder, people = PhotoFolder(photos), PersonMasks(person_masks) if person_masks else None
        kinds = hole_kinds(kinds, people)
        self.cases = Cases(folder, people, kinds)
        self.validation_cases = Cases(folder, people, kinds, validation=True)
        self._prior = Prior(prior_on) if prior_on else None

    def draw_case(self, rng: np.random.Generator) -> tuple[int, Guesser | None]:
        return int(rng.integers(2**62)), self._prior if rng.random() < PRIOR_SHARE else None

    def draw_validation_case(self, rng: np.random.Generator) -> tuple[int, Guesser | None]:
        return int(rng.integers(2**62)), self._prior

    @cached_property
    def vgg(self) -> dict[str, Tensor]:
        return fetch_vgg()
