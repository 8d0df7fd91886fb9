"""Hugging Face's ZeroGPU, which lends a GPU to a forked worker for one call at a time.

Single removals go there. Selecting and batches stay on the CPU, since a visitor's daily quota is short,
and so does any removal for which no GPU is to be had.
"""

import logging
import threading
from collections import deque
from collections.abc import Iterator
from itertools import islice, product

import cv2
import gradio as gr
import numpy as np
import spaces
from gradio.context import LocalContext

from inpaint.choices import ENGINES, QUALITIES
from inpaint.photo import Photo
from inpaint.remover import Level, Remover
from inpaint.ui.messages import Settings
from inpaint.ui.workshop import Workshop

BASE_SECONDS = 10
PIXELS_PER_SECOND = 3_000_000

log = logging.getLogger(__name__)


class ZeroGpuWorkshop(Workshop):
    """Build it in the main thread, before the page is launched: only models placed by then reach the GPU."""

    def __init__(self, lent_device: str = "cuda") -> None:
        cv2.setNumThreads(0)  # a fork would inherit OpenCV's pool without its threads
        on_cpu, on_gpu = Remover(device="cpu"), Remover(device=lent_device)
        super().__init__(lambda: on_cpu, Settings(engine=on_cpu.engine, quality=on_cpu.quality))
        # The CPU's too: at launch, ZeroGPU deletes the downloads that it has packed for the GPU.
        for remover, engine, quality in product((on_cpu, on_gpu), ENGINES, QUALITIES):
            _load(remover.with_settings(quality, engine))
        self._warming, self._is_warm = threading.Lock(), False

        # The worker inherits the models; only the arguments and the levels are pickled.
        @spaces.GPU(duration=_seconds_for)
        def fill(
            photo: Photo, mask: np.ndarray, protect: np.ndarray | None, settings: Settings, seed: int
        ) -> Iterator[Level]:
            remover = on_gpu.with_settings(settings.quality, settings.engine)
            yield from remover.levels(photo, mask, grow=settings.grow, seed=seed, protect=protect)

        self._fill_on_gpu = fill

    def warm_up(self) -> None:
        """Compiles the kernels in this process, so that no worker does so on a visitor's quota."""
        with self._warming:
            if not self._is_warm:
                super().warm_up()
                self._is_warm = True

    def levels(
        self, photo: Photo, mask: np.ndarray, protect: np.ndarray | None, settings: Settings, seed: int
    ) -> Iterator[Level]:
        # This checks the input and computes nothing yet. From a worker, an error would lose its message.
        on_cpu = super().levels(photo, mask, protect, settings, seed)
        self.warm_up()
        _name_the_server()
        shown = 0
        try:
            for level in self._fill_on_gpu(photo, mask, protect, settings, seed):
                yield level
                shown += 1
        except gr.Error as error:  # the quota is spent, no GPU is free, or the time ran out
            log.warning("Filling on the CPU: %s", error)
            yield from islice(on_cpu, shown, None)

    def remove(self, photo: Photo, mask: np.ndarray) -> Photo:
        return deque(self.levels(photo, mask, None, self.settings, seed=0), maxlen=1)[0].picture


def _load(remover: Remover) -> None:
    """Asking for levels loads the models. None is taken, so nothing runs."""
    remover.levels(Photo.from_array(np.zeros((2, 2), np.uint8)), np.eye(2, dtype=bool), grow=0)


def _seconds_for(photo: Photo, *_: object) -> int:
    return BASE_SECONDS + photo.shape[0] * photo.shape[1] // PIXELS_PER_SECOND


def _name_the_server() -> None:
    """A worker closes its copies of the server's sockets only if it knows the server, as in a Gradio event.

    Left open, they make a connection that the server has closed seem alive, and its next request hang.
    """
    request = LocalContext.request.get(None)
    if request and not LocalContext.blocks.get(None):
        LocalContext.blocks.set(request.app.get_blocks())
