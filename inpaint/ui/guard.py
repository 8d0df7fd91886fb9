"""Checks on every request, before Gradio or a route reads it."""

import json
import re
from contextlib import suppress

from gradio_client.utils import is_file_obj, is_http_url_like, traverse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inpaint.ui.limits import MAX_MESSAGE_BYTES, MB
from inpaint.ui.service import Service

UPLOADS = re.compile(r"/eraser/(open|import-mask|batch/add|batch/mask)|/gradio_api/upload|/remove")
# Gradio has more routes, and some of them store what they are sent.
MESSAGES = re.compile(r"/eraser/.*|/login/?|/gradio_api/(queue/join|call/.*|cancel|reset/?)")


class Guard:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self.app = app
        self.service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope.setdefault("state", {})["service"] = self.service
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        request = Request(scope)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        is_upload = UPLOADS.fullmatch(path)
        if not (is_upload or MESSAGES.fullmatch(path)):
            return await JSONResponse({"error": "There is no such address."}, 404)(scope, receive, send)
        limit_bytes = self.service.limits.upload_bytes if is_upload else MAX_MESSAGE_BYTES
        if int(request.headers.get("content-length", 0)) > limit_bytes:
            refusal = f"That is more than {limit_bytes // MB} MB. Please send something smaller."
            return await JSONResponse({"error": refusal}, 413)(scope, receive, send)
        app = self._refusing_links if path.startswith("/gradio_api/") and not is_upload else self.app
        await RequestBodyLimitMiddleware(app, limit_bytes)(scope, receive, send)

    async def _refusing_links(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Gradio would download a file that is given as a link, whatever its size."""
        body = await Request(scope, receive).body()
        files: list[dict] = []
        with suppress(ValueError):  # Gradio refuses what is not JSON
            traverse(json.loads(body), files.append, is_file_obj)
        if any(is_http_url_like(file["path"]) for file in files):
            refusal = "This server fetches no links. Upload the file itself."
            return await JSONResponse({"error": refusal}, 400)(scope, receive, send)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await self.app(scope, replay, send)
