"""What is trained and how: for each engine and preset, one Stage per generator."""

from dataclasses import dataclass, replace

from inpaint.engine.regions import BASE_PX
from inpaint.errors import InpaintError
from inpaint.networks.pyramidfill import ContentShape, TextureShape
from inpaint.networks.store import Shape
from inpaint.networks.two_stage import TwoStageShape
from inpaint.training.losses import LossWeights


@dataclass(frozen=True)
class Stage:
    level: int
    shape: Shape
    losses: tuple[LossWeights, ...]  # for each picture that the generator returns
    crop_px: int
    time_share: float
    batch: int = 8
    fresh_per_step: float = 1.0  # new examples; the rest of a batch is cut from recent ones
    recolours: bool = False
    adversarial: float = 0.0
    consistency: float = 0.0
    critic_width: int = 64
    critic_steps: int = 1  # for each step of the generator
    rate: float = 2e-4
    critic_rate: float = 8e-4
    betas: tuple[float, float] = (0.5, 0.999)
    # Muon and a rate that falls to zero. Otherwise as published: Adam, with the rate halved half-way.
    hurried: bool = False

    @property
    def level_px(self) -> int:
        return BASE_PX << self.level


_PAPER_L1 = LossWeights(hole_l1=0.1, known_l1=0.05)
_STYLE_WEIGHTS = {1: 1, 2: 50, 3: 120, 4: 250}

_PAPER_PYRAMIDFILL = (
    Stage(0, ContentShape(), (_PAPER_L1,), 64, 1, fresh_per_step=8, adversarial=0.001, consistency=1),
    *(
        Stage(
            level,
            TextureShape(),
            (replace(_PAPER_L1, perceptual=0.1, style=style),) * 2,
            crop_px=min(BASE_PX << level, 256),
            time_share=1,
            fresh_per_step=8,
            adversarial=0.001,
        )
        for level, style in _STYLE_WEIGHTS.items()
    ),
)

_PAPER_TWO_STAGE = Stage(
    2,
    TwoStageShape(),
    (LossWeights(hole_l1=1.2, known_l1=1.2),) * 2,
    crop_px=256,
    time_share=1,
    batch=16,
    fresh_per_step=16,
    adversarial=0.001,
    critic_steps=5,
    rate=1e-4,
    critic_rate=1e-4,
    betas=(0.5, 0.9),
)

_SLIM_CONTENT = ContentShape((32, 32, 32, 64), normalise=False, outer_kernel=3)
_SLIM_TEXTURE = TextureShape(32, 1, (2, 4), 16, 16, normalise=False, outer_kernel=3)


def _slimmed(stage: Stage, shape: Shape, crop_px: int, time_share: float) -> Stage:
    stage = replace(stage, shape=shape, crop_px=crop_px, time_share=time_share, batch=8, fresh_per_step=2)
    return replace(stage, critic_width=8, critic_steps=1, rate=4e-3, betas=(0.9, 0.99), hurried=True)


_SLIM_PYRAMIDFILL = (
    replace(_slimmed(_PAPER_PYRAMIDFILL[0], _SLIM_CONTENT, 64, 4), fresh_per_step=4),
    *(_slimmed(stage, _SLIM_TEXTURE, 64, 1) for stage in _PAPER_PYRAMIDFILL[1:]),
)
_SLIM_TWO_STAGE = _slimmed(_PAPER_TWO_STAGE, TwoStageShape((16, 32, 48, 64, 96), 16, 3), 192, 1)


def _guided_texture(level: int, crop_px: int, time_share: float, weights: LossWeights) -> Stage:
    stage = _slimmed(_PAPER_PYRAMIDFILL[level], replace(_SLIM_TEXTURE, guided=True), crop_px, time_share)
    losses, adversarial = (LossWeights(log_error=0.005), weights), 0.005 if level > 2 else 0
    return replace(stage, losses=losses, fresh_per_step=0.7, adversarial=adversarial)


_LOOKS = LossWeights(log_error=0.2, lpips=1, contrast=0.3, anchor=0.02)
_SLIM_PYRAMID = (
    replace(
        _slimmed(_PAPER_PYRAMIDFILL[0], replace(_SLIM_CONTENT, guided=True), 40, 10),
        losses=(LossWeights(log_error=0.1),),
        batch=16,
        fresh_per_step=3,
        recolours=True,
        adversarial=0,
    ),
    _guided_texture(1, 48, 10, LossWeights(log_error=0.1, anchor=0.05)),
    _guided_texture(2, 64, 8, _LOOKS),
    _guided_texture(3, 80, 16, _LOOKS),
    _guided_texture(4, 80, 4, _LOOKS),
)

_SLIM = {"pyramid": _SLIM_PYRAMID, "pyramidfill": _SLIM_PYRAMIDFILL, "two-stage": (_SLIM_TWO_STAGE,)}


def _guided(stage: Stage) -> Stage:
    assert not isinstance(stage.shape, TwoStageShape)
    return replace(stage, shape=replace(stage.shape, guided=True))


def _for_gpu(stage: Stage) -> Stage:
    """The slim networks, which stay quick on a laptop, with batches that keep a GPU busy."""
    crop_px = min(stage.level_px, 256 if isinstance(stage.shape, TwoStageShape) else 128)
    return replace(stage, batch=64, crop_px=crop_px, fresh_per_step=4, critic_width=32)


RECIPES: dict[str, dict[str, tuple[Stage, ...]]] = {
    "slim": _SLIM,
    "gpu": {engine: tuple(map(_for_gpu, stages)) for engine, stages in _SLIM.items()},
    "paper": {
        "pyramid": tuple(map(_guided, _PAPER_PYRAMIDFILL)),
        "pyramidfill": _PAPER_PYRAMIDFILL,
        "two-stage": (_PAPER_TWO_STAGE,),
    },
}


def without(part: str, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
    """PyramidFill's ablations: `part` is "consistency" or "refiner"."""
    if not isinstance(stages[0].shape, ContentShape) or stages[0].shape.guided:
        raise InpaintError("--without is for the engine pyramidfill alone.")
    if part == "consistency":
        return tuple(replace(stage, consistency=0) for stage in stages)
    return tuple(
        replace(stage, shape=replace(stage.shape, one_stage=True), losses=stage.losses[-1:])
        if isinstance(stage.shape, TextureShape)
        else stage
        for stage in stages
    )
