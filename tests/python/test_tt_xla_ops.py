"""The custom calls, composites and marks in TT-XLA's StableHLO."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from jax import lax
from jax.experimental.xla_metadata import set_xla_metadata
from jax.interpreters import mlir
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo
from torch.nn import functional

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape).astype(jnp.bfloat16)


def on_device(function, *arrays):
    return jax.jit(function)(*jax.device_put(arrays, jax.devices("tt")[0]))


def calls():
    return {op.ttnn_op for op in tensim.last_profile().ops}


def close(computed, expected):
    np.testing.assert_allclose(np.asarray(computed, np.float32), np.asarray(expected, np.float32), 0.04, 0.04)


def custom_call(name, **settings):
    """One whose result has the type of its first operand."""

    def call(*operands):
        with set_xla_metadata(**{key: str(value) for key, value in settings.items()}):
            return jax.ffi.ffi_call(name, jax.ShapeDtypeStruct(operands[0].shape, operands[0].dtype))(*operands)

    return call


def attend(query, key, value, mask, **settings):
    tensors = (torch.tensor(np.asarray(each, np.float32)) for each in (query, key, value))
    return functional.scaled_dot_product_attention(*tensors, torch.tensor(mask), enable_gqa=True, **settings).numpy()


def test_attention_with_a_window_or_a_mask():
    heads = normal(1, 4, 64, 32), normal(1, 2, 64, 32), normal(1, 2, 64, 32)
    behind = np.arange(64)[:, None] - np.arange(64)
    windowed = custom_call("tt.scaled_dot_product_attention", is_causal=True, scale=0.3, sliding_window_size=8)
    close(on_device(windowed, *heads), attend(*heads, (behind >= 0) & (behind < 8), scale=0.3))
    assert calls() == {"ttnn.transformer.scaled_dot_product_attention"}
    mask = normal(1, 1, 64, 64)
    masked = custom_call("tt.scaled_dot_product_attention", is_causal=False)
    close(on_device(masked, *heads, mask), attend(*heads, mask.astype(np.float32)))


def test_decode_attention_over_a_plain_and_a_paged_cache():
    query, key, value, positions = normal(1, 2, 4, 32), normal(2, 2, 64, 32), normal(2, 2, 64, 32), np.int32([5, 40])
    seen = (np.arange(64) <= positions[:, None]).reshape(2, 1, 1, 64)
    expected = attend(query.reshape(2, 4, 1, 32), key, value, seen).reshape(query.shape)
    flags = {"is_causal": True, "has_attention_mask": False, "has_attention_sink": False}
    close(
        on_device(custom_call("tt.scaled_dot_product_attention_decode", **flags), query, key, value, positions),
        expected,
    )

    table = np.int32([[3, 1], [0, 2]])
    blocks = [
        each.reshape(2, 2, 2, 32, 32).swapaxes(1, 2).reshape(4, 2, 32, 32)[np.argsort(table.flat)]
        for each in (key, value)
    ]
    paged = custom_call("tt.paged_scaled_dot_product_attention_decode", has_cur_pos_tensor=True, **flags)
    close(on_device(paged, query, *blocks, table, positions), expected)


def test_a_cache_is_written_and_its_old_value_stays():
    cache, start, row = normal(1, 2, 64, 32), normal(1, 2, 32, 32), normal(1, 2, 1, 32)

    def write(cache, start, row, position):
        filled = custom_call("tt.fill_cache", batch_offset=0)(cache, start)
        return custom_call("tt.update_cache", batch_offset=0)(filled, row, position), -cache

    written, negated = on_device(write, cache, start, row, np.int32([40]))
    expected = cache.copy()
    expected[:, :, :32], expected[:, :, 40:41] = start, row
    np.testing.assert_array_equal(written, expected)
    np.testing.assert_array_equal(negated, -cache)


def test_a_paged_cache_is_written():
    cache, start, rows, table = (
        normal(4, 2, 32, 32),
        normal(1, 2, 32, 32),
        normal(1, 2, 2, 32),
        np.int32([[3, 1], [0, 2]]),
    )

    def write(cache, start, rows, table, user, positions):
        filled = custom_call("tt.paged_fill_cache")(cache, start, table, user)
        return custom_call("tt.paged_update_cache", share_cache=False)(filled, rows, positions, table)

    written = on_device(write, cache, start, rows, table, np.int32([1]), np.int32([2, 35]))
    cache[0], cache[3, :, 2], cache[2, :, 3] = start[0], rows[0, 0], rows[0, 1]
    np.testing.assert_array_equal(written, cache)


def test_custom_calls_without_an_op_are_listed_together():
    def model(x):
        return custom_call("tt.sparse_matmul")(custom_call("tt.sampling")(custom_call("tt.fill_cache", offset=1)(x, x)))

    with pytest.raises(Exception, match=r"(?s)unknown attribute offset.*tt\.sampling is not.*tt\.sparse_matmul is not"):
        on_device(model, normal(1, 1, 32, 32))


def standardized(x, axes=-1):
    x = x.astype("float32")
    return ((x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + 0.5)).astype("bfloat16")


ROWS = RANDOM.permutation(256).reshape(4, 64).astype(jnp.bfloat16)
TOP = {"k": 3, "dim": 1, "largest": True, "sorted": True}
COMPOSITES = {
    "a bias alone": (
        "layer_norm",
        lambda x, b: standardized(x) + b,
        [ROWS, normal(64)],
        {"epsilon": 0.5},
        "layer_norm",
    ),
    "group_norm": (
        "group_norm",
        lambda x, w: standardized(x.reshape(1, 2, -1)).reshape(x.shape) * w[:, None, None],
        [normal(1, 64, 4, 8), normal(64)],
        {"num_groups": 2, "epsilon": 0.5, "channel_dim": 1},
        "group_norm",
    ),
    "topk": ("topk", lambda x: lax.top_k(x, 3), [ROWS], TOP, "topk"),
    "topk_values": ("topk_values", lambda x: jnp.sort(x)[:, :3], [ROWS], TOP | {"largest": False}, "topk"),
    "topk_indices": ("topk_indices", lambda x: jnp.argsort(-x)[:, :3], [ROWS], TOP, "topk"),
    "argmax": ("argmax", lambda x: jnp.argsort(-x, 0)[:1], [ROWS], {"dim": 0, "keepdim": True}, "argmax"),
    "gather": (
        "gather",
        lambda x, at: jnp.take_along_axis(x, at, 1),
        [ROWS, np.int32([[5, 0], [63, 1], [2, 2], [9, 8]])],
        {"dim": 1, "sparse_grad": False},
        "gather",
    ),
    "an unknown setting": ("gelu", lambda x: jnp.sin(x), [normal(4, 64)], {"approximate": "sine"}, "sin"),
}


@pytest.mark.parametrize("case", COMPOSITES)
def test_a_composite_is_its_op_where_that_means_the_same(case):
    name, function, arrays, settings, call = COMPOSITES[case]
    composite = lax.composite(lambda *given, **_: function(*given), f"tenstorrent.{name}")
    computed = on_device(lambda *given: composite(*given, **settings), *arrays)
    assert f"ttnn.{call}" in calls()
    jax.tree.map(close, computed, function(*map(jnp.asarray, arrays)))


def report(command, tmp_path, text, *options):
    (tmp_path / "model.mlir").write_text(text)
    command("run", "model.mlir", "--json", "out.json", *options)
    return json.loads((tmp_path / "out.json").read_text())


def as_vhlo(text):
    """It spells each attribute's name as a string, as in "ttir.name"."""
    stablehlo.register_stablehlo_passes()
    with mlir.make_ir_context():
        module = ir.Module.parse(text)
        passmanager.PassManager.parse("builtin.module(stablehlo-legalize-to-vhlo)").run(module.operation)
        assert '"ttir.name"' in str(module)
        return str(module)


@pytest.mark.parametrize("form", [str, as_vhlo])
def test_marks_reach_their_arguments_through_reshapes_and_calls(command, tmp_path, form):
    text = """!m = tensor<64x64xbf16>
    !b = tensor<1x64x64xbf16>
    func.func private @tt.mark_1(%w: !m) -> !m { return %w : !m }
    func.func @main(%x: !m, %w: !m, %v: !m) -> !m {
      %0 = stablehlo.reshape %w : (!m) -> !b
      %1 = stablehlo.custom_call @tt.mark_argument(%0)
        {mhlo.frontend_attributes = {ttcore.argument_type = "parameter", ttir.name = "fc.weight"}} : (!b) -> !b
      %2 = stablehlo.custom_call @tt.weight_dtype_override(%1)
        {mhlo.frontend_attributes = {ttcore.weight_dtype = "bfp_bf4"}} : (!b) -> !b
      %3 = stablehlo.reshape %2 : (!b) -> !m
      %4 = stablehlo.dot_general %x, %3, contracting_dims = [1] x [1] : (!m, !m) -> !m
      %5 = func.call @tt.mark_1(%v) {ttcore.argument_type = "parameter"} : (!m) -> !m
      %6 = stablehlo.exponential %5 : !m
      %7 = stablehlo.maximum %4, %6 : !m
      return %7 : !m
    }"""
    product, larger = report(command, tmp_path, form(text))["ops"]
    assert (product["name"], product["source"], product["inputs"][1]["dtype"]) == ("Matmul", "fc", "bfp4")
    assert larger["ttnn_op"] == "ttnn.maximum"


def test_shardings_in_strings_split_the_work(command, tmp_path):
    text = r"""!m = tensor<64x128xbf16>
    module attributes {mhlo.frontend_attributes = {xla.sdy.meshes = "{mesh = #sdy.mesh<[\22a\22=1, \22b\22=2]>}"}} {
      func.func @main(%x: !m {mhlo.frontend_attributes = {xla.sdy.sharding = "#sdy.sharding<@mesh, [{\22b\22}, {}]>"}})
          -> !m {
        %0 = stablehlo.sine %x : !m
        %1 = stablehlo.custom_call @tt.sharding_constraint(%0) {mhlo.frontend_attributes = {
          xla.sdy.sharding = "#sdy.sharding_per_value<[<@mesh, [{}, {\22mesh_idx_1\22}]>]>"}} : (!m) -> !m
        %2 = stablehlo.cosine %1 : !m
        return %2 : !m
      }
    }"""
    ops = report(command, tmp_path, text, "--device", "n300")["ops"]
    assert [op["inputs"][0]["shape"] for op in ops if op["name"] == "Unary"] == [[32, 128], [64, 64]]


def test_a_sharding_that_is_not_read_is_named(command, tmp_path):
    text = """func.func @main(%x: tensor<64xbf16> {mhlo.sharding = "{devices=[2]<=[2]}"}) -> tensor<64xbf16> {
      %0 = stablehlo.sine %x : tensor<64xbf16>
      return %0 : tensor<64xbf16>
    }"""
    assert "timed on one chip" in report(command, tmp_path, text)["ops"][0]["approximation"]
