"""The names that a call's text uses, for either Tenstorrent's ttnn or tensim.ttnn."""

from collections.abc import Callable, Sequence
from typing import Any

# Convolutions and pools keep their tables here. It is what Tenstorrent's CNN demos commonly reserve.
L1_SMALL_SIZE = 32768


def names(ttnn: Any, device: Any) -> dict[str, Any]:
    def tensor(
        shape: Sequence[int],
        dtype: Any = ttnn.bfloat16,
        layout: Any = ttnn.TILE_LAYOUT,
        memory: Any = ttnn.DRAM_MEMORY_CONFIG,
    ) -> Any:
        """Making it launches no op."""
        return ttnn.allocate_tensor_on_device(ttnn.Shape(list(shape)), dtype, layout, device, memory)

    def host(shape: Sequence[int]) -> Any:
        return ttnn.zeros(list(shape), dtype=ttnn.bfloat16, layout=ttnn.ROW_MAJOR_LAYOUT)

    def values(shape: Sequence[int], dtype: str) -> Any:
        import torch  # It is slow to load, and few calls need it.

        return torch.zeros(list(shape), dtype=getattr(torch, dtype))

    def box(x: int, y: int) -> Any:
        return ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(x - 1, y - 1))])

    def first(count: int) -> Any:
        return ttnn.num_cores_to_corerangeset(count, device.compute_with_storage_grid_size(), row_wise=True)

    def sharded(layout: Any, buffer: Any = ttnn.BufferType.L1) -> Callable[[Any, int, int], Any]:
        def memory(cores: Any, rows: int, columns: int) -> Any:
            shards = ttnn.ShardSpec(cores, [rows, columns], ttnn.ShardOrientation.ROW_MAJOR)
            return ttnn.MemoryConfig(layout, buffer, shards)

        return memory

    def compute(fidelity: str, *, approx: bool = False, fp32: bool = False, l1_acc: bool = False) -> Any:
        return ttnn.WormholeComputeKernelConfig(
            math_fidelity=getattr(ttnn.MathFidelity, fidelity),
            math_approx_mode=approx,
            fp32_dest_acc_en=fp32,
            packer_l1_acc=l1_acc,
        )

    def conv(kind: str, image: Any, size: Sequence[int], outputs: int, kernel: int, **options: Any) -> Any:
        """`size` is the image's batch, height, width and channels. The weights start on the host."""
        batch, height, width, inputs = size
        groups = options.get("groups", 1)
        channels = [outputs, inputs // groups] if kind == "conv2d" else [inputs, outputs // groups]
        if options.pop("bias", False):
            options["bias_tensor"] = host([1, 1, 1, outputs])
        return getattr(ttnn, kind)(
            input_tensor=image,
            weight_tensor=host([*channels, kernel, kernel]),
            device=device,
            in_channels=inputs,
            out_channels=outputs,
            batch_size=batch,
            input_height=height,
            input_width=width,
            kernel_size=(kernel, kernel),
            **options,
        )

    def blocks(config: Any) -> Callable[..., Any]:
        def make(grid: tuple[int, int], k: int, m: int, n: int, subblock: tuple[int, int], **more: Any) -> Any:
            sizes = {"in0_block_w": k, "per_core_M": m, "per_core_N": n}
            sizes |= {"out_subblock_h": subblock[0], "out_subblock_w": subblock[1]}
            return config(compute_with_storage_grid_size=grid, **sizes, **more)

        return make

    def chunks(grid: tuple[int, int], queries: int, keys: int, **more: Any) -> Any:
        sizes = {"q_chunk_size": queries, "k_chunk_size": keys}
        return ttnn.SDPAProgramConfig(compute_with_storage_grid_size=grid, **sizes, **more)

    layouts = ttnn.TensorMemoryLayout
    return {
        **{"ttnn": ttnn, "device": device, "T": tensor, "Op": ttnn.UnaryOpType, "Act": ttnn.UnaryWithParam},
        **{"bf16": ttnn.bfloat16, "bf8": ttnn.bfloat8_b, "bf4": ttnn.bfloat4_b, "f32": ttnn.float32},
        **{"i32": ttnn.int32, "u32": ttnn.uint32, "u16": ttnn.uint16, "u8": ttnn.uint8},
        **{"TILE": ttnn.TILE_LAYOUT, "RM": ttnn.ROW_MAJOR_LAYOUT},
        **{"DRAM": ttnn.DRAM_MEMORY_CONFIG, "L1": ttnn.L1_MEMORY_CONFIG},
        **{"HEIGHT": layouts.HEIGHT_SHARDED, "WIDTH": layouts.WIDTH_SHARDED, "BLOCK": layouts.BLOCK_SHARDED},
        "L1_HEIGHT": ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG,
        "L1_WIDTH": ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG,
        "L1_BLOCK": ttnn.L1_BLOCK_SHARDED_MEMORY_CONFIG,
        "height": sharded(layouts.HEIGHT_SHARDED),
        "width": sharded(layouts.WIDTH_SHARDED),
        "block": sharded(layouts.BLOCK_SHARDED),
        "dram_width": sharded(layouts.WIDTH_SHARDED, ttnn.BufferType.DRAM),
        "reuse": blocks(ttnn.MatmulMultiCoreReuseProgramConfig),
        "mcast_1d": blocks(ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig),
        "mcast_2d": blocks(ttnn.MatmulMultiCoreReuseMultiCastProgramConfig),
        **{each.__name__: each for each in (host, values, box, first, compute, conv, chunks)},
    }
