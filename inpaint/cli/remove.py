"""The arguments of `inpaint remove`."""

import argparse
from pathlib import Path

from inpaint.cli.options import add_model_options, whole_number
from inpaint.photo import SAVE_FORMATS


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "remove",
        help="remove things from a photo or a folder of photos",
        description="Remove things from photos. Positions are pixels from the upright photo's top left.",
    )
    parser.set_defaults(run=run)
    parser.add_argument("photos", nargs="+", type=Path, metavar="PHOTO", help="photos, or folders of them")
    # Kept as text: a Path forgets the trailing slash that says "folder".
    parser.add_argument("-o", "--output", metavar="OUT", help="a file; for many, a folder")

    add = parser.add_argument_group("what to remove (these add up)").add_argument
    add("--mask", type=Path, help="white is removed; a file, or a folder of masks named like the photos")
    add(
        "--click", type=_point, action="append", default=[], metavar="X,Y", help="the object here; repeatable"
    )
    add("--box", type=_box, action="append", default=[], metavar="L,T,R,B", help="the object in this box")
    add("--tighten", action="store_true", help="only the strokes of the logo or text in --mask or --box")
    add("--people", action="store_true", help="everyone but the subject")
    add("--keep", type=_point, action="append", default=[], metavar="X,Y", help="spare who or what is here")
    add("--text", action="store_true", help="lettering laid over the photo, such as a date stamp")
    add("--text-all", action="store_true", help="all lettering, also signs in the scene")
    add("--watermark", action="store_true", help="the mark that the photos share (best with 5 or more)")
    add("--show-mark", type=Path, metavar="FILE", help="only write a picture of that mark, and stop")

    add = parser.add_argument_group("filling and saving").add_argument
    add(
        "--grow",
        type=whole_number,
        metavar="PX",
        help="widen the mask by this (default: a little; 0: not at all)",
    )
    add("--seed", type=whole_number, default=0, metavar="N", help="another number gives another fill")
    add("--format", type=_format, choices=SAVE_FORMATS, help="default: by OUT's extension, or the photo's")
    add("--levels", type=Path, metavar="DIR", help="also write each level of the pyramid (one photo only)")
    add("--save-mask", type=Path, metavar="PATH", help="also write the mask; for many photos, a folder")
    add("--overwrite", action="store_true", help="in an output folder, replace whatever is in the way")
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    from inpaint.cli.removing import remove

    return remove(options)


def _numbers(text: str, form: str) -> list[int]:
    try:
        numbers = [round(float(number)) for number in text.split(",")]
    except (ValueError, OverflowError):
        numbers = []
    if len(numbers) != len(form.split(",")):
        raise argparse.ArgumentTypeError(f"{text!r} is not {form} in pixels")
    return numbers


def _point(text: str) -> tuple[int, ...]:
    return tuple(_numbers(text, "X,Y"))


def _box(text: str) -> tuple[int, ...]:
    left, top, right, bottom = _numbers(text, "LEFT,TOP,RIGHT,BOTTOM")
    if left == right or top == bottom:
        raise argparse.ArgumentTypeError(f"{text!r} is empty: give two opposite corners")
    return min(left, right), min(top, bottom), max(left, right), max(top, bottom)


def _format(text: str) -> str:
    return {"jpg": "jpeg", "tif": "tiff", "heif": "heic"}.get(text.lower(), text.lower())
