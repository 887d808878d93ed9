"""Fits the constants of configs/chips/ to the published data, and writes the left-out errors to configs/errors.json."""

import argparse
import shutil
import statistics
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from calibration import ROOT, Error
from calibration.constants import FILES, Chips, Constant, Values, read_constants
from calibration.probe import PROGRAM, Case, Probe, listed
from calibration.ranges import LEVEL, errors_file, errors_text
from calibration.scores import Timed, grouped, print_scores
from calibration.stage import Stage

CONFIGS = ROOT / "configs"
BUDGET_SHARES = {"sweeps": 0.1, "tables": 0.05, "profiles": 0.85}
"""The stages in order, and what each gets of the time for slopes."""


def _share(word: str) -> float:
    if not 0 < float(word) < 1:
        raise argparse.ArgumentTypeError("it must be between 0 and 1")
    return float(word)


def _arguments(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m calibration.fit", description=__doc__)
    add = parser.add_argument
    add("--aside", nargs="+", default=[], metavar="NAME", help="leave out the models with this in a file's name")
    add("--blind", action="store_true", help="after the fit, score the models that are aside")
    add("--only", nargs="+", default=[""], metavar="NAME", help="use only the files with this in their path")
    add("--stages", nargs="*", choices=BUDGET_SHARES, default=list(BUDGET_SHARES), help="with none, only score")
    add("--minutes", type=float, default=12, help="the most processor time for the slopes (default: 12)")
    add("--rounds", type=int, default=4, help="the most true simulations of a stage's answer (default: 4)")
    add("--level", type=_share, default=LEVEL, help="the share of errors that a range covers (default: %(default)s)")
    add("--output", type=Path, default=CONFIGS, metavar="FOLDER", help="write here, and leave configs/ alone")
    add("--jobs", type=int, default=0, help="processes (default: one for each processor)")
    add("--probe", type=Path, default=PROGRAM, metavar="PROGRAM")
    return parser.parse_args(words)


def _models_named(names: Sequence[str]) -> set[str]:
    models = set()
    for name in names:
        if not (
            found := {each["model"] for each in listed("profiles") if name in each["file"] or name == each["model"]}
        ):
            raise Error(f"no profile of measurements.toml is named '{name}'")
        models |= found
    return models


def _simulated(probe: Probe, cases: Sequence[Case], values: Values) -> list[Timed]:
    return [(case, outcome.time) for case, outcome in zip(cases, probe.simulate(cases, values), strict=True)]


def _brief(how: str) -> str:
    return how[how.index("(") :] if "(" in how else how


def _print_stage(stage: Stage) -> None:
    timed = [(case, time) for case, time in zip(stage.cases, stage.model.times, strict=True) if not case.model]
    for name, own in grouped(timed, lambda case: f"{case.file} on {case.chip}").items():
        print(f"  {name}: median error {statistics.median(abs(time / case.measured - 1) for case, time in own):.1%}")
    for constant, (value, how) in stage.results().items():
        print(f"    {constant.title:54}{constant.prior:7g} ->{value:7g}  {_brief(how)}")


def _fit(probe: Probe, arguments: argparse.Namespace) -> None:
    def entries(stage: str) -> list[dict[str, Any]]:
        return [entry for entry in listed(stage) if any(name in entry["file"] for name in arguments.only)]

    aside = _models_named(arguments.aside)
    chips = Chips(CONFIGS / "chips")
    constants = read_constants(chips)
    values = chips.values(constants)
    cases = {name: probe.load([e for e in entries(name) if e.get("model") not in aside]) for name in BUDGET_SHARES}
    if len({case.model for case in cases["profiles"]}) < 2:
        raise Error("leaving one model out takes the profiles of two. `make data` fetches some")

    fitted: dict[Constant, tuple[float, str]] = {}
    left_out: list[Timed] = []
    for name in (name for name in BUDGET_SHARES if name in arguments.stages and cases[name]):
        print(f"Fitting to the {name}")
        # The tables keep holding what the profiles may move.
        own = cases[name] + (cases["tables"] if name == "profiles" else [])
        seconds = 60 * arguments.minutes * BUDGET_SHARES[name]
        stage = Stage(probe, own, [constant for constant in constants if constant.stage == name], values)
        stage.fit(arguments.rounds, seconds)
        _print_stage(stage)
        values = stage.values
        fitted |= stage.results()
        if name == "profiles":
            print_scores("Fitted, by true simulation", list(zip(cases[name], stage.model.times, strict=False)))
            left_out = list(zip(cases[name], stage.model.left_out([case.model for case in own]), strict=False))

    method = "Each model left out in turn, and the profiles' constants refitted on the linearised simulator"
    if not left_out:
        method = "The constants as they stand, with no model left out"
        left_out = _simulated(probe, cases["profiles"], values)
    print_scores(method, left_out)
    if arguments.blind and (unseen := probe.load([e for e in entries("profiles") if e["model"] in aside])):
        blind = _simulated(probe, unseen, values)
        print_scores("Blind, by true simulation", blind)
        left_out += blind
        method += f". Never fitted to, and truly simulated: {', '.join(sorted(aside))}"
    errors = errors_file(left_out, method, arguments.level)
    print("\nRanges, each without its own model:", *(f"{name} {value}" for name, value in errors["checks"].items()))
    if unchecked := sorted({f"{case.kernel} on {case.chip}" for case, time in left_out if time and not case.checked}):
        print("Measured here, but described as unchecked, which widens their ranges:", ", ".join(unchecked))

    if arguments.output.resolve() != CONFIGS:
        (arguments.output / "chips").mkdir(parents=True, exist_ok=True)
        for file in FILES.values():
            shutil.copy(CONFIGS / "chips" / file, arguments.output / "chips")
    Chips(arguments.output / "chips").write(fitted)
    (arguments.output / "errors.json").write_text(errors_text(errors))
    print(f"Wrote {arguments.output}, after {probe.seconds:.0f} s of simulation. Build again to use it.")


def main(words: Sequence[str] | None = None) -> None:
    arguments = _arguments(words)
    try:
        with closing(Probe(arguments.probe, arguments.jobs)) as probe:
            _fit(probe, arguments)
    except (Error, OSError) as error:
        sys.exit(f"fit: {error}")


if __name__ == "__main__":
    main()
