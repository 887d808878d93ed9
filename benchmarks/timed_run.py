"""Runs a `tensim` command, and measures what it cost the host."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sys.executable).with_name("tensim")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of its largest process."""


def timed_command(*words: str | Path, cache: str = "off", shows: bool = False, before: Sequence[str] = ()) -> Cost:
    """`before` is a program that starts it."""
    with tempfile.NamedTemporaryFile() as memory:
        # A process's peak memory starts at its parent's size, so a small one is put between.
        command = [*before, "/usr/bin/time", "-f%M", f"-o{memory.name}", str(PROGRAM)]
        start = time.perf_counter()
        report = None if shows else subprocess.DEVNULL
        subprocess.run([*command, *words], env=os.environ | {"TENSIM_CACHE": cache}, stdout=report, check=True)
        return Cost(time.perf_counter() - start, int(memory.read()) / 1000)


def timed_run(*words: str | Path, cache: str = "off") -> Cost:
    return timed_command("run", *words, cache=cache)
