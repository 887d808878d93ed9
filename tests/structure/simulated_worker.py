"""Answers calls with tensim.ttnn. It is a script for `python -m tensim.ttnn --no-values`."""

import json
from pathlib import Path
from typing import Any

import tensim
import vocabulary
from answers import Answer, Launch, config_text, tensor_text
from tensim import ttnn
from worker import Reply, serve

Json = dict[str, Any]
# Profiles shorten these names further than the rest.
TTNN_NAMES = {"Reshape": "ReshapeView"}


def _tensor(spec: Json) -> str:
    layout = spec["memory"]["layout"]
    memory = spec["memory"]["buffer"] if layout == "Interleaved" else layout.removesuffix("Sharded")
    return tensor_text(spec["shape"], spec["dtype"], spec["layout"], memory)


def _config(spec: Json) -> str:
    compute = spec["compute"]
    flags = {"approx": compute["approximate"], "fp32": compute["fp32_dest_acc"], "l1_acc": compute["packer_l1_acc"]}
    text = config_text(compute["fidelity"], **flags)
    if blocks := spec["params"].get("Matmul", {}).get("config"):
        pattern = " k={in0_block_w} block={out_block_h}x{out_block_w} subblock={out_subblock_h}x{out_subblock_w}"
        text += pattern.format(**blocks)
    return text


def _launches() -> list[Launch]:
    try:
        profile = ttnn.profile()
    except tensim.Error as error:
        if "ran no op" in str(error):
            return []
        raise
    profile.save("profile.json")
    saved = json.loads(Path("profile.json").read_text())
    simulations = [saved["simulations"][op["simulation"]] for op in saved["ops"]]
    return [
        Launch(
            name=TTNN_NAMES.get(op.name, op.name),
            factory=op.detail,
            cores=op.cores + simulation["stats"]["idle_cores"],
            buffer_bytes=max((core["l1_used"] for core in simulation["stats"]["cores"]), default=0),
            outputs="; ".join(map(_tensor, simulation["spec"]["outputs"])),
            config=_config(simulation["spec"]),
        )
        for op, simulation in zip(profile.ops, simulations, strict=True)
    ]


def reply_to(call: str) -> Reply:
    device = ttnn.open_device(device_id=0, l1_small_size=vocabulary.L1_SMALL_SIZE)
    try:
        eval(call, vocabulary.names(ttnn, device))
        return Answer("ran", launches=_launches()).to_json()
    except tensim.Error as error:
        return Answer("refused", str(error).partition("\n")[0]).to_json()
    except (TypeError, AttributeError) as error:
        return Answer("unknown", str(error)).to_json()
    except Exception as error:
        return Answer("crashed", repr(error)).to_json()
    finally:
        ttnn.close_device(device)


serve(reply_to)
