"""A pack: all that training needs in one small folder, for a machine with no network.

It holds `pack.json`, `photos/`, `people/`, VGG-16 in 8 bits, and the prior's guesses for a fixed list of
cases, since the prior's own model is far too large to carry.
"""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from shutil import copytree

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from inpaint.engine.prior import Guesser, Prior
from inpaint.engine.pyramid import Pyramid
from inpaint.engine.regions import BASE_PX
from inpaint.engine.scales import Scale
from inpaint.errors import InpaintError
from inpaint.files import check_empty, written_whole
from inpaint.networks.vgg import fetch_vgg
from inpaint.training.cases import Cases
from inpaint.training.person_masks import PersonMasks
from inpaint.training.photos import PhotoFolder
from inpaint.training.supplies import PRIOR_SHARE, Supplies

FORMAT_VERSION = 1
INDEX = "pack.json"

_GUESS_STEP = 1 / 64  # guesses are kept as int8 differences from the membrane
_BYTES_PER_GUESS = 2000  # measured mean, with a fifth to spare
_LONGEST_PX = 2048
_COMPACT_BYTES_PER_PX = 0.5


@dataclass(frozen=True)
class _Recorded:
    steps: np.ndarray

    def guess(self, scales: list[Scale], smooth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return smooth + self.steps[: smooth.shape[0], : smooth.shape[1]] * np.float32(_GUESS_STEP)


class PackedSupplies(Supplies):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if json.loads((folder / INDEX).read_bytes())["format_version"] > FORMAT_VERSION:
            raise InpaintError(f"{folder} comes from a newer Pyramid Eraser. Update to use it.")
        super().__init__(folder / "photos", _people_in(folder), (), None)
        with np.load(folder / "guesses.npz") as stored:
            self._guesses = stored["steps"]

    def draw_case(self, rng: np.random.Generator) -> tuple[int, Guesser | None]:
        if rng.random() >= PRIOR_SHARE:
            return int(rng.integers(2**62)), None
        number = int(rng.integers(len(self._guesses)))
        return number, _Recorded(self._guesses[number])

    @cached_property
    def vgg(self) -> dict[str, Tensor]:
        stored = load_file(self._folder / "vgg.safetensors")
        return {name: tensor * stored.get(f"{name}.step", 1) for name, tensor in stored.items()}


def open_supplies(
    photos: Path, person_masks: Path | None, kinds: tuple[str, ...], prior_on: torch.device | None
) -> Supplies:
    if not (photos / INDEX).exists():
        return Supplies(photos, person_masks, kinds, prior_on)
    if person_masks or kinds:
        raise InpaintError("A pack brings its own holes. Leave out --person-masks and --holes.")
    return PackedSupplies(photos)


def write_pack(
    photos: Path,
    person_masks: Path | None,
    folder: Path,
    limit_bytes: int,
    guesses: int,
    device: torch.device,
) -> int:
    """Returns the pack's size in bytes."""
    source = PhotoFolder(photos)
    check_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    save_file(_in_8_bits(fetch_vgg()), folder / "vgg.safetensors")
    if person_masks:
        copytree(PersonMasks(person_masks).folder, folder / "people")
    _copy_photos(source, folder / "photos", limit_bytes - _size(folder) - guesses * _BYTES_PER_GUESS)
    cases, pyramid = (
        Supplies(folder / "photos", _people_in(folder), (), None).cases,
        Pyramid(prior=Prior(device)),
    )
    steps = [_guess(cases, number, pyramid) for number in tqdm(range(guesses), desc="Guesses")]
    np.savez_compressed(folder / "guesses.npz", steps=np.stack(steps))
    with written_whole(folder / INDEX) as draft:
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION}))
    return _size(folder)


def _copy_photos(source: PhotoFolder, folder: Path, room_bytes: int) -> None:
    """A random choice of them, as many as fit."""
    for name in tqdm(np.random.default_rng(0).permutation(source.names), desc="Photos"):
        if (pixels := source.read(name)) is not None:
            encoded = _compact((source.root / name).read_bytes(), Image.fromarray(pixels))
            if (room_bytes := room_bytes - len(encoded)) < 0:
                break
            with written_whole(folder / name) as draft:
                draft.write_bytes(encoded)
    if not folder.exists():
        raise InpaintError(
            "No photo fits beside VGG-16 and the guesses. Raise --megabytes, or lower --guesses."
        )


def _compact(original: bytes, image: Image.Image) -> bytes:
    """The file itself if it is small already, or else WebP. Photos are read by content, not by name."""
    if max(image.size) <= _LONGEST_PX and len(original) < _COMPACT_BYTES_PER_PX * image.width * image.height:
        return original
    encoded = io.BytesIO()
    image.thumbnail((_LONGEST_PX, _LONGEST_PX))
    image.save(encoded, "webp", quality=90)
    return encoded.getvalue()


def _guess(cases: Cases, number: int, pyramid: Pyramid) -> np.ndarray:
    steps = np.zeros((BASE_PX, BASE_PX, 3), np.int8)
    if case := cases.make(number):
        _, inputs = pyramid.prepare(case.scales(), 0, None, np.random.default_rng(number))
        difference = (inputs["guess"] - inputs["image"]) / _GUESS_STEP
        steps[: difference.shape[0], : difference.shape[1]] = difference.round().clip(-127, 127)
    return steps


def _in_8_bits(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    stored = dict(tensors)
    for name, kernel in tensors.items():
        if kernel.ndim == 4:
            step = kernel.abs().amax(dim=(1, 2, 3), keepdim=True) / 127
            stored |= {name: (kernel / step).round().to(torch.int8), f"{name}.step": step}
    return stored


def _people_in(folder: Path) -> Path | None:
    return folder / "people" if (folder / "people").is_dir() else None


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
