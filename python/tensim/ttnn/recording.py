"""What a script has asked of the device, and its profile."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tensim import _native
from tensim.graph.core import Array
from tensim.ttnn.memory import Json, Spec


def to_json(value: Any) -> str:
    """An OpSpec spells an infinite number as a word."""

    def spelled(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: spelled(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return [spelled(each) for each in item]
        item = item.item() if isinstance(item, np.generic) else item
        return str(item) if isinstance(item, float) and not math.isfinite(item) else item

    return json.dumps(spelled(value))


@dataclass(eq=False)
class Contents:
    """A buffer's elements. Views share them, and a trace writes them again."""

    number: int = -1
    """Its place in the Recording, once it is on the device."""
    values: list[Array] | None = None
    """For each chip, or one for all."""


@dataclass(frozen=True)
class View:
    contents: Contents
    stored: tuple[int, ...]
    """The shape in which the contents are laid out. `shape` may count more of their padding, or less."""
    shape: tuple[int, ...]

    def values(self) -> list[Array] | None:
        return self.contents.values and [self._seen(values.reshape(self.stored)) for values in self.contents.values]

    def _seen(self, values: Array) -> Array:
        if self.shape == self.stored:
            return values
        padded = np.pad(values, [(0, max(want - has, 0)) for want, has in zip(self.shape, self.stored, strict=True)])
        return np.ascontiguousarray(padded[tuple(map(slice, self.shape))])


@dataclass(frozen=True)
class Step:
    entry: Json
    """As the runtime's Recording has it."""
    call: str
    details: str
    inputs: list[View]
    outputs: list[Contents]

    def evaluate(self) -> None:
        results = _native.evaluate_call(self.call, self.details, [view.values() for view in self.inputs])
        for contents, values in zip(self.outputs, results, strict=True):
            contents.values = values


@dataclass
class Section:
    """From one signpost to the next."""

    entries: list[Json] = field(default_factory=list)
    traced: bool = True
    uploaded: set[int] = field(default_factory=set)
    downloaded: set[int] = field(default_factory=set)


@dataclass
class Recording:
    tensors: list[Spec] = field(default_factory=list)
    sections: list[Section] = field(default_factory=lambda: [Section()])
    refilled: set[int] = field(default_factory=set)
    """Tensors that the host has written over, which makes them inputs."""

    def new_contents(self, spec: Spec, values: list[Array] | None = None) -> Contents:
        self.tensors.append(spec)
        return Contents(len(self.tensors) - 1, values)

    def add(self, step: Step, *, traced: bool) -> None:
        self.sections[-1].entries.append(step.entry)
        self.sections[-1].traced &= traced

    def last_section(self) -> Json | None:
        """The last that has device ops. What came before it is its setup, less any rehearsal of the same lines."""
        busy = [section for section in self.sections if section.entries]
        if not busy:
            return None
        last = busy[-1]
        lines = {entry["location"] for entry in last.entries}
        uploads = {number for section in self.sections for number in section.uploaded}
        inputs = last.uploaded | self.refilled
        return {
            "traced": last.traced,
            "tensors": [spec.json() for spec in self.tensors],
            "resident": sorted(uploads - inputs),
            "uploaded": sorted(inputs),
            "downloaded": sorted(last.downloaded),
            "before": [entry for section in busy[:-1] for entry in section.entries if entry["location"] not in lines],
            "calls": last.entries,
        }
