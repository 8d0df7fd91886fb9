"""A mark's opacity and colour, from aligned crops of the photos that bear it.

A marked pixel is `clearness * true + ink`, where clearness is 1 - opacity. A photo seldom has an edge of
its own just where the mark has one, so the step between two neighbouring pixels is the mark's, plus an
outlier now and then. That step is `rise - fade * level`: the dependence on the pixels' level, which
differs from photo to photo, is what tells opacity from colour. Both are fitted robustly, starting from
the median step, and integrated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inpaint.selection.watermark.edges import dot
from inpaint.selection.watermark.lattice import Lattice
from inpaint.selection.watermark.pattern import Placement

# Brightness, and colour differences that are zero for grey. JPEG blurs the latter, so they count less.
TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]], np.float32)
TO_YCC[1:] *= 0.6
TO_RGB = np.linalg.inv(TO_YCC)
NOISE = 1.5  # levels, in a step of a smooth photo
LEAST_CLEARNESS = 0.03
ROUNDS = 3


@dataclass(frozen=True)
class Matte:
    opacity: np.ndarray  # H x W
    ink: np.ndarray  # H x W x 3: RGB levels, already multiplied by the opacity

    def cut(self, placement: Placement, shape: tuple[int, ...]) -> "Matte":
        return Matte(placement.cut(self.opacity, shape), placement.cut(self.ink, shape))


class Matting:
    """Arrays are links x photos x channels."""

    def __init__(
        self, crops: Sequence[np.ndarray], trusts: Sequence[np.ndarray], outline: np.ndarray
    ) -> None:
        self._lattice = lattice = Lattice(outline)
        starts, ends = (
            np.stack([crop.reshape(-1, 3)[pixels] for crop in crops], axis=1).astype(np.float32) @ TO_YCC.T
            for pixels in (lattice.starts, lattice.ends)
        )
        self._steps, self._levels = ends - starts, (starts + ends) / 2
        trust = np.stack(
            [np.minimum(each.flat[lattice.starts], each.flat[lattice.ends]) for each in trusts], axis=1
        )
        self._trust = trust / np.float32(trust.max())
        self._is_clear = lattice.is_outside
        self._reweigh(self._steps - np.median(self._steps, axis=1, keepdims=True))

    def solve(self) -> Matte:
        for _ in range(2):
            fade = self._covariance / (self._variance + 25)
            self._reweigh(
                self._steps
                - self._step[:, None]
                + fade[:, None, None] * (self._levels - self._level[:, None])
            )
        colour = self._fit_colour()
        is_one_colour = self._is_all(colour)
        for _ in range(ROUNDS):
            clearness, ink = self._solve_for(colour) if is_one_colour else self._solve_freely()
            self._settle(clearness, ink)
            colour = self._fit_colour(self._fade_of(clearness))
        opacity, ink = np.where(self._is_clear, 0, 1 - clearness), np.where(self._is_clear[:, None], 0, ink)
        return Matte(opacity[self._lattice.nodes], (ink @ TO_RGB.T)[self._lattice.nodes])

    def _reweigh(self, misfit: np.ndarray) -> None:
        """Trusts each photo where it is smooth, and sums up each link by weighted moments."""
        squared = dot(misfit, misfit)
        weights = self._trust / (NOISE**2 + 0.7 * self._lattice.spread(squared, 4) + 0.3 * squared)
        self._weight = weights.sum(axis=1) + 1e-6
        self._step, self._level = (
            np.einsum("lp,lpc->lc", weights, values) / self._weight[:, None]
            for values in (self._steps, self._levels)
        )
        unusual = self._levels - self._level[:, None]
        self._variance = dot(weights, dot(unusual, unusual))
        self._covariance = -dot(weights, dot(unusual, self._steps))

    def _fade_toward(self, colour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each link's fade if the mark is all of `colour`, and the weight of that estimate."""
        gap = colour - self._level
        weight = self._variance + self._weight * dot(gap, gap) + 1e-3
        return (self._covariance + self._weight * dot(gap, self._step)) / weight, weight

    def _fit_colour(self, fade: np.ndarray | None = None) -> np.ndarray:
        """The one colour that explains the steps best: the level at which they would vanish."""
        if fade is None:
            tries = np.array([[level, 0, 0] for level in (0, 128, 255)], np.float32)
            colour = max(tries, key=self._explained)
            for _ in range(20):
                colour = self._fit_colour(self._fade_toward(colour)[0])
            return colour
        weight = self._weight * fade
        colour = weight @ (self._step + fade[:, None] * self._level) / (weight @ fade + 1e-9)
        # Noise draws the estimate toward the photos' own levels, and most marks are pure white or black.
        level = 255 if colour[0] > 243 else 0 if colour[0] < 12 else colour[0]
        return np.array([level, 0, 0], np.float32)

    def _explained(self, colour: np.ndarray) -> float:
        fade, weight = self._fade_toward(colour)
        return float(weight @ fade**2)

    def _is_all(self, colour: np.ndarray) -> bool:
        """Whether `colour` does as well as any mixture. A dark outline on white shows as negative opacity."""
        free = (
            self._weight @ dot(self._step, self._step) + (self._covariance**2 / (self._variance + 1e-3)).sum()
        )
        least, most = np.quantile(self._integrate_fade(*self._fade_toward(colour)), [0.02, 0.98])
        return bool(
            least > -0.04 - 0.1 * most and free - self._explained(colour) < 4 * len(self._step) + 0.01 * free
        )

    def _integrate_fade(self, fade: np.ndarray, weight: np.ndarray) -> np.ndarray:
        """The density, -log(clearness), at each node."""
        half = np.clip(fade / 2, -0.95, 0.95)
        steps, weight = 2 * np.arctanh(half), weight * (1 - half**2) ** 2
        # Most links lie on a flat part of the mark: a step within the noise counts as none at all.
        prior = 1 / (0.008**2 + 30 * np.maximum(steps**2 - 2 / weight, 0) + self._clear_rise() / 15**2)
        return self._lattice.integrate(steps * weight / (weight + prior), weight + prior, 2e4, self._is_clear)

    def _clear_rise(self) -> np.ndarray:
        """What the squared step has beyond its noise."""
        return np.maximum(dot(self._step, self._step) - 2 / self._weight, 0)

    def _solve_for(self, colour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        clearness = self._clearness(self._integrate_fade(*self._fade_toward(colour)))
        return clearness, (1 - clearness)[:, None] * colour

    def _solve_freely(self) -> tuple[np.ndarray, np.ndarray]:
        variance = self._variance + 1e-3
        clearness = np.minimum(
            self._clearness(self._integrate_fade(self._covariance / variance, variance)), 1
        )
        # Given the clearness, ink / clearness has known differences.
        middle = abs(self._lattice.differences) @ clearness / 2
        fade = self._fade_of(clearness)
        steps = (self._step + fade[:, None] * self._level) / (middle * (1 - fade**2 / 4))[:, None]
        weight = self._weight * middle**2 + 1e-4
        prior = 1 / (1 + 30 * self._clear_rise() + (1000 * fade) ** 2)
        lift = self._lattice.integrate(
            steps * (weight / (weight + prior))[:, None], weight + prior, 1, self._is_clear
        )
        return clearness, lift * clearness[:, None]

    @staticmethod
    def _clearness(density: np.ndarray) -> np.ndarray:
        return np.exp(-np.clip(density, -0.1, -np.log(LEAST_CLEARNESS)))

    def _fade_of(self, clearness: np.ndarray) -> np.ndarray:
        differences = self._lattice.differences
        return -2 * (differences @ clearness) / (abs(differences) @ clearness)

    def _settle(self, clearness: np.ndarray, ink: np.ndarray) -> None:
        """Weighs the photos by what this estimate leaves of their steps, and notes where there is no mark."""
        differences = self._lattice.differences
        fade = self._fade_of(clearness)
        rise = differences @ ink + fade[:, None] * (abs(differences) @ ink) / 2
        self._reweigh(self._steps - rise[:, None] + fade[:, None, None] * self._levels)
        strength = np.maximum(1 - clearness, np.abs(ink).max(axis=1) / 255)
        is_marked = (strength > 0.15 * np.quantile(strength, 0.98))[self._lattice.nodes]
        is_near = cv2.dilate(is_marked.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
        near_count = np.bincount(self._lattice.nodes[is_near], minlength=len(strength))
        is_faint = strength <= 0.15 * np.quantile(strength, 0.98)
        self._is_clear = is_faint & (self._lattice.is_flat | (near_count == 0))
