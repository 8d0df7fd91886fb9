"""The photos of one batch. They lie on disk, so memory does not grow with their number."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import ZipFile

from inpaint.batch import Recipe
from inpaint.batch.jobs import plan_jobs
from inpaint.errors import InpaintError
from inpaint.ui.messages import BatchRun

if TYPE_CHECKING:
    from inpaint.selection.watermark import Watermark


@dataclass
class Entry:
    source: Path
    pixel_bytes: int
    result: Path | None = None


@dataclass
class Album:
    entries: list[Entry] = field(default_factory=list)
    source_bytes: int = 0
    mask: Path | None = None
    watermark: "Watermark | None" = None

    def entry(self, index: int) -> Entry:
        if index not in range(len(self.entries)):
            raise InpaintError("That photo is not in the batch. Add it again.")
        return self.entries[index]

    def result(self, index: int) -> Path:
        if result := self.entry(index).result:
            return result
        raise InpaintError(f"{self.entry(index).source.name} has no result yet. Run the batch first.")

    def recipe(self, order: BatchRun) -> Recipe:
        if order.method == "mask" and not self.mask:
            raise InpaintError("The batch has no mask yet. Mark the spot on one photo first.")
        if order.method == "watermark" and not self.watermark:
            raise InpaintError("The watermark is not known yet. Press Find the watermark first.")
        return Recipe(
            mask=self.mask if order.method == "mask" else None,
            watermark=self.watermark if order.method == "watermark" else None,
            people=order.method == "people",
            text=order.method == "text",
            grow=order.settings.grow,
        )


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, chunk: Any) -> int:
        self._chunks.append(bytes(chunk))
        return len(chunk)

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def zipped(files: list[Path]) -> Iterator[bytes]:
    """A zip archive, a file at a time. Two files of one name both come out."""
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for job in plan_jobs(files, Path(), None):
            archive.write(job.source, job.target.name)
            yield pipe.drain()
    yield pipe.drain()
