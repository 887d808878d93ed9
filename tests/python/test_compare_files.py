"""The files that compare takes: our own exports, folders and gzip."""

import csv
import gzip
import json
from pathlib import Path

import pytest
from tt_perf_report.perf_report import classify_operation

ROOT = Path(__file__).parents[2]
MLP = ROOT / "models/mlp.mlir"


@pytest.fixture
def export(command, tmp_path):
    def run(model, *options):
        command("run", model, *options, "--profile", "p.json", "--json", "run.json")
        command("export", "p.json", "--ops-csv", "ops.csv")
        return json.loads((tmp_path / "run.json").read_text())

    return run


@pytest.fixture
def compare(command, tmp_path):
    def run(*words):
        command("compare", *words, "--json", "compared.json")
        return json.loads((tmp_path / "compared.json").read_text())

    return run


@pytest.mark.parametrize(
    "options",
    [
        ["--set", "dram.bank_gb_per_s=7.5"],
        ["--device", "p100a", "--set", "clock_mhz=900", "--grid", "4x6"],
        ["--device", "n300", "--grid", "8x7"],
        ["--device", "mine.json"],
        ["--device", "mine.json", "--grid", "3x8"],
        ["--device", "mine.json", "--mesh", "1x4"],
        ["--device", "bh_galaxy", "--mesh", "2x4"],
    ],
    ids=" ".join,
)
def test_an_export_keeps_its_board(export, compare, tmp_path, options):
    mesh = {"shape": [1, 4], "links": 3}
    board = {"name": "n150", "description": 'é, "a";\n', "extends": "n150", "grid": [6, 4], "mesh": mesh}
    (tmp_path / "mine.json").write_text(json.dumps(board | {"ethernet": {"link_gb_per_s": 2}, "clock_mhz": 640}))
    report = export(MLP, *options)
    (tmp_path / "mine.json").unlink()
    compared = compare("ops.csv")
    assert (compared["board"], compared["notes"]) == (report["board"], [])
    assert [op["simulated_ns"] for op in compared["ops"]] == [op["kernel_ns"] for op in report["ops"]]


def test_a_file_that_names_an_n300_with_56_cores_is_of_one_that_dispatched_on_a_row(export, compare, tmp_path):
    (tmp_path / "row.json").write_text('{"extends": "n300", "dispatch_cores": "row"}')
    report = export(MLP, "--device", "row.json")
    with (tmp_path / "ops.csv").open(newline="") as file:
        rows = [row | {"TENSIM BOARD": "n300"} for row in csv.DictReader(file)]
    with (tmp_path / "ops.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    assert [op["simulated_ns"] for op in compare("ops.csv")["ops"]] == [op["kernel_ns"] for op in report["ops"]]


def test_an_export_keeps_its_approximations(export, compare, command, tmp_path):
    export(MLP)
    profile = json.loads((tmp_path / "p.json").read_text())
    profile["ops"][0]["approximation"] = "one thing; and, another"
    (tmp_path / "p.json").write_text(json.dumps(profile))
    command("export", "p.json", "--ops-csv", "ops.csv")
    assert [op["remark"] for op in compare("ops.csv")["ops"][:2]] == ["one thing; and, another", ""]


def test_a_row_with_stale_shapes_is_listed_and_left_out(compare, command, tmp_path):
    sides = ("INPUT_0", "OUTPUT_0")
    columns = [f"{side}_{name}" for side in sides for name in ("W", "Z", "Y", "X", "DATATYPE", "MEMORY")]
    lines = [",".join(["OP CODE,OP TYPE,ATTRIBUTES,CORE COUNT,DEVICE KERNEL DURATION [ns],PROGRAM HASH", *columns])]
    for name, program in [("Unary", 1), ("Copy", 2), ("Slice", 3), ("Unary", 1)]:
        tensors = [f"1,1,32,{width},BFLOAT16,DEV_0_DRAM" for width in ((128, 64) if name == "Slice" else (96, 96))]
        tensors[1] = tensors[1].replace("DRAM", "L1") if name == "Copy" else tensors[1]
        lines.append(",".join([name, "tt_dnn_device", "{'op_chain': 'RELU'}", "64", "2000", str(program), *tensors]))
    text = "\n".join(lines) + "\n"
    (tmp_path / "ops.csv").write_text(text)
    compared = compare("ops.csv")
    assert [op["status"] for op in compared["ops"]] == ["simulated"] * 3 + ["stale_shapes"]
    assert compared["compared"]["rows"] == compared["with_unmodelled"]["rows"] == 3
    assert "left out of the error\n  Unary, line 5" in command("compare", "ops.csv")
    # A program of its own is printed with its own shapes.
    (tmp_path / "ops.csv").write_text(text.replace("2000,1,", "2000,9,", 1))
    assert compare("ops.csv")["compared"]["rows"] == 4


def test_an_export_that_lost_its_board_says_so(export, compare, command, tmp_path):
    export(MLP, "--set", "clock_mhz=500")
    header, first, *others = (tmp_path / "ops.csv").read_text().splitlines(keepends=True)
    (tmp_path / "sorted.csv").write_text("".join([header, *others, first]))
    assert compare("sorted.csv")["board"]["clock_mhz"] == 500
    (tmp_path / "cut.csv").write_text("".join([header, *others]))
    assert "the row that held the board" in command("compare", "cut.csv", status=1)
    assert compare("cut.csv", "--device", "n150")["board"]["clock_mhz"] == 1000
    (tmp_path / "blank.csv").write_text("".join([header, *others]).replace("as in the first row", ""))
    assert "exported from a changed board" in compare("blank.csv")["notes"][0]


def test_a_report_folder_and_gzip_read_as_the_csv_does(export, compare, command, tmp_path):
    export(MLP)
    expected, text = compare("ops.csv")["ops"], (tmp_path / "ops.csv").read_bytes()
    folder = tmp_path / "profiler/reports/today"
    folder.mkdir(parents=True)
    (folder / "profile_log_device.csv").write_text("ARCH: wormhole_b0\n")
    assert "holds no ops_perf_results" in command("compare", "profiler", status=1)
    packed = folder / "ops_perf_results_1.csv.gz"
    packed.write_bytes(gzip.compress(text))
    assert compare(packed)["ops"] == compare("profiler")["ops"] == expected
    assert "already uses" in command("compare", "profiler", "--json", packed, status=1)
    (folder / "ops_perf_results_2.csv").write_bytes(text)
    message = command("compare", "profiler", status=1)
    assert "today/ops_perf_results_1.csv.gz" in message
    assert "today/ops_perf_results_2.csv" in message


def test_damaged_or_endless_gzip_is_refused(export, command, tmp_path):
    export(MLP)
    whole = gzip.compress((tmp_path / "ops.csv").read_bytes())
    for damaged in (whole[:-9], whole[:-8] + bytes(8)):
        (tmp_path / "bad.csv.gz").write_bytes(damaged)
        assert "cannot unpack bad.csv.gz" in command("compare", "bad.csv.gz", status=1)
    (tmp_path / "big.csv.gz").write_bytes(gzip.compress(b"\n" * (1 << 20)) * 1025)
    assert "once it is unpacked" in command("compare", "big.csv.gz", status=1)


def test_tt_perf_report_knows_the_exported_names(export, tmp_path):
    # It classifies these under no name, so they have TTNN's own.
    unclassified = {f"{name}DeviceOperation" for name in ("Gather", "Scatter", "Sort", "TopK", "RingJointSDPA")}
    unclassified |= {"BatchNormOperation", "UpdateKVCacheOperation", "PointToPointOp"}
    unclassified |= {"GatherCodegenDeviceOperation", "PagedFillCacheDeviceOperation"}
    unclassified |= {"RepeatCodegenDeviceOperation", "UntilizeCodegenDeviceOperation", "ProdNcDeviceOperation"}
    graphs = ROOT / "tests/compiler/graphs"
    names = set()
    for words in (
        [ROOT / "models/transformer_block.mlir", "-O1"],
        [graphs / "language_ops.mlir"],
        [graphs / "vision_ops.mlir"],
        [graphs / "mesh/collectives.mlir", "--device", "t3000"],
    ):
        export(*words)
        with (tmp_path / "ops.csv").open(newline="") as file:
            names |= {row["OP CODE"] for row in csv.DictReader(file) if row["OP TYPE"] == "tt_dnn_device"}
    assert {"SDPAOperation", "Pool2D", "UpsampleOperation"} <= names
    assert {name for name in names if classify_operation(name) == "Other"} <= unclassified
