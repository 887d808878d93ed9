"""The shape of a mesh, and how a tensor is split over one or joined from it."""

import enum
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tensim.errors import Error
from tensim.graph.core import Array

FabricConfig = enum.Enum(
    "FabricConfig", "DISABLED FABRIC_1D FABRIC_1D_RING FABRIC_2D FABRIC_2D_TORUS_X FABRIC_2D_TORUS_Y FABRIC_2D_TORUS_XY"
)
FabricReliabilityMode = enum.Enum("FabricReliabilityMode", "STRICT_INIT RELAXED_INIT")
Topology = enum.Enum("Topology", "Linear Ring")


class _Numbers(tuple[int, ...]):
    """It takes them one by one, or as a list."""

    def __new__(cls, *numbers: Any) -> Self:
        return super().__new__(cls, numbers[0] if len(numbers) == 1 and hasattr(numbers[0], "__len__") else numbers)

    def dims(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)})"


class MeshCoordinate(_Numbers):
    pass


class MeshShape(_Numbers):
    def mesh_size(self) -> int:
        return math.prod(self)

    def rows_and_columns(self) -> tuple[int, int]:
        if len(self) not in (1, 2):
            raise Error(f"a mesh has one or two dimensions, so it cannot be {self}")
        if min(self) < 1:
            raise Error(f"{self} has no chips")
        return self.mesh_size() // self[-1], self[-1]

    def holds(self, part: "MeshShape") -> bool:
        return len(part) == len(self) and all(own <= whole for own, whole in zip(part, self, strict=True))


@dataclass(frozen=True)
class PlacementReplicate:
    dim = None


@dataclass(frozen=True)
class PlacementShard:
    dim: int


class MeshMapperConfig:
    def __init__(
        self,
        placements: Sequence[PlacementReplicate | PlacementShard] | None = None,
        mesh_shape_override: MeshShape | None = None,
        *,
        row_dim: int | None = None,
        col_dim: int | None = None,
    ) -> None:
        self.dims = [row_dim, col_dim] if placements is None else [each.dim for each in placements]
        self.mesh_shape_override = mesh_shape_override


class MeshComposerConfig:
    def __init__(self, dims: Sequence[int] | int, *more: Any, mesh_shape_override: MeshShape | None = None) -> None:
        """The dimensions are a list, or one for the rows and one for the columns."""
        given = list(more)
        self.dims = [dims, given.pop(0)] if isinstance(dims, int) else list(dims)
        self.mesh_shape_override = given[0] if given else mesh_shape_override


@dataclass(frozen=True)
class Placement:
    """A mapper or a composer."""

    mesh: MeshShape
    parts: MeshShape
    """How the parts are arranged: a corner of the mesh if it fits there, and otherwise the first chips in order."""
    dims: Sequence[int | None]
    """For each axis of that, the dimension that it splits."""

    def __post_init__(self) -> None:
        if len(self.dims) != len(self.parts):
            raise Error(f"{self.parts} needs {len(self.parts)} placements, and was given {len(self.dims)}")
        if not 0 < self.parts.mesh_size() <= self.mesh.mesh_size():
            raise Error(f"{self.mesh} cannot be arranged as {self.parts}")

    def _check_dims(self, shape: Sequence[int]) -> None:
        for dim in self.dims:
            if dim is not None and not -len(shape) <= dim < len(shape):
                raise Error(f"{list(shape)} has no dimension {dim}")

    def split(self, whole: Array) -> list[Array]:
        self._check_dims(whole.shape)
        parts = [whole]
        for count, dim in zip(self.parts, self.dims, strict=True):
            if dim is not None and parts[0].shape[dim] % count:
                raise Error(f"{count} chips cannot share dimension {dim} of {list(whole.shape)} evenly")
            parts = [part for each in parts for part in ([each] * count if dim is None else np.split(each, count, dim))]
        return parts

    def join(self, chips: list[Array]) -> Array:
        self._check_dims(chips[0].shape)
        if len(chips) == self.mesh.mesh_size() and self.mesh.holds(self.parts):
            chips = [chips[np.ravel_multi_index(at, self.mesh)] for at in itertools.product(*map(range, self.parts))]
        if len(chips) < self.parts.mesh_size():
            raise Error(f"the composer is for {self.parts.mesh_size()} chips, and the tensor is on {len(chips)}")
        parts = chips[: self.parts.mesh_size()]
        for count, dim in zip(self.parts[::-1], self.dims[::-1], strict=True):
            parts = [np.concatenate(parts[at : at + count], dim or 0) for at in range(0, len(parts), count)]
        return parts[0]


TensorToMesh = MeshToTensor = CppTensorToMesh = CppMeshToTensor = Placement


def create_mesh_mapper(mesh_device: Any, config: MeshMapperConfig | MeshComposerConfig) -> Placement:
    mesh = mesh_device if isinstance(mesh_device, MeshShape) else mesh_device.shape
    return Placement(mesh, MeshShape(config.mesh_shape_override or mesh), config.dims)


def ShardTensorToMesh(mesh_device: Any, dim: int) -> Placement:
    return Placement(mesh_device.shape, MeshShape([mesh_device.shape.mesh_size()]), [dim])


def ReplicateTensorToMesh(mesh_device: Any) -> Placement:
    return Placement(mesh_device.shape, MeshShape([mesh_device.shape.mesh_size()]), [None])


def ShardTensor2dMesh(mesh_device: Any, mesh_shape: Sequence[int], dims: Sequence[int | None]) -> Placement:
    return Placement(mesh_device.shape, MeshShape(mesh_shape), dims)


create_mesh_composer = create_mesh_mapper
replicate_tensor_to_mesh_mapper = ReplicateTensorToMesh
ConcatMeshToTensor = shard_tensor_to_mesh_mapper = concat_mesh_to_tensor_composer = ShardTensorToMesh
ConcatMesh2dToTensor = ShardTensor2dMesh
