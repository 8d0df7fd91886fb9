"""Servers that a benchmark starts on loopback, and ends again."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

OUR_APP = [str(Path(__file__).parent.parent / "app.py")]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def has_its_models(port: int) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/eraser/health", trust_env=False).json()["ready"]
    return False


@contextmanager
def running_server(
    app: list[str], is_up: Callable[[int], bool] = has_its_models
) -> Iterator[tuple[str, int]]:
    """The address and process id of a Gradio app, once it `is_up`. `app` is Python's arguments."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    variables = os.environ | {
        "GRADIO_SERVER_NAME": "127.0.0.1",
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_ANALYTICS_ENABLED": "False",
    }
    deadline = time.monotonic() + 600
    with subprocess.Popen([sys.executable, *app], env=variables, stdout=subprocess.DEVNULL) as server:
        try:
            while not is_up(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise SystemExit("The server did not come up.")
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()
