"""The options that choose models, shared by the subcommands."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from inpaint.choices import DEVICES, ENGINES, QUALITIES, SEGMENTERS

if TYPE_CHECKING:
    from inpaint.remover import Remover


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models")
    for name, choices, text in (
        ("--quality", QUALITIES, "fast needs no download"),
        ("--device", DEVICES, "where the networks run"),
        ("--engine", ENGINES, "what fills the hole"),
        ("--segmenter", SEGMENTERS, "what outlines a clicked object"),
    ):
        group.add_argument(name, choices=choices, default=choices[0], help=f"{text} (default: %(default)s)")
    group.add_argument("--weights", type=Path, metavar="DIR", help="weights made by `inpaint train`")
    group.add_argument("--sam-checkpoint", type=Path, metavar="FILE", help="an official SAM ViT-B, L or H")


def build_remover(options: argparse.Namespace) -> "Remover":
    from inpaint.remover import Remover

    return Remover(
        quality=options.quality,
        device=options.device,
        engine=options.engine,
        weights=options.weights,
        segmenter=options.segmenter,
        sam_checkpoint=options.sam_checkpoint,
    )
