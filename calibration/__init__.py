"""Fits the chips' constants to published measurements, and scores the result. See docs/calibration.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared/data"


class Error(Exception):
    """What a command reports in one line."""
