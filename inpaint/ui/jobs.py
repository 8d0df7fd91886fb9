"""Slow jobs stream their news to the page: place in line, progress, then `done` or `error`.

A job is cancelled by closing its stream, and stops at its next `yield`.
"""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Generator
from contextlib import closing
from typing import Any

from fastapi import Response
from fastapi.responses import StreamingResponse

from inpaint.errors import InpaintError
from inpaint.ui.lanes import Lane
from inpaint.ui.service import Service
from inpaint.ui.visits import Gone, Visit

News = dict[str, Any]
Job = Generator[News, None, None]

LOOK_EVERY_S = 0.4


def stream(service: Service, lane: Lane, visit: Visit, job: Job) -> Response:
    async def events() -> AsyncIterator[str]:
        try:
            async for news in _follow(service, lane, visit, job):
                yield _event(news)
        except InpaintError as error:
            yield _event({"error": service.visits.without_folders(error), "gone": isinstance(error, Gone)})

    return StreamingResponse(events(), media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


def _event(news: News) -> str:
    return f"data: {json.dumps(news, separators=(',', ':'))}\n\n"


async def _follow(service: Service, lane: Lane, visit: Visit, job: Job) -> AsyncIterator[News]:
    loop = asyncio.get_running_loop()
    inbox: asyncio.Queue[News | None] = asyncio.Queue()
    cancelled = threading.Event()

    def work() -> None:
        with service.visits.working(visit), closing(job):
            while not (cancelled.is_set() or visit.is_closed) and (news := next(job, None)) is not None:
                loop.call_soon_threadsafe(inbox.put_nowait, news)
        if visit.is_closed:
            raise Gone

    future = lane.submit(work)
    future.add_done_callback(lambda _: loop.call_soon_threadsafe(inbox.put_nowait, None))
    try:
        while True:
            try:
                news = await asyncio.wait_for(inbox.get(), LOOK_EVERY_S)
            except TimeoutError:
                service.visits.find(visit.token)  # waiting in line is a sign of life
                news = {"hold_up": {"ahead": lane.jobs_ahead_of(future), "download": lane.download.share}}
            if news is None:
                future.result()
                return
            yield news
    finally:
        cancelled.set()
        future.cancel()
