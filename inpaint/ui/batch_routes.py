"""The batch screen's requests. Each treats one photo, so the batches of several visitors take turns."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from inpaint.batch.mask_sources import SharedMask
from inpaint.photo import Photo
from inpaint.ui.album import Album, Entry, zipped
from inpaint.ui.jobs import Job, News, stream
from inpaint.ui.limits import MB, TooLarge
from inpaint.ui.messages import BatchDownload, BatchPicture, BatchRun
from inpaint.ui.pictures import data_url, encode
from inpaint.ui.routes import TheService, TheVisit, VisitorRoute, attachment_headers
from inpaint.ui.uploads import announced_bytes, receive

THUMBNAIL_PX = 400
ENLARGED_PX = 1600
WATERMARK_BYTES = 100 * MB  # the most that an estimated mark takes

router = APIRouter(prefix="/eraser/batch", route_class=VisitorRoute)


@router.post("/open")
async def open_batch(service: TheService) -> dict:
    with service.visits.opening() as visit:
        visit.content = Album()
    return {"token": visit.token}


@router.post("/add")
async def add(service: TheService, visit: TheVisit, request: Request) -> dict:
    album, limits = visit.holding(Album), service.limits
    size_bytes = announced_bytes(request, limits)

    def look(path: Path) -> tuple[int, str]:
        photo = Photo.open(path)
        return photo.pixels.nbytes, _thumbnail(photo)

    with service.visits.scratch(visit, size_bytes) as folder:
        [path] = await receive(request, folder, "file")
        pixel_bytes, thumbnail = await service.run(service.lanes.files, visit, lambda: look(path))
        if len(album.entries) >= limits.batch_photos or album.source_bytes + size_bytes > limits.batch_bytes:
            raise TooLarge(
                f"One batch takes up to {limits.batch_photos} photos and {limits.batch_bytes // MB} MB. "
                f"Put {path.name} in the next one."
            )
        album.entries.append(Entry(service.visits.keep(visit, path), pixel_bytes))
        album.source_bytes += size_bytes
    return {"index": len(album.entries) - 1, "thumbnail": thumbnail}


@router.post("/mask")
async def set_mask(service: TheService, visit: TheVisit, request: Request) -> dict:
    album = visit.holding(Album)

    def look(path: Path) -> str:
        return _thumbnail(Photo.from_array(SharedMask(path, True).as_drawn.view("uint8") * 255))

    with service.visits.scratch(visit, announced_bytes(request, service.limits)) as folder:
        [path] = await receive(request, folder, "file")
        picture = await service.run(service.lanes.files, visit, lambda: look(path))
        album.mask = service.visits.keep(visit, path, instead_of=album.mask)
    return {"picture": picture}


@router.post("/watermark")
async def find_watermark(service: TheService, visit: TheVisit) -> Response:
    def job() -> Job:
        from inpaint.selection.watermark import WatermarkSearch

        album = visit.holding(Album)
        service.visits.reserve(visit, memory_bytes=WATERMARK_BYTES - visit.memory_bytes)
        search = WatermarkSearch([entry.source for entry in album.entries])
        for share in search.steps():
            yield {"share": share}
        album.watermark = search.mark
        yield {"done": {"picture": data_url(search.mark.picture()), "caption": search.mark.describe()}}

    return stream(service, service.lanes.batch, visit, job())


@router.post("/run")
async def run(service: TheService, visit: TheVisit, order: BatchRun) -> Response:
    def job() -> Job:
        album = visit.holding(Album)
        entry, recipe = album.entry(order.index), album.recipe(order)
        with service.visits.scratch(visit, entry.pixel_bytes + MB) as folder:
            outcome = service.workshop.treat(entry.source, folder, recipe, order.settings)
            news: News = {
                "status": outcome.status,
                "notes": list(map(service.visits.without_folders, outcome.notes)),
            }
            yield {}  # the last moment to cancel
            if outcome.status != "failed":
                entry.result = service.visits.keep(visit, outcome.target, instead_of=entry.result)
                news["thumbnail"] = _thumbnail(Photo.open(entry.result))
        yield {"done": news}

    return stream(service, service.lanes.batch, visit, job())


@router.post("/picture")
async def picture(service: TheService, visit: TheVisit, order: BatchPicture) -> Response:
    def work() -> Response:
        album = visit.holding(Album)
        path = album.result(order.index) if order.side == "after" else album.entry(order.index).source
        content, media_type = encode(Photo.open(path).preview(long_side_px=ENLARGED_PX))
        return Response(content, media_type=media_type)

    return await service.run(service.lanes.files, visit, work)


@router.post("/zip")
async def download(visit: TheVisit, order: BatchDownload) -> Response:
    files = [visit.holding(Album).result(index) for index in sorted(set(order.indices))]
    return StreamingResponse(zipped(files), headers=attachment_headers("erased.zip"))


def _thumbnail(photo: Photo) -> str:
    return data_url(photo.preview(long_side_px=THUMBNAIL_PX))
