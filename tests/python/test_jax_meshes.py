"""JAX programs on several chips."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
from jax import lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

LAYERS, HEADS, WIDTH = 2, 8, 256


def mesh_of(board, shape, names):
    tensim.set_compile_options({"device": board})
    return Mesh(np.array(jax.devices("tt")[: np.prod(shape)]).reshape(shape), names)


def put(array, mesh, *spec):
    return jax.device_put(array, NamedSharding(mesh, P(*spec)))


def collectives():
    return [op["name"] for op in tensim.last_profile().to_dict()["ops"] if op["communication"]]


def test_the_plugin_shows_every_chip_of_the_board_and_leaves_the_cpu_alone():
    on_cpu = jnp.ones(3)
    for board, chips in {"galaxy": 32, "n300": 2, "n150": 1}.items():
        tensim.set_compile_options({"device": board})
        assert [device.id for device in jax.devices("tt")] == list(range(chips))
        last = jax.devices("tt")[-1]
        result = jax.jit(lambda x: x + 1)(jax.device_put(on_cpu, last))
        assert (result.devices(), result.tolist()) == ({last}, [2, 2, 2])
    assert (on_cpu + jnp.ones(3)).tolist() == [2, 2, 2]


def llama(layers, x):
    def norm(x):
        return x * lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)

    def rotate(x):
        angles = jnp.arange(x.shape[0])[:, None, None] / 100 ** jnp.linspace(0, 1, x.shape[-1] // 2)
        first, second = jnp.split(x, 2, -1)
        cos, sin = jnp.cos(angles), jnp.sin(angles)
        return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], -1)

    for w in layers:
        q, k, v = ((norm(x) @ w[name]).reshape(len(x), HEADS, -1) for name in "qkv")
        x += jax.nn.dot_product_attention(rotate(q), rotate(k), v, is_causal=True).reshape(x.shape) @ w["o"]
        x += (jax.nn.silu(norm(x) @ w["gate"]) * (norm(x) @ w["up"])) @ w["down"]
    return x


@pytest.mark.parametrize(("board", "chips"), [("n300", 2), ("t3000", 8)])
def test_a_tensor_parallel_llama_matches_one_chip_with_two_reductions_in_a_layer(board, chips):
    mesh, random = mesh_of(board, (chips,), ("model",)), np.random.default_rng(0)
    specs = dict.fromkeys(["q", "k", "v", "gate", "up"], (None, "model")) | {"o": ("model",), "down": ("model",)}
    layers = [{name: random.standard_normal((WIDTH, WIDTH), np.float32) / 16 for name in specs} for _ in range(LAYERS)]
    x = random.standard_normal((64, WIDTH), np.float32)
    alone = jax.jit(llama)(*jax.device_put((layers, x), jax.devices("tt")[0]))
    split = [{name: put(weights, mesh, *specs[name]) for name, weights in layer.items()} for layer in layers]
    assert tensim.pcc(np.asarray(jax.jit(llama)(split, put(x, mesh))), np.asarray(alone)) >= 0.999
    assert collectives() == ["ReduceScatter", "AllGather"] * 2 * LAYERS


@pytest.mark.parametrize("spec", [P(), P("a"), P("b", "a"), P(None, ("a", "b")), P(("b", "a"))], ids=str)
def test_each_device_gets_its_own_shard_of_a_result(spec):
    mesh, x = mesh_of("t3000", (2, 4), ("a", "b")), np.arange(64 * 128, dtype=np.int32).reshape(64, 128)
    free = jax.jit(lambda x: x.T + 1)(put(x, mesh, *spec))
    asked = jax.jit(lambda x: x.T + 1, out_shardings=NamedSharding(mesh, spec))(put(x, mesh, "a", "b"))
    assert asked.sharding.is_equivalent_to(NamedSharding(mesh, spec), 2)
    for shard in [*free.addressable_shards, *asked.addressable_shards]:
        np.testing.assert_array_equal(shard.data, (x.T + 1)[shard.index])


# Each with what it gives for the 4 parts along a row of the mesh.
MAPPED = {
    "psum": (lambda x: lax.psum(x, "b"), lambda parts: [sum(parts)] * 4),
    "pmax": (lambda x: lax.pmax(x, "b"), lambda parts: [np.max(parts, 0)] * 4),
    "gather": (lambda x: lax.all_gather(x, "b", tiled=True), lambda parts: [np.concatenate(parts)] * 4),
    "scatter": (lambda x: lax.psum_scatter(x, "b", tiled=True), lambda parts: np.split(sum(parts), 4)),
    "all_to_all": (
        lambda x: lax.all_to_all(x, "b", 0, 1, tiled=True),
        lambda parts: np.split(np.concatenate(parts, 1), 4),
    ),
    "permute": (
        lambda x: lax.ppermute(x, "b", [(0, 3), (1, 0)]),
        lambda parts: [parts[1], 0 * parts[0], 0 * parts[0], parts[0]],
    ),
    "index": (lambda x: x + lax.axis_index("b"), lambda parts: [part + at for at, part in enumerate(parts)]),
}


@pytest.mark.parametrize("shape", [(256, 128), (8, 20)])
@pytest.mark.parametrize("name", MAPPED)
def test_shard_map_runs_each_collective(name, shape):
    function, reference = MAPPED[name]
    mesh = mesh_of("p150x8", (2, 4), ("a", "b"))
    x = np.random.default_rng(0).integers(-9, 9, shape).astype(np.float32)
    mapped = jax.shard_map(function, mesh=mesh, in_specs=P("a", "b"), out_specs=P("a", "b"), check_vma=False)
    expected = np.block([reference(np.split(band, 4, 1)) for band in np.split(x, 2)])
    np.testing.assert_array_equal(jax.jit(mapped)(put(x, mesh, "a", "b")), expected)
    assert (tensim.last_profile().communication_ns > 0) == (name != "index")


def test_a_data_parallel_gradient_is_summed_once():
    mesh, random = mesh_of("quietbox2", (4,), ("data",)), np.random.default_rng(0)
    w, x = random.standard_normal((2, 128, 128), np.float32)
    gradient = jax.jit(jax.grad(lambda w, x: jnp.tanh(x @ w / 8).sum()))
    assert tensim.pcc(np.asarray(gradient(put(w, mesh), put(x, mesh, "data"))), np.asarray(gradient(w, x))) > 0.999
    assert collectives() == ["ReduceScatter", "AllGather"]


def test_a_loop_carries_sharded_values():
    mesh, x = mesh_of("n300", (2,), ("x",)), np.ones((64, 64), np.float32)
    doubled = jax.jit(lambda x: lax.while_loop(lambda x: x.sum() < 30000, lambda x: 2 * x, x))(put(x, mesh, "x"))
    np.testing.assert_array_equal(doubled, 8 * x)


def test_a_mesh_of_three_axes_is_refused_and_the_next_call_works():
    mesh, x = mesh_of("t3000", (2, 2, 2), ("a", "b", "c")), np.ones((64, 64), np.float32)
    with pytest.raises(Exception, match="3 axes of several devices, and a board has 2"):
        jax.jit(jnp.exp)(put(x, mesh, "a", "b"))
    assert jax.jit(jnp.sum)(put(x, mesh_of("t3000", (8,), ("a",)), "a")) == x.size
