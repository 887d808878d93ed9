"""What tensim exports, read by the real tools."""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path

import pytest
import tensim
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent

MODELS = Path(__file__).parents[2] / "models"
AWKWARD = '=cmd|"/c, x" %s%n ##<b>&\'$a$'


@pytest.fixture
def saved(command, tmp_path):
    """Saves p.json, and gives the run's report."""

    def run(model, *options):
        command("run", MODELS / f"{model}.mlir", "--trace", "--profile", "p.json", "--json", "run.json", *options)
        return json.loads((tmp_path / "run.json").read_text())

    return run


def rename_ops(path, name):
    profile = json.loads(path.read_text())
    profile["model"] = profile["simulations"][0]["name"] = name
    for op in profile["ops"]:
        op["source"]["name"] = name
    path.write_text(json.dumps(profile))


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("board", [("--device", "n150", "--grid", "7x8"), ("--device", "p100a")], ids=["n150", "p100a"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("model", ["small_cnn", "transformer_block"])
def test_compare_finds_no_error_in_our_own_csv(command, saved, tmp_path, model, level, board):
    report = saved(model, level, *board)
    command("export", "p.json", "--ops-csv", "ops.csv")
    command("compare", "ops.csv", "--json", "compared.json")
    compared = json.loads((tmp_path / "compared.json").read_text())
    assert [op["simulated_ns"] for op in compared["ops"]] == [op["kernel_ns"] for op in report["ops"]]
    assert compared["compared"]["per_op_error"] == pytest.approx(0, abs=1e-5)


def test_compare_simulates_our_own_csv_and_does_not_read_its_times(command, saved, tmp_path):
    report = saved("mlp")
    command("export", "p.json", "--ops-csv", "ops.csv")
    rows = [row | {"DEVICE KERNEL DURATION [ns]": ""} for row in rows_of(tmp_path / "ops.csv")]
    rows[1]["TENSIM OP SPEC"] = rows[1]["TENSIM OP SPEC"].replace("shape", "shaqe")
    with (tmp_path / "ops.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    command("compare", "ops.csv", "--json", "compared.json")
    ops = json.loads((tmp_path / "compared.json").read_text())["ops"]
    assert ops[0]["simulated_ns"] == report["ops"][0]["kernel_ns"]
    assert "/inputs/0/shape is missing" in ops[1]["remark"]


@pytest.mark.parametrize(("model", "board"), [("small_cnn", "n150"), ("decode_mlp", "p150")])
def test_tt_perf_report_reads_the_csv(command, saved, tmp_path, model, board):
    report = saved(model, "-O2", "--device", board)
    command("export", "p.json", "--ops-csv", "ops.csv")
    tool = Path(sys.executable).with_name("tt-perf-report")
    subprocess.run([tool, "ops.csv", "--csv", "out.csv", "--no-summary"], cwd=tmp_path, check=True)
    rows = rows_of(tmp_path / "out.csv")
    assert [float(row["Device Time"]) for row in rows] == pytest.approx(
        [op["kernel_ns"] / 1000 for op in report["ops"]], abs=1e-3
    )
    products = [row for row in rows if row["OP Code"].startswith(("Matmul", "Conv2d"))]
    assert products
    assert all(0 < float(row["FLOPs %"]) <= 100 for row in products)


def slices_by_track(path):
    names, slices = {}, defaultdict(list)
    for packet in Trace.FromString(path.read_bytes()).packet:
        event = packet.track_event
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            names[track.uuid] = (*names[track.parent_uuid], track.name) if track.parent_uuid else ()
        elif event.type == TrackEvent.TYPE_SLICE_BEGIN:
            notes = {note.name: note.string_value for note in event.debug_annotations}
            slices[names[event.track_uuid]].append({"name": event.name, "start": packet.timestamp} | notes)
        elif event.type == TrackEvent.TYPE_SLICE_END:
            slices[names[event.track_uuid]][-1]["end"] = packet.timestamp
    return slices


def test_perfetto_reads_the_trace(command, saved, tmp_path):
    ops = saved("mlp")["ops"]
    assert "number 2" in command("export", "p.json", "--perfetto", "t.pftrace", "--op", "fc2*")
    slices = slices_by_track(tmp_path / "t.pftrace")
    for each, op in zip(slices["Kernels",], ops, strict=True):
        assert each["source"] == op["source"]
        assert (each["start"], each["end"] - each["start"]) == pytest.approx((op["start_ns"], op["kernel_ns"]), abs=1)
    math = [lane for track, lane in slices.items() if track[-1] == "Math"]
    assert len(math) == ops[2]["cores"]
    for lane in math:
        assert [each["start"] for each in lane[1:]] == [each["end"] for each in lane[:-1]]
        assert slices["Kernels",][2]["start"] <= lane[0]["start"] < lane[-1]["end"] <= slices["Kernels",][2]["end"]


@pytest.mark.parametrize(("board", "rows", "columns"), [("n150", 12, 10), ("p150", 12, 17)])
def test_the_noc_timeline_has_routes_that_connect(command, saved, tmp_path, board, rows, columns):
    op = saved("mlp", "--device", board)["ops"][0]
    command("export", "p.json", "--noc-timeline", "noc.json", "--op", "0")
    timeline = json.loads((tmp_path / "noc.json").read_text())
    transfers = timeline["noc_transfers"]
    assert len(transfers) == op["noc_transfers"]
    assert sum(each["total_bytes"] for each in transfers if each["noc_event_type"] == "READ") == op["dram_read_bytes"]
    moves = {"EAST": (0, 1), "SOUTH": (1, 0), "WEST": (0, -1), "NORTH": (-1, 0), "IN": (0, 0), "OUT": (0, 0)}
    for transfer in transfers:
        reached = {tuple(transfer["src"][1:])}
        for _, y, x, name in transfer["route"][0]["links"]:
            assert (y, x) in reached
            down, across = moves[name[5:]]
            reached.add(((y + down) % rows, (x + across) % columns))
        assert {tuple(end[1:]) for end in transfer["dst"]} <= reached
    length = timeline["common_info"]["cycles_per_timestep"]
    for index, step in enumerate(timeline["timestep_data"]):
        assert (step["start_cycle"], step["end_cycle"]) == (index * length, (index + 1) * length)
    assert {each for step in timeline["timestep_data"] for each in step["active_transfers"]} == set(
        range(len(transfers))
    )


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_a_notebook_shows_a_table_and_the_grid(saved, tmp_path):
    saved("mlp", "--device", "p150")
    page = Page(tensim.Profile.load(tmp_path / "p.json")._repr_html_())
    assert page.tags.count("tr") == 1 + 6
    assert sum(text.startswith("core (") for text in page.texts) == 110


def test_names_stay_text(command, saved, tmp_path):
    saved("mlp")
    rename_ops(tmp_path / "p.json", AWKWARD)
    command("export", "p.json", "--ops-csv", "ops.csv", "--perfetto", "t.pftrace")
    first = rows_of(tmp_path / "ops.csv")[0]
    assert (first["SOURCE"], first["OP CODE"]) == ("'" + AWKWARD, f"'{AWKWARD}DeviceOperation")
    assert slices_by_track(tmp_path / "t.pftrace")["Kernels",][0]["source"] == AWKWARD
    page = Page(tensim.Profile.load(tmp_path / "p.json")._repr_html_())
    assert page.tags.count("b") == 1
    assert page.texts.count(AWKWARD) == 1 + 6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "say what to write"),
        (("--ops-csv", "p.json"), "already uses that file"),
        (("--ops-csv", "out", "--noc-timeline", "noc.json", "--op", "99"), "there is no op 99"),
        (("--perfetto", "out", "--op", "nothing*"), "no op matches"),
    ],
)
def test_a_refused_export_writes_nothing(command, saved, tmp_path, words, message):
    saved("mlp")
    assert message in command("export", "p.json", *words, status=1)
    assert {path.name for path in tmp_path.iterdir()} == {"p.json", "run.json"}
