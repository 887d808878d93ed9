"""Users' own kernels, in C++ and in TT-Lang."""

import importlib.util
import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import PROGRAM

EXAMPLES = Path(__file__).parents[2] / "examples/kernels"
BUILD = Path(PROGRAM).parents[1]
TUTORIALS = Path(importlib.util.find_spec("ttl").origin).parent / "tutorials"
REFERENCES = {
    "vector_add": lambda a, b: a + b,
    "multicast_matmul": lambda a, b: a @ b,
    "fused_linear": lambda x, weight, bias: (y := x @ weight + bias) * (1 + np.vectorize(math.erf)(y / 2**0.5)) / 2,
    "row_softmax": lambda x: np.exp(x) / np.exp(x).sum(1, keepdims=True),
}
LINEAR = """
func.func @main(%x: tensor<128x512xbf16>, %w: tensor<512x1024xbf16>, %b: tensor<1x1024xbf16>) -> tensor<128x1024xbf16> {
  %0 = "ttir.neg"(%x) : (tensor<128x512xbf16>) -> tensor<128x512xbf16> loc("before")
  %1 = "ttir.matmul"(%0, %w) : (tensor<128x512xbf16>, tensor<512x1024xbf16>) -> tensor<128x1024xbf16> loc("up.product")
  %2 = "ttir.add"(%1, %b) : (tensor<128x1024xbf16>, tensor<1x1024xbf16>) -> tensor<128x1024xbf16> loc("up.bias")
  %3 = "ttir.gelu"(%2) : (tensor<128x1024xbf16>) -> tensor<128x1024xbf16> loc("up.gelu")
  %4 = "ttir.exp"(%3) : (tensor<128x1024xbf16>) -> tensor<128x1024xbf16> loc("after")
  return %4 : tensor<128x1024xbf16>
}"""


@pytest.fixture
def timed(command, tmp_path):
    def run(*words):
        text = command(words[0], "--json", "report.json", *words[1:])
        return json.loads((tmp_path / "report.json").read_text()) | {"text": text}

    return run


def changed_add(folder, *replacements):
    text = (EXAMPLES / "vector_add.py").read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / "add.py").write_text(text)
    return "add.py"


@pytest.mark.parametrize("board", ["n150", "p150"])
@pytest.mark.parametrize("name", REFERENCES)
def test_a_cpp_example_matches_numpy_and_its_profile_can_be_replayed(name, board, command, tmp_path):
    report = subprocess.check_output([BUILD / "bin" / name, tmp_path, board], text=True)
    *inputs, result = (np.load(path) for path in sorted(tmp_path.glob("*.npy")))
    np.testing.assert_allclose(result, REFERENCES[name](*inputs), rtol=0.03, atol=0.02 * np.abs(result).mean())
    assert f"{name} takes" in report
    assert f"Kernel {name}" in command("export", "profile.json", "--perfetto", "trace", "--op", "0")


def test_the_installed_library_builds_an_example(tmp_path):
    def cmake(*words):
        subprocess.run(["cmake", *words], check=True, cwd=tmp_path)

    cmake("--install", BUILD, "--prefix", "prefix")
    cmake("-S", EXAMPLES, "-B", "own", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", "-DCMAKE_CXX_COMPILER=clang++-22")
    cmake("--build", "own", "--target", "row_softmax")
    assert "row_softmax takes" in subprocess.check_output([tmp_path / "own/row_softmax"], text=True)
    platform = EXAMPLES.parent / "platform"
    cmake("-S", platform, "-B", "soc", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix", "-DCMAKE_CXX_COMPILER=clang++-22")
    cmake("--build", "soc")
    assert "the kernels took" in subprocess.check_output([tmp_path / "soc/systemc_platform"], text=True, cwd=tmp_path)
    assert "n150" in subprocess.check_output([tmp_path / "prefix/bin/tensim", "devices"], text=True)


@pytest.mark.parametrize("name", ["multicast_matmul", "fused_linear", "row_softmax"])
def test_a_ttlang_example_passes_its_check_against_numpy(name, timed):
    (op,) = timed("kernel", EXAMPLES / f"{name}.py", "--device", "p150")["ops"]
    # Each tile of each tensor crosses DRAM once.
    tiles = [sum(np.prod(np.ceil(np.divide(each["shape"], 32))) for each in op[side]) for side in ("inputs", "outputs")]
    assert [op["dram_read_bytes"], op["dram_written_bytes"]] == [2048 * count for count in tiles]


def test_a_ttlang_add_is_within_a_tenth_of_the_built_in_one(timed, tmp_path):
    (tmp_path / "add.mlir").write_text("""!t = tensor<1024x1024xbf16>
        func.func @main(%a: !t, %b: !t) -> !t { %0 = "ttir.add"(%a, %b) : (!t, !t) -> !t
        return %0 : !t }""")
    own = timed("kernel", EXAMPLES / "vector_add.py")
    assert own["kernel_ns"] == pytest.approx(timed("run", "add.mlir")["kernel_ns"], rel=0.1)


def test_a_function_with_a_borrowed_cost_is_named(timed, tmp_path):
    report = timed(
        "kernel", changed_add(tmp_path, ("a_block + b_block", "ttl.block.mask(a_block, b_block)")), "--no-values"
    )
    note = "mask has no cost on this board, and is timed as binary_where"
    assert [op["approximation"] for op in report["ops"]] == [note]
    assert note in report["text"]
    assert timed("kernel", EXAMPLES / "vector_add.py")["ops"][0]["approximation"] is None


def test_two_deep_buffers_gain_what_the_advice_says(timed):
    shallow, deep = (timed("kernel", EXAMPLES / "vector_add.py", "--no-values", "--", depth, 4, 2) for depth in (1, 2))
    assert deep["kernel_ns"] < 0.85 * shallow["kernel_ns"]
    (advice,) = (line for line in shallow["text"].splitlines() if "twice as deep" in line)
    assert float(advice.split()[0]) * 1000 == pytest.approx(shallow["kernel_ns"] - deep["kernel_ns"], rel=0.01)


def test_the_vendors_tutorial_runs_unchanged_with_its_ttnn_op(timed):
    ops = timed("kernel", TUTORIALS / "elementwise/step_4_multinode_grid_full.py")["ops"]
    assert [(op["name"], op["inputs"][0]["dtype"]) for op in ops] == [("Kernel", "bf16"), ("BinaryNg", "bf16")]


def test_on_a_mesh_each_chip_is_timed_for_its_own_part(timed, tmp_path):
    text = (TUTORIALS / "matmul/step_7_multidevice_shard_k_all_reduce.py").read_text()
    (tmp_path / "small.py").write_text(text.replace("8192", "512"))
    kernel, *rest = timed("kernel", "small.py", "--device", "n300")["ops"]
    assert sorted(each["shape"] for each in kernel["inputs"]) == [[256, 512], [512, 256], [512, 512]]
    assert [op["name"] for op in rest] == ["ReduceScatter", "AllGather", "Unary"]


@pytest.mark.parametrize(
    ("replacements", "words"),
    [
        (
            [("range(share // BLOCK)", "range(share // BLOCK + 1)")],
            ["add.py:36: core (0,0) compute waits for 1 page in buffer 'a_blocks'", "No thread is left to push"],
        ),
        ([("with sums.wait() as", "with a_blocks.wait() as")], ["second consumer of buffer 'a_blocks'"]),
        (
            [
                ("[2, 1, 8]", "[200, 1, 8]"),
                ("device=device", "device=device, memory_config=ttnn.L1_MEMORY_CONFIG"),
                ("1024", "2048"),
            ],
            ["overlaps tensor 'total'"],
        ),
        # 64 cores, each with 10^9 turns of three blocks that are taken and passed on.
        ([("range(share // BLOCK)", "range(10**9)")], ["more than 10,000,000 calls", "at least 384,000,000,000"]),
        ([("(SIDE, SIDE)", "(9, 9)")], ["has a grid of (9, 9), and the board has 8x8"]),
        ([("a_block + b_block", "a_block - b_block")], ["AssertionError", "add.py failed"]),
        ([("import ttl", "import ttl ttl")], ["add.py is not Python"]),
    ],
)
def test_a_bad_ttlang_program_is_explained(replacements, words, command, tmp_path):
    message = command("kernel", changed_add(tmp_path, *replacements), "--profile", "p.json", status=1)
    assert [word for word in words if word not in message] == [], message
    assert not (tmp_path / "p.json").exists()


def test_pipes_that_send_before_they_receive_hang_in_a_cycle(command, tmp_path):
    (tmp_path / "ring.py").write_text("""
import ttl, ttnn
@ttl.operation(grid=(3, 1))
def ring(x):
    out, back = (ttl.make_dataflow_buffer_like(x, shape=(1, 1)) for _ in range(2))
    net = ttl.PipeNet([ttl.Pipe((at, 0), ((at + 1) % 3, 0)) for at in range(3)])
    @ttl.datamovement()
    def move():
        with out.reserve() as own, back.reserve() as other:
            ttl.copy(x[0, 0], own).wait()
            net.if_src(lambda pipe: ttl.copy(own, pipe).wait())
            net.if_dst(lambda pipe: ttl.copy(pipe, other).wait())
    ttl.compute()(lambda: None)
    ttl.datamovement()(lambda: None)
ring(ttnn.rand((32, 32)))
""")
    message = command("kernel", "ring.py", status=1)
    assert "cycle of waits" in message
    assert "ring.py:11: core (0,0) move waits for semaphore 'pipe (0,0) to (1,0): room'" in message


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_kernel_stands_in_for_a_group_of_ops(level, command, timed, tmp_path):
    subprocess.run([BUILD / "bin/fused_linear", tmp_path], check=True)
    (tmp_path / "model.mlir").write_text(LINEAR)
    (tmp_path / "own.json").write_text(json.dumps({"ops": [{"match": "up.*", "kernel": "profile.json"}]}))
    command("run", "model.mlir", level, "--profile", "a.json")
    ops = timed("run", "model.mlir", level, "--overrides", "own.json", "--profile", "b.json")["ops"]
    assert [op["name"] for op in ops if op["source"].startswith("up.")] == ["Kernel"]
    assert "Kernel" in command("diff", "a.json", "b.json")
    assert "only timed" in command("codegen", "model.mlir", "--overrides", "own.json", "--export-path", "x", status=1)


def test_a_kernel_with_other_tensors_is_refused(command, tmp_path):
    subprocess.run([BUILD / "bin/row_softmax", tmp_path], check=True)
    (tmp_path / "model.mlir").write_text(LINEAR)
    (tmp_path / "own.json").write_text(json.dumps({"ops": [{"match": "after", "kernel": "profile.json"}]}))
    message = command("run", "model.mlir", "--overrides", "own.json", status=1)
    assert "the kernel has 1024x256 bf16 -> 1024x256 bf16" in message
    assert "the model has  128x1024 bf16 -> 128x1024 bf16" in message
