"""Within one process, each call sees board files and overrides as they are now. Half the clock is twice the time."""

import json
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tensim
import torch
from tensim import ttnn

ROOT = Path(__file__).parents[2]
X = torch.ones(64, 64).bfloat16()


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.compiler.reset()


def write(path, **fields):
    Path(path).write_text(json.dumps({"version": 1, **fields}))


def after(run):
    def profile():
        run()
        return tensim.last_profile()

    return profile


def compiled(options):
    model = torch.compile(lambda x: x @ x, backend="tt", options=options)
    return after(lambda: model(X))


def jitted(options):
    step = jax.jit(lambda x: x @ x, compiler_options=options)
    return after(lambda: step(jax.device_put(np.ones((64, 64), jnp.bfloat16), jax.devices("tt")[0])))


def profiled(options):
    return lambda: tensim.profile(torch.matmul, (X, X), **options)


def script(_options):
    def profile():
        x = ttnn.from_torch(X, layout=ttnn.TILE_LAYOUT, device=ttnn.open_device(device_id=0))
        ttnn.matmul(x, x)
        return ttnn.profile()

    return profile


def opened(door, is_global, options):
    tensim.set_compile_options(options if is_global else {})
    return door({} if is_global else options)


DOORS = [(door, is_global) for door in (compiled, jitted, profiled) for is_global in (False, True)]


def clock(profile):
    return profile.to_dict()["board"]["clock_mhz"]


@pytest.mark.parametrize(("door", "is_global"), [*DOORS, (script, True)])
def test_an_edit_of_a_board_or_of_what_it_extends_is_seen(door, is_global):
    write("base.json", extends="n150", clock_mhz=1000)
    write("board.json", extends="base.json")
    call = opened(door, is_global, {"device": "board.json"})
    first = call()
    write("base.json", extends="n150", clock_mhz=500)
    second = call()
    write("board.json", extends="base.json", clock_mhz=750)
    assert [clock(first), clock(second), clock(call())] == [1000, 500, 750]
    assert 1.5 < second.kernel_ns / first.kernel_ns <= 2.01


@pytest.mark.parametrize(("door", "is_global"), DOORS)
def test_an_edit_of_the_overrides_is_seen(door, is_global):
    write("pins.json", ops=[{"match": "*", "fidelity": "LoFi"}])
    call = opened(door, is_global, {"overrides": "pins.json"})
    first = call()
    write("pins.json", ops=[{"match": "*", "fidelity": "HiFi2"}])
    assert [each.ops[0].fidelity for each in (first, call())] == ["LoFi", "HiFi2"]


@pytest.mark.parametrize(("door", "is_global"), [(compiled, False), (compiled, True), (jitted, True)])
def test_a_path_is_from_the_folder_in_which_it_was_given(door, is_global, monkeypatch):
    write("board.json", extends="n150", clock_mhz=900)
    call = opened(door, is_global, {"device": "board.json"})
    Path("other").mkdir()
    monkeypatch.chdir("other")
    write("board.json", extends="n150", clock_mhz=600)
    assert clock(call()) == 900
    assert clock(opened(door, is_global, {"device": "board.json"})()) == 600


def test_a_sweep_sees_an_edit():
    times = []
    for mhz in (1000, 500):
        write("board.json", extends="n150", clock_mhz=mhz)
        times.append(tensim.sweep(torch.matmul, (X, X), {"device": ["board.json"]}).best.kernel_ns)
    assert 1.5 < times[1] / times[0] <= 2.01


def test_a_kernel_that_is_saved_again_is_seen(command):
    x = torch.empty(1024, 1024, dtype=torch.bfloat16, device="meta")
    pins = [{"match": "*", "kernel": "add.json"}]
    times = set()
    for depth in (1, 2):
        script = ROOT / "examples/kernels/vector_add.py"
        command("kernel", script, "--no-values", "--profile", "add.json", "--", depth, 4, 2)
        times.add(time := tensim.profile(torch.add, (x, x.clone()), overrides=pins).kernel_ns)
        assert time == tensim.Profile.load("add.json").kernel_ns
    assert len(times) == 2
