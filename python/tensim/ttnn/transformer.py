"""ttnn.transformer: attention and its heads."""

from collections.abc import Sequence
from typing import Any

from tensim.ttnn.caches import check_positions, numbers
from tensim.ttnn.calls import compute, launch_all, operation, require, with_optional
from tensim.ttnn.configs import Compute, SDPAProgramConfig
from tensim.ttnn.memory import DRAM_MEMORY_CONFIG, Json, MemoryConfig, Spec
from tensim.ttnn.tensor import Tensor
from tensim.ttnn.types import TILE_SIZE, MathFidelity, as_coord

Memory = MemoryConfig | None


def _attend(
    params: Json, inputs: list[Tensor], details: Json, memory: Memory, config: Compute | None, approximation: str = ""
) -> Tensor:
    query, key, value = inputs[:3]
    require(all(len(each.shape) == 4 for each in inputs[:3]), "the query, key and value must have four dimensions")
    require(key.shape[:3] == value.shape[:3] and key.shape[3] == query.shape[3], "the key does not match the others")
    require(not (details["causal"] and "mask" in details), "causal attention takes no mask")
    output = query.spec.but([*query.shape[:3], value.shape[3]], memory=memory or DRAM_MEMORY_CONFIG)
    specs = [each.spec for each in inputs[: 3 + ("mask" in details)]]
    return launch_all(
        params,
        inputs,
        [output],
        config or compute(MathFidelity.HiFi2),
        details,
        seen_as=(specs, [output]),
        approximation=approximation,
    )[0]


def _tuning(config: SDPAProgramConfig | None) -> Json:
    grid = config and vars(as_coord(config.compute_with_storage_grid_size))
    return {"grid": grid, "approximate_exp": config is None or config.exp_approx_mode is not False}


@operation
def scaled_dot_product_attention(
    input_tensor_q: Tensor,
    input_tensor_k: Tensor,
    input_tensor_v: Tensor,
    *,
    attn_mask: Tensor | None = None,
    is_causal: bool = True,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    memory_config: Memory = None,
    program_config: SDPAProgramConfig | None = None,
    compute_kernel_config: Compute | None = None,
    attention_sink: Tensor | None = None,
) -> Tensor:
    inputs, places = with_optional(
        [input_tensor_q, input_tensor_k, input_tensor_v], mask=attn_mask, sink=attention_sink
    )
    chunks = (program_config.q_chunk_size, program_config.k_chunk_size) if program_config else (TILE_SIZE, TILE_SIZE)
    params = {
        "causal": is_causal,
        "scale": scale,
        "q_chunk": chunks[0],
        "k_chunk": chunks[1],
        **_tuning(program_config),
    }
    details = places | {"causal": is_causal, "sliding_window": sliding_window_size}
    return _attend({"Sdpa": params}, inputs, details, memory_config, compute_kernel_config)


def _decode(
    operands: list[Tensor],
    page_table: Tensor | None,
    *,
    is_causal: bool = True,
    attn_mask: Tensor | None = None,
    cur_pos: Sequence[int] = (),
    cur_pos_tensor: Tensor | None = None,
    attention_sink: Tensor | None = None,
    scale: float | None = None,
    sliding_window_size: int | None = None,
    memory_config: Memory = None,
    program_config: SDPAProgramConfig | None = None,
    compute_kernel_config: Compute | None = None,
) -> Tensor:
    check_positions(cur_pos_tensor, page_table)
    positions = numbers(list(cur_pos), operands[0]) if cur_pos else cur_pos_tensor
    inputs, places = with_optional(
        operands, mask=attn_mask, positions=positions, page_table=page_table, sink=attention_sink
    )
    params = {"position": max(cur_pos, default=None), "scale": scale, "paged": page_table is not None}
    params |= {"k_chunk": program_config.k_chunk_size if program_config else 0, **_tuning(program_config)}
    params |= {"max_cores_per_head": program_config.max_cores_per_head_batch if program_config else 0}
    details = places | {"causal": is_causal, "sliding_window": sliding_window_size}
    note = "every user is timed at the furthest position" if len(set(cur_pos)) > 1 else ""
    return _attend({"SdpaDecode": params}, inputs, details, memory_config, compute_kernel_config, note)


@operation
def scaled_dot_product_attention_decode(
    input_tensor_q: Tensor, input_tensor_k: Tensor, input_tensor_v: Tensor, **options: Any
) -> Tensor:
    return _decode([input_tensor_q, input_tensor_k, input_tensor_v], None, **options)


@operation
def paged_scaled_dot_product_attention_decode(
    input_tensor_q: Tensor, input_tensor_k: Tensor, input_tensor_v: Tensor, page_table_tensor: Tensor, **options: Any
) -> Tensor:
    return _decode([input_tensor_q, input_tensor_k, input_tensor_v], page_table_tensor, **options)


def _with_head_dimension(spec: Spec) -> Spec:
    return spec.but([spec.shape[0], 1, *spec.shape[1:]])


@operation
def split_query_key_value_and_split_heads(
    input_tensor: Tensor,
    kv_input_tensor: Tensor | None = None,
    *,
    num_heads: int,
    num_kv_heads: int | None = None,
    transpose_key: bool = True,
    memory_config: Memory = None,
) -> tuple[Tensor, ...]:
    inputs = [input_tensor] if kv_input_tensor is None else [input_tensor, kv_input_tensor]
    require(all(len(each.shape) == 3 for each in inputs), "the input must be [batch, sequence, width]")
    batch, length, _ = input_tensor.shape
    shared = num_kv_heads or num_heads
    size, rest = divmod(sum(each.shape[2] for each in inputs), num_heads + 2 * shared)
    require(rest == 0 and size % TILE_SIZE == 0, "a head's size must be a multiple of 32")
    key = [size, length] if transpose_key else [length, size]
    shapes = [[batch, num_heads, length, size], [batch, shared, *key], [batch, shared, length, size]]
    outputs = [input_tensor.spec.but(shape, memory=memory_config) for shape in shapes]
    params = {"CreateHeads": {"decode": False, "transpose_k": transpose_key}}
    return tuple(launch_all(params, inputs, outputs, seen_as=([_with_head_dimension(x.spec) for x in inputs], outputs)))


@operation
def concatenate_heads(input_tensor: Tensor, *, memory_config: Memory = None) -> Tensor:
    require(len(input_tensor.shape) == 4, "the input must be [batch, heads, sequence, size]")
    batch, heads, length, size = input_tensor.shape
    require(size % TILE_SIZE == 0, "a head's size must be a multiple of 32")
    output = input_tensor.spec.but([batch, length, heads * size], memory=memory_config)
    seen_as = ([input_tensor.spec], [_with_head_dimension(output)])
    return launch_all({"ConcatHeads": {"decode": False}}, [input_tensor], [output], seen_as=seen_as)[0]
