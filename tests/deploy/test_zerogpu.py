"""The real `spaces` package forks and pickles; only the service that lends out GPUs is a mock."""

import json
import os
import signal
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.deploy.processes import DOT, browser, download, is_plain_grey, open_photo, remove, server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="ZeroGPU runs on Linux")

TOKEN = "e30.e30.e30"  # an empty JSON Web Token


class Lender(BaseHTTPRequestHandler):
    def do_POST(self):
        address, lender = urlsplit(self.path), self.server
        query, status = dict(parse_qsl(address.query)), 200
        lender.calls.append((address.path, query))
        answer = {"idle": lender.mood == "idle", "nvidiaIndex": 0, "nvidiaUUID": "a", "allowToken": "b"}
        if address.path == "/schedule" and lender.mood == "quota spent":
            status, answer = 429, {"left": 0, "wait": 3600}
        if address.path == "/allow" and lender.mood == "time is up":
            os.kill(int(query["pid"]), signal.SIGKILL)
            return
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("space")
    with ThreadingHTTPServer(("127.0.0.1", 0), Lender) as lender:
        lender.calls, lender.mood = [], "fresh"
        threading.Thread(target=lender.serve_forever, daemon=True).start()
        (folder / "cgroup").write_text("0::/\n")
        environment = {
            "SPACES_ZERO_GPU": "true",
            "SPACES_ZERO_DEVICE_API_URL": f"http://127.0.0.1:{lender.server_port}",
            "ZEROGPU_OFFLOAD_DIR": str(folder / "tensors"),
            "ZEROGPU_PROC_SELF_CGROUP_PATH": str(folder / "cgroup"),
            "ZEROGPU_MMAP_AUTOPRUNE_PATTERN": str(folder / "nothing"),  # it would delete cached models
            "OMP_NUM_THREADS": "2",  # a thread pool from before the fork is the known hazard
        }
        with server(["-m", "tests.deploy.gpuless_space"], folder, environment) as (app, port):
            assert lender.calls == [("/startup-report", {})]
            yield lender, app, port
        lender.shutdown()


@pytest.fixture
def lender(space):
    space[0].calls.clear()
    space[0].mood = "fresh"
    return space[0]


@pytest.fixture
def visitor(space):
    with browser(space[2]) as client:
        client.headers["X-IP-Token"] = TOKEN
        open_photo(client)
        yield client


def test_a_removal_enters_one_forked_worker_on_the_visitors_quota(space, lender, visitor):
    news = remove(visitor)
    assert news[0]["level"]["name"] == "64"
    assert is_plain_grey(download(visitor, news))
    (first, schedule), (second, allow), (third, release) = lender.calls
    assert (first, second, third) == ("/schedule", "/allow", "/release")
    assert schedule["token"] == TOKEN
    assert int(schedule["durationSeconds"]) <= 20
    assert f"PPid:\t{space[1].pid}\n" in Path(f"/proc/{allow['pid']}/status").read_text()
    assert release["fail"] == "false"


def test_a_worker_serves_again_with_other_settings(lender, visitor):
    remove(visitor)
    lender.mood = "idle"
    assert is_plain_grey(download(visitor, remove(visitor, DOT | {"settings": {"quality": "fast"}})))
    assert [path for path, _ in lender.calls].count("/allow") == 1


@pytest.mark.parametrize("mood", ["quota spent", "time is up"])
def test_without_a_gpu_the_cpu_gives_the_same(lender, visitor, mood):
    on_gpu = remove(visitor)
    expected = download(visitor, on_gpu)
    lender.mood = mood
    on_cpu = remove(visitor)
    assert on_cpu[:-1] == on_gpu[:-1]
    assert download(visitor, on_cpu) == expected


def test_bad_input_keeps_its_message_and_costs_no_quota(lender, visitor):
    everything = {"marks": [{"effect": "remove", "points": [[100, 75]], "radius": 500}]}
    assert "whole photo" in remove(visitor, everything)[-1]["error"]
    assert lender.calls == []


def test_a_worker_keeps_no_connection_open(space, lender, visitor):
    with socket.create_connection(("127.0.0.1", space[2]), timeout=30) as connection:
        connection.sendall(b"GET /eraser/health HTTP/1.1\r\nHost: a\r\nConnection: close\r\n")
        remove(visitor)
        connection.sendall(b"\r\n")
        assert b'"ready":true' in connection.makefile("rb").read()  # to the end, which must come
