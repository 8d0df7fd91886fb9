"""What the page may ask for. Anything else is refused before any work is done."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from inpaint.choices import ENGINES, QUALITIES
from inpaint.ui.limits import MAX_CLICK_POINTS, MAX_GROWTH_PX, MAX_PICTURE_SIDE_PX
from inpaint.ui.marks import Coordinate, Mark, Point

NOT_UNDERSTOOD = "The server did not understand that request. Reload the page and try again."

Edges = tuple[Coordinate, Coordinate, Coordinate, Coordinate]  # left, top, right, bottom


def one_of(choices: tuple[str, ...]) -> AfterValidator:
    return AfterValidator(lambda value: choices[choices.index(value)])


class Settings(BaseModel):
    """None stands for the server's own choice."""

    engine: Annotated[str, one_of(ENGINES)] | None = None
    quality: Annotated[str, one_of(QUALITIES)] | None = None
    grow: int | None = Field(default=None, ge=0, le=MAX_GROWTH_PX)


class Version(BaseModel):
    version: int = 0


class Marks(Version):
    marks: list[Mark] = []


class View(BaseModel):
    box: Edges
    scale: float = Field(gt=0, le=1000)  # the screen's pixels for each of the photo's


class Removal(Marks):
    view: View | None = None
    settings: Settings = Settings()
    seed: int = Field(default=0, ge=0, lt=2**31)
    instead_of: int | None = None  # the version whose removal is being tried again


class Picture(Version):
    box: Edges
    long_side_px: int = Field(ge=1, le=MAX_PICTURE_SIDE_PX)


class Click(Version):
    points: list[Point] = Field(default=[], max_length=MAX_CLICK_POINTS)
    exclude: list[Point] = Field(default=[], max_length=MAX_CLICK_POINTS)
    box: Edges | None = None
    look_closer: bool = False


class Download(Version):
    kind: Literal["original", "jpeg", "png", "share"] = "original"


class BatchPhoto(BaseModel):
    index: int = Field(ge=0)


class BatchRun(BatchPhoto):
    method: Literal["mask", "people", "text", "watermark"]
    settings: Settings = Settings()


class BatchPicture(BatchPhoto):
    side: Literal["before", "after"]


class BatchDownload(BaseModel):
    indices: list[int] = Field(min_length=1)
