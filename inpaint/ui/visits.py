"""What visitors have left on the server, who may reach it, and when it goes."""

import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from inpaint.errors import InpaintError
from inpaint.ui.limits import Busy, Limits

Content = TypeVar("Content")
FOLDER_PREFIX = "eraser-"


class Gone(InpaintError):
    def __init__(self) -> None:
        super().__init__(
            "The server no longer has your photo: it was restarted, or the page was away for a long time."
        )


@dataclass(eq=False)
class Visit:
    """One photo being edited, one batch, or one file of the endpoint. Its token is the only key to it."""

    token: str
    folder: Path
    expires_at: float
    used_at: float
    content: object = None
    memory_bytes: int = 0
    disk_bytes: int = 0
    running: int = 0
    is_closed: bool = False

    def holding(self, kind: type[Content]) -> Content:
        if not isinstance(self.content, kind):
            raise Gone
        return self.content

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))


class Visits:
    def __init__(self, limits: Limits, parent_folder: Path) -> None:
        self.limits = limits
        parent_folder.mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=parent_folder)).resolve()
        self._visits: dict[str, Visit] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._visits)

    @contextmanager
    def opening(self) -> Iterator[Visit]:
        """A new visit, which stays only if the block succeeds."""
        token, now = secrets.token_hex(20), time.monotonic()
        visit = Visit(token, self.folder / token, now + self.limits.grace_s, now)
        with self._lock:
            self._make_room(visits=1)
            visit.folder.mkdir(parents=True)
            self._visits[token] = visit
        try:
            yield visit
        except BaseException:
            self.close(visit)
            raise

    def find(self, token: str, idle_s: float = 0) -> Visit:
        """Also a sign of life; `idle_s` is how long ago the visitor last touched the page."""
        with self._lock:
            if token not in self._visits:
                raise Gone
            visit, now = self._visits[token], time.monotonic()
            visit.expires_at = now + self.limits.grace_s
            visit.used_at = max(visit.used_at, now - idle_s)
            return visit

    def reserve(self, visit: Visit, memory_bytes: int = 0, disk_bytes: int = 0) -> None:
        """Adds to the visit's share, or gives some back."""
        with self._lock, self.working(visit):
            self._make_room(memory_bytes=memory_bytes, disk_bytes=disk_bytes)
            visit.memory_bytes += memory_bytes
            visit.disk_bytes += disk_bytes

    @contextmanager
    def scratch(self, visit: Visit, disk_bytes: int) -> Iterator[Path]:
        """A folder for files that are needed only inside the block."""
        if visit.is_closed:
            raise Gone
        self.reserve(visit, disk_bytes=disk_bytes)
        try:
            with self.working(visit), tempfile.TemporaryDirectory(dir=visit.folder) as folder:
                yield Path(folder)
        finally:
            self.reserve(visit, disk_bytes=-disk_bytes)

    def keep(self, visit: Visit, file: Path, instead_of: Path | None = None) -> Path:
        """Moves a file out of a scratch folder, to stay for the rest of the visit."""
        if visit.is_closed:
            raise Gone
        freed_bytes = instead_of.stat().st_size if instead_of else 0
        self.reserve(visit, disk_bytes=file.stat().st_size - freed_bytes)
        if instead_of:
            shutil.rmtree(instead_of.parent)
        return file.rename(visit.new_folder() / file.name)

    @contextmanager
    def working(self, visit: Visit) -> Iterator[None]:
        with self._lock:
            visit.running += 1
        try:
            yield
        finally:
            with self._lock:
                visit.running -= 1
            if visit.is_closed:  # the job may have written again after the visit was deleted
                shutil.rmtree(visit.folder, ignore_errors=True)

    def leave(self, visit: Visit) -> None:
        visit.expires_at = time.monotonic() + self.limits.leaving_grace_s

    def close(self, visit: Visit) -> None:
        with self._lock:
            self._visits.pop(visit.token, None)
            visit.is_closed, visit.content = True, None
        shutil.rmtree(visit.folder, ignore_errors=True)

    def close_all(self) -> None:
        for visit in list(self._visits.values()):
            self.close(visit)
        shutil.rmtree(self.folder, ignore_errors=True)

    def sweep(self) -> None:
        """Frees those who have left, and the folders of servers that were killed."""
        with self._lock:
            for visit in list(self._visits.values()):
                if not visit.running and visit.expires_at < time.monotonic():
                    self.close(visit)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.touch()
        for folder in self.folder.parent.glob(f"{FOLDER_PREFIX}*"):
            with suppress(OSError):  # another server may be sweeping it too
                if time.time() - folder.stat().st_mtime > Limits.grace_s:
                    shutil.rmtree(folder)

    def without_folders(self, message: object) -> str:
        """`message` with the server's folders taken off any file name."""
        return re.sub(re.escape(str(self.folder)) + r"[/\\](?:\w+[/\\])*", "", str(message))

    def _make_room(self, visits: int = 0, memory_bytes: int = 0, disk_bytes: int = 0) -> None:
        """A page left open and untouched keeps its photo until someone else needs the room."""
        while (
            len(self._visits) + visits > self.limits.visits
            or sum(v.memory_bytes for v in self._visits.values()) + memory_bytes > self.limits.memory_bytes
            or sum(v.disk_bytes for v in self._visits.values()) + disk_bytes > self.limits.disk_bytes
        ):
            long_ago = time.monotonic() - self.limits.grace_s
            idle = [v for v in self._visits.values() if not v.running and v.used_at < long_ago]
            if not idle:
                raise Busy
            self.close(min(idle, key=lambda visit: visit.used_at))
