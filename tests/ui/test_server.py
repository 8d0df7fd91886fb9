"""Many visitors: the endpoint, isolation, limits and clean-up, over real HTTP."""

import io
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError

from inpaint.ui.limits import MAX_MARKS, MB
from tests.ui.scenes import dot, ground, read, redness, saved, with_discs
from tests.ui.servers import wait_until

ROOT = Path(__file__).parents[2]
WHOLE = {"box": [0, 0, 400, 300], "long_side_px": 400}


@pytest.fixture
def photo(tmp_path):
    return saved(with_discs(ground(), (200, 150)), tmp_path / "in/photo.png")


@pytest.fixture
def mask(photo):
    return saved(redness(read(photo)).astype(np.uint8) * 255, photo.with_name("mask.png"))


def assert_disc_is_gone(result, photo):
    after, before = read(result), read(photo)
    assert not redness(after).any() and (after[:100] == before[:100]).all()


def test_remove_from_curl_leaves_nothing_behind(server, photo, mask, tmp_path):
    form = ["-F", f"photo=@{photo}", "-F", f"mask=@{mask}"]
    subprocess.run(["curl", "-sSf", *form, "-o", tmp_path / "out.png", f"{server.url}remove"], check=True)
    assert_disc_is_gone(tmp_path / "out.png", photo)
    assert (len(server.visits), server.files()) == (0, [])


def test_remove_from_gradio_client(server, photo, mask, tmp_path):
    client = Client(server.url, download_files=tmp_path / "client", verbose=False, analytics_enabled=False)
    result = client.predict(handle_file(photo), handle_file(mask), api_name="/remove")
    assert_disc_is_gone(result, photo)
    assert [file.name for file in server.files()] == ["photo-erased.png"]
    mask.write_bytes(b"not a picture")
    with pytest.raises(AppError, match=r"^mask\.png"):
        client.predict(handle_file(photo), handle_file(mask), api_name="/remove")
    client.close()


def test_the_endpoint_names_what_is_wrong(server, photo, tmp_path):
    empty = saved(np.zeros((300, 400), np.uint8), tmp_path / "empty.png")
    for files, words in (({"photo": photo}, "'mask'"), ({"photo": photo, "mask": empty}, "empty.png")):
        answer = server.http.post("/remove", files={k: (f.name, f.read_bytes()) for k, f in files.items()})
        assert answer.status_code == 400 and words in answer.json()["error"]
        assert str(server.visits.folder) not in answer.text
    assert (len(server.visits), server.files()) == (0, [])


def test_a_file_on_the_server_cannot_be_had_by_naming_it(server, photo, mask):
    [upload] = server.http.post(
        "/gradio_api/upload", files={"files": ("photo.png", photo.read_bytes())}
    ).json()
    for path in (photo, upload):
        assert server.http.get(f"/gradio_api/file={path}").status_code == 403
    assert server.http.get("/eraser/static/%2e%2e/page.py").status_code == 404

    def call(path):
        file = {"path": str(path), "meta": {"_type": "gradio.FileData"}}
        return server.http.post("/gradio_api/call/remove", json={"data": [file, file]})

    assert "event: error" in server.http.get(f"/gradio_api/call/remove/{call(mask).json()['event_id']}").text
    assert "no links" in call(f"{server.url}eraser/static/examples/trail.jpg").json()["error"]
    assert server.http.post("/gradio_api/process_recording").status_code == 404


def test_two_visitors_with_the_same_photo_share_nothing(server, photo):
    first, second = server.open(photo), server.open(photo)
    assert server.job("remove", first, marks=[dot(200, 150)])["done"]["version"] == 1
    assert server.post("picture", second, version=1, **WHOLE).status_code == 400
    assert server.post("picture", "a guess", version=0, **WHOLE).status_code == 410
    server.post("delete", first)
    assert server.post("download", first, version=1).status_code == 410
    assert (read(io.BytesIO(server.post("download", second).content)) == read(photo)).all()


def test_visitors_at_once_each_get_their_own_result(server, tmp_path):
    def edit(seed):
        photo = saved(with_discs(ground(seed=seed), (200, 150)), tmp_path / f"{seed}/photo.png")
        token = server.open(photo)
        version = server.job("remove", token, marks=[dot(200, 150)])["done"]["version"]
        assert_disc_is_gone(io.BytesIO(server.post("download", token, version=version).content), photo)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(edit, range(6)))


def test_a_visit_goes_after_its_grace_but_never_while_it_works(start_server, photo):
    server = start_server(leaving_grace_s=0)
    staying, leaving, working = (server.open(photo) for _ in range(3))
    server.workshop.gate.clear()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(server.job, "remove", working, marks=[dot(200, 150)])
        wait_until(lambda: server.workshop.removals)
        for token in (leaving, working):
            server.post("leave", token)
        server.visits.sweep()
        server.workshop.gate.set()
        assert "done" in job.result()
    assert [server.post("stay", token).status_code for token in (staying, leaving, working)] == [
        200,
        410,
        200,
    ]


def test_a_full_queue_is_refused_kindly_and_other_work_does_not_wait(start_server, photo, mask):
    server = start_server(workers=1, queue=1)
    token, batch = server.open(photo), server.post("batch/open").json()["token"]
    server.upload("batch/add", photo, batch)
    server.upload("batch/mask", mask, batch)
    assert server.job("batch/run", batch, index=0, method="mask")["done"]["status"] == "done"
    server.workshop.gate.clear()
    with ThreadPoolExecutor() as pool:
        pool.submit(server.job, "batch/run", batch, index=0, method="mask")
        pool.submit(server.job, "remove", token, marks=[dot(200, 150)])
        wait_until(lambda: server.workshop.removals and server.workshop.treated == 2)
        order = {"json": {"marks": [dot(200, 150)]}, "headers": {"X-Visit": token}}
        with server.http.stream("POST", "/eraser/remove", **order) as waiting:
            lines = waiting.iter_lines()
            assert '"ahead":1' in next(lines)
            assert "server is full" in server.job("remove", token, marks=[dot(200, 150)])["error"]
            assert server.job("click", token, points=[[200, 150]])["done"]["readings"]
        wait_until(lambda: len(server.service.lanes.fill) == 1)
        server.workshop.gate.set()
    assert len(server.workshop.removals) == 1, "the job whose stream was closed never ran"


def test_limits_on_bytes_memory_and_batches(start_server, photo, tmp_path):
    server = start_server(upload_bytes=MB, memory_bytes=140 * MB, batch_photos=1)
    large = saved(ground(1200, 900), tmp_path / "large.bmp")
    with suppress(httpx.TransportError):  # the refusal may come while the file is still being sent
        assert "1 MB" in server.upload("open", large).json()["error"]
    assert len(server.visits) == 0
    tokens = [server.open(photo) for _ in range(2)]
    full = server.upload("open", photo)
    assert full.status_code == 503 and "try again" in full.json()["error"]
    server.post("delete", tokens[0])
    assert server.upload("open", photo).status_code == 200

    batch = server.post("batch/open").json()["token"]
    assert [server.upload("batch/add", photo, batch).status_code for _ in range(2)] == [200, 413]
    assert len(server.files()) == 1


def test_bad_orders_are_refused_in_words(server, photo):
    token = server.open(photo)
    assert "lot of marks" in server.job("remove", token, marks=[dot(1, 1)] * (MAX_MARKS + 1))["error"]
    assert "Nothing is marked" in server.job("remove", token, marks=[dot(-500, -500)])["error"]
    assert "whole photo" in server.job("remove", token, marks=[dot(200, 150, 400)])["error"]
    assert "too far back" in server.job("remove", token, version=9, marks=[dot(9, 9)])["error"]
    for order in ({"seed": -1}, {"settings": {"engine": "other"}}, {"marks": [dot("NaN", 1)]}):
        assert "did not understand" in server.post("remove", token, **order).json()["error"]


def test_a_password_covers_every_route_but_health(start_server, photo):
    server = start_server(password="sesame")
    refused = [server.upload("open", photo), server.post("batch/open"), server.http.post("/remove")]
    refused.append(server.http.post("/gradio_api/upload"))
    assert {answer.status_code for answer in refused} == {401}
    assert server.http.get("/eraser/health").status_code == 200
    server.http.post("/login", data={"username": "guest", "password": "sesame"})
    assert server.upload("open", photo).status_code == 200


def test_gradio_client_logs_in(start_server, photo, mask, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    server = start_server(password="sesame")
    client = Client(server.url, auth=("guest", "sesame"), download_files=tmp_path, analytics_enabled=False)
    assert_disc_is_gone(client.predict(handle_file(photo), handle_file(mask), api_name="/remove"), photo)
    client.close()


def test_app_py_honours_gradios_variables_and_tidies_up_when_stopped(photo, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    variables = {
        "GRADIO_SERVER_PORT": str(port),
        "GRADIO_ROOT_PATH": "/under",
        "GRADIO_TEMP_DIR": str(tmp_path / "temp"),
    }
    command = [sys.executable, "app.py", "--quality", "fast"]
    with (
        subprocess.Popen(command, cwd=ROOT, env=os.environ | variables) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as http,
    ):

        def is_ready():
            assert process.poll() is None
            with suppress(httpx.TransportError):
                return http.post("/eraser/hello") and http.get("/eraser/health").json()["ready"]

        try:
            wait_until(is_ready)
            for prefix in ("", "/under"):  # as a proxy may or may not pass it on
                assert http.get(f"{prefix}/eraser/static/js/main.js").status_code == 200
            http.post("/gradio_api/upload", files={"files": ("photo.png", photo.read_bytes())})
            assert list((tmp_path / "temp").rglob("photo.png"))
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
    assert not list((tmp_path / "temp").rglob("photo.png"))


def test_the_page_is_built_without_importing_torch():
    script = "import sys, inpaint.cli, inpaint.ui.page; sys.exit(bool({'torch', 'numba'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
