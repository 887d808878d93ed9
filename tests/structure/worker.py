"""A subprocess that answers calls, a line each way. A call that kills or hangs it costs only that call."""

import json
import os
import select
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from answers import Answer

Reply = dict[str, Any]
STARTUP_SECONDS = 300


def serve(reply_to: Callable[[str], Reply]) -> None:
    """The subprocess's side. Both packages log to standard output, so replies have a pipe of their own."""
    with os.fdopen(int(os.environ["REPLY_PIPE"]), "w", buffering=1) as replies:
        replies.write("{}\n")
        for line in sys.stdin:
            replies.write(json.dumps(reply_to(json.loads(line))) + "\n")


class Worker:
    """It starts at the first call, and again after a crash or `batch` calls."""

    def __init__(
        self, command: Sequence[str | Path], environment: dict[str, str], folder: Path, seconds: float, batch: int = 250
    ) -> None:
        self._command, self._environment, self._folder = command, environment, folder
        self._seconds, self._batch = seconds, batch
        self._process: subprocess.Popen[str] | None = None
        self._log = folder / "worker.log"
        self._asked = 0

    def _start(self) -> subprocess.Popen[str]:
        ours, theirs = os.pipe()
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                self._command,
                env=self._environment | {"REPLY_PIPE": str(theirs)},
                cwd=self._folder,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[theirs],
                text=True,
            )
        os.close(theirs)
        self._replies, self._asked = os.fdopen(ours), 0
        if not self._read(STARTUP_SECONDS):
            self.stop()
            raise RuntimeError(f"{self._command[-1]} did not start:\n{self._log.read_text(errors='replace')[-3000:]}")
        return self._process

    def _read(self, seconds: float) -> str | None:
        """Empty if the process has ended, and None if it is silent."""
        return self._replies.readline() if select.select([self._replies], [], [], seconds)[0] else None

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._replies.close()
            self._process = None

    def ask(self, call: str) -> Reply:
        if self._asked >= self._batch:
            self.stop()
        process = self._process or self._start()
        self._asked += 1
        print(json.dumps(call), file=process.stdin, flush=True)
        line = self._read(self._seconds)
        if line:
            return dict(json.loads(line))
        message = f"no answer in {self._seconds:g} s" if line is None else f"exit status {process.wait()}"
        self.stop()
        return Answer("crashed", message).to_json()
