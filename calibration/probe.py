"""The published cases, and the process that simulates them with any constants."""

import json
import os
import subprocess
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibration import DATA, ROOT, Error
from calibration.constants import Values

PROGRAM = ROOT / "build/bin/tensim-probe"
MEASUREMENTS = Path(__file__).with_name("measurements.toml")


@dataclass(frozen=True)
class Case:
    """A distinct op, or a row of a sweep or table."""

    number: int
    label: str
    chip: str
    kernel: str
    approximate: bool
    checked: bool
    rows: int
    measured: float
    """The mean of its rows."""
    file: str
    model: str
    """The network that a profile is of. Empty for any other case."""


@dataclass(frozen=True)
class Outcome:
    time: float = 0
    """0 if it is not modelled."""
    seconds: float = 0
    """Of the host's processor."""
    reads: Sequence[str] = ()
    """The named costs that it looked up."""
    failure: str = ""


def listed(stage: str) -> list[dict[str, Any]]:
    return list(tomllib.loads(MEASUREMENTS.read_text())[stage])


class Probe:
    def __init__(self, program: Path = PROGRAM, jobs: int = 0) -> None:
        if not program.exists():
            raise Error(f"there is no {program}. Build the target tensim-probe")
        self._process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self._jobs = jobs
        self.seconds = 0.0

    def close(self) -> None:
        self._process.communicate()

    def _ask(self, request: Mapping[str, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (answer := self._process.stdout.readline()):
            raise Error("tensim-probe has stopped. If a constant was added, build it again")
        return json.loads(answer)

    def load(self, entries: Sequence[Mapping[str, Any]]) -> list[Case]:
        """The cases of these entries of measurements.toml. A missing file is left out, unless CI is set."""
        cases: list[Case] = []
        for entry in entries:
            if not (DATA / entry["file"]).exists():
                if os.environ.get("CI"):
                    raise Error(f"{DATA / entry['file']} is missing, and CI is set")
                print(f"Left out, since it is missing: {DATA / entry['file']}")
                continue
            described = self._ask({"set": "profile", **entry})[:: entry.get("every", 1)]
            cases += [Case(**each, file=entry["file"], model=entry.get("model", "")) for each in described]
        return cases

    def simulate(self, cases: Sequence[Case], values: Values) -> list[Outcome]:
        return self.vary([(case, {}) for case in cases], values)

    def vary(self, tasks: Sequence[tuple[Case, Mapping[str, float]]], values: Values) -> list[Outcome]:
        """Each case with some of the values replaced."""
        changes: dict[tuple[tuple[str, float], ...], int] = {}
        numbered = [(case.number, changes.setdefault(tuple(change.items()), len(changes))) for case, change in tasks]
        request = {"tasks": numbered, "changes": list(map(dict, changes)), "values": values, "jobs": self._jobs}
        outcomes = [Outcome(**each) for each in self._ask(request)]
        self.seconds += sum(outcome.seconds for outcome in outcomes)
        return outcomes
