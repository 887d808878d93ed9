"""Writes what a ttnn package makes of each of ttnn_cases, and its keywords: ask.py simulated|real FILE [NAME ...]."""

import functools
import inspect
import json
import re
import sys
from pathlib import Path

from ttnn_cases import ACCEPTED, REFUSED, describe, maker

if sys.argv[1] == "real":
    import ttnn
else:
    from tensim import ttnn


def answer(call):
    with ttnn.manage_device(0) as device:
        try:
            result = eval(call, maker(ttnn, device))
        except RuntimeError:
            return "refused"
        return [describe(each) for each in (result if isinstance(result, list | tuple) else [result])]


def keywords(name):
    """None if there is no such thing."""
    thing = functools.reduce(lambda owner, part: getattr(owner, part, None), name.split("."), ttnn)
    function = thing.__init__ if isinstance(thing, type) else getattr(thing, "function", thing)
    bound = getattr(function, "__nb_signature__", None) or getattr(type(function).__call__, "__nb_signature__", None)
    if bound:
        return re.findall(r"(\w+):", " ".join(overload[0] for overload in bound))
    return None if thing is None else list(inspect.signature(function).parameters) if callable(function) else []


answers = {call: answer(call) for call in [*ACCEPTED, *REFUSED]}
Path(sys.argv[2]).write_text(json.dumps([answers, {name: keywords(name) for name in sys.argv[3:]}]))
