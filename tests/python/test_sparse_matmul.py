"""ttnn.sparse_matmul in a script and in a TTIR graph."""

import json
import runpy
import sys

import numpy as np
import pytest
import torch
from tensim import ttnn
from tensim.ttnn.device import session

A_SPARSE = {"is_input_a_sparse": True, "is_input_b_sparse": False}
# The shapes of a, the mask and the result, with weights of 1x4x64x128. The results are those of ttnn 0.81.1.
MODES = {
    "b": ({}, (2, 3, 32, 64), (2, 3, 1, 4), (2, 3, 1, 4, 32, 128)),
    "b, from a matrix": ({}, (32, 64), (1, 4), (1, 4, 32, 128)),
    "a": (A_SPARSE, (3, 4, 32, 64), (1, 1, 3, 4), (3, 4, 32, 128)),
    "both": ({"is_input_a_sparse": True}, (1, 4, 5, 64), (1, 1, 1, 4), (1, 4, 5, 128)),
}


@pytest.fixture
def device():
    torch.manual_seed(0)
    with ttnn.manage_device(0) as opened:
        yield opened


def config(grid=(4, 1), **changes):
    sizes = {"in0_block_w": 1, "out_subblock_h": 1, "out_subblock_w": 1, "per_core_M": 1, "per_core_N": 1}
    fields = sizes | {"fuse_batch": False, "mcast_in0": True} | changes
    return ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(compute_with_storage_grid_size=grid, **fields)


def multiply(device, a, b, mask, mask_form=(ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT), a_dtype=ttnn.bfloat16, **options):
    return ttnn.sparse_matmul(
        ttnn.from_torch(a, dtype=a_dtype, layout=ttnn.TILE_LAYOUT, device=device),
        ttnn.from_torch(b, dtype=ttnn.bfloat16, layout=ttnn.TILE_LAYOUT, device=device),
        sparsity=ttnn.from_torch(mask, dtype=mask_form[0], layout=mask_form[1], device=device),
        **{"program_config": config()} | options,
    )


def small_integers(*shape):
    """Their products and sums are exact at every fidelity."""
    return torch.randint(-2, 3, shape).float()


def every_third(*shape):
    """Its entries only pick: they do not scale."""
    return (torch.arange(np.prod(shape)) % 3 == 1).reshape(shape) * 0.5


def masked_product(a, b, mask, a_is_sparse):
    product = (a if a_is_sparse else a[..., None, None, :, :]) @ b
    return product * (mask != 0).reshape(*product.shape[:-2], 1, 1)


@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("mode", MODES)
def test_it_makes_the_products_that_the_mask_picks(mode, counted, device):
    options, a_shape, mask_shape, shape = MODES[mode]
    a, b, mask = small_integers(*a_shape), small_integers(1, 4, 64, 128), every_third(*mask_shape)
    result = multiply(device, a, b, mask, nnz=int(mask.count_nonzero()) if counted else None, **options)
    assert tuple(result.shape) == shape
    assert torch.equal(ttnn.to_torch(result).float(), masked_product(a, b, mask, bool(options)))


def test_an_empty_mask_gives_zeros(device):
    result = multiply(device, torch.ones(1, 1, 32, 64), torch.ones(1, 4, 64, 128), torch.zeros(1, 1, 1, 4))
    assert not ttnn.to_torch(result).any()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"is_input_b_sparse": False}, "must be sparse"),
        ({"nnz": -1}, "from 1 to 8"),
        ({"nnz": 9}, "from 1 to 8"),
        ({"nnz": 3}, "would hang"),
        ({"a": torch.ones(1, 2, 32, 32)}, "cannot multiply"),
        ({"a": torch.ones(64)}, "cannot multiply"),
        ({"a_dtype": ttnn.int32}, "no integers"),
        (A_SPARSE, "each of 4 groups"),
        ({"mask": torch.ones(1, 1, 1, 4)}, "2 rows of 4"),
        ({"mask": torch.ones(1, 1, 1, 8)}, "2 rows of 4"),
        ({"mask_form": (ttnn.bfloat16, ttnn.TILE_LAYOUT)}, "row-major"),
        ({"mask_form": (ttnn.float32, ttnn.ROW_MAJOR_LAYOUT)}, "bfloat16 or uint16"),
        ({"program_config": config(mcast_in0=False)}, "mcast_in0"),
        ({"program_config": config((2, 1))}, "needs 4 cores"),
        ({"program_config": config((3, 2))}, "rectangle"),
        ({"program_config": config(in0_block_w=3)}, "does not divide"),
        ({"program_config": config(fused_activation=ttnn.UnaryOpType.RELU)}, "no activation"),
        ({"a": torch.ones(1, 2, 64, 64)}, "cover all of M"),
        ({"core_grid": ttnn.CoreGrid(x=4, y=1)}, "core grid"),
        ({"memory_config": ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG}, "interleaved"),
    ],
)
def test_bad_arguments_are_refused(changes, message, device):
    tensors = {"a": torch.ones(1, 2, 32, 64), "b": torch.ones(1, 4, 64, 128), "mask": torch.ones(1, 2, 1, 4)}
    with pytest.raises(RuntimeError, match=message):
        ttnn.to_torch(multiply(device, **tensors | changes))


@pytest.mark.parametrize("changes", [{"program_config": None}, {"nnz": "all"}, {"indices": [0]}])
def test_arguments_of_the_wrong_kind_are_type_errors(changes, device):
    with pytest.raises(TypeError, match=next(iter(changes))):
        multiply(device, torch.ones(1, 1, 32, 64), torch.ones(1, 4, 64, 128), torch.ones(1, 1, 1, 4), **changes)


def launches(experts, **options):
    """Of a call that picks so many of 32 experts."""
    mask = (torch.arange(32) < experts).float().reshape(1, 1, 1, 32)
    with ttnn.manage_device(0) as device:
        a, b = torch.ones(1, 1, 32, 256), torch.ones(1, 32, 256, 512)
        multiply(device, a, b, mask, program_config=config((8, 8), in0_block_w=4), **options)
    return ttnn.profile().ops


def test_time_falls_with_nnz():
    few, some, every = (launches(count, nnz=count)[-1] for count in (2, 8, 32))
    assert 1.5 * few.kernel_ns < some.kernel_ns < every.kernel_ns / 2
    assert (some.name, some.detail, some.cores) == ("SparseMatmul", "8 of 32", 16)
    assert "nnz" not in (some.approximation or "")


@pytest.mark.parametrize("nnz", [None, 0])
def test_without_nnz_the_masks_values_say_how_many_products_run(nnz):
    assert launches(8, nnz=nnz)[-1].detail == "8 of 32"


def test_without_nnz_or_values_every_product_is_timed_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr(session, "computes_values", False)
    unknown = launches(2)[-1]
    assert unknown.kernel_ns > 0.95 * launches(32, nnz=32)[-1].kernel_ns
    assert "without nnz, 32 of the 32" in unknown.approximation


def test_the_output_is_cleared_first():
    assert [op.name for op in launches(2, nnz=2)[-2:]] == ["Unary", "SparseMatmul"]
    (alone,) = launches(2, nnz=2, dtype=ttnn.bfloat4_b)
    assert "the host writes" in alone.approximation


EXPERTS = """
func.func @main(%x: tensor<1x2x32x64xbf16>, %up: tensor<1x4x64x96xbf16>, %down: tensor<1x4x96x64xbf16>,
                %mask: tensor<1x2x1x4xf32>) -> tensor<2x4x32x64xbf16> {
  %0 = "ttir.sparse_matmul"(%x, %up, %mask) <{is_input_a_sparse = false, is_input_b_sparse = true, nnz = 0 : i64}>
      : (tensor<1x2x32x64xbf16>, tensor<1x4x64x96xbf16>, tensor<1x2x1x4xf32>) -> tensor<1x2x1x4x32x96xbf16>
  %1 = "ttir.relu"(%0) : (tensor<1x2x1x4x32x96xbf16>) -> tensor<1x2x1x4x32x96xbf16>
  %2 = "ttir.reshape"(%1) <{shape = [2 : i32, 4 : i32, 32 : i32, 96 : i32]}>
      : (tensor<1x2x1x4x32x96xbf16>) -> tensor<2x4x32x96xbf16>
  %3 = "ttir.sparse_matmul"(%2, %down, %mask) <{is_input_a_sparse = true, is_input_b_sparse = false, nnz = 3 : i64}>
      : (tensor<2x4x32x96xbf16>, tensor<1x4x96x64xbf16>, tensor<1x2x1x4xf32>) -> tensor<2x4x32x64xbf16>
  return %3 : tensor<2x4x32x64xbf16>
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_graph_keeps_its_values_and_its_time_in_generated_code(level, command, tmp_path, monkeypatch):
    torch.manual_seed(0)
    x, up, down = small_integers(1, 2, 32, 64), small_integers(1, 4, 64, 96), small_integers(1, 4, 96, 64)
    mask = every_third(1, 2, 1, 4)
    (tmp_path / "experts.mlir").write_text(EXPERTS)
    np.savez(tmp_path / "in.npz", *(tensor.numpy() for tensor in (x, up, down, mask)))
    command("run", "experts.mlir", level, "--inputs", "in.npz", "--save-outputs", "run", "--json", "run.json")
    output = np.load(tmp_path / "run/output_0.npy")
    hidden = masked_product(x, up, mask, False).relu().reshape(2, 4, 32, 96)
    np.testing.assert_allclose(output, masked_product(hidden, down, mask, True), rtol=0.01, atol=2)

    command("codegen", "experts.mlir", level, "--inputs", "in.npz", "--export-path", "out")
    assert sum(path.read_text().count("ttnn.sparse_matmul(") for path in (tmp_path / "out").glob("*.py")) == 2
    monkeypatch.setitem(sys.modules, "ttnn", ttnn)
    monkeypatch.setattr(sys, "argv", ["main.py"])
    runpy.run_path(str(tmp_path / "out/main.py"), run_name="__main__")
    np.testing.assert_array_equal(np.load(tmp_path / "out/outputs/output_0.npy"), output)
    # A graph is timed without its values.
    monkeypatch.setattr(session, "computes_values", False)
    runpy.run_path(str(tmp_path / "out/main.py"), run_name="__main__")
    assert ttnn.profile().kernel_ns == pytest.approx(json.loads((tmp_path / "run.json").read_text())["kernel_ns"])


def test_a_graph_with_too_large_an_nnz_is_refused(command, tmp_path):
    (tmp_path / "experts.mlir").write_text(EXPERTS.replace("nnz = 3", "nnz = 9"))
    assert "nnz must be from 1 to 8" in command("run", "experts.mlir", status=1)
