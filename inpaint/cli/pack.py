"""`inpaint pack`."""

import argparse
from pathlib import Path

from inpaint.cli.options import add_device_option, positive


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("pack", help="gather all that training needs, for a machine with no network")
    parser.add_argument("photos", type=Path, metavar="PHOTOS")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    parser.add_argument("--person-masks", type=Path, metavar="DIR", help="a set from `inpaint person-masks`")
    parser.add_argument("--megabytes", type=positive(float), default=56, help="to aim for (default: 56)")
    parser.add_argument("--guesses", type=positive(int), default=5000, help="of the prior (default: 5000)")
    add_device_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from inpaint.devices import choose_device
    from inpaint.training.pack import write_pack

    limit_bytes, device = round(options.megabytes * 1e6), choose_device(options.device)
    size = write_pack(
        options.photos, options.person_masks, options.output, limit_bytes, options.guesses, device
    )
    print(f"Wrote {size / 1e6:.1f} MB. Train on it with: inpaint train {options.output} -o DIR")
    return 0
