"""Any change to a simulated time shows in review. If it is meant, `make golden` records it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_example_models_take_their_recorded_times():
    words = [sys.executable, ROOT / "scripts/record_times.py", *ROOT.glob("models/*.mlir")]
    measured = subprocess.check_output(words, text=True)
    assert "refused" not in measured
    assert measured == (ROOT / "tests/golden/times.txt").read_text()
