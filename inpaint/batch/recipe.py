"""What to take off a photo, said once for any number of photos."""

from collections import defaultdict
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inpaint.batch.ledger import file_digest, text_digest
from inpaint.batch.mask_sources import MaskFolder, SharedMask
from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.photo import Photo

if TYPE_CHECKING:
    from inpaint.remover import Remover
    from inpaint.selection.text import Lettering
    from inpaint.selection.watermark import Watermark

Point = tuple[int, int]  # x, y in the upright photo


@dataclass(eq=False)
class Choice:
    """What a recipe comes to on one photo."""

    photo: Photo  # with the watermark undone, if there is one
    mask: np.ndarray  # may be empty
    protect: np.ndarray | None = None
    grow: int | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Recipe:
    """The methods add up."""

    mask: Path | None = None  # one file for every photo, or a folder of masks matched by name
    fit_any_shape: bool = True  # lets that one file keep to its corner on a photo of another shape
    clicks: tuple[Point, ...] = ()
    boxes: tuple[Box, ...] = ()
    tighten: bool = False  # the mask and the boxes are rough outlines of lettering or a logo
    people: bool = False
    keep: tuple[Point, ...] = ()
    text: bool = False
    text_all: bool = False
    watermark: "Watermark | None" = None
    grow: int | None = None
    seed: int = 0

    @cached_property
    def masks(self) -> MaskFolder | SharedMask | None:
        if self.mask is None:
            return None
        return MaskFolder(self.mask) if self.mask.is_dir() else SharedMask(self.mask, self.fit_any_shape)

    def digest(self, path: Path) -> str:
        """Differs whenever the recipe would treat the photo at `path` differently."""
        settings = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        settings["mask"] = self.masks and file_digest(self.masks.file_for(path))
        settings["watermark"] = self.watermark and self.watermark.digest
        return text_digest(settings)

    def begin(self, photo: Photo, path: Path) -> Choice:
        """The part of the choice that needs no model. Raises for input that does not fit the photo."""
        height, width = photo.shape
        outside = f"lies outside {path.name}, which is {width} x {height} px. Count from its top left."
        for x, y in (*self.clicks, *self.keep):
            if not (0 <= x < width and 0 <= y < height):
                raise InpaintError(f"The point {x},{y} {outside}")
        for box in self.boxes:
            if box.left >= width or box.top >= height or box.right <= 0 or box.bottom <= 0:
                raise InpaintError(f"The box {','.join(map(str, box))} {outside}")
        choice = Choice(photo, np.zeros(photo.shape, bool), grow=self.grow)
        if self.masks:
            choice.mask |= self.masks.read(photo, path, choice.notes)
        return choice

    def complete(self, remover: "Remover", choice: Choice) -> Choice:
        """Adds what the models find to a choice from `begin`."""
        if self.watermark:
            choice.photo, traces, note = self.watermark.undo(choice.photo)
            choice.notes.append(note)
        photo = choice.photo
        boxes = [box.padded(0, photo.shape) for box in self.boxes]
        objects = [remover.select(photo, points=[click]) for click in self.clicks]
        if self.tighten:
            self._tighten(choice, boxes)
        else:
            objects += [remover.select(photo, box=box) for box in boxes]
        has_loose_edges = bool(objects) or (self.mask is not None and not self.tighten)
        for mask in objects:
            choice.mask |= mask
        if self.people or self.keep:
            has_loose_edges |= self._sort_people(remover, choice)
        if self.text or self.text_all:
            self._add_text(remover.find_text(photo), choice)
        if self.watermark:
            choice.mask |= traces
        if choice.protect is not None:
            choice.mask &= ~choice.protect
        if self.grow is None and not has_loose_edges:
            choice.grow = 0  # stroke masks hold their halo; more would take the picture between the letters
        return choice

    def choose(self, remover: "Remover", photo: Photo, path: Path) -> Choice:
        return self.complete(remover, self.begin(photo, path))

    def erase(self, remover: "Remover", choice: Choice) -> Photo:
        if not choice.mask.any():
            return choice.photo
        return remover.remove(
            choice.photo, choice.mask, grow=choice.grow, seed=self.seed, protect=choice.protect
        )

    def _tighten(self, choice: Choice, boxes: list[Box]) -> None:
        from inpaint.selection.strokes import tighten

        for box in boxes:
            choice.mask[box.slices] = True
        choice.mask = tighten(choice.photo, choice.mask)

    def _sort_people(self, remover: "Remover", choice: Choice) -> bool:
        """Protects those who stay and marks the rest; says whether anyone was marked."""
        from inpaint.selection.people import person_at, sort_people

        people = remover.find_people(choice.photo) if self.people else []
        going, protect, removed, kept = sort_people(people, choice.photo.shape, self.keep, self.clicks)
        choice.mask |= going
        for point in self.keep:
            if person_at(people, point) is None:
                protect |= remover.select(choice.photo, points=[point])
        choice.protect = protect if protect.any() else None
        if removed:
            choice.notes.append(f"people: removed {removed}, kept {kept}")
        elif self.people:
            choice.notes.append("found only the subject, no passers-by" if people else "found nobody")
        return removed > 0

    def _add_text(self, found: "list[Lettering]", choice: Choice) -> None:
        removed = [lettering for lettering in found if lettering.is_overlay or self.text_all]
        left = [lettering for lettering in found if lettering not in removed]
        for lettering in removed:
            choice.mask[lettering.box.slices] |= lettering.inside
        if removed:
            choice.notes.append(f"removed lettering: {_listed(removed)}")
        if left:
            choice.notes.append(f"left lettering that seems part of the scene: {_listed(left)}")
        if not found:
            choice.notes.append("found no lettering")


def _listed(found: "list[Lettering]") -> str:
    """The copies of a tiled mark are named once."""
    places = defaultdict(list)
    for lettering in found:
        places[lettering.text].append(f"at {lettering.box.left},{lettering.box.top}")
    return ", ".join(
        f'"{text}" ' + (f"in {len(at)} places" if at[1:] else at[0]) for text, at in places.items()
    )
