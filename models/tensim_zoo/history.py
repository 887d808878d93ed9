"""The history file: one JSON object on a line for each model of each run. It is only ever appended to."""

import fcntl
import json
import os
import typing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from tensim.errors import Error

from tensim_zoo.record import Record

VERSION = 1
_OPENING = b'{"version":'
_FIELDS = typing.get_type_hints(Record)


def default_path() -> Path:
    state = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(state) / "tensim" / "zoo-history.jsonl"


@dataclass
class History:
    records: list[Record] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)
    """The numbers of the lines that are not records, as a run that was cut off leaves."""
    newer: list[int] = field(default_factory=list)
    """The numbers of the lines that a later version of the format wrote."""


def _fits(value: object, hint: Any) -> bool:
    origin, choices = typing.get_origin(hint), typing.get_args(hint)
    if origin is Literal:
        return value in choices
    if choices and origin is not dict:
        return any(_fits(value, choice) for choice in choices)
    return isinstance(value, int | float if hint is float else origin or hint)


def _add_line(history: History, number: int, line: bytes) -> None:
    try:
        entry = json.loads(line)
        if entry["version"] > VERSION:
            history.newer.append(number)
            return
        known = {name: value for name, value in entry.items() if name in _FIELDS}
        if all(_fits(value, _FIELDS[name]) for name, value in known.items()):
            history.records.append(Record(**known))
            return
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    history.damaged.append(number)


def read(path: Path) -> History:
    history = History()
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            for number, line in enumerate(file, 1):
                if line.strip():
                    _add_line(history, number, line)
    except OSError as error:
        raise Error(f"cannot read the history {path}: {error.strerror}") from None
    return history


def _is_history(start: bytes) -> bool:
    """Its first line is a record, or as much of one as was written."""
    first, _, rest = start.lstrip().partition(b"\n")
    if _OPENING.startswith(first):
        return rest[:1] in (b"", b"{")
    return first.startswith(b'{"') and b'"version":' in first


def _append(path: Path, line: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = os.fstat(file.fileno()).st_size
            if not _is_history(os.pread(file.fileno(), 4096, 0)):
                raise Error(f"{path} holds something other than a history of the zoo. Give --history another file")
            # A line that was cut off must not take this one with it.
            if line and size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                line = b"\n" + line
            file.write(line)
    except OSError as error:
        raise Error(f"cannot write the history {path}: {error.strerror}. Give --history another file") from None


def check_writable(path: Path) -> None:
    _append(path, b"")


def as_entry(record: Record) -> dict[str, Any]:
    return {"version": VERSION, **asdict(record)}


def append(path: Path, record: Record) -> None:
    _append(path, json.dumps(as_entry(record)).encode() + b"\n")
