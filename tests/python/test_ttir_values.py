"""The values of the TTIR ops that no importer here writes, but Tenstorrent's compiler does."""

import numpy as np
import pytest
import torch
from tensim import Error, _native
from tensim.compiled_graph import CompiledGraph
from tensim.graph.core import Graph
from tensim.options import Options
from torch.nn import functional

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def run(name, arrays, *shapes, **attributes):
    graph = Graph(name)
    dtypes = ["f32" if array.dtype == np.float32 else "i32" for array in arrays]
    operands = [graph.argument("x", array.shape, dtype, "input") for array, dtype in zip(arrays, dtypes, strict=True)]
    graph.finish(graph.op_with_results(name, operands, [(shape, dtypes[0]) for shape in shapes], **attributes))
    results = CompiledGraph(graph, Options()).run(arrays, exact=True)
    return results if len(shapes) > 1 else results[0]


def close(computed, expected):
    np.testing.assert_allclose(computed, expected, rtol=1e-4, atol=1e-5)


def attend(query, key, value, mask):
    tensors = map(torch.tensor, (query, key, value, mask))
    return functional.scaled_dot_product_attention(*tensors, enable_gqa=True).numpy()


def test_dot_general():
    a, b = normal(4, 2, 5), normal(5, 3, 2)
    dims = {"batch_dims_lhs": [1], "contract_dims_lhs": [2], "batch_dims_rhs": [2], "contract_dims_rhs": [0]}
    close(run("dot_general", [a, b], (2, 4, 3), **dims), np.einsum("ibk,kjb->bij", a, b))


def test_a_convolution_with_spaced_input_and_reversed_weights():
    image, weight = normal(1, 4, 5, 3), normal(3, 3, 3, 2)
    orders = {"input_order": [0, 1, 2, 3], "weight_order": [3, 2, 0, 1], "output_order": [0, 1, 2, 3]}
    window = {"window_strides": [1, 1], "padding": [2] * 4, "input_dilation": [2, 2], "weight_dilation": [1, 1]}
    as_torch = torch.tensor(image).permute(0, 3, 1, 2), torch.tensor(weight).permute(2, 3, 0, 1).flip(2, 3)
    expected = functional.conv_transpose2d(*as_torch, stride=2).permute(0, 2, 3, 1)
    close(run("convolution", [image, weight], expected.shape, **orders, **window), expected)


def test_a_gather_of_boxes():
    x, starts = normal(6, 7), np.array([[1, 2], [4, 0]])
    numbers = {"offset_dims": [1, 2], "start_index_map": [0, 1], "index_vector_dim": 1}
    unused = {"collapsed_slice_dims": [], "operand_batching_dims": [], "start_indices_batching_dims": []}
    close(run("gather", [x, starts], (2, 2, 3), slice_sizes=[2, 3], **numbers, **unused), [x[1:3, 2:5], x[4:6, 0:3]])


def test_a_dynamic_slice_stays_inside():
    x = normal(6, 7)
    close(run("slice_dynamic", [x, np.array([2, 6]), np.array([4, 9])], (2, 3)), x[2:4, 4:7])


def test_the_two_right_shifts():
    operands = [np.array([-8, 8]), np.array([1, 1])]
    assert run("right_shift", operands, (2,)).tolist() == [-4, 4]
    assert run("logical_right_shift", operands, (2,)).tolist() == [2**31 - 4, 4]


def test_32_bit_integers_wrap():
    assert run("multiply", [np.array([2**30, 3])] * 2, (2,)).tolist() == [0, 9]


def test_heads_are_split_and_joined():
    x = normal(2, 5, 4 * 32)
    query, key, value = run(
        "split_query_key_value_and_split_heads", [x], (2, 2, 5, 32), (2, 1, 32, 5), (2, 1, 5, 32), transpose_key=True
    )
    close(key[:, 0], x[..., 64:96].transpose(0, 2, 1))
    close(value[:, 0], x[..., 96:])
    close(run("concatenate_heads", [query], (2, 5, 64)), x[..., :64])


def test_a_sliding_window():
    x = normal(1, 2, 9, 32)
    gaps = np.arange(9)[:, None] - np.arange(9)
    computed = run("scaled_dot_product_attention", [x] * 3, x.shape, is_causal=True, sliding_window_size=3)
    close(computed, attend(x, x, x, (gaps >= 0) & (gaps < 3)))


def test_decode_attention_with_and_without_pages():
    query, blocks, positions = normal(1, 2, 4, 32), normal(4, 2, 32, 32), np.array([40, 7])
    table = np.array([[3, 0], [1, 2]])
    cache = blocks[table].transpose(0, 2, 1, 3, 4).reshape(2, 2, 64, 32)
    mask = np.arange(64) <= positions.reshape(2, 1, 1, 1)
    expected = attend(query[0][:, :, None], cache, cache, mask).reshape(query.shape)
    name = "scaled_dot_product_attention_decode"
    close(run(name, [query, cache, cache, positions], query.shape), expected)
    close(run(f"paged_{name}", [query, blocks, blocks, table, positions], query.shape), expected)


def test_paged_caches_are_written_where_the_table_says():
    blocks, table = np.zeros((4, 2, 32, 32), np.float32), np.array([[3, 0], [1, 2]])
    step, prompt = normal(1, 2, 2, 32), normal(1, 2, 40, 32)
    expected = blocks.copy()
    expected[0, :, 8], expected[1, :, 7] = step[0]
    close(run("paged_update_cache", [blocks, step, np.array([40, 7]), table], blocks.shape), expected)
    expected = blocks.copy()
    expected[1], expected[2, :, :8] = prompt[0, :, :32], prompt[0, :, 32:]
    close(run("paged_fill_cache", [blocks, prompt, table, np.array([1])], blocks.shape), expected)


def constant(value, dtype):
    tensor = f"tensor<3x{dtype}>"
    body = f'%0 = "ttir.constant"() {{value = {value} : {tensor}}} : () -> {tensor}\n return %0 : {tensor}'
    text = f"func.func @main() -> {tensor} {{\n {body}\n}}"
    program = _native.CompiledGraph("constant", text, Options())
    return program.run([], False)[0].tolist()


def test_constants_of_each_kind():
    assert constant("dense<[true, false, true]>", "i1") == [True, False, True]
    assert constant("dense<[0.5, -2.0, 3.0]>", "f16") == [0.5, -2, 3]
    assert constant("dense<[1, -16777217, 9223372036854775807]>", "i64") == [1, -(2**24) - 1, 2**31 - 1]
    with pytest.raises(Error, match="leaves this constant's data out"):
        constant("dense_resource<__elided__>", "f32")
