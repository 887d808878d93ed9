"""Bounded least squares on a linearised simulator, with a robust loss on the logarithm of each error and a prior."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from calibration.constants import Constant

Array = NDArray[np.float64]

SCALE = 0.05
"""Smaller errors count by their square, and larger ones by their size, so that a wrong kernel pulls little."""
EVIDENCE = 0.25
"""What a case of weight 1 is worth against the prior. The ops of a kernel share their errors, so it is less than 1."""
LEAST_TIME = 0.1
"""Of the simulated one. The linear model is not followed below that."""


class Pinned(Enum):
    ALONE = "alone"
    WITH_OTHERS = "with others"
    NOT = "not"


@dataclass(frozen=True)
class Linearised:
    """Times that are linear in each constant's cycles, and exact at `values`."""

    constants: Sequence[Constant]
    values: Array
    times: Array
    slopes: Array
    measured: Array
    weights: Array

    def slopes_of(self, elasticities: Array) -> Array:
        return np.asarray(elasticities * self.times[:, None] / self.values ** self._each("power"))

    def _each(self, field: str) -> Array:
        return np.array([getattr(constant, field) for constant in self.constants], dtype=float)

    def predict(self, values: Array) -> Array:
        power = self._each("power")
        return np.maximum(self.times + self.slopes @ (values**power - self.values**power), LEAST_TIME * self.times)

    def elasticities(self, values: Array) -> Array:
        """The derivatives of the times' logarithms by those of the values."""
        power = self._each("power")
        times = self.predict(values)
        follows = times > LEAST_TIME * self.times
        return np.asarray(self.slopes * (power * values**power) * (follows / np.maximum(times, 1e-9))[:, None])

    def _losses(self, values: Array) -> tuple[Array, Array]:
        """Residuals whose squares are the soft L1 loss, and their derivatives by the errors.

        SciPy's own robust losses would soften the prior too, and come after the weights.
        """
        errors = np.log(np.maximum(self.predict(values), 1e-9) / self.measured) / SCALE
        root = np.sqrt(1 + errors**2)
        softening = np.sqrt(2 / (1 + root))
        weights = np.sqrt(EVIDENCE * self.weights)
        return weights * errors * softening, weights / (SCALE * root * softening)

    def _residuals(self, values: Array) -> Array:
        from_prior = np.log(values / self._each("prior")) / self._each("deviation")
        return np.concatenate([self._losses(values)[0], from_prior])

    def cost(self) -> float:
        return float(np.sum(self._residuals(self.values) ** 2))

    def pinned(self) -> list[Pinned]:
        """A constant is pinned if the data say more of it than the prior does, and alone if they halve its doubt."""
        scaled = self.elasticities(self.values) * self._each("deviation") / SCALE
        information = scaled.T @ (EVIDENCE * self.weights[:, None] * scaled)
        variances = np.diag(np.linalg.inv(information + np.eye(len(self.constants))))
        return [
            Pinned.NOT if own < 1 else Pinned.ALONE if variance < 0.25 else Pinned.WITH_OTHERS
            for own, variance in zip(np.diag(information), variances, strict=True)
        ]

    def solve(self, pinned: Sequence[Pinned]) -> Array:
        """The best values. Those that are not pinned are their priors."""
        free = np.array([each is not Pinned.NOT for each in pinned], dtype=bool)

        def values_at(logarithms: Array) -> Array:
            values = self._each("prior")
            values[free] = np.exp(logarithms)
            return values

        def jacobian(logarithms: Array) -> Array:
            values = values_at(logarithms)
            of_data = self._losses(values)[1][:, None] * self.elasticities(values)
            return np.vstack([of_data, np.diag(1 / self._each("deviation"))])[:, free]

        if not free.any():
            return self._each("prior")
        low, high = (np.log(self._each(bound))[free] for bound in ("low", "high"))
        start = np.clip(np.log(self.values)[free], low + 1e-3, high - 1e-3)
        best = least_squares(lambda x: self._residuals(values_at(x)), start, jacobian, bounds=(low, high), ftol=1e-6)
        return values_at(best.x)

    def left_out(self, models: Sequence[str]) -> Array:
        """Each case's time with constants that were fitted without its model. A case of no model keeps its time."""
        times = self.times.copy()
        for model in sorted(set(models) - {""}):
            own = np.array([each == model for each in models])
            others = replace(self, weights=np.where(own, 0, self.weights))
            times[own] = self.predict(others.solve(others.pinned()))[own]
        return times
