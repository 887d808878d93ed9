"""TTNN's .tensorbin files, and scripts whose files are absent."""

import struct
from pathlib import Path

import pytest
import tensim
import torch
from tensim import ttnn
from tensim.ttnn.device import session
from ttnn_files import FILES, values_of

WRITTEN_BY_TTNN = Path(__file__).parents[1] / "ttnn/files"
TILED = {"dtype": ttnn.bfloat16, "layout": ttnn.TILE_LAYOUT}


@pytest.fixture
def device(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened = ttnn.open_device(device_id=0, l1_small_size=8192)
    yield opened
    ttnn.close_device(opened)


@pytest.fixture
def without_values(monkeypatch):
    monkeypatch.setattr(session, "computes_values", False)
    monkeypatch.setattr(session, "interceptor", None)


def pages(path):
    contents = path.read_bytes()
    return contents[8 + struct.unpack_from("<Q", contents)[0] :]


@pytest.mark.parametrize(("dtype", "layout"), FILES)
def test_it_reads_what_ttnn_wrote_and_writes_the_same_pages(dtype, layout, tmp_path):
    theirs, ours = WRITTEN_BY_TTNN / f"{dtype}.tensorbin", tmp_path / "t.tensorbin"
    tensor = ttnn.load_tensor(theirs)
    assert (tensor.dtype.name, tensor.layout.name) == (dtype, layout)
    assert tensor.to_list() == values_of(dtype).tolist()
    ttnn.dump_tensor(ours, tensor)
    assert pages(ours) == pages(theirs)
    assert ttnn.load_tensor(ours).to_list() == tensor.to_list()


def test_a_file_keeps_each_chips_part_and_the_shards(tmp_path):
    tensim.set_compile_options({"device": "n300"})
    whole, path = torch.arange(128.0).repeat(128, 1), tmp_path / "t.tensorbin"
    shards = ttnn.create_sharded_memory_config([128, 64], ttnn.CoreGrid(x=2, y=2), ttnn.ShardStrategy.BLOCK)
    with ttnn.create_mesh_device(ttnn.MeshShape(1, 2)) as mesh:
        split = ttnn.ShardTensorToMesh(mesh, 1)
        ttnn.dump_tensor(path, ttnn.from_torch(whole, **TILED, device=mesh, memory_config=shards, mesh_mapper=split))
        loaded = ttnn.load_tensor(path, device=mesh)
        assert loaded.memory_config() == shards
        assert ttnn.to_torch(loaded, mesh_composer=ttnn.ConcatMeshToTensor(mesh, 1)).tolist() == whole.tolist()


def test_a_damaged_file_is_an_error_and_no_crash(tmp_path):
    good, path = (WRITTEN_BY_TTNN / "BFLOAT8_B.tensorbin").read_bytes(), tmp_path / "t.tensorbin"
    for size in (0, 7, 100, len(good) - 1):
        path.write_bytes(good[:size])
        with pytest.raises(tensim.Error, match=r"cannot read .*t\.tensorbin: it is cut off"):
            ttnn.load_tensor(path)
    refused = 0
    for at in range(len(good) - len(pages(WRITTEN_BY_TTNN / "BFLOAT8_B.tensorbin"))):
        path.write_bytes(good[:at] + b"\xff" + good[at + 1 :])
        try:
            ttnn.load_tensor(path)
        except tensim.Error:
            refused += 1
    assert refused > 50


def test_as_tensor_reads_a_cache_and_writes_none(device, tmp_path):
    options = {**TILED, "device": device, "memory_config": ttnn.L1_MEMORY_CONFIG, "cache_file_name": "w"}
    assert ttnn.as_tensor(torch.ones(1, 2), preprocess=torch.neg, **options).to_list() == [[-1, -1]]
    assert not list(tmp_path.iterdir())
    ttnn.dump_tensor("w_dtype_BFLOAT16_layout_TILE.tensorbin", ttnn.full([1, 2], 3.0, **TILED))
    cached = ttnn.as_tensor(None, **options)
    assert (cached.to_list(), cached.memory_config()) == ([[3, 3]], ttnn.L1_MEMORY_CONFIG)


def test_values_need_the_file(device):
    with pytest.raises(tensim.Error, match=r"no such file\. With --no-values"):
        ttnn.load_tensor("w.tensorbin")


def test_without_values_no_file_is_written_and_no_weights_are_needed(device, without_values, tmp_path):
    ttnn.dump_tensor("w.tensorbin", ttnn.from_torch(torch.empty(3, 5, device="meta")))
    assert (ttnn.load_tensor("w.tensorbin").shape, list(tmp_path.iterdir())) == ([3, 5], [])


def test_an_absent_file_has_the_form_that_the_ir_gives(device, without_values, tmp_path):
    (tmp_path / "irs").mkdir()
    (tmp_path / "irs/ttnn.mlir").write_text(
        "#rows = #ttnn.ttnn_layout<memref<4x7xui32, #dram>>\n"
        "#tiles = #ttnn.ttnn_layout<memref<1x3x!ttcore.tile<32x32, bf16>, #dram>>\n"
        "func.func @main_const_eval_0(%arg0: tensor<9xf32, #rows>) {\n}\n"
        "func.func @main(%arg0: tensor<4x7xui32, #rows> {a = 1}, %arg1: tensor<96xbf16, #tiles>) {\n}\n"
    )
    forms = [ttnn.load_tensor(f"tensors/arg{number}.tensorbin").spec for number in (0, 1)]
    assert forms == [
        ttnn.TensorSpec([4, 7], ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT),
        ttnn.TensorSpec([96], ttnn.bfloat16, ttnn.TILE_LAYOUT),
    ]


def test_without_an_ir_later_calls_give_the_shapes(device, without_values):
    image, filters, scale, lone = (ttnn.load_tensor(f"{name}.tensorbin", device=device) for name in "abcd")
    scale = ttnn.reshape(scale, [16, 1, 1, 1])
    scaled = ttnn.from_device(ttnn.multiply(filters, scale))
    ttnn.deallocate(scale)
    pixels = ttnn.reshape(ttnn.permute(image, [0, 2, 3, 1]), [1, 1, 96, 8])
    sizes = {"in_channels": 8, "out_channels": 16, "batch_size": 2, "input_height": 6, "input_width": 8}
    ttnn.conv2d(input_tensor=pixels, weight_tensor=scaled, device=device, kernel_size=[3, 3], **sizes)
    assert (image.shape, filters.shape) == ([2, 8, 6, 8], [16, 8, 3, 3])
    inferred = {op.ttnn_op for op in ttnn.profile().ops if "inferred" in (op.approximation or "")}
    assert {"ttnn.permute", "ttnn.multiply"} <= inferred and "ttnn.conv2d" not in inferred
    with pytest.raises(tensim.Error, match=r"there is no d\.tensorbin, and neither"):
        ttnn.relu(lone)
