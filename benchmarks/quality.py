"""Fills each case exactly under its mask and writes OUTPUT/NAME.png, for scoring against the photo."""

import argparse
from pathlib import Path

from PIL import Image

from benchmarks.cases import read_cases
from inpaint.choices import ABLATIONS, ENGINES
from inpaint.devices import choose_device
from inpaint.engine.loading import load_engine
from inpaint.evaluation.trials import fill_exactly, leave_out


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0])
    parser.add_argument("--weights", type=Path)
    parser.add_argument("--without", choices=ABLATIONS)
    options = parser.parse_args()
    pyramid = load_engine(options.engine, options.weights, choose_device("auto"), with_prior=True)
    pyramid = leave_out(options.without, pyramid) if options.without else pyramid
    options.output.mkdir(parents=True, exist_ok=True)
    for name, photo, mask in read_cases(options.cases):
        fill = fill_exactly(pyramid, photo.rgb, mask)
        Image.fromarray(fill).save(options.output / f"{name}.png", compress_level=0)


if __name__ == "__main__":
    main()
