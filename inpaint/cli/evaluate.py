"""`inpaint evaluate`."""

import argparse
from pathlib import Path

from inpaint.choices import ABLATIONS, HOLES, LEVELS_PX
from inpaint.cli.options import add_device_option, add_engine_option, positive


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("evaluate", help="score an engine on a folder of photos")
    parser.add_argument("photos", type=Path, metavar="PHOTOS")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="for the table and the contact sheet"
    )
    add_engine_option(parser)
    parser.add_argument("--weights", type=Path, metavar="DIR", help="weights made by `inpaint train`")
    parser.add_argument(
        "--size", type=int, choices=LEVELS_PX, default=256, help="of the photos (default: 256)"
    )
    parser.add_argument("--count", type=positive(int), default=100, help="most photos to use (default: 100)")
    parser.add_argument("--person-masks", type=Path, metavar="DIR", help="a set from `inpaint person-masks`")
    parser.add_argument("--holes", nargs="+", choices=HOLES, default=(), help="default: all that can be made")
    parser.add_argument("--without", choices=ABLATIONS, help="leave out a part of the engine pyramid")
    add_device_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import numpy as np
    from tqdm import tqdm

    from inpaint.devices import choose_device
    from inpaint.engine.loading import load_engine
    from inpaint.evaluation.metrics import Scorer
    from inpaint.evaluation.tables import Results
    from inpaint.evaluation.trials import leave_out, run_trials
    from inpaint.training.holes import hole_kinds
    from inpaint.training.person_masks import PersonMasks
    from inpaint.training.photos import PhotoFolder

    photos, device = PhotoFolder(options.photos), choose_device(options.device)
    people = PersonMasks(options.person_masks) if options.person_masks else None
    kinds = hole_kinds(tuple(options.holes), people)
    pyramid = load_engine(options.engine, options.weights, device, with_prior=options.without != "prior")
    pyramid = leave_out(options.without, pyramid) if options.without else pyramid
    scorer, results, done = Scorer(device), Results(), 0
    with tqdm(total=min(options.count, len(photos.names)), unit="photo") as bar:
        for name in np.random.default_rng(0).permutation(photos.names).tolist():
            if done < options.count and (pixels := photos.read(name)) is not None:
                for trial in run_trials(pyramid, name, pixels, options.size, kinds, people):
                    results.add(trial, scorer.score(trial.truth, trial.fill, trial.hole))
                done += 1
                bar.update()
    results.write(options.output)
    print(results.table(), end="")
    return 0
