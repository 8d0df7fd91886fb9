"""What the page's own HTTP routes have in common, and those that concern any visit."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

import gradio as gr
from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from gradio.context import LocalContext
from starlette.requests import ClientDisconnect

from inpaint.errors import InpaintError
from inpaint.ui.limits import Busy, TooLarge
from inpaint.ui.messages import NOT_UNDERSTOOD
from inpaint.ui.service import Service
from inpaint.ui.visits import Gone, Visit

STATIC = Path(__file__).parent / "static"
STATUS = {Gone: 410, TooLarge: 413, Busy: 503}


class VisitorRoute(APIRoute):
    """Asks for Gradio's login, answers errors in one line, and lets nothing be cached."""

    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if not await request.app.is_authenticated(request):
                return JSONResponse({"error": "Please reload the page and log in."}, 401)
            LocalContext.request.set(gr.Request(request))  # where ZeroGPU looks for the visitor's quota
            try:
                response = await handle(request)
            except (RequestValidationError, ClientDisconnect):
                response = JSONResponse({"error": NOT_UNDERSTOOD}, 400)
            except InpaintError as error:
                message = request.state.service.visits.without_folders(error)
                response = JSONResponse({"error": message}, STATUS.get(type(error), 400))
            response.headers.update({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
            return response

        return guarded


async def _service(request: Request) -> Service:
    return request.state.service


TheService = Annotated[Service, Depends(_service)]
# In a header, not in the address, so that no log, history or shared link gives a photo away.
Token = Annotated[str, Header(alias="X-Visit")]


async def _visit(service: TheService, token: Token) -> Visit:
    return service.visits.find(token)


TheVisit = Annotated[Visit, Depends(_visit)]


def attachment_headers(name: str) -> dict[str, str]:
    disposition = f"attachment; filename*=utf-8''{quote(name, safe='')}"
    return {"Content-Disposition": disposition, "Content-Type": "application/octet-stream"}


def attachment(path: Path) -> Response:
    """The file, read now, so that its folder can go."""
    return Response(path.read_bytes(), headers=attachment_headers(path.name))


router = APIRouter(prefix="/eraser", route_class=VisitorRoute)
open_router = APIRouter(prefix="/eraser")


@open_router.get("/health")
async def health(service: TheService) -> dict:
    return {"ready": service.is_warm}


@open_router.get("/static/{path:path}")
async def static(path: str, request: Request) -> Response:
    """Not a mount, which is not found behind a proxy that takes GRADIO_ROOT_PATH off the address."""
    response = await StaticFiles(directory=STATIC).get_response(path, request.scope)
    response.headers["Cache-Control"] = "no-cache"  # the scripts must be those of this server's version
    return response


@router.post("/hello")
async def hello(service: TheService) -> None:
    service.page_is_up.set()


@router.post("/stay")
async def stay(service: TheService, token: Token, idle_s: Annotated[float, Query(ge=0)] = 0) -> None:
    service.visits.find(token, idle_s)


@router.post("/leave")
async def leave(service: TheService, visit: TheVisit) -> None:
    service.visits.leave(visit)


@router.post("/delete")
def delete(service: TheService, visit: TheVisit) -> None:
    service.visits.close(visit)
