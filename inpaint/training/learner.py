"""One generator in training: its critic, optimisers and averaged weights, and the step that moves them."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer
from torch.optim.swa_utils import AveragedModel

from inpaint.devices import fast_autocast
from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.networks.store import Generator, build_generator
from inpaint.training.adversaries import build_adversary
from inpaint.training.examples import Batch
from inpaint.training.losses import Losses
from inpaint.training.muon import Muon
from inpaint.training.recipes import Stage
from inpaint.training.team import Team

CHECKPOINT_VERSION = 1

_WARM_UP_STEPS = 30


class Learner:
    def __init__(self, stage: Stage, losses: Losses, team: Team, start: Generator | None) -> None:
        self.stage, self._losses, self._team = stage, losses, team
        self.steps, self.seconds = 0, 0.0
        self.generator = build_generator(stage.shape).to(team.device)
        if start and start.shape == stage.shape:
            self.generator.load_state_dict(start.state_dict())
        self._average = AveragedModel(self.generator, avg_fn=_recent_average, use_buffers=True).eval()
        self._adversary = build_adversary(stage).to(team.device).to(memory_format=torch.channels_last)
        self._critic_optimisers: list[Optimizer] = [
            Adam(self._adversary.parameters(), lr=1, betas=(0.5, stage.betas[1]))
        ]
        # Each `lr` multiplies the stage's rate. Heads have too few outputs for Muon, and go slower.
        parameters = list(self.generator.parameters())
        kernels = [p for p in parameters if stage.hurried and p.ndim == 4 and min(p.shape[:2]) > 4]
        others = [p for p in parameters if not any(p is kernel for kernel in kernels)]
        self._optimisers: list[Optimizer] = [Adam(others, lr=0.2 if kernels else 1, betas=stage.betas)]
        if kernels:
            self._optimisers.append(Muon(kernels, lr=1))

    @property
    def averaged(self) -> Generator:
        return self._average.module  # type: ignore[return-value]

    def step(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        """Learns from `batch`, `progress` (0 to 1) into the stage. Returns the losses."""
        stage, device = self.stage, self._team.device
        pace = min(1, (self.steps + 1) / _WARM_UP_STEPS, (1 - progress) / 0.7 if stage.hurried else 1)
        pace *= 0.5 if progress > 0.5 and not stage.hurried else 1
        self.steps += 1
        batch = {name: tensor.to(device) for name, tensor in batch.items()}
        truth, hole = batch["truth"], batch["hole"]
        pictures = paint(self.generator, batch, device)
        losses: dict[str, Tensor] = {}
        if stage.adversarial:
            with fast_autocast(device):
                losses = self._adversary.critic_losses(truth, pictures[-1].detach(), hole)
            self._descend(self._adversary, self._critic_optimisers, losses, pace * stage.critic_rate)
        if self.steps % stage.critic_steps == 0:
            with fast_autocast(device):
                own = self._generator_losses(pictures, batch)
            self._descend(self.generator, self._optimisers, own, pace * stage.rate)
            self._average.update_parameters(self.generator)
            losses |= own
        return {name: loss.detach() for name, loss in losses.items()}

    def _generator_losses(self, pictures: tuple[Tensor, ...], batch: Batch) -> dict[str, Tensor]:
        losses: dict[str, Tensor] = {}
        for picture, weights in zip(pictures, self.stage.losses, strict=True):
            suffix = "" if picture is pictures[-1] else "_first_stage"
            losses |= {name + suffix: loss for name, loss in self._losses(picture, batch, weights).items()}
        if self.stage.adversarial:
            fooled = self._adversary.generator_loss(batch["truth"], pictures[-1], batch["hole"])
            losses["adversarial"] = self.stage.adversarial * fooled
        return losses

    def _descend(
        self, module: nn.Module, optimisers: list[Optimizer], losses: dict[str, Tensor], rate: float
    ) -> None:
        module.zero_grad()
        torch.stack(list(losses.values())).sum().backward(inputs=list(module.parameters()))
        self._team.share_gradients(module)
        if nn.utils.clip_grad_norm_(module.parameters(), 1.0).isfinite():
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * optimiser.defaults["lr"]
                optimiser.step()

    def save(self, path: Path) -> None:
        states = [part.state_dict() for part in self._parts()]
        facts = {"format_version": CHECKPOINT_VERSION, "steps": self.steps, "seconds": self.seconds}
        with written_whole(path) as draft:
            torch.save(facts | {"states": states}, draft)

    def resume(self, path: Path) -> None:
        try:
            saved = torch.load(path, "cpu", weights_only=True)
            if saved["format_version"] > CHECKPOINT_VERSION:
                raise InpaintError(f"{path} comes from a newer Pyramid Eraser. Update to go on from it.")
            for part, state in zip(self._parts(), saved["states"], strict=True):
                part.load_state_dict(state)
        except (RuntimeError, ValueError, KeyError, EOFError, OSError, UnpicklingError) as error:
            raise InpaintError(
                f"{path} is damaged, or comes from another preset. Use the same preset, or another folder."
            ) from error
        self.steps, self.seconds = saved["steps"], saved["seconds"]

    def _parts(self) -> list[Any]:
        return [self.generator, self._average, self._adversary, *self._optimisers, *self._critic_optimisers]


def paint(generator: nn.Module, batch: Batch, device: torch.device) -> tuple[Tensor, ...]:
    """Each stage's picture for `batch`."""
    with fast_autocast(device):
        return generator(**{name: tensor.to(device) for name, tensor in batch.items() if name != "truth"})


def _recent_average(average: Tensor, current: Tensor, count: Tensor | int) -> Tensor:
    """Looks back over about a twentieth of the steps so far."""
    return average + (current - average) * (20 / (count + 20)) if average.is_floating_point() else current
