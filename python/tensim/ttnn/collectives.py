"""The ops between the chips of a mesh."""

from tensim.ttnn.calls import axis, launch, launch_all, operation, require
from tensim.ttnn.memory import Json, MemoryConfig, Spec
from tensim.ttnn.meshes import FabricConfig, MeshCoordinate, Topology
from tensim.ttnn.tensor import Tensor


def group_of(
    tensor: Tensor, cluster_axis: int | None, links: int | None = None, topology: Topology | None = None
) -> Json:
    device = tensor.on_device()
    require(cluster_axis is not None or 1 in device.shape, "on a mesh of two axes, give a cluster_axis")
    along = int(device.shape.columns > 1) if cluster_axis is None else cluster_axis
    require(along in (0, 1) and device.shape[along] > 1, f"it needs several chips along an axis of {device.shape}")
    require(device.fabric != FabricConfig.DISABLED, "call set_fabric_config before the mesh is opened")
    require(0 < (links or 1) <= device.links, f"neighbours have {device.links} links for it")
    is_ring = device.fabric == FabricConfig.FABRIC_1D_RING and device.rings[along] and topology != Topology.Linear
    return {"mesh": device.shape._asdict(), "axis": along, "links": links or device.links, "ring": is_ring}


def exchanged(tensor: Tensor, group: Json, split: int | None, joined: int | None, memory: MemoryConfig | None) -> Spec:
    chips = tensor.on_device().shape[group["axis"]]
    shape = list(tensor.shape)
    if split is not None:
        require(shape[split] % chips == 0, f"{chips} chips cannot share dimension {split} of {shape} evenly")
        shape[split] //= chips
    if joined is not None:
        shape[joined] *= chips
    return tensor.spec.but(shape, memory=memory)


@operation
def all_gather(
    input_tensor: Tensor,
    dim: int,
    *,
    cluster_axis: int | None = None,
    memory_config: MemoryConfig | None = None,
    num_links: int | None = None,
    topology: Topology | None = None,
) -> Tensor:
    group, dim = group_of(input_tensor, cluster_axis, num_links, topology), axis(input_tensor, dim)
    output = exchanged(input_tensor, group, None, dim, memory_config)
    return launch({"AllGather": {"group": group, "dim": dim, "workers": 0}}, [input_tensor], output)


@operation
def reduce_scatter(
    input_tensor: Tensor,
    dim: int,
    *,
    cluster_axis: int | None = None,
    memory_config: MemoryConfig | None = None,
    num_links: int | None = None,
    topology: Topology | None = None,
) -> Tensor:
    group, dim = group_of(input_tensor, cluster_axis, num_links, topology), axis(input_tensor, dim)
    output = exchanged(input_tensor, group, dim, None, memory_config)
    return launch({"ReduceScatter": {"group": group, "dim": dim, "workers": 0}}, [input_tensor], output)


@operation
def all_reduce(
    input_tensor: Tensor,
    *,
    cluster_axis: int | None = None,
    memory_config: MemoryConfig | None = None,
    num_links: int | None = None,
    topology: Topology | None = None,
) -> Tensor:
    group = group_of(input_tensor, cluster_axis, num_links, topology)
    return launch({"AllReduce": {"group": group}}, [input_tensor], input_tensor.spec.but(memory=memory_config))


@operation
def mesh_partition(
    input_tensor: Tensor, dim: int, cluster_axis: int | None = None, *, memory_config: MemoryConfig | None = None
) -> Tensor:
    group, dim = group_of(input_tensor, cluster_axis), axis(input_tensor, dim)
    output = exchanged(input_tensor, group, dim, None, memory_config)
    return launch({"MeshPartition": {"group": group, "dim": dim}}, [input_tensor], output)


@operation
def point_to_point(
    input_tensor: Tensor,
    sender_coord: MeshCoordinate,
    receiver_coord: MeshCoordinate,
    *,
    output_tensor: Tensor | None = None,
    topology: Topology = Topology.Linear,
) -> Tensor:
    mesh = input_tensor.on_device().shape
    ends = (sender_coord, receiver_coord)
    require(all(0 <= row < mesh.rows and 0 <= column < mesh.columns for row, column in ends), f"the mesh is {mesh}")
    in_row = sender_coord.row == receiver_coord.row and mesh.columns > 1
    require(in_row or sender_coord.column == receiver_coord.column, "the chips must share a row or a column")
    sender, receiver = ([row * mesh.columns + column] for row, column in ends)
    group = group_of(input_tensor, int(in_row), None, topology)
    params = {"PointToPoint": {"group": group, "senders": sender, "receivers": receiver}}
    inputs = [input_tensor] if output_tensor is None else [input_tensor, output_tensor]
    return launch_all(params, inputs, [input_tensor.spec])[0]
