"""The hidden record in an output folder that lets a second run skip what is done, and only that."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from inpaint.errors import InpaintError

LEDGER_NAME = ".inpaint-done.jsonl"
VERSION = 1


class Origin(NamedTuple):
    """What a result is made from. All three are digests, so a shared folder gives no path away."""

    place: str
    content: str
    settings: str


class Ledger:
    """One line for each write, the last for a name counting; a run that is killed tears one line at most."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER_NAME
        self._entries: dict[str, tuple[Origin, str | None]] = {}
        try:
            lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        except OSError as error:
            raise InpaintError(f"{self._path} cannot be read: {error.strerror}.") from error
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):
                entry = json.loads(line)
                if entry["version"] == VERSION:
                    self._entries[entry["name"]] = Origin(*entry["origin"]), entry["result"]

    def state(self, target: Path, origin: Origin) -> Literal["to do", "done", "foreign"]:
        """A foreign file is anything but an untouched, earlier result of the same photo."""
        if not target.exists():
            return "to do"
        if target.name not in self._entries or target.is_dir():
            return "foreign"
        recorded, result = self._entries[target.name]
        if recorded.place != origin.place and recorded.content != origin.content:
            return "foreign"
        if result is None:
            return "to do"
        if result != file_digest(target):
            return "foreign"
        is_current = (recorded.content, recorded.settings) == (origin.content, origin.settings)
        return "done" if is_current else "to do"

    def claim(self, target: Path, origin: Origin) -> None:
        """Call just before writing, so that a run stopped right then still knows the file as its own."""
        self._append(target, origin, None)

    def finish(self, target: Path, origin: Origin) -> None:
        self._append(target, origin, file_digest(target))

    def _append(self, target: Path, origin: Origin, result: str | None) -> None:
        entry = {"version": VERSION, "name": target.name, "origin": origin, "result": result}
        with self._path.open("a") as file:
            file.write("\n" + json.dumps(entry))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def text_digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
