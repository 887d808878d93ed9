"""tensim.last_profile and tensim.record: whose calls they tell of."""

import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from torch import nn


@pytest.fixture(autouse=True)
def fresh():
    torch.compiler.reset()


def in_torch(name):
    torch.compile(lambda x: getattr(x, name)(), backend="tt")(torch.ones(32, 32))


def on_device(array):
    return jax.device_put(array, jax.devices("tt")[0])


def in_jax(name):
    jax.jit(getattr(jnp, name))(on_device(np.ones((32, 32), np.float32)))


def details(profile):
    return [op.detail for op in profile.ops]


@pytest.mark.parametrize("first", [in_torch, in_jax])
@pytest.mark.parametrize("second", [in_torch, in_jax])
def test_each_thread_has_its_own_last_profile(first, second):
    def other():
        with pytest.raises(tensim.Error, match=r"nothing has run .* in this thread"):
            tensim.last_profile()
        second("cos")
        return details(tensim.last_profile())

    with tensim.record() as run, ThreadPoolExecutor(1) as pool:
        first("sin")
        assert pool.submit(other).result() == ["cos"]
    assert details(tensim.last_profile()) == details(run.profile) == ["sin"]


def test_threads_that_run_at_once_do_not_mix():
    names = ["sin", "cos", "tanh", "exp"]
    together = threading.Barrier(len(names))

    def work(name):
        in_jax(name)
        together.wait(60)
        return details(tensim.last_profile())

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(work, names)) == [[name] for name in names]


def half_way(x):
    y = x.exp()
    torch._dynamo.graph_break()
    return torch.rand_like(y)


def overflow():
    with jax.enable_x64():
        np.asarray(jax.jit(jnp.square)(on_device(np.int64(2**20))))


@pytest.mark.parametrize(
    "call",
    [
        lambda: torch.compile(half_way, backend="tt")(torch.ones(4)),
        lambda: torch.compile(half_way, backend="tt", fullgraph=True)(torch.ones(4)),
        lambda: torch.compile(lambda x: x * x, backend="tt")(torch.tensor([2**20])),
        lambda: tensim.profile(nn.ReLU(), torch.ones(4), device="n999"),
        lambda: jax.jit(jnp.fft.rfft)(on_device(np.ones(8, np.float32))),
        overflow,
    ],
)
def test_a_call_that_failed_has_no_profile(call):
    with tensim.record() as run:
        in_torch("sin")
        with pytest.raises(Exception, match=r"rand_like|graph_break|32 bits|1099511627776|n999|fft"):
            call()
    for ask in (tensim.last_profile, lambda: run.profile):
        with pytest.raises(tensim.Error, match="failed, so it has no profile"):
            ask()


def test_a_call_within_an_except_block_has_not_failed():
    try:
        raise KeyError
    except KeyError:
        in_torch("sin")
    assert details(tensim.last_profile()) == ["sin"]


def test_a_call_that_pytorch_runs_itself_has_no_profile():
    compiled = torch.compile(nn.ReLU(), backend="tt")
    compiled(torch.ones(4))
    with torch.compiler.set_stance("force_eager"), pytest.warns(UserWarning, match="runs on the host"):
        compiled(torch.ones(4))
    with pytest.raises(tensim.Error, match="no part of ReLU ran"):
        tensim.last_profile()


@pytest.mark.filterwarnings("error")
def test_a_jax_function_that_ran_on_the_cpu_is_not_taken_for_the_one_before():
    def forgotten(x):
        return x + x

    in_jax("sin")
    assert jnp.allclose(jnp.arange(7.0) * 2, jax.random.normal(jax.random.key(0), (7,)), atol=99)
    assert details(tensim.last_profile()) == ["sin"]
    jax.jit(forgotten)(np.ones(4, np.float32))
    with pytest.warns(UserWarning, match=r"forgotten\) did not run on the device"):
        tensim.last_profile()
    jax.jit(forgotten)(on_device(np.ones(4, np.float32)))
    assert details(tensim.last_profile()) == ["add"]


def test_blocks_add_up_to_the_whole_model():
    blocks, x = [nn.Linear(128, 128, bias=False).bfloat16() for _ in range(3)], torch.ones(32, 128).bfloat16()
    whole = tensim.profile(nn.Sequential(*blocks), x)
    with tensim.record() as run:
        nn.Sequential(*(torch.compile(block, backend="tt") for block in blocks))(x)
    assert [op.name for op in run.profile.ops] == ["Matmul"] * 3
    assert run.profile.total_ns == whole.total_ns
    assert run.profile.first_iteration.upload_bytes == sum(block.weight.nbytes for block in blocks)


def test_a_block_that_runs_again_is_uploaded_once():
    block = nn.Linear(128, 128, bias=False).bfloat16()
    compiled = torch.compile(block, backend="tt")
    with tensim.record() as run, torch.no_grad():
        compiled(compiled(torch.ones(32, 128).bfloat16()))
    assert run.profile.kernel_ns == 2 * tensim.last_profile().kernel_ns
    assert run.profile.first_iteration.upload_bytes == block.weight.nbytes


def test_a_record_has_the_calls_of_each_framework_in_order_and_no_others():
    in_jax("exp")
    with tensim.record() as outer:
        in_jax("sin")
        in_jax("cos")
        assert details(outer.profile) == ["sin", "cos"]
        with tensim.record() as inner:
            in_torch("tanh")
            in_jax("sin")
        tensim.profile(torch.cos, torch.ones(4))
    in_jax("exp")
    assert details(inner.profile) == ["tanh", "sin"]
    assert details(outer.profile) == ["sin", "cos", "tanh", "sin", "cos"]


def test_a_record_of_nothing_is_an_error():
    in_jax("sin")
    with tensim.record() as run:
        jax.jit(jnp.sin)(np.ones(4))
    with pytest.raises(tensim.Error, match="nothing in the block ran on the device"):
        run.profile  # noqa: B018


@pytest.mark.parametrize(("options", "message"), [({"device": "p150"}, "two boards"), ({"enable_trace": 1}, "trace")])
def test_calls_that_cannot_be_one_run_are_refused(options, message):
    with tensim.record() as run:
        in_torch("sin")
        tensim.set_compile_options(options)
        in_torch("sin")
    with pytest.raises(tensim.Error, match=message):
        run.profile  # noqa: B018
