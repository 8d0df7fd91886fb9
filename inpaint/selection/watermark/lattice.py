"""Poisson integration over a mark: single pixels along its outline, whole cells where it is flat."""

import cv2
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

CELL_PX = 10


class Lattice:
    """Links join neighbouring pixels, at least one of them on the outline. Values live on nodes."""

    def __init__(self, outline: np.ndarray) -> None:
        height, width = outline.shape
        _, areas = cv2.connectedComponents((~outline).view(np.uint8), connectivity=4)
        rows, columns = np.ogrid[:height, :width]
        pixels = rows * width + columns
        cells = (rows // CELL_PX * width + columns // CELL_PX) + areas.astype(np.int64) * outline.size
        keys, nodes = np.unique(np.where(outline, pixels, cells), return_inverse=True)
        self.nodes = nodes.reshape(outline.shape)
        self.is_flat = keys >= outline.size
        # What reaches the border of the picture is taken to be clear, until a solution says better.
        self.is_outside = self.is_flat & np.isin(keys // outline.size, areas[[0, 0, -1, -1], [0, -1, 0, -1]])
        self.areas = np.bincount(nodes.ravel())

        across, down = self.nodes[:, :-1] != self.nodes[:, 1:], self.nodes[:-1] != self.nodes[1:]
        starts = np.concatenate([pixels[:, :-1][across], pixels[:-1][down]])
        ends = np.concatenate([pixels[:, 1:][across], pixels[1:][down]])
        is_link = outline.flat[starts] | outline.flat[ends]
        self.starts, self.ends = starts[is_link], ends[is_link]  # indices into the flattened picture
        self.differences = self._differences(self.starts, self.ends)
        seams = self._differences(starts[~is_link], ends[~is_link])
        self._seams = seams.T @ seams
        touching = abs(self.differences)
        self._to_links = touching / 2
        self._to_nodes = sparse.diags_array(1 / np.maximum(touching.sum(axis=0), 1)) @ touching.T

    def spread(self, values: np.ndarray, times: int = 1) -> np.ndarray:
        """Values on links, averaged with their neighbours'."""
        for _ in range(times):
            values = self._to_links @ (self._to_nodes @ values)
        return values

    def integrate(
        self, steps: np.ndarray, weights: np.ndarray, stiffness: float, is_clear: np.ndarray
    ) -> np.ndarray:
        """The node values whose differences best match `steps`; zero on the nodes that are clear of the mark."""
        weighted = self.differences.T @ sparse.diags_array(weights)
        # The slight pull to zero settles any part that no link ties to a clear node.
        system = weighted @ self.differences + stiffness * (
            self._seams + sparse.diags_array(1e-7 * self.areas)
        )
        free = np.flatnonzero(~is_clear)
        solver = splu(
            system.tocsr()[free][:, free].tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}
        )
        values = np.zeros((len(is_clear), *steps.shape[1:]), np.float32)
        values[free] = solver.solve((weighted @ steps)[free].astype(np.float64))
        return values

    def _differences(self, starts: np.ndarray, ends: np.ndarray) -> sparse.csr_array:
        signs = np.tile(np.array([-1, 1], np.float32), len(starts))
        nodes = np.column_stack([self.nodes.flat[starts], self.nodes.flat[ends]]).ravel()
        return sparse.csr_array(
            (signs, nodes, np.arange(0, len(nodes) + 1, 2)), (len(starts), len(self.areas))
        )
