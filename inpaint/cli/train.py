"""`inpaint train`."""

import argparse
import os
from pathlib import Path

from inpaint.choices import HOLES, LEVELS_PX, PAPER_ABLATIONS, PRESETS
from inpaint.cli.options import add_choice, add_device_option, add_engine_option, positive, whole_number
from inpaint.errors import InpaintError


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("train", help="train an engine's generators on a folder of photos")
    parser.add_argument("photos", type=Path, metavar="PHOTOS", help="a folder of photos, or a pack")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="name the same one again to resume"
    )
    add_engine_option(parser)
    add_choice(parser, "--preset", PRESETS, "slim suits a CPU; paper has the published widths")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=positive(float), default=60, help="for all levels (default: 60)")
    budget.add_argument("--steps", type=positive(int), metavar="N", help="for each level")
    parser.add_argument(
        "--pause-after",
        type=positive(float),
        default=float("inf"),
        metavar="MINUTES",
        help="end this run early",
    )
    parser.add_argument(
        "--levels", type=int, nargs="+", choices=LEVELS_PX, default=(), help="train only these"
    )
    parser.add_argument("--start-from", type=Path, metavar="DIR", help="weights to fine-tune")
    parser.add_argument("--person-masks", type=Path, metavar="DIR", help="a set from `inpaint person-masks`")
    parser.add_argument("--holes", nargs="+", choices=HOLES, default=(), help="default: all that can be made")
    parser.add_argument("--without", choices=PAPER_ABLATIONS, help="an ablation of PyramidFill")
    parser.add_argument("--workers", type=positive(int), metavar="N", help="threads that make examples")
    parser.add_argument("--seed", type=whole_number, default=0)
    add_device_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from inpaint.devices import choose_device
    from inpaint.training.loop import Plan, Training
    from inpaint.training.pack import open_supplies
    from inpaint.training.recipes import RECIPES, without
    from inpaint.training.team import join_team

    stages = RECIPES[options.preset][options.engine]
    if lacking := set(options.levels) - {stage.level_px for stage in stages}:
        raise InpaintError(f"The engine {options.engine} has no {min(lacking)} px level.")
    if options.start_from and not (options.start_from / options.engine).is_dir():
        raise InpaintError(f"{options.start_from} holds no weights for the engine {options.engine}.")
    with join_team(choose_device(options.device)) as team:
        plan = Plan(
            engine=options.engine,
            stages=without(options.without, stages) if options.without else stages,
            output=options.output,
            minutes=options.minutes,
            steps=options.steps,
            levels_px=tuple(options.levels),
            start_from=options.start_from,
            pause_after_minutes=options.pause_after,
            workers=options.workers or (1 if team.device.type == "cpu" else min(12, os.cpu_count() or 1)),
            seed=options.seed,
        )
        prior_on = team.device if options.engine == "pyramid" else None
        supplies = open_supplies(options.photos, options.person_masks, tuple(options.holes), prior_on)
        finished = Training(plan, supplies, team).run()
        if team.leads and finished:
            print(f"Done. Use it with: --engine {options.engine} --weights {options.output}")
        elif team.leads:
            print("Paused. Run the same command again to go on.")
    return 0
