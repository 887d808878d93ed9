"""The line of a script that is running."""

import linecache
import re
import sys
from pathlib import Path
from types import FrameType

_FOLDER = str(Path(__file__).parents[1])


def script_source() -> dict[str, str]:
    """The script's line, and the name that it assigns to."""
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_FOLDER):
        frame = frame.f_back
    file, line = frame.f_code.co_filename, frame.f_lineno
    target = re.match(r"\s*([\w.]+)(, *\w+)* *=[^=]", linecache.getline(file, line))
    return {"name": target[1] if target else frame.f_code.co_name, "location": f"{Path(file).name}:{line}"}
