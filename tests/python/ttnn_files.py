"""The tensors in tests/ttnn/files. Run with the real package, this writes them to the folder that it is given."""

import sys

import torch

FILES = [
    ("BFLOAT16", "TILE"),
    ("BFLOAT8_B", "TILE"),
    ("BFLOAT4_B", "TILE"),
    ("INT32", "ROW_MAJOR"),
    ("UINT8", "ROW_MAJOR"),
]


def values_of(dtype):
    """Every format holds them exactly. They reach into each face of two tiles."""
    numbers = torch.arange(17 * 33, dtype=torch.int32).reshape(17, 33) % 13
    return numbers if dtype == "UINT8" else numbers - 6 if dtype == "INT32" else (numbers - 6) / 4


if __name__ == "__main__":
    import ttnn

    for dtype, layout in FILES:
        tensor = ttnn.from_torch(values_of(dtype), ttnn.DataType[dtype], layout=ttnn.Layout[layout])
        ttnn.dump_tensor(f"{sys.argv[1]}/{dtype}.tensorbin", tensor)
