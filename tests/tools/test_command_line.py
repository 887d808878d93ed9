"""The tensim program, run as a user runs it. The variable TENSIM names it."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

MODEL = """
func.func @main(%x: tensor<64x128xbf16>, %w: tensor<128x256xbf16>) -> tensor<64x256xbf16> {
  %0 = "ttir.matmul"(%x, %w) : (tensor<64x128xbf16>, tensor<128x256xbf16>) -> tensor<64x256xbf16>
  %1 = "ttir.relu"(%0) : (tensor<64x256xbf16>) -> tensor<64x256xbf16>
  %2 = "ttir.exp"(%1) : (tensor<64x256xbf16>) -> tensor<64x256xbf16>
  return %2 : tensor<64x256xbf16>
}
"""


def device_row(code, attributes, inputs, output, fidelity="HiFi4"):
    row = {"OP CODE": code, "OP TYPE": "tt_dnn_device", "DEVICE ARCH": "wormhole_b0", "ATTRIBUTES": attributes}
    row |= {"MATH FIDELITY": fidelity, "CORE COUNT": 64, "DEVICE KERNEL DURATION [ns]": 12000}
    row |= {"DEVICE BRISC KERNEL DURATION [ns]": 11000}
    for name, (height, width) in [*((f"INPUT_{n}", shape) for n, shape in enumerate(inputs)), ("OUTPUT_0", output)]:
        cells = {"W": 1, "Z": 1, "Y": height, "X": width, "LAYOUT": "TILE", "DATATYPE": "BFLOAT16"}
        row |= {f"{name}_{key}": value for key, value in cells.items()} | {f"{name}_MEMORY": "DEV_0_DRAM_INTERLEAVED"}
    return row


RESULT = (64, 256)
ROWS = [
    {"OP CODE": "start", "OP TYPE": "signpost"},
    device_row("Matmul", "{'compute_kernel_config': 'C(fp32_dest_acc_en=1)'}", [(64, 128), (128, 256)], RESULT, "LoFi"),
    device_row("CopyDeviceOperation", "", [RESULT], RESULT),
    device_row("UnaryDeviceOperation", "{'op_chain': '{U(op_type=UnaryOpType::RELU;param={})}'}", [RESULT], RESULT),
    device_row("AllGather\x1b[2J", "", [RESULT], RESULT),
]


class CommandTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "model.mlir").write_text(MODEL)
        self.write_rows("ops.csv")

    def write_rows(self, name, rows=ROWS, encoding="utf-8", **dialect):
        with (self.folder / name).open("w", newline="", encoding=encoding) as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)), **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def call(self, *arguments):
        environment = os.environ | {"COLUMNS": "80", "TENSIM_CACHE": "off"}
        command = [os.environ["TENSIM"], *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)

    def output(self, *arguments):
        done = self.call(*arguments)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def report(self, *arguments):
        text = self.output(*arguments, "--json", "report.json")
        self.assertLessEqual(max(map(len, text.splitlines())), 80, text)
        self.assertNotIn("\x1b", text)
        return json.loads((self.folder / "report.json").read_text())

    def assert_refused(self, arguments, message, status=1):
        before = sorted(self.folder.iterdir())
        done = self.call(*arguments.split())
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertEqual(sorted(self.folder.iterdir()), before)


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.output("--help"), r"(?s)devices.*run.*compare")
        self.assertRegex(self.output("--version"), r"tensim \d+\.\d+.* ttnn \d+\.\d+")

    def test_bad_arguments_are_named(self):
        self.assert_refused("", "a command is needed", 2)
        self.assert_refused("walk", "walk", 2)
        self.assert_refused("run", "MODEL", 2)
        self.assert_refused("run model.mlir --grid 8", "such as 8x7", 2)
        self.assert_refused("run model.mlir --math-fidelity HiFi9", "HiFi4", 2)
        self.assert_refused("run model.mlir --jobs 0", "--jobs", 2)
        self.assert_refused("compare ops.csv --weight-dtype bfp8", "MODEL", 2)

    def test_errors_carry_no_escapes(self):
        self.assert_refused("compare \x1b[2J.csv", "cannot read ?[2J.csv")


class Devices(CommandTest):
    def test_lists_the_boards(self):
        self.assertRegex(self.output("devices"), r"(?s)n150 .* 8x8 .*p100a .*p150 ")

    def test_draws_a_board_from_a_name_or_a_file(self):
        drawing = self.output("devices", "p100a")
        self.assertRegex(drawing, r"Dn +7 +DRAM")
        self.assertEqual(self.output("devices", ROOT / "configs/boards/p100a.json"), drawing)

    def test_an_unknown_board_lists_the_known_ones(self):
        self.assert_refused("devices p999", "n150")


class Run(CommandTest):
    def test_reports_each_op_and_totals_that_add_up(self):
        report = self.report("run", "model.mlir")
        self.assertEqual([op["name"] for op in report["ops"]], ["Matmul", "Unary", "Unary"])
        self.assertAlmostEqual(report["kernel_ns"], sum(op["kernel_ns"] for op in report["ops"]))
        self.assertAlmostEqual(report["total_ns"], report["kernel_ns"] + sum(op["gap_ns"] for op in report["ops"]))
        self.assertEqual(report["pcie"]["output_bytes"], 64 * 256 * 2)

    def test_options_reach_the_compiler_and_the_board(self):
        options = "--device p150 --grid 2x2 -O0 --trace --math-fidelity lofi --fp32-dest-acc off --no-const-eval"
        report = self.report("run", "model.mlir", *options.split(), "--weight-dtype", "bfp8", "--profile", "saved.json")
        self.assertEqual((report["board"]["name"], report["traced"]), ("p150", True))
        self.assertEqual(report["ops"][0]["fidelity"], "LoFi")
        self.assertLessEqual(max(op["cores"] for op in report["ops"]), 4)
        saved = json.loads((self.folder / "saved.json").read_text())
        expected = {"const_eval": False, "weight_dtype": "Bfp8", "fidelity": "LoFi", "fp32_dest_acc": False}
        expected |= {"level": 0, "dtype": None, "disabled_fusions": [], "overrides": [], "mesh": None, "rings": True}
        self.assertEqual(
            (saved["version"], saved["options"]),
            (3, expected | {"ttnn_fidelity": False, "kv_dtype": None, "expert_skew": 1}),
        )

    def test_the_example_gives_one_answer_on_any_number_of_jobs(self):
        example = ROOT / "models/transformer_block.mlir"
        self.assertEqual(self.report("run", example, "--jobs", 1), self.report("run", example, "--jobs", 3))

    def test_bad_input_leaves_no_file(self):
        (self.folder / "cut.mlir").write_text(MODEL[:150])
        self.assert_refused("run cut.mlir --json out.json --profile saved.json", "cut.mlir:3")
        self.assert_refused("run none.mlir --json out.json", "none.mlir")
        self.assert_refused("run model.mlir --grid 20x20", "does not fit")
        self.assert_refused("run model.mlir -O1 --no-fusion glue", "no fusion 'glue'")

    def test_a_bad_output_path_is_refused_before_the_model_is_read(self):
        self.assert_refused("run none.mlir --profile no/saved.json", "cannot write no/saved.json")
        self.assert_refused("run model.mlir --json ./model.mlir", "already uses that file")


class Compare(CommandTest):
    def test_reports_each_row_by_its_index(self):
        ops = self.report("compare", "ops.csv")["ops"]
        self.assertEqual([op["row"] for op in ops], [1, 2, 3, 4])
        self.assertEqual([op["simulated_ns"] is None for op in ops], [False, False, False, True])
        self.assertEqual((ops[0]["measured_ns"], ops[0]["measured_risc_ns"]["BRISC"]), (12000, 11000))
        self.assertLessEqual(ops[0]["simulated_risc_ns"]["TRISC1"], ops[0]["simulated_ns"])

    def test_a_spreadsheets_copy_gives_the_same_rows(self):
        rows = [row | {"DEVICE KERNEL DURATION [ns]": "1,2E+04"} for row in ROWS]
        self.write_rows("saved.csv", rows, "utf-8-sig", delimiter=";")
        self.assertEqual(self.report("compare", "saved.csv")["ops"], self.report("compare", "ops.csv")["ops"])

    def test_lines_a_run_up_with_the_model(self):
        report = self.report("compare", "ops.csv", "model.mlir")
        self.assertEqual([op["status"] for op in report["ops"]], ["differs", "extra", "simulated", "not_modelled"])
        self.assertEqual(report["ops"][0]["remark"], "fidelity LoFi, ours HiFi3")
        self.assertEqual((report["compared"]["rows"], len(report["missing"])), (1, 1))
        same_fidelity = self.report("compare", "ops.csv", "model.mlir", "--math-fidelity", "LoFi")
        self.assertEqual(same_fidelity["compared"]["rows"], 2)

    def test_bad_input_leaves_no_file(self):
        self.write_rows("signposts.csv", ROWS[:1])
        self.assert_refused("compare signposts.csv --json out.json", "has no device ops")
        self.assert_refused("compare model.mlir", "OP CODE")
        self.assert_refused("compare ops.csv --device p999", "p999")
        self.assert_refused("compare ops.csv --signpost stop", '"start"')


if __name__ == "__main__":
    unittest.main()
