"""What the user pointed at, checked against the photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from inpaint.errors import InpaintError
from inpaint.masks import Box

Point = tuple[float, float]  # x, y in the upright photo

MAX_POINTS = 64


@dataclass(frozen=True)
class Prompt:
    points: tuple[Point, ...] = ()
    exclude: tuple[Point, ...] = ()
    box: Box | None = None

    @classmethod
    def checked(
        cls,
        shape: tuple[int, int],
        points: Sequence[Point],
        exclude: Sequence[Point],
        box: Sequence[float] | None,
    ) -> "Prompt":
        prompt = cls(
            checked_points(points, shape),
            checked_points(exclude, shape),
            None if box is None else _checked_box(box, shape),
        )
        if not prompt.points and not prompt.box:
            raise InpaintError("There is nothing to select. Give a point on the object, or a box around it.")
        if len(prompt.points) + len(prompt.exclude) > MAX_POINTS:
            raise InpaintError(f"One selection takes at most {MAX_POINTS} points. Use fewer, or the brush.")
        if both := set(prompt.points) & set(prompt.exclude):
            x, y = both.pop()
            raise InpaintError(f"The point {x},{y} is both selected and excluded. Drop one of the two.")
        return prompt


def checked_points(points: Sequence[Point], shape: tuple[int, int]) -> tuple[Point, ...]:
    """As whole pixels."""
    height, width = shape
    places = _numbers(points, (-1, 2), "Points are a list of x, y pairs in pixels, such as [(120, 80)].")
    for x, y in places:
        if not (0 <= x < width and 0 <= y < height):
            raise InpaintError(
                f"The point {x:g},{y:g} is outside the photo, which is {width} wide and {height} high. "
                "Count x,y in pixels from the top left corner."
            )
    return tuple((int(x), int(y)) for x, y in places)


def _checked_box(edges: Sequence[float], shape: tuple[int, int]) -> Box:
    """A box may be dragged from any corner, and past the photo's edge."""
    numbers = _numbers(edges, (4,), "A box is four numbers in pixels: left, top, right, bottom.")
    (left, top), (right, bottom) = np.sort(numbers.reshape(2, 2), axis=0)
    box = Box(floor(left), floor(top), ceil(right), ceil(bottom)).padded(0, shape)
    if box.width <= 0 or box.height <= 0:
        raise InpaintError(
            f"The box {','.join(f'{edge:g}' for edge in numbers)} holds no part of the photo, which is "
            f"{shape[1]} wide and {shape[0]} high. Give its left, top, right and bottom in pixels."
        )
    return box


def _numbers(given: Sequence, shape: tuple[int, ...], expected: str) -> np.ndarray:
    try:
        numbers = np.array(given, float)
        shaped = numbers.reshape(shape)
    except (TypeError, ValueError) as error:
        raise InpaintError(expected) from error
    if (numbers.size and numbers.shape != shaped.shape) or not np.isfinite(numbers).all():
        raise InpaintError(expected)
    return shaped
