"""The person-mask set: outlines of real people, as holes to train on.

On disk: `set.json`, and for each source photo a PNG whose pixels number its people from 1.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np
from PIL import Image

from inpaint.errors import InpaintError
from inpaint.files import check_empty, written_whole
from inpaint.photo import Photo
from inpaint.training.photos import PhotoFolder

if TYPE_CHECKING:
    from inpaint.remover import Remover

FORMAT_VERSION = 1
INDEX = "set.json"

_LONGEST_PX = 1024
_MOST_PEOPLE = 255
_SUBJECT_LEAD = 3  # an annotated person with this many times the area of any other is the subject


@dataclass(frozen=True)
class People:
    photo: str  # the source's path inside its folder
    numbers: np.ndarray  # uint8, H x W; 0 is nobody
    subjects: list[int]


class PersonMasks:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            index = json.loads((folder / INDEX).read_text(encoding="utf-8"))
            if index["format_version"] > FORMAT_VERSION:
                raise InpaintError(f"{folder} comes from a newer Pyramid Eraser. Update to use it.")
            self._entries = index["masks"]
            self._positions = {entry["photo"]: position for position, entry in enumerate(self._entries)}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InpaintError(
                f"{folder} is no person-mask set. Build one with `inpaint person-masks`."
            ) from error

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """The mask of one person of some photo, or now and then of all its people."""
        numbers = self._numbers(int(rng.integers(len(self._entries))))
        return numbers > 0 if rng.random() < 0.2 else numbers == rng.choice(numbers[numbers > 0])

    def subject(self, photo: str, shape: tuple[int, ...]) -> np.ndarray | None:
        """The mask of `photo`'s subject at `shape`, if the set knows of one."""
        position = self._positions.get(photo)
        if position is None or not self._entries[position]["subjects"]:
            return None
        numbers = cv2.resize(self._numbers(position), shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        return np.isin(numbers, self._entries[position]["subjects"])

    def _numbers(self, position: int) -> np.ndarray:
        with Image.open(self.folder / f"{position}.png") as image:
            return np.asarray(image)


def write_set(everyone: Iterable[People], folder: Path, labelled_by: str) -> int:
    """Returns how many photos had people in them."""
    check_empty(folder)
    entries: list[dict[str, object]] = []
    for people in everyone:
        image = Image.fromarray(people.numbers)
        image.thumbnail((_LONGEST_PX, _LONGEST_PX), Image.Resampling.NEAREST, reducing_gap=None)
        if image.getbbox():
            with written_whole(folder / f"{len(entries)}.png") as draft:
                image.save(draft, "png")
            entries.append({"photo": people.photo, "subjects": people.subjects})
    if not entries:
        raise InpaintError("No people were found, so there is no set to build.")
    index = {"format_version": FORMAT_VERSION, "labelled_by": labelled_by, "masks": entries}
    with written_whole(folder / INDEX) as draft:
        draft.write_text(json.dumps(index), encoding="utf-8")
    return len(entries)


def annotated_people(path: Path) -> Iterator[People]:
    """From a COCO instances file. Crowds, which COCO does not outline, are left out."""
    try:
        coco = json.loads(path.read_bytes())
        person_ids = {kind["id"] for kind in coco.get("categories", []) if kind["name"] == "person"} or {1}
        outlines = defaultdict(list)
        for note in coco["annotations"]:
            if note.get("category_id", 1) in person_ids and isinstance(note["segmentation"], list):
                outlines[note["image_id"]].append(note["segmentation"])
        for image in coco["images"]:
            if image["id"] in outlines:
                yield _outlined(image, outlines[image["id"]][:_MOST_PEOPLE])
    except OSError as error:
        raise InpaintError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InpaintError(f"{path} is not a COCO instances file: {error!r}.") from error


def _outlined(image: dict, outlines: list[list[list[float]]]) -> People:
    numbers = np.zeros((int(image["height"]), int(image["width"])), np.uint8)
    for number, polygons in enumerate(outlines, 1):
        for polygon in polygons:
            cv2.fillPoly(numbers, [np.reshape(polygon, (-1, 2)).round().astype(np.int32)], (number,))
    areas = np.bincount(numbers.ravel(), minlength=3)[1:]
    second, first = np.sort(areas)[-2:]
    subjects = [int(areas.argmax()) + 1] if first >= _SUBJECT_LEAD * second else []
    return People(image.get("file_name", str(image["id"])), numbers, subjects)


def detected_people(photos: PhotoFolder, names: Iterable[str], remover: "Remover") -> Iterator[People]:
    for name in names:
        if (pixels := photos.read(name)) is not None:
            found = list(enumerate(remover.find_people(Photo.from_array(pixels))[:_MOST_PEOPLE], 1))
            numbers = np.zeros(pixels.shape[:2], np.uint8)
            for number, person in found:
                numbers[person.box.slices][person.inside] = number
            yield People(name, numbers, [number for number, person in found if person.is_subject])
