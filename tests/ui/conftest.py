import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from inpaint import Remover
from tests.ui.servers import Server
from tests.ui.visitors import Visitor

PATIENCE_MS = 120_000  # a first run compiles kernels and downloads models
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def page_remover():
    remover = Remover(quality="fast", device="cpu")
    remover.warm_up()
    return remover


@pytest.fixture(scope="session")
def shared_server(page_remover, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADIO_TEMP_DIR", str(folder))  # Gradio hands out no file from elsewhere
        server = Server(page_remover, folder)
        yield server
    server.stop()


@pytest.fixture
def server(shared_server):
    yield shared_server
    shared_server.reset()


@pytest.fixture
def start_server(page_remover, tmp_path):
    """For a test that needs limits, a password or a restart of its own."""
    servers = []

    def start(**options):
        servers.append(Server(page_remover, tmp_path / "server", **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page as a new visitor. A script error, or a request to another host, fails the test."""
    visitors = []

    def open_page(server, **options):
        context = browser.new_context(**{"viewport": {"width": 1000, "height": 700}} | options)
        context.set_default_timeout(PATIENCE_MS)
        visitors.append(Visitor(context.new_page(), server.url, tmp_path))
        return visitors[-1]

    yield open_page
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []


@pytest.fixture
def visitor(visit, server):
    return visit(server)
