"""A mark's opacity and colour, from aligned crops of the photos that bear it.

A marked pixel is `clearness * true + ink`, where clearness is 1 - opacity. A photo seldom has an edge of
its own just where the mark has one, so the step between two neighbouring pixels is the mark's, plus an
outlier now and then. That step is `rise - fade * level`: its dependence on the pixels' level, which
differs from photo to photo, is what tells opacity from colour. Both are fitted robustly, starting from
the median step, and integrated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inpaint.selection.edges import dot
from inpaint.selection.watermark.lattice import Lattice
from inpaint.selection.watermark.pattern import Placement

# Brightness, and colour differences that are zero for grey. JPEG blurs the latter, so they count less.
TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.1687, -0.3313, 0.5], [0.5, -0.4187, -0.0813]], np.float32)
TO_YCC[1:] *= 0.6
TO_RGB = np.linalg.inv(TO_YCC)
NOISE = 1.5  # levels, in a step of a smooth photo
LEAST_CLEARNESS = 0.03
ROUNDS = 3
# How much a mark may vary from pixel to pixel where no edge is seen: one of one grey, and one with shadows.
FLAT_FADE, LOOSE_FADE, LOOSE_STEP = 0.008, 0.025, 3


@dataclass(frozen=True)
class Matte:
    opacity: np.ndarray  # H x W
    ink: np.ndarray  # H x W x 3: RGB levels, already multiplied by the opacity

    def cut(self, placement: Placement, shape: tuple[int, ...]) -> "Matte":
        return Matte(placement.cut(self.opacity, shape), placement.cut(self.ink, shape))


class Matting:
    """Arrays run over links, then photos, then channels."""

    def __init__(self, lattice: Lattice, crops: Sequence[np.ndarray], trusts: Sequence[np.ndarray]) -> None:
        self._lattice = lattice
        starts, ends = np.stack([lattice.sample(crop) @ TO_YCC.T for crop in crops], axis=2)
        self._steps, self._levels = ends - starts, (starts + ends) / 2
        trust = np.hstack([lattice.sample(each[..., None]).min(axis=0) for each in trusts])
        self._trust = trust / trust.max()
        self._is_clear = np.zeros(len(lattice.is_cell), bool)
        self._reweigh(self._steps - np.median(self._steps, axis=1, keepdims=True))

    def solve(self) -> Matte:
        for _ in range(2):
            fade = self._covariance / (self._variance + 25)
            self._reweigh_by(self._step + fade[:, None] * self._level, fade)
        # A mark all of one grey, white above all, has a quarter of the unknowns.
        grey = max((_grey(level) for level in (0, 128, 255)), key=self._explained)
        for _ in range(20):
            grey = self._fit_grey(self._fade_toward(grey)[0])
        density = self._integrate_fade(*self._fade_toward(grey))
        is_one_grey = self._is_all(grey, density)
        for turn in range(ROUNDS):
            if is_one_grey:
                clearness = _clearness(self._integrate_fade(*self._fade_toward(grey)) if turn else density)
                ink = (1 - clearness)[:, None] * grey
            else:
                clearness, ink = self._solve_freely()
            fade = self._fade_of(clearness)
            self._reweigh_by(
                self._lattice.differences @ ink + fade[:, None] * (self._lattice.middles @ ink), fade
            )
            self._note_clear(
                np.maximum(1 - clearness, np.abs(ink).max(axis=1) / 255), 0.15 if is_one_grey else 0.04
            )
            grey = self._fit_grey(fade)
        picture = self._lattice.paint(
            np.column_stack([1 - clearness, ink @ TO_RGB.T]) * ~self._is_clear[:, None]
        )
        return Matte(picture[..., 0].copy(), picture[..., 1:].copy())

    def _reweigh_by(self, rise: np.ndarray, fade: np.ndarray) -> None:
        self._reweigh(self._steps - rise[:, None] + fade[:, None, None] * self._levels)

    def _reweigh(self, misfit: np.ndarray) -> None:
        """Trusts each photo where it is smooth, and sums up each link by weighted moments."""
        squared = dot(misfit, misfit)
        weights = self._trust / (NOISE**2 + 0.7 * self._lattice.spread(squared, 4) + 0.3 * squared)
        self._weight = weights.sum(axis=1) + 1e-6
        shares = (weights / self._weight[:, None])[:, None]
        self._step, self._level = (shares @ self._steps)[:, 0], (shares @ self._levels)[:, 0]
        unusual = self._levels - self._level[:, None]
        self._variance = dot(weights, dot(unusual, unusual)) + 1e-3
        self._covariance = -dot(weights, dot(unusual, self._steps))

    def _fade_toward(self, colour: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each link's fade if the mark is all of `colour`, and the weight of that estimate."""
        gap = colour - self._level
        weight = self._variance + self._weight * dot(gap, gap)
        return (self._covariance + self._weight * dot(gap, self._step)) / weight, weight

    def _fit_grey(self, fade: np.ndarray) -> np.ndarray:
        """The level at which the steps would vanish."""
        weight = self._weight * fade
        level = weight @ (self._step[:, 0] + fade * self._level[:, 0]) / (weight @ fade + 1e-9)
        # Noise draws the estimate toward the photos' own levels, and most marks are pure white or black.
        return _grey(255 if level > 243 else 0 if level < 12 else level)

    def _explained(self, colour: np.ndarray) -> float:
        fade, weight = self._fade_toward(colour)
        return float(weight @ fade**2)

    def _is_all(self, colour: np.ndarray, density: np.ndarray) -> bool:
        """Whether `colour` does as well as any mixture. A dark outline on white shows as negative opacity."""
        free = self._weight @ dot(self._step, self._step) + (self._covariance**2 / self._variance).sum()
        least, most = np.quantile(density, [0.02, 0.98])
        shortfall = free - self._explained(colour)
        return bool(least > -0.04 - 0.1 * most and shortfall < 4 * len(self._step) + 0.01 * free)

    def _solve_freely(self) -> tuple[np.ndarray, np.ndarray]:
        clearness = _clearness(
            self._integrate_fade(self._covariance / self._variance, self._variance, LOOSE_FADE).clip(0)
        )
        # Given the clearness, ink / clearness has known differences.
        middle, fade = self._lattice.middles @ clearness, self._fade_of(clearness)
        steps = (self._step + fade[:, None] * self._level) / (middle * (1 - fade**2 / 4))[:, None]
        leeway = (
            LOOSE_STEP**2 + 30 * _beyond_noise(dot(self._step, self._step), self._weight) + (1000 * fade) ** 2
        )
        return clearness, self._integrate(steps, self._weight * middle**2, leeway) * clearness[:, None]

    def _integrate_fade(self, fade: np.ndarray, weight: np.ndarray, flat: float = FLAT_FADE) -> np.ndarray:
        """The density, -log(clearness), at each node."""
        half = np.clip(fade / 2, -0.95, 0.95)
        steps, weight = 2 * np.arctanh(half), weight * (1 - half**2) ** 2
        leeway = flat**2 + 30 * _beyond_noise(steps**2, weight)
        leeway += _beyond_noise(dot(self._step, self._step), self._weight) / 15**2
        return self._integrate(steps[:, None], weight, leeway)[:, 0]

    def _integrate(self, steps: np.ndarray, weight: np.ndarray, leeway: np.ndarray) -> np.ndarray:
        """Most of a mark is flat, so each step is drawn toward zero, with `leeway` as the variance."""
        total = weight + self._lattice.widths_px / leeway + 1e-6
        return self._lattice.integrate(steps * (weight / total)[:, None], total, self._is_clear)

    def _fade_of(self, clearness: np.ndarray) -> np.ndarray:
        return -(self._lattice.differences @ clearness) / (self._lattice.middles @ clearness)

    def _note_clear(self, strength: np.ndarray, faint_share: float) -> None:
        is_marked = strength > faint_share * np.quantile(strength, 0.98)
        self._is_clear = ~is_marked & (self._lattice.is_cell | ~self._lattice.near(is_marked, 2))


def _beyond_noise(squared: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return np.maximum(squared - 2 / weight, 0)


def _grey(level: float) -> np.ndarray:
    return np.array([level, 0, 0], np.float32)


def _clearness(density: np.ndarray) -> np.ndarray:
    return np.exp(-np.clip(density, -0.1, -np.log(LEAST_CLEARNESS)))
