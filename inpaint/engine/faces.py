"""Faces near the hole, which must lend it no patches. Only those seen from the front are found.

The model is OpenCV's cascade of local binary patterns, as scikit-image ships it. That library's own detector
would add half to a removal's time: this one looks only where the colour could be skin.
"""

from functools import cache
from xml.etree import ElementTree

import cv2
import numpy as np
from numba import njit
from skimage.data import lbp_frontal_face_cascade_filename

from inpaint.engine.scales import Scale
from inpaint.masks import Box

_FACE_PX = 24  # the size that the cascade knows
_FINEST_LEVEL = 3
_REACH_IN_FACES = 3
_SIZE_STEP = 1.15
_SKIN_COOLNESS = 12  # the most by which its green or blue outshines its red
_CLOCKWISE = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def find_faces(scales: list[Scale]) -> np.ndarray:
    """Bool, the size of the coarsest scale. A face that is itself being retouched is left out."""
    scale = scales[min(_FINEST_LEVEL, len(scales) - 1)]
    picture, faces = cv2.convertScaleAbs(scale.known, alpha=1 / 257), np.zeros(scale.unknown.shape, np.uint8)
    hole_area = int(np.count_nonzero(scale.unknown[scale.target.slices]))
    while min(picture.shape[:2]) > _FACE_PX:
        shrink = len(faces) / len(picture)
        near = Box(*(round(edge / shrink) for edge in scale.target))
        near = near.padded(_REACH_IN_FACES * _FACE_PX, picture.shape)
        seen = np.ascontiguousarray(picture[near.slices])
        for top, left in _scan(seen, cv2.integral(seen[..., 1]), *_cascade()):
            face = Box(0, 0, _FACE_PX, _FACE_PX).moved(near.left + left, near.top + top)
            face = Box(*(round(edge * shrink) for edge in face))
            if 2 * np.count_nonzero(scale.unknown[face.slices]) < min(hole_area, face.width * face.height):
                faces[face.slices] = 1
        picture = cv2.resize(picture, None, fx=1 / _SIZE_STEP, fy=1 / _SIZE_STEP)
    return cv2.resize(faces, scales[0].unknown.shape[::-1]).view(bool)


@cache
def _cascade() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A row for each test: its blocks' corner and size; its vote for each pattern; the sum needed so far."""
    model = ElementTree.parse(lbp_frontal_face_cascade_filename())
    rectangles = [np.fromstring(rect.text or "", np.int64, sep=" ") for rect in model.iterfind(".//rect")]
    blocks, votes, needs = [], [], []
    for stage in model.iterfind(".//stages/_"):
        for test in stage.iterfind("weakClassifiers/_"):
            node = np.fromstring(test.findtext("internalNodes", ""), np.int32, sep=" ")
            chosen = np.unpackbits(node[3:].view(np.uint8), bitorder="little")
            blocks.append(rectangles[node[2]])
            votes.append(np.fromstring(test.findtext("leafValues", ""), np.float32, sep=" ")[1 - chosen])
            needs.append(-np.inf)
        needs[-1] = float(stage.findtext("stageThreshold", ""))
    return np.array(blocks), np.array(votes), np.array(needs)


@njit(cache=True, nogil=True)
def _scan(
    picture: np.ndarray, sums: np.ndarray, blocks: np.ndarray, votes: np.ndarray, needs: np.ndarray
) -> list[tuple[int, int]]:
    """The top and left of each window that shows a face."""

    def block_sum(y: int, x: int, height: int, width: int) -> int:
        top, left, bottom, right = np.uint64(y), np.uint64(x), np.uint64(y + height), np.uint64(x + width)
        return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]

    def passes(top: int, left: int) -> bool:
        total = 0.0
        for test in range(len(blocks)):
            y, x, height, width = (
                top + blocks[test, 1],
                left + blocks[test, 0],
                blocks[test, 3],
                blocks[test, 2],
            )
            centre, pattern = block_sum(y + height, x + width, height, width), 0
            for row, column in _CLOCKWISE:
                pattern = 2 * pattern + (
                    block_sum(y + row * height, x + column * width, height, width) >= centre
                )
            total += votes[test, pattern]
            if total < needs[test]:
                return False
            if needs[test] > -np.inf:
                total = 0.0
        return True

    found = []
    for top in range(1, picture.shape[0] - _FACE_PX, 2):
        for left in range(1, picture.shape[1] - _FACE_PX, 2):
            nose = picture[top + _FACE_PX // 2, left + _FACE_PX // 2]
            could_be_skin = nose[0] > 0 and nose[0] + _SKIN_COOLNESS >= max(nose[1], nose[2])
            if could_be_skin and passes(top, left):
                hits = 0
                for nudge in range(9):
                    hits += passes(top + nudge // 3 - 1, left + nudge % 3 - 1)
                if hits > 1:  # one alone is mostly rock or leaves
                    found.append((top, left))
    return found
