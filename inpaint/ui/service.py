"""The parts of one running server."""

import asyncio
import ctypes
import logging
import platform
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TypeVar

from inpaint.errors import InpaintError
from inpaint.ui.lanes import Lane, Lanes
from inpaint.ui.limits import Limits
from inpaint.ui.visits import Visit, Visits
from inpaint.ui.workshop import Workshop

Result = TypeVar("Result")
SWEEP_EVERY_S = 10
HEAD_START_S = 4  # importing torch holds the interpreter, and would slow the first page's loading


class Service:
    def __init__(self, workshop: Workshop, limits: Limits, folder: Path) -> None:
        self.workshop = workshop
        self.limits = limits
        self.visits = Visits(limits, folder)
        self.lanes = Lanes(limits)
        self.page_is_up = threading.Event()
        self.is_warm = False

    async def run(self, lane: Lane, visit: Visit, work: Callable[[], Result]) -> Result:
        with self.visits.working(visit):
            return await lane.run(work)

    @asynccontextmanager
    async def running(self, _app: object) -> AsyncIterator[None]:
        threading.Thread(target=self._warm_up, daemon=True).start()
        sweeper = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeper.cancel()
            self.visits.close_all()

    def _warm_up(self) -> None:
        self.page_is_up.wait(HEAD_START_S)
        try:
            self.lanes.fill.guarded(self.workshop.warm_up)
            self.is_warm = True
            if self.workshop.settings.quality != "fast":  # which promises a start without downloads
                self.lanes.study.guarded(self.workshop.load_selector)
        except InpaintError as error:  # the page stays up, and says the same to whoever needs that model
            logging.getLogger(__name__).warning("%s", error)

    async def _sweep(self) -> None:
        while True:
            before = len(self.visits)
            await asyncio.sleep(SWEEP_EVERY_S)
            await asyncio.to_thread(self.visits.sweep)
            # glibc keeps freed memory until it is asked for it. Taking it back slows the next job.
            if len(self.visits) < max(before, 1) and platform.libc_ver()[0] == "glibc":
                await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)
