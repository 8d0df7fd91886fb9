"""The editor's requests. They bypass Gradio's file cache, where a file's address is its only key."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from inpaint.errors import InpaintError
from inpaint.masks import Box
from inpaint.photo import Photo, read_mask, save_mask
from inpaint.ui.edits import ORIGINAL, Edits
from inpaint.ui.jobs import Job, stream
from inpaint.ui.limits import MB, TooLarge
from inpaint.ui.marks import draw_marks, outline, shape_of
from inpaint.ui.messages import Click, Download, Marks, Picture, Removal, Version
from inpaint.ui.pictures import encode
from inpaint.ui.previews import LevelPreviews, patch
from inpaint.ui.routes import TheService, TheVisit, VisitorRoute, attachment
from inpaint.ui.uploads import announced_bytes, receive

SHARING_SIDE_PX = 1024
LOSSLESS_UP_TO_PIXELS = 400_000  # so few are shown enlarged, where JPEG's blocks would show

router = APIRouter(prefix="/eraser", route_class=VisitorRoute)


@router.post("/open")
async def open_photo(service: TheService, request: Request) -> dict:
    size_bytes = announced_bytes(request, service.limits)
    with service.visits.opening() as visit, service.visits.scratch(visit, size_bytes) as folder:
        [path] = await receive(request, folder, "file")
        photo = await service.run(service.lanes.files, visit, lambda: Photo.open(path))
        edits = Edits(photo, path.name, service.limits.history_steps)
        if edits.most_bytes + size_bytes > service.limits.memory_bytes:
            raise TooLarge(f"{path.name} needs more memory than this server has. Please use a smaller copy.")
        service.visits.reserve(visit, memory_bytes=edits.most_bytes + size_bytes)
        visit.content = edits
    height, width = photo.shape
    facts = {"width": width, "height": height, "format": photo.format, "has_alpha": "A" in photo.mode}
    return {"token": visit.token, "name": path.name} | facts


@router.post("/picture")
async def picture(service: TheService, visit: TheVisit, order: Picture) -> Response:
    def work() -> Response:
        # A look at the original is mostly a comparison, and must not displace the version being edited.
        photo = visit.holding(Edits).photo(order.version, keep=order.version != ORIGINAL)
        box = Box(*map(int, order.box)).padded(0, photo.shape)
        if box.width <= 0 or box.height <= 0:
            raise InpaintError("That part lies outside the photo.")
        image = photo.preview(box, order.long_side_px)
        content, media_type = encode(image, lossless=box.width * box.height <= LOSSLESS_UP_TO_PIXELS)
        return Response(content, media_type=media_type)

    return await service.run(service.lanes.pictures, visit, work)


@router.post("/remove")
async def remove(service: TheService, visit: TheVisit, order: Removal) -> Response:
    def job() -> Job:
        edits = visit.holding(Edits)
        photo = edits.photo(order.version, keep=False)
        marked = draw_marks(order.marks, photo.shape)
        mask, grow = marked.for_removal(order.settings.grow)
        settings = order.settings.model_copy(update={"grow": grow})
        previews = LevelPreviews()
        for level in service.workshop.levels(photo, mask, marked.protect, settings, order.seed):
            yield {} if level.name == "full" else {"level": previews.of(level)}
        after = order.version if order.instead_of is None else order.instead_of
        step = edits.add(level.picture, level.hole, made_from=order.version, after=after)
        shown = order.view and patch(level.picture, step.box, order.view)
        yield {"done": {"version": step.version, "changed": step.box, "oldest": edits.oldest, "patch": shown}}

    return stream(service, service.lanes.fill, visit, job())


@router.post("/study")
async def study(service: TheService, visit: TheVisit, order: Version) -> Response:
    """Makes the photo ready for clicks."""

    def job() -> Job:
        service.workshop.study(visit.holding(Edits).photo(order.version))
        yield {"done": {}}

    return stream(service, service.lanes.study, visit, job())


@router.post("/click")
async def click(service: TheService, visit: TheVisit, order: Click) -> Response:
    def job() -> Job:
        found = service.workshop.readings(visit.holding(Edits).photo(order.version), order)
        shapes = [shape_of(cutout) for cutout in found.cutouts]
        yield {"done": {"readings": shapes, "best": int(found.best), "is_rough": bool(found.is_rough)}}

    return stream(service, service.lanes.study if order.look_closer else service.lanes.click, visit, job())


@router.post("/find-people")
async def find_people(service: TheService, visit: TheVisit, order: Version) -> Response:
    def job() -> Job:
        people = service.workshop.find_people(visit.holding(Edits).photo(order.version))
        yield {"done": [shape_of(person) | {"stays": bool(person.is_subject)} for person in people]}

    return stream(service, service.lanes.find, visit, job())


@router.post("/find-text")
async def find_text(service: TheService, visit: TheVisit, order: Version) -> Response:
    def job() -> Job:
        found = service.workshop.find_text(visit.holding(Edits).photo(order.version))
        yield {"done": [shape_of(item) | {"stays": not item.is_overlay, "text": item.text} for item in found]}

    return stream(service, service.lanes.find, visit, job())


@router.post("/tighten")
async def tighten(service: TheService, visit: TheVisit, order: Marks) -> Response:
    def job() -> Job:
        photo = visit.holding(Edits).photo(order.version)
        rough = draw_marks(order.marks, photo.shape).mask
        yield {"done": {"rings": outline(service.workshop.tighten(photo, rough))}}

    return stream(service, service.lanes.find, visit, job())


@router.post("/download")
async def download(service: TheService, visit: TheVisit, order: Download) -> Response:
    def work() -> Response:
        edits = visit.holding(Edits)
        photo = edits.photo(order.version)
        suffix = {"original": photo.suffix, "jpeg": ".jpg", "png": ".png"}.get(order.kind)
        label = "erased"
        if suffix is None:
            photo, label = photo.resized(SHARING_SIDE_PX), f"erased-{SHARING_SIDE_PX}"
            suffix = ".png" if "A" in photo.mode else ".jpg"
        with service.visits.scratch(visit, photo.pixels.nbytes + MB) as folder:
            path = folder / f"{Path(edits.name).stem}-{label}{suffix}"
            photo.save(path)
            return attachment(path)

    return await service.run(service.lanes.files, visit, work)


@router.post("/export-mask")
async def export_mask(service: TheService, visit: TheVisit, order: Marks) -> Response:
    def work() -> Response:
        edits = visit.holding(Edits)
        mask = draw_marks(order.marks, edits.original.shape).mask
        with service.visits.scratch(visit, mask.size) as folder:
            path = folder / f"{Path(edits.name).stem}-mask.png"
            save_mask(mask, path)
            return attachment(path)

    return await service.run(service.lanes.files, visit, work)


@router.post("/import-mask")
async def import_mask(service: TheService, visit: TheVisit, request: Request) -> Response:
    photo = visit.holding(Edits).original
    with service.visits.scratch(visit, announced_bytes(request, service.limits)) as folder:
        [path] = await receive(request, folder, "file")
        rings = await service.run(service.lanes.files, visit, lambda: outline(read_mask(path, photo)))
    return JSONResponse({"rings": rings})
