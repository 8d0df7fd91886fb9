"""Servers as processes of their own on loopback, and a visitor to try them with."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import httpx
import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
GREY = 120
DOT = {"marks": [{"effect": "remove", "points": [[100, 75]], "radius": 20}]}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def health_check(port):
    command = [sys.executable, ROOT / "deploy/is_ready.py"]
    return subprocess.run(command, env=os.environ | {"GRADIO_SERVER_PORT": str(port)}, capture_output=True)


@contextmanager
def process(command, **options):
    with subprocess.Popen(command, **options) as started:
        try:
            yield started
        finally:
            started.terminate()


@contextmanager
def server(arguments, folder, environment=None):
    """Yields the process and its port."""
    port = free_port()
    settings = {
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_TEMP_DIR": str(folder),
    }
    with process(
        [sys.executable, *arguments], cwd=ROOT, env=os.environ | settings | (environment or {})
    ) as app:
        wait_until_ready(app, port)
        yield app, port


def wait_until_ready(started, port):
    deadline = time.monotonic() + 600
    while health_check(port).returncode:
        assert started.poll() is None
        assert time.monotonic() < deadline
        time.sleep(1)


def browser(port):
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)


def dotted_photo():
    pixels = np.full((150, 200, 3), GREY, np.uint8)
    pixels[65:85, 90:110] = 255, 0, 0
    Image.fromarray(pixels).save(file := BytesIO(), "PNG")
    return file.getvalue()


def open_photo(client):
    opened = client.post("/eraser/open", files={"file": ("a.png", dotted_photo())}).raise_for_status()
    client.headers["X-Visit"] = opened.json()["token"]


def remove(client, order=DOT):
    """The news of the job, less its place in the line."""
    lines = client.post("/eraser/remove", json=order).raise_for_status().text.split("\n\n")[:-1]
    return [news for line in lines if "hold_up" not in (news := json.loads(line.removeprefix("data: ")))]


def download(client, news):
    return client.post("/eraser/download", json={"version": news[-1]["done"]["version"]}).content


def is_plain_grey(png):
    return np.abs(np.array(Image.open(BytesIO(png)), int) - GREY).max() <= 3
