"""`inpaint person-masks`."""

import argparse
from pathlib import Path

from inpaint.cli.options import add_device_option


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("person-masks", help="build the set of person-shaped holes for training")
    parser.add_argument(
        "source", type=Path, metavar="SOURCE", help="a COCO instances file, or a photo folder"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    add_device_option(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from inpaint.training.person_masks import annotated_people, detected_people, write_set
    from inpaint.training.photos import PhotoFolder

    if options.source.is_dir():
        from inpaint.remover import Remover

        photos = PhotoFolder(options.source)
        people = detected_people(photos, tqdm(photos.names, unit="photo"), Remover(device=options.device))
        count = write_set(people, options.output, "model-labelled")
    else:
        count = write_set(
            annotated_people(options.source), options.output, f"the authors of {options.source.name}"
        )
    print(f"Wrote the people of {count} photos to {options.output}.")
    return 0
