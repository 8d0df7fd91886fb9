"""The `inpaint` command. Each subcommand imports its heavy parts only when it runs."""

import argparse
import sys
from collections.abc import Sequence

from inpaint.cli import evaluate, pack, person_masks, remove, serve, train
from inpaint.errors import InpaintError

_TRAINING_EXTRAS = ("lpips", "tensorboard", "torchmetrics")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="inpaint", description="Remove things from photos, at full size.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (remove, serve, train, person_masks, pack, evaluate):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    try:
        return options.run(options)
    except InpaintError as error:
        print(f"inpaint: {error}", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_EXTRAS:
            raise
        print(
            f"inpaint: This needs {error.name}. In the project's folder: pip install '.[train]'",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
