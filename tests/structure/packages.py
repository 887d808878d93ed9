"""Starts a worker for Tenstorrent's ttnn, or for tensim.ttnn."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import mock_device
from worker import Worker

HERE = Path(__file__).resolve().parent


@contextmanager
def real(board: str, venv: Path, *, details: bool = False) -> Iterator[Worker]:
    venv = venv.absolute()
    with tempfile.TemporaryDirectory() as folder:
        command: list[str | Path] = [venv / "bin/python", HERE / "real_worker.py", *(["--details"] if details else [])]
        worker = Worker(command, mock_device.environment(venv, board, Path(folder)), Path(folder), seconds=60)
        try:
            yield worker
        finally:
            worker.stop()


@contextmanager
def simulated(board: str) -> Iterator[Worker]:
    with tempfile.TemporaryDirectory() as folder:
        script = HERE / "simulated_worker.py"
        command: list[str | Path] = [sys.executable, "-m", "tensim.ttnn", "--device", board, "--no-values", script]
        worker = Worker(command, dict(os.environ), Path(folder), seconds=300)
        try:
            yield worker
        finally:
            worker.stop()
