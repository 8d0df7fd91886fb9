"""The one training loop: level after level, each on top of the finished ones below."""

import logging
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from shutil import copyfile

import torch
from torch import nn
from tqdm import tqdm

from inpaint.engine.loading import PYRAMIDS
from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.networks.store import Generator, generator_path, load_generator, save_generator
from inpaint.training.examples import Batches, Examples, PhotosTooSmall
from inpaint.training.learner import Learner
from inpaint.training.losses import Losses
from inpaint.training.recipes import Stage
from inpaint.training.report import Report
from inpaint.training.supplies import Supplies
from inpaint.training.team import Team

CHECKPOINT_EVERY_S = 60.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    engine: str
    stages: tuple[Stage, ...]
    output: Path
    minutes: float  # for all stages together, over all runs
    steps: int | None = None  # for each stage, in place of `minutes`
    levels_px: tuple[int, ...] = ()  # those to train; empty for all
    start_from: Path | None = None
    pause_after_minutes: float = float("inf")
    workers: int = 1
    seed: int = 0

    def trains(self, stage: Stage) -> bool:
        return not self.levels_px or stage.level_px in self.levels_px

    def progress(self, learner: Learner) -> float:
        if self.steps:
            return learner.steps / self.steps
        share = learner.stage.time_share / sum(
            stage.time_share for stage in self.stages if self.trains(stage)
        )
        return learner.seconds / (60 * self.minutes * share)


class Training:
    def __init__(self, plan: Plan, supplies: Supplies, team: Team) -> None:
        self._plan, self._supplies, self._team = plan, supplies, team
        self._started = time.monotonic()
        self._finished: dict[int, nn.Module] = {}

    def run(self) -> bool:
        """True once every level is done; False if it paused."""
        plan, below = self._plan, None
        last = max(stage.level for stage in plan.stages if plan.trains(stage))
        workers = ThreadPoolExecutor(plan.workers)
        try:
            for stage in (stage for stage in plan.stages if stage.level <= last):
                below = self._train(stage, below, workers) if plan.trains(stage) else self._keep(stage)
                if below is None:
                    return False
                self._finished[stage.level] = below
        except PhotosTooSmall as error:
            if not self._finished:
                raise
            log.warning("%s The engine will do without it, and without those above.", error)
        finally:
            workers.shutdown(cancel_futures=True)
        return True

    def _keep(self, stage: Stage) -> Generator:
        """A level that is not trained this time, but that others stand on."""
        plan = self._plan
        own = generator_path(plan.output, plan.engine, stage.level_px)
        source = generator_path(plan.start_from, plan.engine, stage.level_px) if plan.start_from else own
        if not own.exists() and not source.exists():
            raise InpaintError(f"The {stage.level_px} px level comes first. Train it, or use --start-from.")
        generator = load_generator(own if own.exists() else source)
        if not own.exists() and self._team.leads:
            with written_whole(own) as draft:
                copyfile(source, draft)
        return generator.to(self._team.device)

    def _train(self, stage: Stage, below: Generator | None, workers: Executor) -> Generator | None:
        plan, team, supplies = self._plan, self._team, self._supplies
        learner = self._learner(stage, below)
        pyramid = PYRAMIDS[plan.engine](dict(self._finished))
        examples = Examples(supplies.cases, supplies.draw_case, pyramid, stage.level, (plan.seed, team.rank))
        checks = Examples(
            supplies.validation_cases, supplies.draw_validation_case, pyramid, stage.level, (0,)
        )
        batches, saved_at = Batches(examples, stage, workers), learner.seconds
        report = Report(plan.output / "curves" / f"{plan.engine}-{stage.level_px}", checks, learner, team)
        bar_format = "{l_bar}{bar}| [{elapsed}<{remaining}{postfix}]"
        with (
            report,
            tqdm(desc=f"{stage.level_px} px", total=1, bar_format=bar_format, disable=not team.leads) as bar,
        ):
            while (progress := plan.progress(learner)) < 1:
                began = time.monotonic()
                report.add(learner.step(batches.at(learner.steps), progress))
                # One clock for the whole team, so that all stop at the same step.
                clocks = torch.tensor([time.monotonic() - since for since in (began, self._started)])
                step_s, run_s = team.mean(clocks.to(team.device)).tolist()
                learner.seconds += step_s
                pausing = run_s > 60 * plan.pause_after_minutes
                if pausing or plan.progress(learner) >= 1 or learner.seconds - saved_at > CHECKPOINT_EVERY_S:
                    saved_at = learner.seconds
                    if team.leads:
                        learner.save(self._checkpoint(stage))
                        self._save_weights(learner)
                        bar.set_postfix(steps=learner.steps, **report.validate())
                if pausing:
                    return None
                bar.update(min(1, plan.progress(learner)) - bar.n)
        return learner.averaged

    def _learner(self, stage: Stage, below: Generator | None) -> Learner:
        plan, start = self._plan, below
        if (
            plan.start_from
            and (path := generator_path(plan.start_from, plan.engine, stage.level_px)).exists()
        ):
            start = load_generator(path)
            if start.shape != stage.shape:
                raise InpaintError(f"{path} was trained with another preset. Use that one, or start afresh.")
        torch.manual_seed(plan.seed)
        losses = Losses(self._supplies.vgg if any(weights.needs_vgg for weights in stage.losses) else None)
        learner = Learner(stage, losses.to(self._team.device), self._team, start)
        if self._checkpoint(stage).exists():
            learner.resume(self._checkpoint(stage))
            if self._team.leads:
                self._save_weights(learner)  # a kill may have come between the checkpoint and these
        elif (path := generator_path(plan.output, plan.engine, stage.level_px)).exists():
            raise InpaintError(f"{path} would be lost. To train on from it, use --start-from and another -o.")
        return learner

    def _save_weights(self, learner: Learner) -> None:
        plan, stage = self._plan, learner.stage
        facts: dict[str, object] = {"steps": learner.steps, "seconds": round(learner.seconds)}
        facts |= {"batch": stage.batch * self._team.size, "device": self._team.device.type}
        save_generator(learner.averaged, generator_path(plan.output, plan.engine, stage.level_px), facts)

    def _checkpoint(self, stage: Stage) -> Path:
        return self._plan.output / "checkpoints" / f"{self._plan.engine}-{stage.level_px}.pt"
