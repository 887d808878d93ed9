"""Prints tt-lang-sim's errors and warnings. Its wheel lacks the module that it would print them with."""

import sys
from pathlib import Path

from ttl.sim import diagnostics, greenlet_scheduler, program


def _say(file: str, line: int, message: str) -> None:
    sys.stderr.write(f"{Path(file).name}:{line}: {message}\n")


def _error(name: str, message: str, source_file: str, source_line: int, source_col: int = 1) -> None:
    _say(source_file, source_line, f"{name}: {message}")


def _warning(message: str, source_file: str, source_line: int, nodes_label: str) -> None:
    _say(source_file, source_line, f"warning: {message} ({nodes_label})")


def install() -> None:
    diagnostics.print_diagnostic_warning = _warning
    for module in (diagnostics, greenlet_scheduler, program):
        module.print_diagnostic_error = _error
