"""Writes the tables of docs/accuracy.md, each between its marks <!-- NAME --> and <!-- end -->."""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path, PurePath
from typing import Any

from calibration import ROOT, Error
from calibration.constants import Chips, read_constants
from calibration.probe import Probe, listed
from calibration.scores import Score, by_profile, overall

PAGE = ROOT / "docs/accuracy.md"
TESTS = ROOT / "build/bin/accuracy_tests"
SUMMARY = re.compile(r"^(\S.*): (\d+) cases, median error (\S+), mean (\S+), worst (\S+)$", re.MULTILINE)


def _table(headings: Sequence[str], text_columns: int, rows: Iterable[Sequence[str]]) -> str:
    rule = "|" + "---|" * text_columns + "--:|" * (len(headings) - text_columns)
    heading, *lines = ("| " + " | ".join(cells) + " |" for cells in (headings, *rows))
    return "\n".join([heading, rule, *lines])


def profiles_table(now: Mapping[str, Score], errors: Mapping[str, Any]) -> str:
    left_out = {name: Score(**score) for name, score in errors["profiles"].items() if name in now}
    boards = {PurePath(entry["file"]).stem: entry["board"] for entry in listed("profiles")}

    def cells(score: Score | None, sign: str) -> list[str]:
        return [f"{score.per_op:.1%}", f"{score.total:{sign}.1%}", f"{score.within_a_fifth:.0%}"] if score else [""] * 3

    rows = [
        [f"`{name}`", boards[name], str(s.ops), *cells(s, "+"), *cells(left_out.get(name), "+")]
        for name, s in now.items()
    ]
    mean = overall(list(now.values()))
    mean_left_out = overall(list(left_out.values())) if left_out else None
    rows.append(["Mean", "", f"{mean.ops:,}", *cells(mean, ""), *cells(mean_left_out, "")])
    figures = ["Per op", "Total", "Within 20%"]
    headings = ["Profile", "Board", "Distinct ops", *figures, "Left out: per op", *figures[1:]]
    return _table(headings, 2, rows) + f"\n\nThe last three columns are from `configs/errors.json`. {errors['method']}."


def ranges_table(errors: Mapping[str, Any]) -> str:
    checks = errors["checks"]
    rows = [
        [title, f"{checks[f'{kind}s_inside']:.0%}", f"{checks[f'median_{kind}_width']:.2f}"]
        for title, kind in (("Distinct ops", "op"), ("Kernel time of whole profiles", "total"))
    ]
    return _table(["Left out", "Inside their range", "Median of high over low"], 1, rows)


def parts_table() -> str:
    """The tests print their errors whether or not their guards hold."""
    printed = subprocess.run([TESTS, "--gtest_filter=-Profiles.*"], capture_output=True, text=True).stdout
    if not (rows := SUMMARY.findall(printed)):
        raise Error(f"{TESTS.name} printed no errors. `make data` fetches what it reads")
    return _table(["Part", "Cases", "Median error", "Mean", "Worst"], 1, rows)


def with_tables(page: str, tables: Mapping[str, str]) -> str:
    for name, table in tables.items():
        if not (found := re.search(f"<!-- {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)):
            raise Error(f"the page has no <!-- {name} --> with an <!-- end --> after it")
        page = f"{page[: found.start(1)]}\n{table}\n\n{page[found.end(1) :]}"
    return page


def _profile_scores(aside: Sequence[str]) -> dict[str, Score]:
    chips = Chips(ROOT / "configs/chips")
    with closing(Probe()) as probe:
        cases = probe.load([each for each in listed("profiles") if not any(name in each["file"] for name in aside)])
        if not cases:
            raise Error("there are no profiles. `make data` fetches some")
        outcomes = probe.simulate(cases, chips.values(read_constants(chips)))
    return by_profile((case, outcome.time) for case, outcome in zip(cases, outcomes, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m calibration.tables", description=__doc__)
    parser.add_argument(
        "--aside", nargs="+", default=[], metavar="NAME", help="leave out profiles with this in their name"
    )
    parser.add_argument("--page", type=Path, default=PAGE)
    arguments = parser.parse_args()
    try:
        errors = json.loads((ROOT / "configs/errors.json").read_text())
        tables = {
            "profiles": profiles_table(_profile_scores(arguments.aside), errors),
            "ranges": ranges_table(errors),
            "parts": parts_table(),
        }
        arguments.page.write_text(with_tables(arguments.page.read_text(), tables))
    except (Error, OSError) as error:
        sys.exit(f"tables: {error}")


if __name__ == "__main__":
    main()
