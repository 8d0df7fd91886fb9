"""Telling lettering that was laid over a photo from lettering in the scene."""

from dataclasses import dataclass

from inpaint.selection.tracing import Tracing


@dataclass(frozen=True)
class Reading:
    tracing: Tracing
    text: str
    confidence: float

    @property
    def is_lettering(self) -> bool:
        return bool(self.text)


def overlay_odds(reading: Reading, shape: tuple[int, int]) -> float:
    return reading.tracing.overlay_odds
