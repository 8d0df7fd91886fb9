"""Every call that the server makes into the models. Nothing here knows about visitors or HTTP."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from inpaint.batch import Batch, Outcome, Recipe
from inpaint.photo import Photo
from inpaint.ui.messages import Click, Settings

if TYPE_CHECKING:
    from inpaint.remover import Level, Remover
    from inpaint.selection.clicks import Readings
    from inpaint.selection.people import Person
    from inpaint.selection.text import Lettering


class Workshop:
    """`load` runs on first use, so that the page is up before torch is imported.

    `settings` are those of the Remover that it returns.
    """

    def __init__(self, load: Callable[[], "Remover"], settings: Settings) -> None:
        self.settings = settings
        self._load = load
        self._remover: Remover | None = None
        self._loading = threading.Lock()

    @property
    def remover(self) -> "Remover":
        with self._loading:
            self._remover = self._remover or self._load()
            return self._remover

    def warm_up(self) -> None:
        self.remover.warm_up()

    def load_selector(self) -> None:
        _ = self.remover.selector

    def levels(
        self, photo: Photo, mask: np.ndarray, protect: np.ndarray | None, settings: Settings, seed: int
    ) -> Iterator["Level"]:
        return self._set_to(settings).levels(photo, mask, grow=settings.grow, seed=seed, protect=protect)

    def remove(self, photo: Photo, mask: np.ndarray) -> Photo:
        return self.remover.remove(photo, mask)

    def treat(self, source: Path, folder: Path, recipe: Recipe, settings: Settings) -> Outcome:
        """One photo of a batch."""
        [outcome] = Batch([source], folder, recipe).run(self._set_to(settings))
        return outcome

    def study(self, photo: Photo) -> None:
        self.remover.selector.prepare(photo)

    def readings(self, photo: Photo, click: Click) -> "Readings":
        return self.remover.selector.readings(
            photo, click.points, click.exclude, click.box, click.look_closer
        )

    def find_people(self, photo: Photo) -> list["Person"]:
        return self.remover.find_people(photo)

    def find_text(self, photo: Photo) -> list["Lettering"]:
        return self.remover.find_text(photo)

    def tighten(self, photo: Photo, rough: np.ndarray) -> np.ndarray:
        from inpaint.selection.strokes import tighten

        return tighten(photo, rough)

    def _set_to(self, settings: Settings) -> "Remover":
        return self.remover.with_settings(quality=settings.quality, engine=settings.engine)
