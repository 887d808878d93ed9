"""What users stored with a release opens whole. The files are that release's own."""

import json
from dataclasses import asdict
from pathlib import Path

from tensim_zoo import history

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/released"
MODEL = ROOT / "models/mlp.mlir"


def saved(command, tmp_path, *words):
    command("run", MODEL, *words, "--profile", "new.json")
    return json.loads((tmp_path / "new.json").read_text())


def test_a_profile_exports_and_compares_on_its_own_board(command):
    command("export", RELEASED / "profile_2.json", "--ops-csv", "ops.csv")
    report = json.loads(command("compare", "ops.csv", "--json", "-"))
    assert report["board"]["grid"] == [2, 2]
    assert report["compared"]["rows"] == len(json.loads((RELEASED / "profile_2.json").read_text())["ops"])


def test_a_board_that_lists_every_key_keeps_each(command, tmp_path):
    """It is the n300 of that release, which dispatched on a row of Tensix."""
    board = saved(command, tmp_path, "--device", RELEASED / "board_1.json")["board"]
    assert board["grid"] == {"x": 8, "y": 7}
    assert json.loads(board["config"]) == json.loads((RELEASED / "board_1.json").read_text())


def test_overrides_are_read_as_the_release_read_them(command, tmp_path):
    words = ("-O2", "--device", "n300", "--grid", "2x2", "--overrides", RELEASED / "overrides_1.json")
    then = json.loads((RELEASED / "profile_2.json").read_text())["options"]["overrides"]
    assert saved(command, tmp_path, *words)["options"]["overrides"] == then


def test_a_history_keeps_each_field():
    path = RELEASED / "zoo_history_1.jsonl"
    (record,) = history.read(path).records
    assert json.loads(path.read_text()).items() <= (asdict(record) | {"version": 1}).items()
