"""Writing a file whole or not at all."""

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
