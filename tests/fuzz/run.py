"""run.py BUILD SECONDS [TARGET ...]: fuzzes each parser for that long. Faulty inputs are left in BUILD/fuzz."""

import io
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import safetensors.numpy
import tensim
from jax import lax
from jax import numpy as jnp
from tensim.xla.reading import read_code

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "../shared/data"


def device_profiles(build):
    subprocess.run(
        [
            build / "bin/tensim",
            "export",
            ROOT / "tests/released/profile_2.json",
            "--ops-csv",
            build / "ops.csv",
        ],
        check=True,
    )
    yield (build / "ops.csv").read_bytes()
    for path in PUBLISHED.glob("*profiles/*.csv"):
        header, *rows = path.read_bytes().splitlines(keepends=True)
        yield from (header + row for row in {row.split(b",")[0]: row for row in rows}.values())


def noc_traces(_build):
    call = {"proc": "BRISC", "sx": 1, "sy": 1, "noc": "NOC_0", "dx": 0, "dy": 5, "num_bytes": 2048}
    call |= {"mcast_start_x": 2, "mcast_start_y": 1, "mcast_end_x": 4, "mcast_end_y": 3}
    kinds = ["READ", "READ_BARRIER_START", "READ_BARRIER_END", "WRITE_", "WRITE_MULTICAST", "SEMAPHORE_INC"]
    yield json.dumps([call | {"type": kind, "timestamp": 100 * at} for at, kind in enumerate(kinds)])


def boards(_build):
    for path in (ROOT / "configs").glob("*/*.json"):
        text = re.sub(r',\s*"source": "[^"]*"', "", path.read_text())
        yield text if path.parent.name == "boards" else json.dumps({"extends": "n150"} | json.loads(text))


def overrides(_build):
    pins = [
        {"memory": "l1", "sharding": "width", "grid": "8x4", "dtype": "bfp8", "fidelity": "LoFi"},
        {"grid": [4, 4], "config": {"variant": "2d", "in0_block_w": 4, "per_core_M": 1, "out_subblock_w": 2}},
    ]
    return (json.dumps({"version": 1, "ops": [{"match": "fc2*"} | pin]}) for pin in pins)


def saved_profiles(build):
    options = ["--grid", "2x1", "-O1", "--profile", build / "seed.json"]
    subprocess.run([build / "bin/tensim", "run", ROOT / "models/mlp.mlir", *options], check=True, capture_output=True)
    yield (build / "seed.json").read_bytes()
    yield (ROOT / "tests/released/profile_2.json").read_bytes()


def stablehlo(_build):
    functions = [
        lambda x: lax.conv_general_dilated(x, x, (1, 2), "SAME", rhs_dilation=(2, 1)),
        lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 2, 2), (1, 1, 2, 2), "VALID"),
        lambda x: jnp.einsum("abcd,abed->ace", x, x).argmax(1),
        lambda x: x[jnp.array([1, 0]), :, 1].at[jnp.array([1])].add(2),
        lambda x: lax.pad(x[:, ::-1, 1:3].T, 0.0, [(1, -1, 1)] * 4),
        lambda x: lax.fori_loop(0, 3, lambda i, y: lax.dynamic_update_slice(y, x[:1], (i, 0, 0, 0)), x),
        lambda x: lax.cond(x.sum() > 0, jnp.sort, lambda y: jnp.concatenate([y, y])[1:3], x),
        lambda x: lax.composite(lambda y, **_: y, "tenstorrent.rms_norm")(x, epsilon=0.1, normalized_shape=6),
        lambda x: lax.composite(lambda *y, **_: y[0], "tenstorrent.scaled_dot_product_attention")(x, x, x, scale=0.5),
    ]
    yield from (jax.jit(function).lower(jnp.ones((2, 3, 4, 6))).as_text() for function in functions)
    mesh, spec = jax.sharding.AbstractMesh((2, 2), ("a", "b")), jax.P("a", None, "b")
    split = jax.shard_map(
        lambda x: lax.psum(x, "b") + lax.ppermute(x, "a", [(0, 1)]), mesh=mesh, in_specs=spec, out_specs=spec
    )
    shape = jax.ShapeDtypeStruct((2, 3, 4), jnp.float32, sharding=jax.NamedSharding(mesh, spec))
    yield jax.jit(split).trace(shape).lower(lowering_platforms=("cpu",)).as_text()
    yield from (path.read_bytes() for path in PUBLISHED.glob("stablehlo/*.mlir") if path.stat().st_size < 6000)


def ttir(_build):
    return (path.read_bytes() for folder in ("models", "tests/compiler") for path in (ROOT / folder).rglob("*.mlir"))


def tensors(_build):
    arrays = {"a": np.ones((2, 3), np.float32), "b": np.arange(4)}
    np.savez(archive := io.BytesIO(), **arrays)
    return [archive.getvalue(), safetensors.numpy.save(arrays)]


SEEDS = {
    "device_profile": device_profiles,
    "noc_trace": noc_traces,
    "board": boards,
    "overrides": overrides,
    "saved_profile": saved_profiles,
    "stablehlo": stablehlo,
    "ttir": ttir,
    "tensors": tensors,
}


def answer_for_jaxlib(process):
    text = b""
    while block := process.stdout.read1():
        text += block
        if text.endswith(b"\0"):
            try:
                printed = read_code(text[:-1])[1]
            except tensim.Error:
                printed = ""
            process.stdin.write(printed.encode() + b"\0")
            process.stdin.flush()
            text = b""


def fuzz(build, seconds, target):
    folder = build / "fuzz" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[target](build)):
        (folder / f"corpus/seed{index}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())
    with (folder / "log").open("w") as log:
        command = [build / "bin/tensim-fuzz", f"-max_total_time={seconds}", "-timeout=30", "corpus"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(command, cwd=folder, env=os.environ | {"FUZZ_TARGET": target}, **pipes) as done:
            answer_for_jaxlib(done)
    print(f"{target}: {(folder / 'log').read_text(errors='replace').splitlines()[-1]:.100}", flush=True)
    return done.returncode


if __name__ == "__main__":
    build, seconds, *targets = sys.argv[1:]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(any(list(pool.map(lambda target: fuzz(Path(build).resolve(), seconds, target), targets or SEEDS))))
