"""Compile options, under the names and spellings that TT-XLA gives them."""

import difflib
import json
import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from tensim import _native
from tensim.errors import Error

FIDELITIES = tuple(_native.fidelity_choices())
_BOARDS = frozenset(_native.board_names())


@dataclass(frozen=True)
class Options:
    device: str = "n150"
    optimization_level: int = 0
    enable_trace: bool = False
    enable_bfp8_conversion: bool = False
    experimental_weight_dtype: str | None = None
    experimental_enable_weight_bfp8_conversion: bool = False
    math_fidelity: str | None = None
    fp32_dest_acc_en: bool = True
    enable_const_eval: bool = True
    tt_enable_torch_fx_fusion_pass: bool = True
    tt_enable_composite_ops: bool = True
    backend: str = "TTNNFlatbuffer"
    export_path: str | None = None
    export_tensors: bool = False
    target: str = "simulator"
    dtype: str | None = None
    kv_dtype: str | None = None
    expert_skew: float = 1.0
    disabled_fusions: tuple[str, ...] = ()
    overrides: tuple[str, str] = ('{"ops": []}', "")
    """Their text, and the absolute path of their file, if they have one."""
    board_changes: tuple[tuple[str, float], ...] = ()
    mesh: str = ""
    topology: str = "ring"
    exact: bool = False
    _files: int = 0
    """A hash of what the files that these name hold, so that an edit makes other options."""

    @property
    def has_overrides_file(self) -> bool:
        return Path(self.overrides[1]).is_absolute()

    @property
    def names_files(self) -> bool:
        return self.device not in _BOARDS or self.overrides != Options.overrides

    @property
    def all_dtype(self) -> str | None:
        return self.dtype or ("Bfp8" if self.enable_bfp8_conversion else None)

    @property
    def has_ttnn_fidelities(self) -> bool:
        return self.math_fidelity == "ttnn_default"

    @property
    def fidelity(self) -> str | None:
        return None if self.has_ttnn_fidelities else self.math_fidelity

    @property
    def fusions_off(self) -> list[str]:
        fx_fusions = [] if self.tt_enable_torch_fx_fusion_pass else ["gelu", "silu", "relu", "layer-norm", "rms-norm"]
        return list(dict.fromkeys([*self.disabled_fusions, *fx_fusions]))

    @property
    def weight_dtype(self) -> str | None:
        return self.experimental_weight_dtype or ("Bfp8" if self.experimental_enable_weight_bfp8_conversion else None)

    def updated(self, given: Mapping[str, object]) -> "Options":
        """With their files as they are now. Raises an Error for an unknown name or value."""
        changes: dict[str, Any] = {}
        names = [field.name for field in fields(self) if not field.name.startswith("_")]
        if self.has_overrides_file and "overrides" not in given:
            changes["overrides"] = _overrides(self.overrides[1])
        for name, value in with_absolute_paths(given).items():
            if name not in names:
                nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0)[0]
                raise Error(f"there is no option {name!r}. Did you mean {nearest!r}?")
            try:
                changes[name] = _READERS.get(name, _flag)(value)
            except ValueError as expected:
                raise Error(f"the option {name} should be {expected}, not {value!r}") from None
        options = replace(self, **changes, _files=0)
        options._check_export()
        # This also checks the board's changes.
        if options.names_files or options.board_changes:
            return replace(options, _files=_native.files_hash(options))
        return options

    def _check_export(self) -> None:
        if self.backend != Options.backend and not self.export_path:
            raise Error(f"the backend {self.backend} needs export_path, the folder to write")
        if self.backend == Options.backend and (self.export_path or self.export_tensors):
            raise Error('export_path and export_tensors need the backend "codegen_py" or "codegen_cpp"')


def with_absolute_paths(given: Mapping[str, object]) -> dict[str, object]:
    """A path is from the folder that is the working one when it is given, whatever that is later."""
    pinned = dict(given)
    device, overrides = given.get("device"), given.get("overrides")
    # What is not there stays as it is, since it may be a board's name with a mistake.
    if isinstance(device, str | os.PathLike) and str(device) not in _BOARDS and os.path.exists(device):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        pinned["device"] = str(Path(device).absolute())
    if isinstance(overrides, str | os.PathLike):
        pinned["overrides"] = str(Path(overrides).absolute())
    elif isinstance(overrides, Mapping) and isinstance(overrides.get("ops"), list | tuple):
        pinned["overrides"] = {**overrides, "ops": list(map(_with_absolute_kernel, overrides["ops"]))}
    elif isinstance(overrides, list | tuple):
        pinned["overrides"] = list(map(_with_absolute_kernel, overrides))
    return pinned


def _with_absolute_kernel(override: object) -> object:
    if isinstance(override, Mapping) and isinstance(override.get("kernel"), str | os.PathLike):
        return {**override, "kernel": str(Path(override["kernel"]).absolute())}
    return override


def _one_of(choices: Mapping[str, object]) -> Callable[[object], object]:
    def read(value: object) -> object:
        for word, meaning in choices.items():
            if word.lower() == str(value).lower():
                return meaning
        raise ValueError("one of " + ", ".join(word for word in choices if word))

    return read


def _path(value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("a name or a path")
    return str(value)


def _fusions(value: Any) -> tuple[str, ...]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value or ()
    if not isinstance(names, Iterable) or not set(names) <= {*_native.fusion_names(), "all"}:
        raise ValueError('"all", or a list of some of ' + ", ".join(_native.fusion_names()))
    return tuple(names)


def _overrides(value: object) -> tuple[str, str]:
    """A file, what it would hold, or just its list of ops."""
    if isinstance(value, str | os.PathLike):
        try:
            return Path(value).read_text(encoding="utf-8-sig", errors="replace"), str(value)
        except OSError as error:
            raise Error(f"cannot read {value}: {error.strerror}") from None
    return json.dumps(value if isinstance(value, Mapping) else {"ops": value or []}, default=str), "overrides"


def _mesh(value: object) -> str:
    text = "x".join(map(str, value)) if isinstance(value, tuple | list) else str(value or "")
    if text not in ("", "auto") and not _native.is_mesh(text):
        raise ValueError('"auto", or rows and columns of chips, such as "1x8"')
    return text


def _skew(value: object) -> float:
    if not isinstance(value, int | float) or not 1 <= value < math.inf:
        raise ValueError("a number of at least 1")
    return float(value)


def _changes(value: object) -> tuple[tuple[str, float], ...]:
    if not isinstance(value, Mapping) or not all(isinstance(number, int | float) for number in value.values()):
        raise ValueError('numbers by their keys, such as {"clock_mhz": 1200}')
    return tuple((str(key), float(number)) for key, number in value.items())


_flag = _one_of({"true": True, "false": False, "1": True, "0": False, "on": True, "off": False})
_UNSET: dict[str, object] = {"None": None, "": None}
_BLOCK_FORMATS = {"bfp8": "Bfp8", "bfp4": "Bfp4", "bfp_bf8": "Bfp8", "bfp_bf4": "Bfp4", **_UNSET}
_format = _one_of({"bf16": "BFloat16", "bfloat16": "BFloat16", **_BLOCK_FORMATS})
_READERS: dict[str, Callable[[object], object]] = {
    "device": _path,
    "optimization_level": _one_of({str(level): level for level in range(3)}),
    "experimental_weight_dtype": _one_of(_BLOCK_FORMATS),
    "dtype": _format,
    "kv_dtype": _format,
    "expert_skew": _skew,
    "disabled_fusions": _fusions,
    "overrides": _overrides,
    "board_changes": _changes,
    "mesh": _mesh,
    "topology": _one_of({name: name for name in ("ring", "line")}),
    "math_fidelity": _one_of({**{name: name for name in FIDELITIES}, **_UNSET}),
    "backend": _one_of({name: name for name in (Options.backend, "codegen_py", "codegen_cpp")}),
    "target": _one_of({name: name for name in ("simulator", "silicon")}),
    "export_path": lambda value: None if value is None else _path(value),
}

_defaults = Options()
on_change: list[Callable[[], None]] = []


def set_compile_options(options: Mapping[str, object]) -> None:
    """Sets the options of every later call. Those left out return to their defaults."""
    global _defaults
    before, _defaults = _defaults, Options().updated(options)
    for tell in on_change if before != _defaults else ():
        tell()


def current_options(overrides: Mapping[str, object]) -> Options:
    return _defaults.updated(overrides)
