"""The shape of a mesh, and how a tensor is split over one or joined from it."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tensim.errors import Error
from tensim.graph.core import Array

FabricConfig = enum.Enum("FabricConfig", "DISABLED FABRIC_1D FABRIC_1D_RING")
Topology = enum.Enum("Topology", "Linear Ring")


class MeshShape(NamedTuple):
    rows: int
    columns: int

    def mesh_size(self) -> int:
        return self.rows * self.columns


class MeshCoordinate(NamedTuple):
    row: int
    column: int


@dataclass(frozen=True)
class Placement:
    mesh: MeshShape
    dims: Sequence[int | None]
    """For each axis, the dimension that it splits."""

    def split(self, whole: Array) -> list[Array]:
        parts = [whole]
        for count, dim in zip(self.mesh, self.dims, strict=True):
            if dim is not None and parts[0].shape[dim] % count:
                raise Error(f"{count} chips cannot share dimension {dim} of {list(whole.shape)} evenly")
            parts = [part for each in parts for part in ([each] * count if dim is None else np.split(each, count, dim))]
        return parts

    def join(self, parts: list[Array]) -> Array:
        if len(parts) != self.mesh.mesh_size():
            raise Error(f"the composer is for {self.mesh.mesh_size()} chips, and the tensor is on {len(parts)}")
        for count, dim in zip(self.mesh[::-1], self.dims[::-1], strict=True):
            parts = [np.concatenate(parts[at : at + count], dim or 0) for at in range(0, len(parts), count)]
        return parts[0]


def ShardTensorToMesh(mesh_device: Any, dim: int) -> Placement:
    return Placement(mesh_device.shape, (dim, dim))


def ReplicateTensorToMesh(mesh_device: Any) -> Placement:
    return Placement(mesh_device.shape, (None, None))


def ShardTensor2dMesh(mesh_device: Any, mesh_shape: Sequence[int], dims: Sequence[int | None]) -> Placement:
    return Placement(MeshShape(*mesh_shape), dims)


ConcatMeshToTensor = ShardTensorToMesh
ConcatMesh2dToTensor = ShardTensor2dMesh
