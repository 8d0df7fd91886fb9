"""What `inpaint remove` does. All input is checked before torch is imported."""

import argparse
import os
import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from inpaint.batch import Batch, Choice, Job, Recipe
from inpaint.batch.jobs import gather_photos, list_folder, looks_like_photo, refuse_overwriting
from inpaint.batch.ledger import file_digest
from inpaint.batch.run import check_folder, write_result
from inpaint.cli.options import build_remover
from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.photo import Photo, save_mask
from inpaint.photo.photo import shown

if TYPE_CHECKING:
    from inpaint.remover import Remover
    from inpaint.selection.watermark import Watermark

LEVEL_NAME = re.compile(r"level-\d{3,}-(\d+|full)-\d+x\d+\.png")


def remove(options: argparse.Namespace) -> int:
    try:
        return _show_mark(options) if options.show_mark else _remove(options)
    except OSError as error:
        raise InpaintError(f"{error.filename}: {error.strerror}.") from error


def _remove(options: argparse.Namespace) -> int:
    if not options.output:
        raise InpaintError("Say where the result goes: -o FILE, or -o FOLDER for several photos.")
    recipe = Recipe(
        mask=options.mask,
        clicks=tuple(options.click),
        boxes=tuple(Box(*box) for box in options.box),
        tighten=options.tighten,
        people=options.people,
        keep=tuple(options.keep),
        text=options.text,
        text_all=options.text_all,
        grow=options.grow,
        seed=options.seed,
    )
    finds_by_itself = options.people or options.text or options.text_all or options.watermark
    if options.tighten and not (options.mask or options.box):
        raise InpaintError("--tighten needs a rough outline. Add --mask or --box.")
    if not (options.mask or options.click or options.box or finds_by_itself):
        raise InpaintError("Say what to remove: --mask, --click, --box, --people, --text or --watermark.")
    # os.path.isdir, unlike Path's, does not raise for a name that is too long.
    is_one_photo = len(options.photos) == 1 and not os.path.isdir(options.photos[0])  # noqa: PTH112
    if is_one_photo and options.watermark:
        raise InpaintError("--watermark needs several photos with the same mark. For one photo, try --text.")
    if is_one_photo and not options.output.endswith(("/", os.sep)) and not Path(options.output).is_dir():
        return _remove_from_one(options, replace(recipe, fit_any_shape=False))
    return _remove_from_many(options, replace(recipe, fit_any_shape=not is_one_photo))


def _show_mark(options: argparse.Namespace) -> int:
    photos, _ = gather_photos(options.photos)
    refuse_overwriting(photos, [options.show_mark])
    _check_picture_name(options.show_mark)
    Photo.from_pil(_find_watermark(photos).picture()).save(options.show_mark)
    _say(f"Wrote {options.show_mark}. No photo was changed; to undo the mark, use --watermark alone.")
    return 0


def _check_picture_name(path: Path) -> None:
    Photo.from_array(np.zeros((1, 1), np.uint8)).check_output(path)


def _remove_from_one(options: argparse.Namespace, recipe: Recipe) -> int:
    job = Job(options.photos[0], Path(options.output))
    photo = Photo.open(job.source)
    choice = recipe.begin(photo, job.source)
    inputs = [job.source, *([recipe.masks.file_for(job.source)] if recipe.masks else [])]
    outputs = [job.target, *filter(None, [options.save_mask, options.levels])]
    refuse_overwriting(inputs, outputs + _earlier_levels(options.levels))
    photo.check_output(job.target, options.format)
    if options.save_mask:
        _check_picture_name(options.save_mask)
    if options.levels:
        check_folder(options.levels)

    remover = build_remover(options)
    recipe.complete(remover, choice)
    if options.save_mask:
        save_mask(choice.mask, options.save_mask)
    if options.levels and choice.mask.any():
        result = _write_levels(remover, choice, recipe.seed, options.levels)
    else:
        result = recipe.erase(remover, choice)
    write_result(job, photo, result, options.format)
    for note in choice.notes:
        _say(f"{job.source}: {note}")
    _say(f"Nothing was changed; {job.target} is a copy." if result is photo else f"Wrote {job.target}")
    return 0


def _earlier_levels(folder: Path | None) -> list[Path]:
    files = list_folder(folder) if folder and folder.is_dir() else []
    return [file for file in files if LEVEL_NAME.fullmatch(file.name)]


def _write_levels(remover: "Remover", choice: Choice, seed: int, folder: Path) -> Photo:
    for file in _earlier_levels(folder):
        file.unlink()
    levels = remover.levels(choice.photo, choice.mask, grow=choice.grow, seed=seed, protect=choice.protect)
    for number, level in enumerate(levels, 1):
        picture = level.picture
        if picture.mode == "CMYK":  # which PNG cannot hold
            picture = Photo.from_pil(picture.preview())
        height, width = picture.shape
        picture.save(folder / f"level-{number:03}-{level.name}-{width}x{height}.png")
    return level.picture


def _remove_from_many(options: argparse.Namespace, recipe: Recipe) -> int:
    output = Path(options.output)
    if options.levels:
        raise InpaintError("--levels is for one photo. Name one photo, and a file after -o.")
    if looks_like_photo(output):
        raise InpaintError(f"{output} is the name of one photo. For several, name a folder after -o.")
    batch = Batch(
        options.photos,
        output,
        recipe,
        options.format,
        mask_output=options.save_mask,
        overwrite=options.overwrite,
    )
    if options.watermark:
        batch.recipe = replace(recipe, watermark=_find_watermark([job.source for job in batch.jobs]))

    counts: Counter[str] = Counter()
    failures = []
    outcomes = batch.run(build_remover(options), _describe_models(options))
    for outcome in tqdm(outcomes, total=len(batch.jobs), unit="photo", desc="Removing"):
        counts[outcome.status] += 1
        if outcome.status == "failed":
            failures.append(outcome)
            continue
        for note in outcome.notes:
            _say(f"{outcome.source}: {note}")
    if strays := [file.name for file in batch.passed_over if not file.name.startswith(".")]:
        _say(f"Passed over, as not photos: {', '.join(strays[:10])}{' and more' if strays[10:] else ''}")
    _say(
        f"{counts['done']} done, {counts['unchanged']} with nothing to remove, "
        f"{counts['skipped']} skipped as already done, {counts['failed']} failed. Results are in {output}"
    )
    for failure in failures:
        cause = failure.notes[0]
        named = "" if cause.startswith(shown(failure.source)) else f"{failure.source}: "
        _say(f"Failed: {named}{cause}", to_errors=True)
    return 1 if failures else 0


def _find_watermark(photos: list[Path]) -> "Watermark":
    from inpaint.selection.watermark import WatermarkSearch

    search = WatermarkSearch(photos)
    with tqdm(total=100, desc="Finding the mark", bar_format="{l_bar}{bar}|", leave=False) as bar:
        for share in search.steps():
            bar.update(round(100 * share) - bar.n)
    _say(search.mark.describe())
    return search.mark


def _describe_models(options: argparse.Namespace) -> str:
    """The choices of model that shape a result; the device is not one."""
    weights = sorted(options.weights.rglob("*.safetensors")) if options.weights else []
    digests = [file_digest(file) for file in weights]
    return f"{options.quality} {options.engine} {options.segmenter} {options.sam_checkpoint} {digests}"


def _say(line: str, to_errors: bool = False) -> None:
    stream = sys.stderr if to_errors else sys.stdout
    # File names and lettering may hold escape codes, or characters that this terminal lacks.
    printable = "".join(character if character.isprintable() else "?" for character in line)
    encoding = stream.encoding or "utf-8"
    tqdm.write(printable.encode(encoding, "replace").decode(encoding), file=stream)
