"""`/remove`: a photo and a mask in, a file out, for curl and for `gradio_client`."""

from dataclasses import dataclass
from pathlib import Path

import gradio as gr
from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from inpaint.errors import InpaintError
from inpaint.photo import Photo, read_mask
from inpaint.ui.limits import MB
from inpaint.ui.routes import TheService, VisitorRoute, attachment
from inpaint.ui.service import Service
from inpaint.ui.uploads import announced_bytes, receive
from inpaint.ui.visits import Gone, Visit

router = APIRouter(route_class=VisitorRoute)


@dataclass(frozen=True)
class Parcel:
    """A file on its way to or from `gradio_client`."""

    path: Path
    is_result: bool


@router.post("/remove")
async def remove_in_one_request(service: TheService, request: Request) -> Response:
    with service.visits.opening() as visit:
        service.visits.reserve(visit, disk_bytes=announced_bytes(request, service.limits))
        photo, mask = await receive(request, visit.folder, "photo", "mask")
        response = await service.run(
            service.lanes.fill, visit, lambda: attachment(_remove(service, visit, photo, mask))
        )
    service.visits.close(visit)
    return response


def add_gradio_endpoint(service: Service) -> None:
    async def remove(photo: gr.FileData, mask: gr.FileData) -> gr.FileData:
        """Removes from `photo` what is white in `mask`. Returns a file of the same format and size."""
        uploads = []
        try:
            for file in (photo, mask):
                uploads.append(_find(service, gr.FileData.model_validate(file).path, is_result=False))
            photo_path, mask_path = (upload.holding(Parcel).path for upload in uploads)
            with service.visits.opening() as visit:
                path = await service.run(
                    service.lanes.fill, visit, lambda: _remove(service, visit, photo_path, mask_path)
                )
                visit.content = Parcel(path, is_result=True)
                service.visits.leave(visit)
        except InpaintError as error:
            raise gr.Error(service.visits.without_folders(error), print_exception=False) from None
        finally:
            for upload in uploads:
                service.visits.close(upload)
        return gr.FileData(path=str(path), orig_name=path.name)

    gr.api(remove, api_name="remove", concurrency_limit=None)


# These two stand in for Gradio's own routes, which file uploads under their content's hash, keep
# them without bound, and serve any of them to whoever names it.


@router.post("/gradio_api/upload")
async def upload(service: TheService, request: Request) -> list[str]:
    with service.visits.opening() as visit:
        service.visits.reserve(visit, disk_bytes=announced_bytes(request, service.limits))
        [path] = await receive(request, visit.folder, "files")
        visit.content = Parcel(path, is_result=False)
    return [str(path)]


@router.api_route("/gradio_api/file={path:path}", methods=["GET", "HEAD"])
@router.get("/gradio_api/file/{path:path}")
async def result(service: TheService, path: str) -> Response:
    try:
        visit = _find(service, path, is_result=True)
    except Gone:
        return Response("There is no such result.", 403)
    service.visits.leave(visit)
    return FileResponse(path, filename=Path(path).name, media_type="application/octet-stream")


def _find(service: Service, path: str, is_result: bool) -> Visit:
    """The visit whose parcel lies at `path`: its token is one of the path's folders."""
    visit = service.visits.find(Path(path).parent.parent.name)
    if visit.content != Parcel(Path(path), is_result):
        raise Gone
    return visit


def _remove(service: Service, visit: Visit, photo_path: Path, mask_path: Path) -> Path:
    photo = Photo.open(photo_path)
    mask = read_mask(mask_path, photo)
    service.visits.reserve(visit, disk_bytes=photo.pixels.nbytes + MB)
    path = visit.new_folder() / f"{photo_path.stem}-erased{photo.suffix}"
    service.workshop.remove(photo, mask).save(path)
    return path
