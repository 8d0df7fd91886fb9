"""From an engine's name to its pyramid, with trained generators."""

from pathlib import Path

import torch
from torch import nn

from inpaint.engine.papers import PaperPyramid, TwoStagePyramid
from inpaint.engine.prior import Prior
from inpaint.engine.pyramid import Pyramid
from inpaint.engine.regions import BASE_PX
from inpaint.errors import InpaintError
from inpaint.networks.store import SHIPPED, generator_path, load_generator

PYRAMIDS: dict[str, type[Pyramid]] = {
    "pyramid": Pyramid,
    "pyramidfill": PaperPyramid,
    "two-stage": TwoStagePyramid,
}


def load_engine(engine: str, weights: Path | None, device: torch.device, with_prior: bool) -> Pyramid:
    folder, kind = weights or SHIPPED, PYRAMIDS[engine]
    generators: dict[int, nn.Module] = {}
    for level in kind.LEVELS:
        path = generator_path(folder, engine, BASE_PX << level)
        if not path.exists():  # training on small photos leaves the top levels out
            break
        generators[level] = load_generator(path).to(device)
    if not generators:
        raise InpaintError(
            f"{folder} holds no weights for the engine {engine}. Name the folder that `inpaint train` wrote."
        )
    return kind(generators, Prior(device) if with_prior and kind is Pyramid else None)
