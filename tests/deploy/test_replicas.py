"""Two servers behind nginx, with the configuration in deploy/."""

import shutil
from contextlib import ExitStack

import gradio_client
import numpy as np
import pytest
from PIL import Image

from tests.deploy.processes import (
    ROOT,
    browser,
    dotted_photo,
    download,
    free_port,
    is_plain_grey,
    open_photo,
    process,
    remove,
    server,
    wait_until_ready,
)

pytestmark = pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")

MAIN = """daemon off; master_process off; pid nginx.pid; events {}
http { access_log off; %s include site.conf; }"""
TEMPORARY = " ".join(
    f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
)


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    """The proxy's, and the replicas'."""
    folder, front = tmp_path_factory.mktemp("nginx"), free_port()
    with ExitStack() as stack:
        arguments = ["-m", "inpaint", "serve", "--quality", "fast"]
        replicas = [stack.enter_context(server(arguments, folder / name))[1] for name in "ab"]
        site = (ROOT / "deploy/nginx.conf").read_text()
        for usual, port in zip((8080, 7861, 7862), (front, *replicas), strict=True):
            site = site.replace(f":{usual};", f":{port};")
        (folder / "site.conf").write_text(site)
        (folder / "nginx.conf").write_text(MAIN % TEMPORARY)
        nginx = stack.enter_context(process(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]))
        wait_until_ready(nginx, front)
        yield front, replicas


def test_visitors_spread_over_the_replicas_and_each_stays_with_one(ports):
    front, replicas = ports
    homes = []
    while len(homes) < 4 or (len(set(homes)) < 2 and len(homes) < 40):
        with browser(front) as client:
            open_photo(client)
            assert is_plain_grey(download(client, remove(client)))
            answers = [client.post(f"http://127.0.0.1:{port}/eraser/stay").status_code for port in replicas]
        assert sorted(answers) == [200, 410]
        homes.append(answers.index(200))
    assert set(homes) == {0, 1}


def test_the_page_names_the_proxys_address(ports):
    with browser(ports[0]) as client:
        assert client.get("/config").json()["root"] == f"http://127.0.0.1:{ports[0]}"


def test_gradio_client_stays_with_one_replica(ports, tmp_path):
    (tmp_path / "photo.png").write_bytes(dotted_photo())
    Image.fromarray(np.pad(np.ones((30, 30), bool), ((60, 60), (85, 85)))).save(tmp_path / "mask.png")
    files = [gradio_client.handle_file(tmp_path / name) for name in ("photo.png", "mask.png")]
    for _ in range(4):
        address = f"http://127.0.0.1:{ports[0]}"
        client = gradio_client.Client(address, download_files=tmp_path, analytics_enabled=False)
        assert is_plain_grey((tmp_path / client.predict(*files, api_name="/remove")).read_bytes())
        client.close()
