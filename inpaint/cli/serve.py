"""`inpaint serve`: the web page."""

import argparse
import os

from inpaint.cli.options import add_model_options, build_remover
from inpaint.errors import InpaintError
from inpaint.ui.limits import GB, MB, Limits


def add_to(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser(
        "serve",
        help="open the editor as a web page",
        description="Serve the editor and the /remove endpoint. "
        "To ask visitors for a password, set INPAINT_PASSWORD.",
    )
    parser.add_argument("--host", help="default: GRADIO_SERVER_NAME, or 127.0.0.1 (this machine only)")
    parser.add_argument("--port", type=int, help="default: GRADIO_SERVER_PORT, or the first free from 7860")
    group = parser.add_argument_group("limits")
    for name, default, text in (
        ("--workers", Limits.workers, "removals that run at the same time"),
        ("--queue", Limits.queue, "jobs of one kind that may wait"),
        ("--upload-mb", Limits.upload_bytes // MB, "size of one upload"),
        ("--memory-gb", Limits.memory_bytes // GB, "memory for all visitors' photos"),
        ("--disk-gb", Limits.disk_bytes // GB, "disk for all visitors' files"),
    ):
        group.add_argument(name, type=int, default=default, metavar="N", help=f"{text} (default: {default})")
    add_model_options(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if min(options.workers, options.queue, options.upload_mb, options.memory_gb, options.disk_gb) < 1:
        raise InpaintError("Each limit must be 1 or more.")
    limits = Limits(
        workers=options.workers,
        queue=options.queue,
        upload_bytes=options.upload_mb * MB,
        memory_bytes=options.memory_gb * GB,
        disk_bytes=options.disk_gb * GB,
    )
    from inpaint.ui.messages import Settings
    from inpaint.ui.page import serve
    from inpaint.ui.workshop import Workshop

    workshop = Workshop(
        lambda: build_remover(options), Settings(engine=options.engine, quality=options.quality)
    )
    serve(workshop, limits, options.host, options.port, os.environ.get("INPAINT_PASSWORD"))
    return 0
