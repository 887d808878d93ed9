"""What a ttnn package makes of a call, and the file of JSON lines that records it."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any, Literal

RECORDING = Path(__file__).resolve().parent / "recording.jsonl"
# Calls of the functions that no generator draws. tensim matches each.
CHOSEN = RECORDING.with_name("chosen.jsonl")
FORMAT = {"format": "tensim-ttnn-structure", "version": 1}

# "unknown" is a function or keyword that the package lacks. "crashed" is also a hang.
Outcome = Literal["ran", "refused", "unknown", "crashed"]


@dataclass(frozen=True)
class Launch:
    """One device op. In the file it is a list of these fields."""

    name: str
    factory: str
    cores: int
    """Those that have a kernel, as in the device profiler's CORE COUNT."""
    buffer_bytes: int
    """On the fullest core, without the buffers that lie in a tensor's shard."""
    outputs: str
    config: str
    """Such as "HiFi2 l1_acc k=2 block=4x4 subblock=2x4"."""

    def __str__(self) -> str:
        parts = [f"{self.name} ({self.factory})" if self.factory else self.name, f"{self.cores} cores"]
        return ", ".join(filter(None, [*parts, f"{self.buffer_bytes:,} B of buffers", self.config, self.outputs]))


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    message: str = ""
    launches: list[Launch] = field(default_factory=list)

    def __str__(self) -> str:
        if self.outcome != "ran":
            return f"{self.outcome}: {self.message}"
        return "\n".join(map(str, self.launches)) or "no device op"

    def to_json(self) -> dict[str, Any]:
        return {self.outcome: [astuple(each) for each in self.launches] if self.outcome == "ran" else self.message}

    @staticmethod
    def from_json(entry: dict[str, Any]) -> "Answer":
        if "ran" in entry:
            return Answer("ran", launches=[Launch(*each) for each in entry["ran"]])
        outcome: Outcome = "refused" if "refused" in entry else "unknown" if "unknown" in entry else "crashed"
        return Answer(outcome, entry[outcome])


@dataclass(frozen=True)
class Case:
    board: str
    call: str
    answer: Answer


@dataclass(frozen=True)
class Origin:
    ttnn: str
    seed: int


def tensor_text(shape: Iterable[int], dtype: str, layout: str, memory: str) -> str:
    """From either package's spellings, such as "64x256 bf16 tile l1"."""
    dtype = re.sub(r"_?b$", "", dtype.lower()).replace("float", "f").replace("uint", "u").replace("int", "i")
    dtype = dtype.replace("bfp", "bf")
    return f"{'x'.join(map(str, shape))} {dtype} {'tile' if layout.lower() == 'tile' else 'rm'} {memory.lower()}"


def config_text(fidelity: str, **flags: bool) -> str:
    return " ".join([fidelity, *(name for name, is_set in flags.items() if is_set)])


def write(path: Path, origin: Origin, cases: Iterable[Case]) -> None:
    entries = [FORMAT | asdict(origin)]
    entries += [{"board": case.board, "call": case.call, **case.answer.to_json()} for case in cases]
    path.write_text("".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries))


def read(path: Path) -> tuple[Origin, list[Case]]:
    header, *entries = map(json.loads, path.read_text().splitlines())
    if header | FORMAT != header:
        raise SystemExit(f"{path} is not a recording of version {FORMAT['version']}. Make it again with record.py.")
    cases = [Case(entry["board"], entry["call"], Answer.from_json(entry)) for entry in entries]
    return Origin(header["ttnn"], header["seed"]), cases
