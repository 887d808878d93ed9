"""What a run of the zoo finds out about one model."""

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["passed", "too_large", "failed"]
Stage = Literal["load", "import", "compile", "simulate", "values", "pcc"]

REQUIRED_PCC = 0.99


@dataclass(frozen=True)
class Record:
    """A line of the history file, so a change of meaning here needs a new version there."""

    model: str
    device: str
    date: str
    tensim: str
    options: dict[str, object] = field(default_factory=dict)
    """The compile options that were given, other than the device."""
    batch: int | None = None
    seq: int | None = None
    status: Status = "failed"
    stage: Stage | None = "load"
    """Where it stopped. None if it passed."""
    error: str | None = None
    parameters: int | None = None
    total_ns: float | None = None
    kernel_ns: float | None = None
    device_ops: int | None = None
    dram_peak_bytes: int | None = None
    pcc: float | None = None
    weights: Literal["pretrained", "random"] | None = None
    pcc_layers: int | None = None
    """Set if values were computed at a reduced depth."""
    note: str | None = None
    """Why values were left out, reduced or from random weights."""
    host_seconds: float | None = None
