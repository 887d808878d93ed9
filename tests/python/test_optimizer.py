"""explain, overrides, diff and sweep, as a user runs them."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import distributed
import pytest
import tensim
import torch

BLOCK = Path(__file__).parents[2] / "models/transformer_block.mlir"
DECODE = BLOCK.with_name("decode_mlp.mlir")


@pytest.fixture
def result(command, tmp_path):
    """The JSON of a command, with these overrides."""

    def run(*words, ops=None, status=0):
        if ops is not None:
            (tmp_path / "pins.json").write_text(json.dumps({"version": 1, "ops": ops}))
            words = (*words, "--overrides", "pins.json")
        printed = command(*words, "--json", "out.json", status=status)
        return printed if status else json.loads((tmp_path / "out.json").read_text())

    return run


def placement(explained, name):
    return next(each for each in explained["placements"] if each["id"].startswith(name))


@pytest.mark.parametrize("trace", [(), ("--trace",)])
@pytest.mark.parametrize("model", [BLOCK, DECODE, BLOCK.with_name("small_cnn.mlir")], ids=lambda path: path.stem)
def test_no_level_is_slower_than_the_one_below_or_changes_fidelity(result, model, trace):
    runs = [result("run", model, f"-O{level}", *trace) for level in range(3)]
    assert runs[0]["total_ns"] >= runs[1]["total_ns"] >= runs[2]["total_ns"]
    assert {op["fidelity"] for run in runs for op in run["ops"] if op["name"] == "Matmul"} == {"HiFi3"}


def test_advice_is_in_order_and_comes_true(result):
    explained = result("explain", BLOCK, "-O1")
    savings = [advice["saved_ns"] for advice in explained["advice"]]
    assert savings == sorted(savings, reverse=True)
    advice = next(each for each in explained["advice"] if each["option"] == "--dtype bfp8")
    assert result("run", BLOCK, "-O1", "--dtype", "bfp8")["total_ns"] == pytest.approx(
        explained["total_ns"] - advice["saved_ns"]
    )


def test_explaining_does_not_change_the_fusions(result, published):
    # Here the model as a whole is a little faster without the fused activation, which is timed only where it stands.
    model = published("ttir/llama_3_2_1b_decode_layer.mlir")
    words = (model, "-O1", "--trace", "--device", "p150")
    assert result("explain", *words)["total_ns"] == result("run", *words)["total_ns"]


def test_explain_describes_the_plan_that_run_makes(result):
    explained = result("explain", BLOCK, "-O2", "--trace")
    assert explained["total_ns"] == result("run", BLOCK, "-O2", "--trace")["total_ns"]
    assert 0 < explained["l1"]["peak_bytes"] <= explained["l1"]["free_bytes"]
    down = placement(explained, "mlp.down")
    assert down["chosen"]["with_moves_ns"] <= min(other["with_moves_ns"] for other in down["runners_up"])


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_an_override_is_obeyed(result, level):
    pin = {"match": "mlp.down", "sharding": "block", "grid": "4x4", "config": {"in0_block_w": 3}, "fidelity": "lofi"}
    down = placement(result("explain", BLOCK, level, ops=[pin]), "mlp.down")
    assert "-> l1 block 4x4" in down["chosen"]["choice"]
    assert "in0_block_w=3" in down["chosen"]["choice"]
    assert (down["fidelity"], down["remark"]) == ("LoFi", "pinned")


def test_formats_are_pinned_for_one_op(result):
    ops = result("run", BLOCK, ops=[{"match": "mlp.down", "weight_dtype": "bfp4", "dtype": "bfp8"}])["ops"]
    formats = {
        op["source"]: [each["dtype"] for each in (op["inputs"][1], op["outputs"][0])]
        for op in ops[-5:]
        if op["name"] == "Matmul"
    }
    assert formats == {"mlp.up": ["bf16", "bf16"], "mlp.down": ["bfp4", "bfp8"]}


@pytest.mark.parametrize(
    ("pin", "words"),
    [
        ({"match": "mlp.dwon"}, ["matches no op", "nearest is 'mlp.down"]),
        ({"config": {"in0_block_w": 5}}, ["not legal", "nearest legal", "in0_block_w=4"]),
        ({"config": {"in0_block_w": 96}, "grid": "2x2"}, ["L1", "nearest legal"]),
        ({"grid": "9x9"}, ["only 8x8 cores", "nearest legal grid is 8x8"]),
        ({"config": {"variant": "dram_sharded"}}, ["at most 32 rows", "nearest legal"]),
        ({"memory": "dram", "sharding": "block"}, ["only in L1", "nearest legal"]),
        ({"config": {"q_chunk_size": 64}}, ["q_chunk_size", "does not have"]),
        ({"memory": "l2"}, ["pins.json", "ops[0].memory", "dram, l1"]),
        ({"shardin": "block"}, ["pins.json", "shardin"]),
    ],
)
def test_an_illegal_override_is_refused(result, pin, words):
    message = result("run", BLOCK, ops=[{"match": "mlp.down"} | pin], status=1)
    assert all(word in message for word in words), message


def test_diff_matches_ops_across_fusions(command, result):
    raw = ["--no-fusion", "all"]
    for name, options in {"a": raw, "b": ["-O1"], "c": [*raw, "--set", "clock_mhz=1010"]}.items():
        command("run", BLOCK, "--profile", name, *options)
    fused = result("diff", "a", "b")
    for side in "ab":
        assert sum(group[side]["kernel_ns"] for group in fused["groups"]) == pytest.approx(fused[side]["kernel_ns"])
    attention = next(group for group in fused["groups"] if "SDPA" in group["b"]["ops"])
    assert "Softmax" in attention["a"]["ops"]
    assert "mlp" not in attention["source"]
    assert fused["verdict"] == "b_faster"
    assert result("diff", "a", "c")["verdict"] == "too_close"


def test_diff_follows_an_op_through_one_fusion_after_another(command, result):
    for level in "01":
        command("run", BLOCK.with_name("small_cnn.mlir"), "--profile", level, f"-O{level}")
    groups = result("diff", "0", "1")["groups"]
    assert [group for group in groups if not group["b"]["ops"] and "BinaryNg" in group["a"]["ops"]] == []


def test_a_sweep_gives_the_times_of_run(command, result, tmp_path):
    options = ["--device", "n150,p150", "-O0,2", "--set", "clock_mhz=800,1200", "--csv", "t.csv", "--plot", "t.svg"]
    command("sweep", DECODE, *options)
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    assert len(rows) == 8
    expected = result("run", DECODE, "--device", "p150", "-O2", "--set", "clock_mhz=1200")["total_ns"]
    assert float(rows[-1]["total_ns"]) == pytest.approx(expected, abs=0.1)
    assert ElementTree.parse(tmp_path / "t.svg").getroot().tag.endswith("svg")


def test_a_sweep_from_python_is_that_of_the_command(command, tmp_path):
    # A board of one chip has no mesh of two, so one point fails.
    command("sweep", DECODE, "--device", "n150,n300", "--mesh", "1x1,1x2", "--csv", "command.csv")
    table = tensim.sweep(DECODE, grid={"device": ["n150", "n300"], "mesh": ["1x1", "1x2"]})
    table.save_csv(tmp_path / "python.csv")
    assert (tmp_path / "python.csv").read_text() == (tmp_path / "command.csv").read_text()
    assert [(*row.point.values(), row.error is None) for row in table.rows] == [
        ("n150", "1x1", True),
        ("n150", "1x2", False),
        ("n300", "1x1", True),
        ("n300", "1x2", True),
    ]
    assert table.best.total_ns == min(row.total_ns for row in table.rows if row.error is None)
    with pytest.raises(tensim.Error, match=r"name it \*\.svg"):
        table.save_plot(tmp_path / "plot.png")
    with pytest.raises(tensim.Error) as failure:
        tensim.sweep(DECODE, grid={"mesh": ["1x2"]})
    assert str(failure.value) == table.rows[1].error
    with pytest.raises(tensim.Error, match="at most 10000 points"):
        tensim.sweep(DECODE, grid={"board.clock_mhz": range(900, 1001), "batch": range(1, 101)})


def mlp():
    layers = torch.nn.Linear(512, 1024), torch.nn.GELU(), torch.nn.Linear(1024, 512)
    return torch.nn.Sequential(*layers).bfloat16()


def rows_of(batch):
    return (torch.randn(batch, 512, dtype=torch.bfloat16),)


def test_a_sweep_on_a_dask_cluster_equals_one_here():
    grid = {"batch": [32, 256], "optimization_level": [0, 2], "board.clock_mhz": [900, 1000]}
    here = tensim.sweep(mlp(), rows_of, grid, enable_trace=True)
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        there = tensim.sweep(mlp(), rows_of, grid, enable_trace=True, executor=client.get_executor())
    assert there.rows == here.rows
    assert here.best.point == {"batch": 256, "optimization_level": 2, "board.clock_mhz": 1000}
    alone = tensim.profile(mlp(), rows_of(256), optimization_level=2, enable_trace=True)
    assert here.best.total_ns == alone.total_ns


def test_smaller_formats_are_faster_and_less_exact():
    model, inputs = mlp(), rows_of(256)
    pins = [{"match": "*:linear*", "weight_dtype": "bfp4"}]
    choices = [{}, {"experimental_weight_dtype": "bfp8"}, {"dtype": "bfp8"}, {"dtype": "bfp4"}, {"overrides": pins}]
    times = [tensim.profile(model, inputs, enable_trace=True, **each).total_ns for each in choices]
    pccs = [tensim.check(model, inputs, **each).pcc for each in choices]
    assert times[0] > times[1] > times[2] > times[3]
    assert pccs[0] > pccs[1] > pccs[2] > pccs[4] > pccs[3] > 0.9
