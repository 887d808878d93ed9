"""One stage of the fit: its constants against its cases, with every step checked by true simulation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.constants import Constant, Values, rounded
from calibration.linear_fit import Array, Linearised, Pinned
from calibration.probe import Case, Probe
from calibration.slopes import DOWN, UP, measure_elasticities

APPROXIMATE_WEIGHT = 0.25
WORST_SWEEP_ERROR = 0.15
"""A row of a sweep that starts further off shows contention that is not modelled, and says nothing of a latency."""
LEAST_GAIN = 0.003
"""Of the cost. A step that promises less is not worth simulating."""
CHIP_NAMES = {"wormhole_b0": "Wormhole", "blackhole": "Blackhole"}
SOURCES = {
    "sweeps": "the NoC sweeps of tt-low-level-documentation",
    "tables": "the tables of matmuls and single ops",
    "profiles": "the device profiles and tables",
}


def weights_of(cases: Sequence[Case]) -> Array:
    """Each case counts once. As much again is split evenly between the profiles, and in each by share of its time."""
    totals: dict[str, float] = {}
    for case in (case for case in cases if case.model):
        totals[case.file] = totals.get(case.file, 0) + case.rows * case.measured
    each_profile = sum(bool(case.model) for case in cases) / max(len(totals), 1)
    by_time = [each_profile * case.rows * case.measured / totals[case.file] if case.model else 0 for case in cases]
    return np.where([case.approximate for case in cases], APPROXIMATE_WEIGHT, 1) * np.add(1.0, by_time)


def with_values(values: Values, constants: Sequence[Constant], own: Array) -> Values:
    pairs = list(zip(constants, own, strict=True))
    return {chip: values[chip] | {c.key: float(value) for c, value in pairs if chip in c.chips} for chip in values}


class Stage:
    def __init__(self, probe: Probe, cases: Sequence[Case], constants: Sequence[Constant], values: Values) -> None:
        """It starts from the priors. `values` gives the other stages' constants."""
        self.cases = cases
        self._probe = probe
        self._others = values
        start = np.array([constant.prior for constant in constants])
        self._outcomes = probe.simulate(cases, with_values(values, constants, start))
        print(f"  {len(cases)} cases, simulated in {sum(each.seconds for each in self._outcomes):.0f} s")
        times = np.array([outcome.time for outcome in self._outcomes])
        measured = np.array([case.measured for case in cases])
        flat = np.zeros((len(cases), len(constants)))
        is_sweep = np.array([not case.kernel for case in cases])
        counts = (times > 0) & ~(is_sweep & (np.abs(times / measured - 1) > WORST_SWEEP_ERROR))
        self.model = Linearised(constants, start, times, flat, measured, weights_of(cases) * counts)
        self._pinned = self.model.pinned()

    @property
    def values(self) -> Values:
        return with_values(self._others, self.model.constants, self.model.values)

    def fit(self, rounds: int, seconds: float) -> None:
        """The slopes get `seconds` of the processor.

        An op follows its slowest thread, so a slope may differ on either side. It is measured upwards at the start,
        and downwards after the first round, and the two are averaged.
        """
        self.model = replace(self.model, slopes=self._slopes(UP, seconds / 2))
        self._pinned = self.model.pinned()
        self._improve(1)
        self.model = replace(self.model, slopes=(self.model.slopes + self._slopes(DOWN, seconds / 2)) / 2)
        # What has moved was fitted, whatever the new slopes say.
        self._pinned = [
            Pinned.WITH_OTHERS if now is Pinned.NOT and value != constant.prior else now
            for now, value, constant in zip(self.model.pinned(), self.model.values, self.model.constants, strict=True)
        ]
        self._improve(rounds - 1)

    def _slopes(self, step: float, seconds: float) -> Array:
        model = self.model
        elasticities, made = measure_elasticities(
            self._probe, self.cases, self._outcomes, model.weights, model.constants, self.values, step, seconds
        )
        print(f"  slopes at {step:+.0%}: there was time for {made:.0%} of the trials")
        return model.slopes_of(elasticities)

    def _improve(self, rounds: int) -> None:
        """Each round solves the linear model and simulates its answer. One that proves worse is tried half as far."""
        reach = 1.0
        for _ in range(rounds):
            model = self.model
            aim = model.values * (model.solve(self._pinned) / model.values) ** reach
            aim = np.array([rounded(value) for value in aim])
            promised = replace(model, values=aim, times=model.predict(aim)).cost()
            if promised > (1 - LEAST_GAIN) * model.cost():
                return
            outcomes = self._probe.simulate(self.cases, with_values(self._others, model.constants, aim))
            trial = replace(model, values=aim, times=np.array([outcome.time for outcome in outcomes]))
            print(f"  cost {model.cost():.0f} -> {trial.cost():.0f} simulated, {promised:.0f} linearised")
            if trial.cost() < model.cost():
                self.model, self._outcomes = trial, outcomes
            else:
                reach /= 2

    def results(self) -> dict[Constant, tuple[float, str]]:
        """Each constant's value, and how it was got."""
        return {
            constant: (float(self.model.values[column]), self._how(column))
            for column, constant in enumerate(self.model.constants)
        }

    def _how(self, column: int) -> str:
        constant = self.model.constants[column]
        tied = ", with one value for both chips" if len(constant.chips) > 1 else ""
        if self._pinned[column] is Pinned.NOT:
            return f"not pinned down by the data, so left at its prior{tied}"
        counts = Counter(self.cases[int(row)].chip for row in np.flatnonzero(self.model.slopes[:, column]))
        where = " and ".join(f"{count} on {CHIP_NAMES[chip]}" for chip, count in sorted(counts.items()))
        text = f"fitted to {SOURCES[constant.stage]} ({where}){tied}"
        if self._pinned[column] is Pinned.WITH_OTHERS:
            text += "; pinned down only loosely"
        if self.model.values[column] in (constant.low, constant.high):
            text += "; at its bound"
        return text
