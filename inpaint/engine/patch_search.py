"""PatchMatch (Barnes et al., 2009) and patch voting, as numba kernels.

Patches are 8 x 8 and start on every second pixel of the work box. `offsets[row, column]` is the step
(down, right) from such a patch to the one it borrows from. The kernels are single-threaded, so the
result is the same on any machine, and a forked worker can call them.
"""

import numpy as np
from numba import njit

PATCH_PX = 8
STRIDE_PX = 2
GUIDE_CHANNELS = 4

_LOYALTY = 0.04  # relative cost of each neighbour that borrows from elsewhere
_MISSING_COST = 200  # of each unknown pixel in a source: huge holes leave few that are wholly known
_KNOWN_TRUST = 12  # a known pixel counts for this many guessed ones, so lines run on from the rim
_ROW_VALUES = PATCH_PX * GUIDE_CHANNELS
_NO_MATCH = 1e18


@njit(cache=True, nogil=True)
def patch_distance(
    flat_guide: np.ndarray, trust: np.ndarray, width: int, y: int, x: int, other_y: int, other_x: int
) -> int:
    """Summed squared difference of two patches of a flattened uint8 H x `width` x 4 guide.

    `trust` (uint8) weighs each of a patch's values.
    """
    # Unsigned indices and 32-bit sums let the loop compile to vector instructions.
    total = np.int32(0)
    for row in range(PATCH_PX):
        here = np.uint64(((y + row) * width + x) * GUIDE_CHANNELS)
        there = np.uint64(((other_y + row) * width + other_x) * GUIDE_CHANNELS)
        for index in range(_ROW_VALUES):
            step = np.uint64(index)
            difference = np.int32(np.int32(flat_guide[here + step]) - np.int32(flat_guide[there + step]))
            weighted = np.int16(np.int16(difference) * np.int16(trust[np.uint64(row * _ROW_VALUES) + step]))
            total = np.int32(total + np.int32(np.int32(weighted) * difference))
    return int(total)


@njit(cache=True, nogil=True)
def search(
    guide: np.ndarray,
    unknown: np.ndarray,
    missing: np.ndarray,
    toll: np.ndarray,
    echo_cost: np.ndarray,
    echoes: np.ndarray,
    top: int,
    left: int,
    offsets: np.ndarray,
    passes: int,
    radius_px: int,
    nearness: float,
    seed: int,
) -> None:
    """Improves `offsets` in place, for each patch that touches the hole.

    `missing[y, x]` counts the unknown pixels of the patch that starts there. `toll`, a coarser grid over
    the same window, multiplies the cost of borrowing from each place. `nearness` is the relative cost of
    one pixel of offset. `echo_cost` and `echoes` are an `Echoes`.
    """
    height, width = missing.shape
    flat = guide.reshape(-1)
    rows, columns = offsets.shape[:2]
    shift = int(np.ceil(np.log2(max(height / toll.shape[0], width / toll.shape[1]))))
    trust = np.empty(PATCH_PX * _ROW_VALUES, np.uint8)
    np.random.seed(seed)  # numba's own generator, one per thread
    for turn in range(passes):
        for count in range(rows * columns):
            row, column = divmod(rows * columns - 1 - count if turn % 2 else count, columns)
            y, x = top + row * STRIDE_PX, left + column * STRIDE_PX
            if missing[y, x] == 0:
                continue
            if missing[y, x] == PATCH_PX**2:
                trust[:] = 1
            else:
                for i in range(PATCH_PX):
                    for j in range(PATCH_PX):
                        weight = 1 if unknown[y + i, x + j] else _KNOWN_TRUST
                        for c in range(GUIDE_CHANNELS):
                            trust[np.uint64(i * _ROW_VALUES + j * GUIDE_CHANNELS + c)] = weight
            neighbours = (
                (max(row - 1, 0), column),
                (row, max(column - 1, 0)),
                (min(row + 1, rows - 1), column),
                (row, min(column + 1, columns - 1)),
            )
            best, best_down, best_right = _NO_MATCH, offsets[row, column, 0], offsets[row, column, 1]
            reach, attempt = 2 * radius_px, -1
            while reach > 1:
                if attempt < 0:
                    down, right = best_down, best_right
                elif attempt < 4:
                    at_row, at_column = neighbours[attempt]
                    down, right = offsets[at_row, at_column, 0], offsets[at_row, at_column, 1]
                elif attempt < 6 and len(echoes):
                    echo = int(np.random.random() * len(echoes))
                    down, right = echoes[echo, 0], echoes[echo, 1]
                else:
                    reach //= 2
                    down = best_down + int(np.random.random() * (2 * reach + 1)) - reach
                    right = best_right + int(np.random.random() * (2 * reach + 1)) - reach
                attempt += 1
                down = min(max(down, -y), height - PATCH_PX - y)
                right = min(max(right, -x), width - PATCH_PX - x)
                lacking = missing[y + down, x + right]
                # A source must know more than the patch does, or patches on the rim would choose themselves.
                if 3 * lacking > missing[y, x] or (attempt > 0 and down == best_down and right == best_right):
                    continue
                strangers = 0
                for at_row, at_column in neighbours:
                    strangers += (
                        offsets[at_row, at_column, 0] != down or offsets[at_row, at_column, 1] != right
                    )
                cost = patch_distance(flat, trust, width, y, x, y + down, x + right) + _ROW_VALUES * PATCH_PX
                weighted = (cost + _MISSING_COST * lacking) * (1 + _LOYALTY * strangers)
                weighted *= 1 + nearness * np.sqrt(down * down + right * right)
                weighted *= toll[(y + down + PATCH_PX // 2) >> shift, (x + right + PATCH_PX // 2) >> shift]
                if len(echoes):
                    weighted *= echo_cost[down, right]
                if weighted < best:
                    best, best_down, best_right = weighted, down, right
            offsets[row, column, 0], offsets[row, column, 1] = best_down, best_right


@njit(cache=True, nogil=True, fastmath=True)
def vote(
    known: np.ndarray,
    unknown: np.ndarray,
    missing: np.ndarray,
    top: int,
    left: int,
    offsets: np.ndarray,
    window: np.ndarray,
    fallback: np.ndarray,
) -> np.ndarray:
    """The work box as the matches paint it, in [-1,1], each patch weighted by `window`.

    Unknown pixels are never borrowed; where nothing is, `fallback` shows.
    """
    height, width, channels = fallback.shape
    totals = np.zeros((height, width, channels), np.float32)
    weights = np.zeros((height, width), np.float32)
    inset = (PATCH_PX - len(window)) // 2
    for row in range(offsets.shape[0]):
        for column in range(offsets.shape[1]):
            y, x = row * STRIDE_PX, column * STRIDE_PX
            if missing[top + y, left + x] == 0:
                continue
            from_y = min(max(top + y + offsets[row, column, 0], 0), known.shape[0] - PATCH_PX) + inset
            from_x = min(max(left + x + offsets[row, column, 1], 0), known.shape[1] - PATCH_PX) + inset
            for i in range(len(window)):
                to_row, from_row = np.uint64(y + inset + i), np.uint64(from_y + i)
                for j in range(len(window)):
                    to_column, from_column = np.uint64(x + inset + j), np.uint64(from_x + j)
                    if not unknown[from_row, from_column]:
                        weight = window[i, j]
                        weights[to_row, to_column] += weight
                        for c in range(channels):
                            totals[to_row, to_column, c] += weight * known[from_row, from_column, c]
    for y in range(height):
        for x in range(width):
            for c in range(channels):
                if weights[y, x] > 0:
                    totals[y, x, c] = totals[y, x, c] / (weights[y, x] * np.float32(32767.5)) - 1
                else:
                    totals[y, x, c] = fallback[y, x, c]
    return totals
