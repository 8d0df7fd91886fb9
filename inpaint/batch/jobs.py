"""Which files are photos, and what their results are called."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from inpaint.errors import InpaintError
from inpaint.photo.formats import PHOTO_SUFFIXES, SUFFIXES


class Job(NamedTuple):
    source: Path
    target: Path


def list_folder(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError as error:
        raise InpaintError(f"{folder} cannot be read: {error.strerror}.") from error


def looks_like_photo(path: Path) -> bool:
    # macOS leaves a "._name.jpg" beside each file on a memory card.
    return path.suffix.lower() in PHOTO_SUFFIXES and not path.name.startswith(".") and not path.is_dir()


def gather_photos(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """(photos, stray files) among files and the contents of folders; a photo named twice counts once."""
    photos: dict[Path, Path] = {}
    strays = []
    for path in paths:
        is_folder = path.is_dir()
        if not is_folder and not path.exists() and len(paths) == 1:
            raise InpaintError(f"{path} does not exist. Check its name.")
        for file in list_folder(path) if is_folder else [path]:
            named_outright = not is_folder and not file.name.startswith(".")
            if looks_like_photo(file) or (named_outright and not (file.suffix and file.exists())):
                photos.setdefault(file.resolve(), file)
            else:
                strays.append(file)
    return list(photos.values()), strays


def plan_jobs(photos: Sequence[Path], output: Path, format: str | None) -> list[Job]:
    """Results keep their names; the second "a.jpg" becomes "a (2).jpg"."""
    names = [_name_in_format(photo, format) for photo in photos]
    own_names = {_folded(name) for name in names}
    taken: set[str] = set()
    numbers = {name: count(2) for name in own_names}
    jobs = []
    for photo, wanted in zip(photos, names, strict=True):
        name = wanted
        while _folded(name) in taken or (name != wanted and _folded(name) in own_names):
            name = wanted.with_stem(f"{wanted.stem} ({next(numbers[_folded(wanted)])})")
        taken.add(_folded(name))
        jobs.append(Job(photo, output / name))
    return jobs


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Raises if an output is an input or another output, under any spelling or link."""
    read = {_identity(path) for path in inputs}
    written = set()
    for path in outputs:
        identity = _identity(path)
        if identity in read:
            raise InpaintError(f"{path} is one of the inputs and would be overwritten. Write elsewhere.")
        if identity in written:
            raise InpaintError(f"{path} would be written twice. Give each output a name of its own.")
        written.add(identity)


def _name_in_format(photo: Path, format: str | None) -> Path:
    name = Path(photo.name)
    if format is None or name.suffix.lower() in SUFFIXES[format]:
        return name
    return name.with_suffix(SUFFIXES[format][0])


def _folded(name: Path) -> str:
    """Names that are one file on Windows or macOS fold to the same text."""
    return unicodedata.normalize("NFC", str(name)).casefold()


def _identity(path: Path) -> tuple[int, int] | Path:
    try:
        status = path.stat()
    except OSError:
        return path.resolve()
    return status.st_dev, status.st_ino
