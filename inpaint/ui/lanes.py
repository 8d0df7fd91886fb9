"""Each kind of work has threads and a waiting line of its own, so a click never waits behind a batch."""

import asyncio
import contextvars
import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from inpaint.errors import InpaintError
from inpaint.hub import download_listener
from inpaint.ui.limits import Busy, Limits

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass
class ModelDownload:
    """How far the model is that a lane's jobs wait for; None when they wait for none."""

    share: float | None = None

    def note(self, _repo: str, share: float) -> None:
        self.share = round(share, 2) if share < 1 else None


class Lane:
    def __init__(self, threads: int, max_waiting: int, download: ModelDownload | None = None) -> None:
        self.download = download or ModelDownload()
        self._pool = ThreadPoolExecutor(threads)
        self._threads = threads
        self._room = threads + max_waiting
        self._line: list[Future] = []

    def __len__(self) -> int:
        return len(self._line)

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        """The result, or an `InpaintError` fit to show. Cancelling it gives up its place in the line."""
        if len(self) >= self._room:
            raise Busy
        # The caller's context holds the request, by which a shared GPU knows the visitor.
        future = self._pool.submit(contextvars.copy_context().run, self.guarded, work)
        self._line.append(future)
        future.add_done_callback(self._line.remove)
        return future

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self.submit(work))

    def jobs_ahead_of(self, future: Future) -> int:
        """How many must finish before it starts."""
        line = list(self._line)
        return max(0, line.index(future) + 1 - self._threads) if future in line else 0

    def guarded(self, work: Callable[[], Result]) -> Result:
        download_listener.set(self.download.note)
        try:
            return work()
        except InpaintError as error:
            failure = error.with_traceback(None)  # a traceback would keep the job's pixels alive
            failure.__cause__ = failure.__context__ = None
        except Exception as error:
            log.exception("A job failed")
            if isinstance(error, MemoryError) or "memory" in str(error).lower():
                failure = InpaintError(
                    "The server ran out of memory. Your edits are safe: try a smaller area."
                )
            else:
                failure = InpaintError("Something went wrong on the server. Your edits are safe: try again.")
        self.download.share = None
        raise failure


class Lanes:
    def __init__(self, limits: Limits) -> None:
        for_selecting = ModelDownload()
        self.files = Lane(2, limits.queue)
        self.pictures = Lane(3, 4 * limits.queue)
        self.fill = Lane(limits.workers, limits.queue)
        self.study = Lane(1, limits.queue, for_selecting)
        self.click = Lane(3, limits.queue, for_selecting)
        self.find = Lane(1, limits.queue, for_selecting)
        self.batch = Lane(1, limits.queue)
