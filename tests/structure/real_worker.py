"""Answers calls with Tenstorrent's ttnn. It runs in that package's venv, in mock_device.environment.

The capture dispatches. NO_DISPATCH is faster but allocates nothing, so it misses L1 clashes and a convolution's Move.
"""

import gc
import json
import os
import sys
from pathlib import Path

import captures
import ttnn  # type: ignore[import-not-found]
import vocabulary
from answers import Answer
from worker import Reply, serve

KERNEL_LOG = Path(os.environ["TTNN_KERNEL_LOG"])
device = ttnn.open_device(device_id=0, l1_small_size=vocabulary.L1_SMALL_SIZE)


def reply_to(call: str) -> Reply:
    # Cached programs hold tensors in L1, which would change the next call's answer.
    device.clear_program_cache()
    gc.collect()
    KERNEL_LOG.write_text("")
    ttnn._ttnn.graph.begin_graph_capture(ttnn.graph.RunMode.NORMAL)
    try:
        eval(call, vocabulary.names(ttnn, device))
    except (TypeError, AttributeError, NameError, SyntaxError) as error:
        return Answer("unknown", captures.refusal(error)).to_json()
    except Exception as error:
        return Answer("refused", captures.refusal(error)).to_json()
    finally:
        nodes = ttnn._ttnn.graph.end_graph_capture()
    ops = captures.device_ops(nodes, [json.loads(line) for line in KERNEL_LOG.read_text().splitlines()])
    reply = Answer("ran", launches=[captures.launch(op) for op in ops]).to_json()
    if "--details" in sys.argv:
        reply["details"] = [{"attributes": op.attributes, "kernels": op.kernels, "buffers": op.buffers} for op in ops]
    return reply


gc.freeze()
serve(reply_to)
