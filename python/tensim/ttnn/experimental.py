"""ttnn.experimental: paged caches, rotary embedding and all-to-all."""

from collections.abc import Sequence

from tensim.ttnn.caches import check_positions, check_update, numbers
from tensim.ttnn.calls import alias, axis, launch, launch_all, operation, require, with_optional
from tensim.ttnn.collectives import exchanged, group_of
from tensim.ttnn.configs import Compute
from tensim.ttnn.memory import MemoryConfig
from tensim.ttnn.meshes import Topology
from tensim.ttnn.recording import View
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import TILE_SIZE


@operation
def paged_update_cache(
    cache_tensor: Tensor,
    input_tensor: Tensor,
    *,
    update_idxs: Sequence[int] = (),
    update_idxs_tensor: Tensor | None = None,
    page_table: Tensor | None = None,
) -> Tensor:
    check_update(cache_tensor, input_tensor)
    check_positions(update_idxs_tensor, page_table)
    require(input_tensor.dtype.name in ("FLOAT32", "BFLOAT16"), "the update must be float32 or bfloat16")
    require(input_tensor.is_sharded(), "the update must be sharded, a user to a core")
    positions = numbers(list(update_idxs), cache_tensor) if update_idxs_tensor is None else update_idxs_tensor
    require(positions.shape[-1] == input_tensor.shape[1], "it needs a position for each user")
    inputs, places = with_optional([cache_tensor, input_tensor], positions=positions, page_table=page_table)
    specs = [tensor.spec for tensor in inputs[:3]]
    return launch_all({"UpdateCache": {"paged": True}}, inputs, None, None, places, seen_as=(specs, specs[:1]))[0]


@operation
def paged_fill_cache(
    cache_tensor: Tensor,
    input_tensor: Tensor,
    page_table: Tensor,
    *,
    batch_idx_tensor: Tensor | None = None,
    batch_idx: int = 0,
) -> Tensor:
    check_update(cache_tensor, input_tensor)
    check_positions(page_table)
    inputs, places = with_optional([cache_tensor, input_tensor], page_table=page_table, users=batch_idx_tensor)
    # The same tiles move wherever the page table puts them, so the blocks count as one user's long sequence.
    specs = [x.spec.but([1, x.shape[1], x.shape[0] * x.padded_shape[2], x.shape[3]]) for x in inputs[:2]]
    details = places | {"first_user": batch_idx}
    return launch_all({"FillCache": {}}, inputs, None, None, details, seen_as=(specs, specs[:1]))[0]


@operation
def rotary_embedding(
    input_tensor: Tensor,
    cos_cache: Tensor,
    sin_cache: Tensor,
    token_index: int | None = None,
    *,
    memory_config: MemoryConfig | None = None,
    compute_kernel_config: Compute | None = None,
) -> Tensor:
    x = input_tensor
    require(x.shape[-1] % (2 * TILE_SIZE) == 0, "each half of a head must be whole tiles")
    require(
        cos_cache.shape == sin_cache.shape and cos_cache.shape[-1] == x.shape[-1],
        "cos and sin must be as wide as a head",
    )
    first, count = (0, x.shape[-2]) if token_index is None else (token_index, 1)
    require(first + count <= cos_cache.shape[-2], "cos and sin must cover the input's positions")
    require(first == 0, "only a token_index of 0 is modelled")
    shape = (*cos_cache.shape[:-2], count, x.shape[-1])
    tables = [alias(t, t.spec.but(shape), View(t.view.contents, t.view.stored, shape)) for t in (cos_cache, sin_cache)]
    (result,) = launch_all(
        {"RotaryEmbedding": {}}, [x, *tables], [x.spec.but(memory=memory_config)], compute_kernel_config
    )
    # TTNN's result counts its padding as rows.
    padded = result.padded_shape
    return alias(result, result.spec.but(padded), View(result.view.contents, result.shape, padded))


@operation
def all_to_all_async_generic(
    input_tensor: Tensor,
    in_dim: int,
    out_dim: int,
    *,
    num_links: int | None = None,
    memory_config: MemoryConfig | None = None,
    topology: Topology | None = None,
    cluster_axis: int | None = None,
) -> Tensor:
    """The chips share the input along `in_dim`, and the result along `out_dim`."""
    group = group_of(input_tensor, cluster_axis, num_links, topology)
    joined, split = axis(input_tensor, in_dim), axis(input_tensor, out_dim)
    params = {"AllToAll": {"group": group, "split_dim": split, "concat_dim": joined}}
    return launch(params, [input_tensor], exchanged(input_tensor, group, split, joined, memory_config))
