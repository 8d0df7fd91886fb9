"""Builds the Gradio page and launches it."""

import json
import signal
from pathlib import Path

import gradio as gr
from gradio.utils import get_upload_folder
from starlette.middleware import Middleware

from inpaint.errors import InpaintError
from inpaint.ui import batch_routes, editor_routes, endpoint, routes
from inpaint.ui.guard import Guard
from inpaint.ui.limits import (
    MAX_CLICK_POINTS,
    MAX_GROWTH_PX,
    MAX_MARKS,
    MAX_PICTURE_SIDE_PX,
    MAX_STROKE_POINTS,
    Limits,
)
from inpaint.ui.routes import STATIC
from inpaint.ui.service import Service
from inpaint.ui.workshop import Workshop

START_SCRIPT = """
element.querySelector("#eraser").dataset.setup = JSON.stringify(%s);
import(new URL("eraser/static/js/main.js", document.baseURI));
"""
USER_NAME = "guest"
MAX_GRADIO_EVENTS = 300  # more than the lanes hold: they refuse a job first, in kinder words


def serve(
    workshop: Workshop,
    limits: Limits | None = None,
    host: str | None = None,
    port: int | None = None,
    password: str | None = None,
) -> None:
    """Runs until interrupted. Without `host` and `port`, Gradio's environment variables decide."""
    page = launch(Service(workshop, limits or Limits(), Path(get_upload_folder())), host, port, password)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that visitors' files are deleted
    page.block_thread()


def launch(
    service: Service, host: str | None = None, port: int | None = None, password: str | None = None
) -> gr.Blocks:
    """Returns once the page is being served."""
    page = build_page(service)
    routers = (routes.open_router, routes.router, editor_routes.router, batch_routes.router, endpoint.router)
    own_routes = [route for router in routers for route in router.routes]
    try:
        page.launch(
            server_name=host,
            server_port=port,
            auth=(USER_NAME, password) if password else None,
            auth_message=f"The user name is {USER_NAME}.",
            theme=gr.themes.Base(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            head=_head(),
            favicon_path=STATIC / "logo.svg",
            footer_links=[],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            state_session_capacity=MAX_GRADIO_EVENTS,
            prevent_thread_lock=True,
            app_kwargs={
                "routes": own_routes,
                "middleware": [Middleware(Guard, service=service)],
                "lifespan": service.running,
            },
        )
    except OSError as error:
        service.visits.close_all()
        raise InpaintError("That address is taken or unknown. Choose another with --port.") from error
    return page


def _head() -> str:
    """Names every file at once, which spares the browser a round trip for each level of imports."""
    styles = [f'<link rel="stylesheet" href="eraser/static/css/{file.name}">' for file in _files("css")]
    scripts = [f'<link rel="modulepreload" href="eraser/static/js/{file.name}">' for file in _files("js")]
    return "".join(styles + scripts)


def _files(kind: str) -> list[Path]:
    return sorted(STATIC.glob(f"{kind}/*.{kind}"))


def build_page(service: Service) -> gr.Blocks:
    limits = service.limits
    setup = json.loads((STATIC / "examples/examples.json").read_text(encoding="utf-8")) | {
        "settings": service.workshop.settings.model_dump(),
        "limits": {
            "uploadBytes": limits.upload_bytes,
            "batchPhotos": limits.batch_photos,
            "growth": MAX_GROWTH_PX,
            "marks": MAX_MARKS,
            "strokePoints": MAX_STROKE_POINTS,
            "clickPoints": MAX_CLICK_POINTS,
            "pictureSide": MAX_PICTURE_SIDE_PX,
        },
    }
    with gr.Blocks(
        title="Pyramid Eraser", analytics_enabled=False, fill_width=True, fill_height=True
    ) as page:
        gr.HTML(
            html_template=(STATIC / "page.html").read_text(encoding="utf-8"),
            js_on_load=START_SCRIPT % json.dumps(setup),
            apply_default_css=False,
        )
        endpoint.add_gradio_endpoint(service)
    return page.queue(max_size=MAX_GRADIO_EVENTS, api_open=False)
