"""Writes the simulated times of graphs, at each level on both chips, and of device profiles, to standard output.

record_times.py FILE ...

A line has a run's total to the last bit, and a checksum of every op's name and time, so two builds that print the same
lines time every op alike. `make golden` keeps those of models/ in tests/golden/times.txt.
"""

import json
import os
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("TENSIM", str(Path(__file__).parents[1] / "build/bin/tensim"))
BOARDS = ("n150", "p150")
LEVELS = ("-O0", "-O1", "-O2")


def _line(label: str, time_key: str, *words: str | Path) -> str:
    done = subprocess.run([PROGRAM, *words, "--json", "-"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return f"{label} refused"
    report: dict[str, Any] = json.loads(done.stdout)
    ops = [(op["name"], op[time_key]) for op in report["ops"]]
    total = report["total_ns"] if "total_ns" in report else report["compared"]["simulated_ns"]
    return f"{label} {total!r} ns, {len(ops)} ops, {zlib.crc32(repr(ops).encode()):08x}"


def lines(file: Path) -> Iterator[str]:
    if file.suffix == ".csv":
        yield _line(file.stem, "simulated_ns", "compare", file)
        return
    for board in BOARDS:
        for level in LEVELS:
            yield _line(f"{file.stem} {board} {level}", "kernel_ns", "run", file, "--device", board, level, "--trace")


if __name__ == "__main__":
    for name in sorted(sys.argv[1:]):
        for line in lines(Path(name)):
            print(line, flush=True)
