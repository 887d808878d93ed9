"""Where the tensim program is."""

import os
from pathlib import Path

PROGRAM = os.environ.get("TENSIM", Path(__file__).parents[2] / "build/bin/tensim")
