"""Files from visitors: within the limits, and under names that are safe on every system."""

import asyncio
import re
import shutil
from pathlib import Path

from fastapi import Request
from starlette.datastructures import UploadFile

from inpaint.errors import InpaintError
from inpaint.ui.limits import MB, Limits, TooLarge

RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
LONGEST_STEM_BYTES = 150


def announced_bytes(request: Request, limits: Limits) -> int:
    """The most that the request can bring, to reserve before reading any of it."""
    size = int(request.headers.get("content-length", limits.upload_bytes))
    if size > limits.upload_bytes:
        raise TooLarge(f"That file is over {limits.upload_bytes // MB} MB. Please choose a smaller one.")
    return size


async def receive(request: Request, folder: Path, *fields: str) -> list[Path]:
    """Saves the form's file for each of `fields`, each in a folder of that name."""
    paths = []
    async with request.form(max_files=len(fields), max_fields=len(fields)) as form:
        for name in fields:
            upload = form.get(name)
            if not isinstance(upload, UploadFile):
                raise InpaintError(f"The request has no file in its field '{name}'.")
            path = folder / name / safe_name(upload.filename or "")
            path.parent.mkdir()
            with path.open("wb") as file:
                await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
            paths.append(path)
    return paths


def safe_name(name: str) -> str:
    name = (
        re.sub(r'[\x00-\x1f\x7f\ud800-\udfff<>:"|?*]', "_", re.split(r"[/\\]", name)[-1]).strip(". ")
        or "photo"
    )
    path = Path(f"_{name}" if RESERVED_ON_WINDOWS.match(name) else name)
    return path.stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore") + path.suffix[:10]
