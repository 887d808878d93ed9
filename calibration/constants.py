"""The constants that the fit may move, their bounds, and their entries in configs/chips/."""

import json
import math
import re
import statistics
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibration import Error

BOUNDS = Path(__file__).with_name("bounds.toml")
FILES = {"wormhole_b0": "wormhole.json", "blackhole": "blackhole.json"}
NAMED_COSTS = ("step_cycles", "sfpu_cycles")
"""The sections whose entries kernels look up by name."""
BEFORE = ". Before the fit: "

Values = dict[str, dict[str, float]]
"""By chip, then by "section.name"."""


@dataclass(frozen=True)
class Entry:
    value: float
    source: str

    def before_the_fit(self) -> "Entry":
        """A fitted source ends with the entry that it replaced, so that every fit starts from the same prior."""
        if BEFORE not in self.source:
            return self
        value, _, source = self.source.partition(BEFORE)[2].partition(", ")
        return Entry(float(value), source)


@dataclass(frozen=True)
class Constant:
    """One unknown of the fit: a key on one chip, or on both if they are tied."""

    key: str
    chips: tuple[str, ...]
    stage: str
    group: str
    prior: float
    low: float
    high: float

    @property
    def power(self) -> int:
        """Time grows in step with the value to this power."""
        return -1 if self.key.endswith("_per_cycle") else 1

    @property
    def deviation(self) -> float:
        """Of the prior's logarithm. The bounds are two either way."""
        return math.log(self.high / self.low) / 4

    @property
    def title(self) -> str:
        return self.key if len(self.chips) > 1 else f"{self.key} on {self.chips[0]}"


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


class Chips:
    """The files of a folder such as configs/chips."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.entries = {chip: dict(_entries(json.loads((folder / name).read_text()))) for chip, name in FILES.items()}

    def values(self, constants: list[Constant]) -> Values:
        return {chip: {c.key: self.entries[chip][c.key].value for c in constants if chip in c.chips} for chip in FILES}

    def write(self, fitted: Mapping[Constant, tuple[float, str]]) -> None:
        """Gives each constant its value, and a source that starts with how it was got. All other text stays."""
        for chip, name in FILES.items():
            text = (self._folder / name).read_text()
            for constant, (value, how) in fitted.items():
                if chip in constant.chips:
                    old = self.entries[chip][constant.key].before_the_fit()
                    text = _replace(text, constant.key, Entry(value, f"{how}{BEFORE}{old.value:g}, {old.source}"))
            (self._folder / name).write_text(text)


def _entries(chip: dict[str, Any]) -> Iterator[tuple[str, Entry]]:
    for section, fields in chip.items():
        for name, field in fields.items() if isinstance(fields, dict) else ():
            if isinstance(field, dict) and type(field.get("value")) in (int, float):
                yield f"{section}.{name}", Entry(field["value"], field.get("source", ""))


def _replace(text: str, key: str, entry: Entry) -> str:
    section, name = key.split(".")
    start = text.index(f'"{section}": {{')
    found = re.compile(rf'"{name}": (\{{"value".*\}})').search(text, start, text.index("\n  }", start))
    if not found:
        raise Error(f'{key} must be on one line, as {{"value": ..., "source": ...}}')
    field = f'{{"value": {entry.value:g}, "source": {json.dumps(entry.source)}}}'
    return text[: found.start(1)] + field + text[found.end(1) :]


def _default_rule(key: str, before: Mapping[str, Entry], factor: float) -> dict[str, Any]:
    """Every step is fitted, and an SFPU function unless it was measured. Equal figures are tied."""
    section = key.partition(".")[0]
    is_guess = {chip: re.search("^(fitted|estimated)|never measured", e.source) for chip, e in before.items()}
    chips = [chip for chip in before if section == "step_cycles" or (section == "sfpu_cycles" and is_guess[chip])]
    tied = len({before[chip].value for chip in chips}) == 1
    return {"chips": chips, "tied": tied, "stage": "profiles", "group": "named", "factor": factor}


def read_constants(chips: Chips, bounds: Path = BOUNDS) -> list[Constant]:
    file = tomllib.loads(bounds.read_text())
    rules = {key: rule for rule in file["constants"] for key in rule["keys"]}
    known = [key for key in chips.entries["blackhole"] if key in chips.entries["wormhole_b0"]]
    # A step goes when its last kernel does.
    if unknown := [key for key in rules if key not in known and not key.startswith(NAMED_COSTS)]:
        raise Error(f"{bounds.name} names {', '.join(unknown)}, which the chips' files do not have")
    constants = []
    for key in known:
        before = {chip: chips.entries[chip][key].before_the_fit() for chip in FILES}
        rule = _default_rule(key, before, file["default_factor"])
        if key in rules:
            rule |= {"chips": list(FILES)} | rules[key]
        own = [chip for chip in rule["chips"] if before[chip].value > 0]
        for together in [own] if rule["tied"] and own else [[chip] for chip in own]:
            prior = rounded(statistics.geometric_mean(before[chip].value for chip in together))
            low, high = rule.get("bounds", (prior / rule["factor"], prior * rule["factor"]))
            low, high = rounded(max(low, rule.get("least", 0))), rounded(high)
            prior = min(max(prior, low), high)
            constants.append(Constant(key, tuple(together), rule["stage"], rule["group"], prior, low, high))
    return constants
