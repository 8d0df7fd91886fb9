"""Writing files without losing any."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inpaint.errors import InpaintError


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yields a draft path beside `path`, which replaces `path` once the block has succeeded."""
    draft = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InpaintError(f"{path} cannot be written: {error.strerror or error}.") from error


def check_empty(folder: Path) -> None:
    """For a folder that is about to be filled with files of fixed names."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InpaintError(f"{folder} is in use, and something in it could be lost. Name a new folder.")
