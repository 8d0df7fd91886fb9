"""Where lines of text lie and what they say, from the two PP-OCR models in RapidOCR's wheel."""

import os
from dataclasses import replace
from functools import cache
from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np

from inpaint.selection.lines import Line

CORE_THRESHOLD = 0.25
LETTERS_IN_BOX = 0.68  # the share of a detected box's height that its letters take
READER_HEIGHT_PX = 48


class Ocr:
    def __init__(self) -> None:
        self._detector = _load("PP-OCRv6_det_small.onnx")
        self._reader = _load("PP-OCRv6_rec_small.onnx")
        listed = self._reader.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *listed.splitlines(), " "]

    def detect(self, rgb: np.ndarray, long_side_px: int) -> list[Line]:
        """The lines seen with the photo scaled to `long_side_px`."""
        height, width = rgb.shape[:2]
        scale = long_side_px / max(height, width)
        # The detector takes multiples of 32 px; the spare room also helps with text at the very edge.
        rows, columns = (32 * int(np.ceil(side * scale / 32)) for side in (height, width))
        view = Line((width - 1) / 2, (height - 1) / 2, columns / scale, rows / scale, 0)
        core = _run(self._detector, view.strip(rgb, rows))[0]
        to_photo = view.strip_to_photo(core.shape)
        outlines, _ = cv2.findContours(
            (core > CORE_THRESHOLD).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        lines = []
        for outline in outlines:
            (x, y), (length, thickness), degrees = cv2.minAreaRect(outline)
            if min(length, thickness) < 2:
                continue
            if thickness > length:
                length, thickness, degrees = thickness, length, degrees + 90
            degrees = (degrees + 90) % 180 - 90
            if length < 2 * thickness and abs(degrees) > 45:  # a letter or two, standing upright
                length, thickness, degrees = thickness, length, degrees - np.copysign(90, degrees)
            # The detector marks a shrunken core of each line; this is the inverse of its shrinking.
            length, thickness = length + 1, thickness + 1
            margin = 0.8 * length * thickness / (length + thickness)
            x, y = to_photo @ (x, y, 1)
            line = Line(x, y, length / scale, thickness / scale, np.radians(degrees))
            line = line.padded(margin / scale, margin / scale)
            lines.append(replace(line, height=LETTERS_IN_BOX * line.height))
        return lines

    def read(self, strip: np.ndarray) -> tuple[str, float]:
        """The text in a strip 48 px high, and the confidence in it from 0 to 1."""
        chances = _run(self._reader, strip)  # steps x characters
        best = chances.argmax(axis=1)
        is_new = (best != 0) & (np.diff(best, prepend=0) != 0)
        text = "".join(self._characters[index] for index in best[is_new]).strip()
        return text, float(chances.max(axis=1)[is_new].mean()) if text else 0.0


def _load(name: str) -> Any:
    # ONNX Runtime reports to Microsoft unless told not to, and reads this as it starts.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = False  # the arena never gives back what the largest photo took
    options.intra_op_num_threads = cv2.getNumThreads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = distribution("rapidocr").locate_file(f"rapidocr/models/{name}")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(session: Any, rgb: np.ndarray) -> np.ndarray:
    bgr = rgb[None, :, :, ::-1].transpose(0, 3, 1, 2).astype(np.float32, order="C") / 127.5 - 1
    return session.run(None, {session.get_inputs()[0].name: bgr})[0][0]


shared_ocr = cache(Ocr)
