"""Runs generated programs, and logs each call in calls.json: watch.py simulated|real BOARD FOLDER...

The real package's run starts from the simulator's log. Where it refuses a call or gives another tensor, it goes on with
the expected one, so that one run finds every disagreement.
"""

import json
import re
import runpy
import sys
import traceback
from collections import Counter
from itertools import product
from pathlib import Path
from types import SimpleNamespace

from ttnn_cases import describe

mode, board, *folders = sys.argv[1:]
is_real = mode == "real"
if is_real:
    import ttnn
else:
    import tensim
    from tensim import ttnn
    from tensim.ttnn.device import session

    tensim.set_compile_options({"device": board})
    session.computes_values = False

UNWATCHED = (
    "prepare_conv",
    "from_torch",
    "to_torch",
    "to_device",
    "deallocate",
    "copy_host",
    "full",
    "from_host",
    "get_",
)
state = SimpleNamespace(device=None, seen=set(), calls={})


def allocate(shape, dtype, layout, buffer, sharding, shards):
    spec = None
    if shards:
        cores = ttnn.CoreRangeSet([]).merge(
            ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(*core), ttnn.CoreCoord(*core)) for core in shards[1]])
        )
        spec = ttnn.ShardSpec(cores, shards[0], ttnn.ShardOrientation.ROW_MAJOR)
    memory = ttnn.MemoryConfig(ttnn.TensorMemoryLayout[sharding], ttnn.BufferType[buffer], spec)
    return ttnn.allocate_tensor_on_device(
        ttnn.Shape(shape), ttnn.DataType[dtype], ttnn.Layout[layout], state.device, memory
    )


def listed(result):
    results = result if isinstance(result, list | tuple) else [result]
    return [describe(each) for each in results if isinstance(each, ttnn.Tensor) and 0 not in list(each.shape)]


def simulate(key, function, args, kwargs):
    device = state.device.native
    before = device.steps()
    result = function(*args, **kwargs)
    plans = [device.plan_of_step(step) for step in range(before, device.steps())]
    launches = [name for names, _ in plans for name in names]
    scratch = max((needed for _, needed in plans), default=0)
    state.calls.setdefault(key, {"outputs": listed(result), "launches": launches, "scratch": scratch})
    return result


def scratch_of(nodes):
    """The most L1 that a core holds for circular buffers and for tensors that do not outlast the call."""
    buffers, tensors, moments = Counter(), {}, []
    for node in nodes:
        kind, params = node["node_type"], node["params"]
        if kind == "circular_buffer_deallocate_all":
            buffers.clear()
        elif kind in ("circular_buffer_allocate", "dataflow_buffer_allocate"):
            if not int(params.get("globally_allocated", 0)) and not int(params.get("borrows_memory", 0)):
                for box in re.findall(r"(\d+)-(\d+) - (\d+)-(\d+)", params["core_range_set"]):
                    left, top, right, bottom = map(int, box)
                    buffers.update(
                        dict.fromkeys(product(range(left, right + 1), range(top, bottom + 1)), int(params["size"]))
                    )
                moments.append((max(buffers.values()), dict(tensors)))
        elif kind == "buffer_allocate" and params["type"] == "L1":
            tensors[params["address"]] = int(params["max_size_per_bank"])
            moments.append((0, dict(tensors)))
        elif kind == "buffer_deallocate" and params["type"] == "L1":
            tensors.pop(params["address"], None)
    kept = sum(tensors.values())
    return max((held + sum(live.values()) - kept for held, live in moments), default=0)


def check(key, function, args, kwargs):
    call = state.calls[key]
    traces = key not in state.seen
    state.seen.add(key)
    if traces:
        ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NORMAL)
    try:
        result = function(*args, **kwargs)
        if listed(result) == call["outputs"]:
            return result
        call["fault"] = f"it gives {listed(result)}, not {call['outputs']}"
        del result
    except (RuntimeError, TypeError) as error:
        call["fault"] = " ".join(str(error).split("backtrace:")[0].split())
    finally:
        if traces:
            nodes = ttnn.graph.end_graph_capture()
            names = [node["params"]["name"] for node in nodes if node["node_type"] == "function_start"]
            call["real"] = [name for name in names if name.endswith("Operation") or name == "Pool2D"]
            if "Tensor::cpu" in names and ":prepare:from_device:" not in key:
                call["fault"] = "it reads a tensor back to the host, which a trace could not hold"
            call["real_scratch"] = scratch_of(nodes)
    results = [allocate(*output) for output in call["outputs"]]
    return results[0] if len(results) == 1 else results


class Watched:
    def __init__(self, module):
        self._module = module

    def __getattr__(self, name):
        thing = getattr(self._module, name)
        if name in ("transformer", "experimental"):
            return Watched(thing)
        if isinstance(thing, type) or not callable(thing) or name.startswith(UNWATCHED):
            return thing

        def watched(*args, **kwargs):
            if name in ("open_device", "open_mesh_device"):
                state.device = thing(*args, **kwargs)
                return state.device
            # The mock device crashes on any trace, so the ops run without one. The keywords are still checked.
            if is_real and "_trace" in name:
                assert all(f"{keyword}:" in thing.__doc__ for keyword in kwargs), thing.__doc__
                return None
            # It also crashes as it dispatches an op that leaves some chips out.
            if is_real and name == "point_to_point":
                assert all(f"{keyword}:" in thing.function.__call__.__doc__ for keyword in kwargs)
                return kwargs["output_tensor"]
            given = [*args, *kwargs.values()]
            if not any(
                isinstance(x, ttnn.Tensor) for each in given for x in (each if isinstance(each, list) else [each])
            ):
                return thing(*args, **kwargs)
            frame = sys._getframe(1)
            shapes = [list(each.shape) for each in given if isinstance(each, ttnn.Tensor)]
            key = f"{frame.f_lineno}:{frame.f_code.co_name}:{name}:{shapes[:1]}"
            return (check if is_real else simulate)(key, thing, args, kwargs)

        return watched


sys.modules["ttnn"] = Watched(ttnn)
for folder in map(Path, folders):
    log = folder / "calls.json"
    state.calls, state.seen = json.loads(log.read_text()) if is_real else {}, set()
    sys.argv = ["main.py"]
    try:
        runpy.run_path(str(folder / "main.py"), run_name="__main__")
    except (RuntimeError, TypeError):
        state.calls["0:run:script:"] = {"fault": traceback.format_exc().split("backtrace:")[0][-1000:]}
    log.write_text(json.dumps(state.calls))
sys.modules["ttnn"] = ttnn
