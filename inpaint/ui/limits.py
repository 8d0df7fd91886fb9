"""What one server takes on. docs/page.md lists these figures for its users."""

from dataclasses import dataclass

from inpaint.errors import InpaintError

MB = 1_000_000
GB = 1_000 * MB

MAX_MARKS = 2_000
MAX_STROKE_POINTS = 20_000
MAX_OUTLINE_POINTS = 500_000
MAX_OUTLINE_LENGTH_PX = 10_000_000
MAX_COATS = 3_000  # the area that the dabs of all strokes paint, in photos
MAX_CLICK_POINTS = 30
MAX_GROWTH_PX = 200
MAX_MESSAGE_BYTES = 12 * MB
MAX_PICTURE_SIDE_PX = 4096


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 200 * MB
    batch_photos: int = 100
    batch_bytes: int = 1 * GB
    history_steps: int = 30
    visits: int = 500
    memory_bytes: int = 4 * GB  # for the photos of all visitors; models and running jobs come on top
    disk_bytes: int = 10 * GB
    workers: int = 2  # removals that run at the same time
    queue: int = 40  # jobs of one kind that may wait
    grace_s: float = 30 * 60  # after the last sign of life: a phone may only be asleep
    leaving_grace_s: float = 2 * 60  # after the page closed: it may only be reloading


class Busy(InpaintError):
    def __init__(self) -> None:
        super().__init__("The server is full right now. Nothing is lost: please try again in a minute.")


class TooLarge(InpaintError):
    pass
