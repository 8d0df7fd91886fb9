"""Validation, and what TensorBoard shows: curves and sample grids."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter
from torchvision.utils import make_grid

from inpaint.training.examples import Batch, Examples, crop, stack
from inpaint.training.learner import Learner, paint
from inpaint.training.losses import mean_inside
from inpaint.training.team import Team

VALIDATION_EXAMPLES = 32

_CURVE_EVERY_STEPS = 25
_GRID_COLUMNS = 8


class Report:
    def __init__(self, folder: Path, checks: Examples, learner: Learner, team: Team) -> None:
        self._checks, self._learner, self._device = checks, learner, team.device
        self._writer = SummaryWriter(str(folder)) if team.leads else None
        self._losses: dict[str, list[Tensor]] = defaultdict(list)

    def __enter__(self) -> "Report":
        return self

    def __exit__(self, *_: object) -> None:
        if self._writer:
            self._writer.close()

    def add(self, losses: dict[str, Tensor]) -> None:
        for name, loss in losses.items():
            self._losses[name].append(loss)
        if self._learner.steps % _CURVE_EVERY_STEPS == 0:
            for name, recent in self._losses.items():
                if self._writer:
                    self._writer.add_scalar(f"loss/{name}", torch.stack(recent).mean(), self._learner.steps)
            self._losses.clear()

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """Scores the averaged weights inside the holes of photos that they never train on."""
        assert self._writer
        batch, step = self._batch, self._learner.steps
        truth, hole = batch["truth"], batch["hole"]
        picture = paint(self._learner.averaged, batch, self._device)[-1].cpu().clamp(-1, 1)
        error = (picture - truth) / 2
        scores = {
            "psnr": float(-10 * (mean_inside(error.square(), hole) + 1e-6).log10().mean()),
            "l1": float(mean_inside(error.abs(), hole).mean()),
        }
        for name, score in scores.items():
            self._writer.add_scalar(f"validation/{name}", score, step)
        rows = [torch.lerp(truth, torch.ones_like(truth), hole), torch.lerp(truth, picture, hole), truth]
        grid = make_grid(torch.cat([row[:_GRID_COLUMNS] for row in rows]), _GRID_COLUMNS)
        self._writer.add_image("hole, fill, truth", (grid + 1) / 2, step)
        self._writer.flush()
        return scores

    @cached_property
    def _batch(self) -> Batch:
        rng, side_px = np.random.default_rng(0), self._learner.stage.crop_px
        return stack([crop(self._checks.make(index), side_px, rng) for index in range(VALIDATION_EXAMPLES)])
