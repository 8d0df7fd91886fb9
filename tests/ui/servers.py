"""A real server on loopback, with a workshop that a test can hold up or break."""

import json
import threading
import time

import httpx

from inpaint.ui.limits import Limits
from inpaint.ui.messages import Settings
from inpaint.ui.page import launch
from inpaint.ui.service import Service
from inpaint.ui.workshop import Workshop


class WatchedWorkshop(Workshop):
    def __init__(self, remover):
        super().__init__(lambda: remover, Settings(engine="pyramid", quality="fast"))
        self.gate = threading.Event()  # while it is shut, slow work waits
        self.reset()

    def reset(self):
        self.gate.set()
        self.failure = None
        self.segments = False  # most tests never click, and need not pay for an embedding
        self.removals = []
        self.studies = 0
        self.treated = 0

    def warm_up(self):
        pass

    def levels(self, photo, mask, protect, settings, seed):
        self.removals.append(settings)
        for level in super().levels(photo, mask, protect, settings, seed):
            yield level
            self._pass_gate()

    def treat(self, *job):
        self.treated += 1
        if self.treated > 1:
            self._pass_gate()
        return super().treat(*job)

    def study(self, photo):
        self.studies += 1
        if self.segments:
            self._pass_gate()
            super().study(photo)

    def _pass_gate(self):
        self.gate.wait()
        if self.failure:
            raise self.failure


class Server:
    def __init__(self, remover, folder, port=None, password=None, **limits):
        self.workshop = WatchedWorkshop(remover)
        self.service = Service(self.workshop, Limits(**limits), folder)
        self.visits = self.service.visits
        self.blocks = launch(self.service, "127.0.0.1", port, password)
        self.url = self.blocks.local_url
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def reset(self):
        self.workshop.reset()
        for folder in self.visits.folder.iterdir():
            self.post("delete", folder.name)

    def stop(self):
        self.workshop.gate.set()
        self.http.close()
        self.blocks.close(verbose=False)

    def files(self):
        return [path for path in self.visits.folder.parent.rglob("*") if path.is_file()]

    def post(self, route, token="", **order):
        return self.http.post(f"/eraser/{route}", json=order, headers={"X-Visit": token})

    def upload(self, route, path, token=""):
        files = {"file": (path.name, path.read_bytes())}
        return self.http.post(f"/eraser/{route}", files=files, headers={"X-Visit": token})

    def open(self, path):
        return self.upload("open", path).json()["token"]

    def job(self, route, token, **order):
        """The last news of a job."""
        return json.loads(self.post(route, token, **order).text.strip().rsplit("data: ", 1)[-1])


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
