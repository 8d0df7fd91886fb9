"""Telling lettering from clutter, and lettering that was laid over a photo from lettering in the scene."""

import re

from inpaint.selection.readings import Reading
from inpaint.selection.stamps import FULL_DATE, count_digits, is_numerals, lies_along_edge, tilt

CLAIM = re.compile(
    r"©|\(c\)|copyright|photo(graph)? ?by|shot on|sample|proof|watermark|preview", re.IGNORECASE
)
CREDIT = re.compile(r"www\.|\.(com|org|net)\b|^@|photo|stock", re.IGNORECASE)


def is_lettering(reading: Reading) -> bool:
    """A signature may be unreadable, but then it must look very much like ink."""
    return (reading.confidence > 0.6 and reading.letters >= 2) or reading.tracing.overlay_odds > 4


def is_overlay(reading: Reading, shape: tuple[int, int]) -> bool:
    """The network's view of its looks, moved by its place and wording. In doubt it belongs to the scene."""
    odds = reading.tracing.overlay_odds - 3.5
    if lies_along_edge(reading.line, shape):
        odds += 2
        if FULL_DATE.search(reading.text):
            odds += 5.5
        elif _is_short_date(reading):
            odds += 4 if _is_in_corner(reading, shape) else 2.5
        elif reading.letters >= 8 and tilt(reading.line) < 0.01:  # a camera is seldom held so straight
            odds += 1.5
    elif _is_centred(reading, shape):
        odds += 2
    odds += 3 if CLAIM.search(reading.text) else 1.5 if CREDIT.search(reading.text) else 0
    if reading.letters < 4 or reading.confidence < 0.7:
        odds -= 2
    if reading.letters < 7 and not _is_short_date(reading):  # a brand or a sign, more often than not
        odds -= 1.5
    return odds > 0


def may_be_tiled(reading: Reading, readings: list[Reading], shape: tuple[int, int]) -> bool:
    """On a plain ground a mark looks like a sign; but signs are not repeated at one slant and size."""
    if reading.letters < 4 or lies_along_edge(reading.line, shape):
        return False
    if reading.tracing.overlay_odds > 1.5:
        return True
    line = reading.line
    twins = [
        other
        for other in readings
        if other.text == reading.text
        and abs(other.line.angle - line.angle) < 0.08
        and abs(other.line.length / line.length - 1) < 0.1
    ]
    return len(twins) >= 3 and bool(
        tilt(line) > 0.1 or CLAIM.search(reading.text) or CREDIT.search(reading.text)
    )


def _is_in_corner(reading: Reading, shape: tuple[int, int]) -> bool:
    return min(abs(reading.line.x / shape[1] - 0.5), abs(reading.line.y / shape[0] - 0.5)) > 0.2


def _is_centred(reading: Reading, shape: tuple[int, int]) -> bool:
    line = reading.line
    is_long = line.length > 0.4 * min(shape)
    return is_long and max(abs(line.x / shape[1] - 0.5), abs(line.y / shape[0] - 0.5)) < 0.03


def _is_short_date(reading: Reading) -> bool:
    """Like '98 7 14, whose gaps and apostrophe the reader drops. It is longer than a house number."""
    is_long = reading.line.length > 3.8 * reading.line.height
    return is_long and is_numerals(reading.text) and 4 <= count_digits(reading.text) <= 8
