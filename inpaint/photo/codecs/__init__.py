"""One module a format, each with `read(file) -> Stored` and `write(stored, file)`.

A module also says what its format holds: `MODES`, whether more than 8 bits (`DEEP`), and whether a
colour space by number (`HAS_CICP`). `read` checks the size before it decodes.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from inpaint.photo.metadata import Metadata


@dataclass(frozen=True, eq=False)
class Stored:
    pixels: np.ndarray  # H x W x C, lying as in the file: `metadata.orientation` says how
    mode: str
    metadata: Metadata
    encoding: Any = None  # the module's own note of how the file was compressed; None for a new file


def codec(format: str) -> ModuleType:
    return import_module(f"inpaint.photo.codecs.{format}")
