"""Options that the subcommands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from inpaint.choices import DEVICES, ENGINES, QUALITIES, SEGMENTERS

if TYPE_CHECKING:
    from inpaint.remover import Remover


def positive(kind: type) -> Callable[[str], float]:
    def number_above_zero(text: str) -> float:
        if not kind(text) > 0:
            raise ValueError(text)
        return kind(text)

    return number_above_zero


def whole_number(text: str) -> int:
    if int(text) < 0:
        raise ValueError(text)
    return int(text)


def add_choice(parser: argparse._ActionsContainer, name: str, choices: tuple[str, ...], text: str) -> None:
    parser.add_argument(name, choices=choices, default=choices[0], help=f"{text} (default: %(default)s)")


def add_device_option(parser: argparse._ActionsContainer) -> None:
    add_choice(parser, "--device", DEVICES, "where the networks run")


def add_engine_option(parser: argparse._ActionsContainer) -> None:
    add_choice(parser, "--engine", ENGINES, "what fills the hole")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("models")
    add_choice(group, "--quality", QUALITIES, "fast needs no download")
    add_device_option(group)
    add_engine_option(group)
    add_choice(group, "--segmenter", SEGMENTERS, "what outlines a clicked object")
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
