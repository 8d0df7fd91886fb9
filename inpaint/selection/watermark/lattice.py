"""Poisson integration over a mark: single pixels along its outline, whole cells where it is smooth."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

CELL_PX = 8


class Lattice:
    """Values live on nodes. Links join neighbours: first pixels across the outline, then cells."""

    def __init__(self, outline: np.ndarray, region: np.ndarray) -> None:
        """Everything outside `region` is one node, which stays at zero."""
        height, width = outline.shape
        _, areas = cv2.connectedComponents((~outline).view(np.uint8), connectivity=4)
        rows, columns = np.ogrid[:height, :width]
        pixels = rows * width + columns
        cells = (rows // CELL_PX * width + columns // CELL_PX) + areas.astype(np.int64) * outline.size
        keys, inner_nodes = np.unique(np.where(outline, pixels, cells)[region], return_inverse=True)
        self._nodes = np.zeros(outline.shape, np.int32)
        self._nodes[region] = inner_nodes + 1
        self._outline = outline
        self.is_cell = np.concatenate([[True], keys >= outline.size])
        self._areas = np.bincount(self._nodes.ravel())

        across, down = self._nodes[:, :-1] != self._nodes[:, 1:], self._nodes[:-1] != self._nodes[1:]
        ends = np.hstack(
            [[pixels[:, :-1][across], pixels[:, 1:][across]], [pixels[:-1][down], pixels[1:][down]]]
        )
        is_on_outline = outline.flat[ends].any(axis=0)
        self._pixel_ends = ends[:, is_on_outline]
        self._cell_ends, borders_px = np.unique(
            self._nodes.flat[ends[:, ~is_on_outline]], axis=1, return_counts=True
        )
        self.widths_px = np.concatenate([np.ones(is_on_outline.sum()), borders_px])

        nodes = np.hstack([self._nodes.flat[self._pixel_ends], self._cell_ends]).T.ravel()
        signs = np.tile(np.array([-1, 1], np.float32), len(nodes) // 2)
        shape = (len(nodes) // 2, len(self._areas))
        self.differences = sparse.csr_array((signs, nodes, np.arange(0, len(nodes) + 1, 2)), shape)
        self.middles = abs(self.differences) / 2
        self._to_nodes = sparse.diags_array(1 / np.maximum(self.middles.sum(axis=0), 0.5)) @ self.middles.T
        members = np.flatnonzero(region & ~outline)
        shares = (1 / self._areas[self._nodes.flat[members]]).astype(np.float32)
        self._members = members
        self._means = sparse.csr_array(
            (shares, (self._nodes.flat[members], np.arange(len(members)))), (shape[1], len(members))
        )

    def sample(self, picture: np.ndarray) -> np.ndarray:
        """`picture` (H x W x C) at both ends of each link: 2 x links x C."""
        pixels = picture.reshape(-1, picture.shape[2])
        means = self._means @ np.take(pixels, self._members, axis=0).astype(np.float32)
        # The node outside has no one value: it is taken to continue its neighbour.
        cell_ends = np.where(self._cell_ends == 0, self._cell_ends[::-1], self._cell_ends)
        return np.hstack([pixels[self._pixel_ends].astype(np.float32), means[cell_ends]])

    def paint(self, values: np.ndarray) -> np.ndarray:
        """Node values (nodes x C) as a picture, with the cells' borders smoothed away."""
        picture, smooth = values[self._nodes].astype(np.float32), ~self._outline[..., None]
        total, weight = (
            cv2.blur(part, (CELL_PX - 1,) * 2) for part in (picture * smooth, smooth.astype(np.float32))
        )
        return np.where(smooth, total / np.maximum(weight, 1e-3)[..., None], picture)

    def spread(self, values: np.ndarray, times: int) -> np.ndarray:
        """Values on links, averaged with their neighbours'."""
        for _ in range(times):
            values = self.middles @ (self._to_nodes @ values)
        return values

    def near(self, nodes: np.ndarray, times: int) -> np.ndarray:
        """The nodes within `times` links of `nodes` (bool)."""
        for _ in range(times):
            nodes = self._to_nodes @ (self.middles @ nodes.astype(np.float32)) > 0
        return nodes

    def integrate(self, steps: np.ndarray, weights: np.ndarray, is_clear: np.ndarray) -> np.ndarray:
        """The node values whose differences best match `steps`; zero where `is_clear`."""
        weighted = self.differences.T @ sparse.diags_array(weights.astype(np.float64))
        # The slight pull to zero settles any part that no link ties to a clear node.
        system = weighted @ self.differences + sparse.diags_array(1e-7 * np.median(weights) * self._areas)
        free = 1 + np.flatnonzero(~is_clear[1:])
        solver = splu(
            system.tocsr()[free][:, free].tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
        )
        values = np.zeros((len(is_clear), *steps.shape[1:]), np.float32)
        values[free] = solver.solve((weighted @ steps)[free])
        return values
