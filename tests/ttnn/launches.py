"""Writes the names of the device ops that the real package launches for our calls: launches.py FILE."""

import json
import sys
from pathlib import Path

import ttnn
from ttnn_cases import ACCEPTED, maker

# These take kernels of their own, for their sizes or their formats.
SPECIAL = [
    "ttnn.argmax(T(2, 4, 64, 128), dim=1)",
    "ttnn.repeat_interleave(T(2, 4, 64, 128), 3, 1)",
    "ttnn.pow(T(64, 64, dtype=ttnn.int32), 2)",
    "ttnn.topk(T(1, 1, 32, 131072), 32)",
]

names = set()
for call in [*ACCEPTED, *SPECIAL]:
    with ttnn.manage_device(0) as device:
        ttnn._ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NORMAL)
        eval(call, maker(ttnn, device))
        nodes = ttnn._ttnn.graph.end_graph_capture()
    names |= {node["params"]["name"] for node in nodes if node["node_type"] == "function_start"}
Path(sys.argv[1]).write_text(json.dumps(sorted(name for name in names if name.isidentifier() and name[0].isupper())))
