"""Writes the grid that each DispatchCoreConfig gives: grids.py simulated|real BOARD FILE."""

import json
import sys
from pathlib import Path

if sys.argv[1] == "real":
    import ttnn
else:
    import tensim
    from tensim import ttnn

    tensim.set_compile_options({"device": sys.argv[2]})


def answer(kind, axis):
    try:
        config = ttnn.DispatchCoreConfig(kind, axis)
        device = ttnn.open_device(device_id=0, dispatch_core_config=config)
    except RuntimeError:
        return "refused"
    grid = device.compute_with_storage_grid_size()
    ttnn.close_device(device)
    return [config.type.name, config.axis.name, grid.x, grid.y]


pairs = [(kind, axis) for kind in (None, *ttnn.DispatchCoreType) for axis in (None, *ttnn.DispatchCoreAxis)]
Path(sys.argv[3]).write_text(json.dumps({f"{kind} {axis}": answer(kind, axis) for kind, axis in pairs}))
