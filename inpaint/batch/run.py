"""Running a recipe over many photos."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Literal

from inpaint.batch.jobs import Job, gather_photos, plan_jobs, refuse_overwriting
from inpaint.batch.ledger import Ledger, Origin, file_digest, text_digest
from inpaint.batch.mask_sources import SharedMask
from inpaint.batch.recipe import Choice, Recipe
from inpaint.errors import InpaintError
from inpaint.files import written_whole
from inpaint.photo import Photo, save_mask

if TYPE_CHECKING:
    from inpaint.remover import Remover


@dataclass(frozen=True)
class Outcome:
    source: Path
    target: Path
    status: Literal["done", "unchanged", "skipped", "failed"]
    notes: list[str]  # on "failed", the cause


class Batch:
    """Building one checks all that can be checked without opening a photo, and writes nothing."""

    def __init__(
        self,
        paths: Sequence[Path],
        output: Path,
        recipe: Recipe,
        format: str | None = None,
        *,
        mask_output: Path | None = None,
        overwrite: bool = False,
    ) -> None:
        self.recipe = recipe
        self._output = output
        self._format = format
        self._mask_output = mask_output
        self._overwrite = overwrite
        photos, strays = gather_photos(paths)
        self.passed_over = [stray for stray in strays if stray.resolve() != output.resolve()]
        if isinstance(recipe.masks, SharedMask):
            _ = recipe.masks.as_drawn  # a bad mask is refused once, not once for each photo
        # Masks may lie among the photos.
        masks = {file.resolve() for photo in photos if recipe.masks and (file := recipe.masks.find(photo))}
        photos = [photo for photo in photos if photo.resolve() not in masks]
        if not photos:
            raise InpaintError(f"There are no photos in {paths[0]}. Name photos, or the folder they lie in.")
        self.jobs = plan_jobs(photos, output, format)
        saved_masks = [file for job in self.jobs if (file := self._mask_target(job))]
        refuse_overwriting([*photos, *masks], [*(job.target for job in self.jobs), *saved_masks])
        for folder in filter(None, (output, mask_output)):
            check_folder(folder)

    def run(self, remover: "Remover", models: str = "") -> Iterator[Outcome]:
        """One outcome for each job; stop iterating to cancel. Results of other `models` are made again."""
        ledger = Ledger(self._output)
        # The next photo is read while this one is filled; no more than those two are held.
        with ThreadPoolExecutor(1) as reader:
            readings = (reader.submit(self._read, job, ledger, models) for job in self.jobs)
            upcoming = next(readings)
            for job in self.jobs:
                reading, upcoming = upcoming, next(readings, upcoming)
                try:
                    outcome = self._do(job, reading.result(), remover, ledger)
                except InpaintError as error:
                    outcome = Outcome(*job, "failed", [str(error)])
                except OSError as error:
                    outcome = Outcome(*job, "failed", [f"{error.filename or job.source}: {error.strerror}."])
                except Exception as error:  # whatever one photo sets off, the others still come out
                    outcome = Outcome(*job, "failed", [f"{job.source} could not be processed: {error!r}."])
                del reading
                yield outcome

    def _read(self, job: Job, ledger: Ledger, models: str) -> tuple[Origin, Choice] | None:
        """None if the job is done already."""
        settings = text_digest(self.recipe.digest(job.source), models)
        origin = Origin(text_digest(job.source.resolve()), file_digest(job.source), settings)
        state = "to do" if self._overwrite else ledger.state(job.target, origin)
        mask_target = self._mask_target(job)
        if state == "done" and (mask_target is None or mask_target.exists()):
            return None
        if state == "foreign":
            raise InpaintError(
                f"{job.target} is in the way, and is not an untouched result of {job.source.name}. "
                "Move it, or replace it with --overwrite."
            )
        photo = Photo.open(job.source)
        photo.check_output(job.target, self._format)
        return origin, self.recipe.begin(photo, job.source)

    def _do(
        self, job: Job, read: tuple[Origin, Choice] | None, remover: "Remover", ledger: Ledger
    ) -> Outcome:
        if read is None:
            return Outcome(*job, "skipped", [])
        origin, choice = read
        photo = choice.photo
        result = self.recipe.erase(remover, self.recipe.complete(remover, choice))
        if mask_target := self._mask_target(job):
            save_mask(choice.mask, mask_target)
        self._output.mkdir(parents=True, exist_ok=True)
        ledger.claim(job.target, origin)
        write_result(job, photo, result, self._format)
        ledger.finish(job.target, origin)
        if job.target.stem != job.source.stem:
            choice.notes.append(f"saved as {job.target.name}, since another photo has its name")
        return Outcome(*job, "unchanged" if result is photo else "done", choice.notes)

    def _mask_target(self, job: Job) -> Path | None:
        return self._mask_output / f"{job.target.name}.png" if self._mask_output else None


def write_result(job: Job, photo: Photo, result: Photo, format: str | None) -> None:
    """A photo in which nothing changed is copied, which spares it another round of compression."""
    if result is photo and photo.check_output(job.target, format) == photo.format:
        with written_whole(job.target) as draft:
            shutil.copyfile(job.source, draft)
    else:
        result.save(job.target, format)


def check_folder(folder: Path) -> None:
    """Raises unless files can be written in `folder`, which need not exist yet."""
    try:
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InpaintError(
            f"Files cannot be written in {folder}: {error.strerror}. Choose another."
        ) from error
