"""A mesh of chips, and how a PyTorch tensor lies on it. The names are those of torch_xla."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from tensim.errors import Error

Axis: TypeAlias = str | int
PartitionSpec: TypeAlias = Sequence[Axis | Sequence[Axis] | None]

_COLUMNS = (
    *("q_proj", "k_proj", "v_proj", "gate_proj", "up_proj", "wq", "wk", "wv", "w1", "w3", "fc1"),
    *("query", "key", "value", "intermediate.dense"),
)
_ROWS = ("o_proj", "out_proj", "down_proj", "wo", "w2", "fc2", "output.dense")


class Mesh:
    """Chips in rows and columns. A mesh of one axis is a row."""

    def __init__(
        self, device_ids: Iterable[int], mesh_shape: Sequence[int], axis_names: Sequence[str] | None = None
    ) -> None:
        self.device_ids = [int(chip) for chip in device_ids]
        self.mesh_shape = tuple(int(size) for size in mesh_shape)
        self.axis_names = tuple(axis_names or ())
        if min(self.mesh_shape, default=0) < 1 or self.device_ids != list(range(math.prod(self.mesh_shape))):
            raise Error(
                f"a mesh of the shape {self.mesh_shape} needs sizes of at least 1, and the device_ids "
                f"range({math.prod(self.mesh_shape)}), in order"
            )
        if self.axis_names and not len(set(self.axis_names)) == len(self.axis_names) == len(self.mesh_shape):
            raise Error(f"a mesh of the shape {self.mesh_shape} needs a name of its own for each axis")
        axes = [axis for axis, size in enumerate(self.mesh_shape) if size > 1 or len(self.mesh_shape) == 2]
        if len(axes) > 2:
            fits = (self.mesh_shape[axes[0]], self.size() // self.mesh_shape[axes[0]])
            raise Error(f"chips are cabled along two axes, and {self.mesh_shape} has {len(axes)}. {fits} would fit")
        self._axes = [-1, -1, *axes][-2:]

    def size(self) -> int:
        return len(self.device_ids)

    def shape(self) -> dict[Axis, int]:
        return dict(zip(self.axis_names or range(len(self.mesh_shape)), self.mesh_shape, strict=True))

    def __repr__(self) -> str:
        return f"Mesh({self.shape()})"

    def _place_of(self, axis: Axis) -> int:
        if isinstance(axis, str) and axis in self.axis_names:
            return self.axis_names.index(axis)
        if not isinstance(axis, int) or not 0 <= axis < len(self.mesh_shape):
            raise Error(f"the mesh has no axis {axis!r}. It has {', '.join(repr(name) for name in self.shape())}")
        return axis

    def mark_for(self, shape: Sequence[int], spec: PartitionSpec) -> tuple[int, int, int, int]:
        """Its rows and columns, and the dimension that each of those axes splits, or -1."""
        if isinstance(spec, str) or len(spec) != len(shape):
            example = (None,) * len(shape)
            raise Error(f"a tensor of the shape {tuple(shape)} needs an entry for each dimension, as in {example}")
        dims: dict[int, int] = {}
        for dim, entry in enumerate(spec):
            named = () if entry is None else [entry] if isinstance(entry, str | int) else entry
            places = [self._place_of(axis) for axis in named]
            if places != sorted(set(places)) or any(place in dims for place in places):
                raise Error(f"{tuple(spec)} should use each axis once, and those of one entry in the mesh's order")
            chips = math.prod([self.mesh_shape[place] for place in places])
            if shape[dim] % chips:
                raise Error(
                    f"dimension {dim} of {tuple(shape)} has {shape[dim]} elements, which {chips} chips cannot share "
                    f"evenly. {shape[dim] + -shape[dim] % chips} would fit, or {math.gcd(shape[dim], chips)} of them"
                )
            dims.update(dict.fromkeys(places, dim))
        rows, columns = [self.mesh_shape[place] if place >= 0 else 1 for place in self._axes]
        return rows, columns, dims.get(self._axes[0], -1), dims.get(self._axes[1], -1)


def mark_sharding(tensor: Any, mesh: Mesh, partition_spec: PartitionSpec) -> Any:
    """Splits each dimension of a weight, an input or a value within a model along the axis that is named for it."""
    from tensim.pytorch.marks import set_mark

    return set_mark(tensor, mesh.mark_for(tensor.shape, partition_spec))


def data_parallel(tensor: Any, mesh: Mesh, axis: Axis = 0) -> Any:
    """Splits an input's batch."""
    return mark_sharding(tensor, mesh, (axis, *[None] * (tensor.ndim - 1)))


def tensor_parallel(
    model: Any, mesh: Mesh, axis: Axis, *, columns: Sequence[str] = _COLUMNS, rows: Sequence[str] = _ROWS
) -> list[str]:
    """Splits the linear layers whose names end as in `columns` by output, and `rows` by input. It gives their names."""
    import torch

    marks = {}
    for name, layer in model.named_modules():
        for endings, spec in ((columns, (axis, None)), (rows, (None, axis))):
            if isinstance(layer, torch.nn.Linear) and f".{name}".endswith(tuple(f".{end}" for end in endings)):
                try:
                    mesh.mark_for(layer.weight.shape, spec)
                except Error as error:
                    raise Error(f"{name}.weight: {error}") from None
                marks[name] = layer.weight, spec
    if not marks:
        raise Error(f"{type(model).__name__} has no linear layer of the usual names. Give its own as columns and rows")
    for weight, spec in marks.values():
        mark_sharding(weight, mesh, spec)
    return list(marks)
