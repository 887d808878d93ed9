"""JAX on the simulator, as a user meets it: the plugin, and StableHLO files."""

import gc
import io
import json
import os
import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from jax import lax
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo
from tensim_zoo.flax_networks import Block

RANDOM = np.random.default_rng(0)


def on_device(tree):
    return jax.device_put(tree, jax.devices("tt")[0])


def normal(*shape, dtype="float32"):
    return RANDOM.standard_normal(shape).astype(jnp.dtype(dtype))


def names(profile):
    return [op.name for op in profile.ops]


def test_other_programs_keep_their_default_device_and_hear_nothing():
    script = "import jax; assert jax.numpy.ones(1).device.platform == 'cpu'; assert len(jax.devices('tt')) == 1"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr == b""


def test_a_process_ends_cleanly_in_the_middle_of_an_endless_loop():
    script = """import jax
x = jax.device_put(1, jax.devices('tt')[0])
y = jax.jit(lambda x: jax.lax.while_loop(lambda v: v > 0, lambda v: v * v, x))(x)
assert not y.is_ready()"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16", "int8", "bool", "complex64"])
def test_buffers_come_back_as_they_went(dtype):
    array = normal(4, 6, 5, dtype=dtype)
    for view in (array, array.transpose(2, 0, 1), array[::-1, ::2], array[:0], array[0, 0, 0]):
        np.testing.assert_array_equal(np.asarray(on_device(view)), view, strict=True)


def test_options_have_their_names_for_pytorch():
    x = on_device(normal(64, 64))
    jax.jit(
        lambda x: jax.nn.silu(x @ x),
        compiler_options={"device": "p150", "enable_trace": True, "optimization_level": 1, "math_fidelity": "LoFi"},
    )(x)
    report = tensim.last_profile().to_dict()
    assert (report["board"]["name"], report["traced"], report["ops"][0]["fidelity"]) == ("p150", True, "LoFi")
    assert len(report["ops"]) <= 2
    with pytest.raises(jax.errors.JaxRuntimeError, match="Did you mean 'optimization_level'"):
        jax.jit(jnp.sin, compiler_options={"optimisation_level": "1"})(x)


def test_global_options_reach_a_function_that_is_already_compiled():
    function, x = jax.jit(jnp.sin), on_device(normal(8))
    for board in ("n150", "p100a"):
        tensim.set_compile_options({"device": board})
        function(x)
        assert tensim.last_profile().to_dict()["board"]["name"] == board


def test_the_last_profile_is_that_of_either_framework():
    for _ in range(2):
        jax.jit(jnp.sin)(on_device(normal(8)))
        torch.compile(torch.cos, backend="tt")(torch.ones(8))
        assert [op.detail for op in tensim.last_profile().ops] == ["cos"]
        jax.jit(jnp.sin)(on_device(normal(8)))
        assert [op.detail for op in tensim.last_profile().ops] == ["sin"]


def test_an_op_knows_its_module_and_line():
    class Net(nn.Module):
        @nn.compact
        def __call__(self, x):
            return nn.Dense(32, name="first")(x)

    x = normal(32, 32)
    jax.jit(Net().apply)(*on_device((Net().init(jax.random.key(0), x), x)))
    product = tensim.last_profile().ops[0]
    assert product.source == "Net.first"
    assert product.location.startswith("test_jax.py:")
    assert tensim.last_profile().to_dict()["pcie"]["input_bytes"] == x.nbytes


def test_a_donated_buffer_is_gone():
    kept, given = on_device((normal(8), normal(8)))
    expected = np.asarray(kept) + np.asarray(given)
    np.testing.assert_allclose(jax.jit(jnp.add, donate_argnums=1)(kept, given), expected, rtol=1e-6)
    assert (kept.is_deleted(), given.is_deleted()) == (False, True)


def test_every_unsupported_op_and_type_is_listed_with_its_line():
    def awkward(x):
        spectrum = jnp.fft.rfft(x)
        turned = spectrum * 1j
        return lax.linalg.triangular_solve(x, x), turned.real

    line = awkward.__code__.co_firstlineno
    with pytest.raises(jax.errors.JaxRuntimeError) as caught:
        jax.jit(awkward)(on_device(normal(4, 4)))
    for offset, words in [
        (1, "fft is not"),
        (2, "multiply is not supported: tensor<4x3xcomplex"),
        (3, "triangular_solve is not"),
    ]:
        assert f"test_jax.py:{line + offset}: stablehlo.{words}" in str(caught.value)
    assert jax.jit(jnp.negative)(on_device(np.int32(2))) == -2


def test_an_error_while_running_reaches_whoever_reads_the_result():
    with jax.enable_x64():
        overflowed = jax.jit(jnp.square)(on_device(np.int64(2**20)))
        with pytest.raises(jax.errors.JaxRuntimeError, match="32 bits"):
            np.asarray(overflowed + 1)


def test_many_calls_from_several_threads_neither_leak_nor_simulate_again():
    function = jax.jit(lambda x, step: x * 2 + step)
    x = np.ones((512, 512), np.float32)

    def call(step):
        return float(np.asarray(function(*on_device((x, np.float32(step)))))[7, 7])

    def memory_after(calls):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(call, range(calls))) == [2 + step for step in range(calls)]
        call(0)  # The last profile is each thread's own.
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    before = memory_after(100)
    first = tensim.last_profile()
    assert memory_after(1000) - before < 100 * x.nbytes
    assert tensim.last_profile()._native is first._native


def counted(x, limit):
    return lax.while_loop(lambda value: value.sum() < limit, lambda value: value * 2, x)


def test_a_loop_is_timed_for_its_trips():
    for trips in (3, 5):
        jax.jit(counted)(*on_device((np.ones(4, np.float32), np.float32(4 * 2**trips))))
        assert sum(op.detail == "multiply" for op in tensim.last_profile().ops) == trips
        assert f"runs {trips} trips" in str(tensim.last_profile())
    for trips in (7, 20_000):
        jax.jit(lambda x, trips=trips: lax.fori_loop(0, trips, lambda _, value: jnp.sin(value), x))(
            on_device(normal(4))
        )
        assert sum(op.detail == "sin" for op in tensim.last_profile().ops) == trips


def test_a_loop_that_needs_values_says_so_without_them(command, tmp_path):
    arguments = np.ones(4, np.float32), np.float32(100)
    (tmp_path / "loop.mlir").write_text(jax.jit(counted).lower(*arguments).as_text())
    assert "needs values" in command("run", "loop.mlir")
    np.savez(tmp_path / "in.npz", *arguments)
    assert "runs 5 trips" in command("run", "loop.mlir", "--inputs", "in.npz", "--save-outputs", "out")
    np.testing.assert_array_equal(np.load(tmp_path / "out/output_0.npy"), [32] * 4)


def test_every_form_of_a_file_runs_alike(command, tmp_path):
    x, w = normal(32, 64), normal(64, 32)
    lowered = jax.jit(lambda x, w: jnp.tanh(x @ w / 8)).lower(x, w)
    module = lowered.compiler_ir()
    bytecode = io.BytesIO()
    module.operation.write_bytecode(bytecode)
    forms = {
        "pretty.mlir": lowered.as_text().encode(),
        "windows.MLIR": b"\xef\xbb\xbf" + lowered.as_text(debug_info=True).replace("\n", "\r\n").encode(),
        "generic.txt": module.operation.get_asm(print_generic_op_form=True).encode(),
        "plain.mlirbc": bytecode.getvalue(),
        "portable.bin": stablehlo.serialize_portable_artifact_str(lowered.as_text(), "1.5.0"),
    }
    with module.context:
        versioned = ir.Module.parse(forms["portable.bin"])
        forms["vhlo.mlir"] = str(versioned).encode()
    assert b"vhlo.func" in forms["vhlo.mlir"]
    np.savez(tmp_path / "in.npz", x, w)
    times = set()
    for name, contents in forms.items():
        (tmp_path / name).write_bytes(contents)
        command("run", name, "--inputs", "in.npz", "--save-outputs", "out", "--json", "out.json")
        np.testing.assert_allclose(np.load(tmp_path / "out/output_0.npy"), np.tanh(x @ w / 8), atol=0.02)
        times.add(json.loads((tmp_path / "out.json").read_text())["total_ns"])
    assert times == {tensim.sweep(tmp_path / "pretty.mlir").best.total_ns}


def test_a_file_from_tt_xla_keeps_its_marks(command, tmp_path):
    (tmp_path / "shlo.mlir").write_text("""
    module @SyncTensorsGraph.9 attributes {mhlo.is_dynamic = false, ttcore.meshes = #ttcore.meshes<[<"mesh" = 1x1>]>} {
      sdy.mesh @mesh = <["x"=1, "y"=1]>
      func.func @main(%x: tensor<32x64xbf16> {ttcore.argument_type = #ttcore.argument_type<input>,
                                              ttcore.shard_status = #ttcore.shard_status<unsharded>},
                      %w: tensor<32x64xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>,
                                              ttir.name = "l__self___fc_weight"}) -> tensor<32x32xbf16> {
        %0 = stablehlo.custom_call @tt.mark_argument(%w) {api_version = 0 : i32}
          : (tensor<32x64xbf16>) -> tensor<32x64xbf16>
        %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<32x64xbf16>) -> tensor<64x32xbf16>
        %2 = stablehlo.dot_general %x, %1, contracting_dims = [1] x [0]
          : (tensor<32x64xbf16>, tensor<64x32xbf16>) -> tensor<32x32xbf16>
        %3 = sdy.sharding_constraint %2 <@mesh, [{}, {}]> : tensor<32x32xbf16>
        return %3 : tensor<32x32xbf16>
      }
    }""")
    command("run", "shlo.mlir", "--json", "out.json")
    ops = json.loads((tmp_path / "out.json").read_text())["ops"]
    assert [(op["name"], op["source"], op["location"]) for op in ops] == [("Matmul", "fc", "shlo.mlir:11")]


def test_a_bad_file_or_a_missing_jaxlib_is_explained(command, tmp_path):
    text = jax.jit(jnp.fft.fft).lower(np.ones(4, np.complex64)).as_text()
    (tmp_path / "fft.mlir").write_text(text)
    assert "fft.mlir:7: stablehlo.fft is not supported" in command("run", "fft.mlir", status=1)
    (tmp_path / "cut.mlir").write_text(text[: text.index("stablehlo.fft") + 20])
    assert "cut.mlir:7: " in command("run", "cut.mlir", status=1)
    (tmp_path / "many.mlir").write_text(text.replace("return %0", "return %0#2147483647"))
    assert "the number of a result" in command("run", "many.mlir", status=1)
    (tmp_path / "latin.mlir").write_text(text.replace("@main", '@"é" é'), encoding="latin-1")
    assert "not UTF-8" in command("run", "latin.mlir", status=1)
    strided = jax.jit(lambda x: lax.slice(x, [0], [4], [2**62])).lower(np.ones(4, np.float32))
    (tmp_path / "far.mlir").write_text(strided.as_text())
    assert "strides do not fit 32 bits" in command("run", "far.mlir", status=1)
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['jaxlib'] = None")
    assert "with its jax extra" in command("run", "fft.mlir", status=1, PYTHONPATH=os.fspath(tmp_path))


def composite(name, function, **settings):
    return lambda *arguments: lax.composite(lambda *given, **_: function(*given), name)(*arguments, **settings)


def rms(x, weight):
    return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 0.5) * weight


def attend(*heads):
    return jax.nn.dot_product_attention(*(each.swapaxes(1, 2) for each in heads), is_causal=True, scale=0.1).swapaxes(
        1, 2
    )


ROWS, HEADS = (32, 64), (1, 2, 32, 64)
COMPOSITES = {
    "tenstorrent.gelu": (lambda x: jax.nn.gelu(x, approximate=False), [ROWS], {}, ["Unary"]),
    "tenstorrent.gelu_tanh": (jax.nn.gelu, [ROWS], {}, ["Unary"]),
    "tenstorrent.rms_norm": (rms, [ROWS, (64,)], {"epsilon": 0.5, "normalized_shape": np.array([64])}, ["LayerNorm"]),
    "tenstorrent.layer_norm": (
        lambda x, w, b: rms(x - x.mean(-1, keepdims=True), w) + b,
        [ROWS, (64,), (64,)],
        {"epsilon": 0.5},
        ["LayerNorm"],
    ),
    "tenstorrent.scaled_dot_product_attention": (attend, [HEADS] * 3, {"is_causal": True, "scale": 0.1}, ["SDPA"]),
    "someone.else": (lambda x: jnp.sin(jnp.cos(x)), [ROWS], {}, ["Unary", "Unary"]),
}


@pytest.mark.parametrize("name", COMPOSITES)
def test_a_composite_is_one_op_or_is_inlined(name):
    function, shapes, settings, expected = COMPOSITES[name]
    arguments = [normal(*shape, dtype="bfloat16") for shape in shapes]
    got = jax.jit(composite(name, function, **settings))(*on_device(arguments))
    assert names(tensim.last_profile()) == expected
    np.testing.assert_allclose(
        np.asarray(got, np.float32), function(*(each.astype("float32") for each in arguments)), 0.03, 0.03
    )


class TorchBlock(torch.nn.Module):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.first, self.second = (torch.nn.LayerNorm(width, 1e-6) for _ in range(2))
        self.query, self.key, self.value, self.out = (torch.nn.Linear(width, width) for _ in range(4))
        self.up, self.down = torch.nn.Linear(width, 4 * width), torch.nn.Linear(4 * width, width)

    def forward(self, x):
        normed = self.first(x)
        q, k, v = (
            each(normed).unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in (self.query, self.key, self.value)
        )
        weights = torch.softmax(q @ k.transpose(-1, -2) / q.shape[-1] ** 0.5, -1)
        x = x + self.out((weights @ v).transpose(1, 2).flatten(2))
        return x + self.down(torch.nn.functional.gelu(self.up(self.second(x)), approximate="tanh"))


def by_hand(weights, x, heads=8):
    def dense(name, x):
        return x @ weights[name][0] + weights[name][1]

    def norm(name, x):
        centred = x - x.mean(-1, keepdims=True)
        return centred * lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-6) * weights[name][0] + weights[name][1]

    normed = norm("first", x)
    q, k, v = (dense(name, normed).reshape(*x.shape[:2], heads, -1) for name in ("query", "key", "value"))
    x = x + dense("out", jax.nn.dot_product_attention(q, k, v).reshape(x.shape))
    return x + dense("down", jax.nn.gelu(dense("up", norm("second", x))))


@pytest.mark.parametrize("shape", [(1, 128, 512), (4, 256, 512)])
@pytest.mark.parametrize("style", ["flax", "by hand"])
def test_a_block_compiles_as_it_does_from_pytorch(style, shape):
    options = {"optimization_level": 1, "enable_trace": True}
    twin = TorchBlock(shape[-1], 8).bfloat16().eval()
    theirs = tensim.profile(twin, (torch.ones(shape).bfloat16(),), **options)
    x = normal(*shape, dtype="bfloat16")
    if style == "flax":
        function, weights = Block(8).apply, Block(8).init(jax.random.key(0), x)
    else:
        function = by_hand
        weights = {
            name: [each.detach().float().numpy().T for each in layer.parameters()]
            for name, layer in twin.named_children()
        }
    weights = jax.tree.map(lambda leaf: np.asarray(leaf + 0.02 * normal(*leaf.shape)).astype(jnp.bfloat16), weights)
    got = jax.jit(function, compiler_options=options)(*on_device((weights, x)))
    ours = tensim.last_profile()
    assert [(op.name, op.detail) for op in ours.ops] == [(op.name, op.detail) for op in theirs.ops]
    assert ours.total_ns == pytest.approx(theirs.total_ns, rel=0.1)
    expected = jax.jit(function)(*jax.tree.map(lambda leaf: leaf.astype("float32"), (weights, x)))
    assert tensim.pcc(np.asarray(got, np.float32), np.asarray(expected)) > 0.999
