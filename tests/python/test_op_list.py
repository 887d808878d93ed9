"""The list of ops in the docs is the build's."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_page_of_ops_is_current():
    listed = subprocess.run([ROOT / "build/bin/tensim-opt", "--list-ops"], capture_output=True, text=True, check=True)
    assert listed.stdout == (ROOT / "docs/ops.md").read_text(), "run `make docs`"
