"""TTNN's switches for logging, checking and printing. None of them changes what the device runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_CACHE = Path("~/.cache/ttnn").expanduser()


@dataclass
class Settings:
    cache_path: Path = _CACHE
    model_cache_path: Path = _CACHE / "models"
    enable_model_cache: bool = False
    enable_fast_runtime_mode: bool = True
    throw_exception_on_fallback: bool = False
    enable_logging: bool = False
    enable_graph_report: bool = False
    enable_detailed_buffer_report: bool = False
    enable_detailed_tensor_report: bool = False
    enable_comparison_mode: bool = False
    report_name: str | None = None


CONFIG = Settings()
printing: dict[str, Any] = {"precision": 4, "threshold": 1000}
"""Keywords of numpy.array2string."""


@contextmanager
def manage_config(name: str, value: object) -> Iterator[None]:
    before = getattr(CONFIG, name)
    setattr(CONFIG, name, value)
    try:
        yield
    finally:
        setattr(CONFIG, name, before)


def set_printoptions(*, profile: str, sci_mode: str | bool | None = None, precision: int | None = None) -> None:
    printing["threshold"] = 2**62 if profile.lower() == "full" else 1000
    printing["precision"] = 4 if precision is None else precision
