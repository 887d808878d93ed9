"""What TTNN scripts use beside the ops: tensors, meshes, configs, the profiler and the preprocessing of models."""

import json
import subprocess
import sys

import numpy as np
import pytest
import tensim
import torch
from tensim import ttnn
from tensim.ttnn import model_preprocessing
from torch import nn

TILED = {"dtype": ttnn.bfloat16, "layout": ttnn.TILE_LAYOUT}


@pytest.fixture
def device():
    torch.manual_seed(0)
    opened = ttnn.open_device(device_id=0, l1_small_size=8192)
    yield opened
    ttnn.close_device(opened)


def test_a_tensor_is_made_from_an_array_or_a_list(device):
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    made = ttnn.Tensor(array, device=device, layout=ttnn.TILE_LAYOUT)
    assert (made.dtype, made.device(), made.volume(), made.logical_volume()) == (ttnn.float32, device, 1024, 6)
    listed = ttnn.Tensor([0, 1, 2, 3, 4, 5], [2, 3], ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT)
    assert made.to_list() == listed.to_list() == array.tolist()
    assert (listed[1, 1:].to_list(), repr(listed[1, 2].item())) == ([4, 5], "5")
    assert ttnn.to_dtype(listed, ttnn.bfloat16).to_torch().dtype == torch.bfloat16
    assert ttnn.full_like(made, 7).to_list() == [[7] * 3] * 2
    with pytest.raises(tensim.Error, match="must be on the host"):
        ttnn.to_dtype(made, ttnn.bfloat16)


def test_a_tensor_is_read_into_one_on_the_host(device):
    spec = ttnn.TensorSpec([1, 2], ttnn.bfloat16, ttnn.TILE_LAYOUT, ttnn.BufferType.L1)
    there, here = ttnn.allocate_tensor_on_device(spec, device), ttnn.allocate_tensor_on_host(spec, device)
    ttnn.copy_host_to_device_tensor(ttnn.full([1, 2], 4.0, **TILED), there, cq_id=1)
    ttnn.copy_device_to_host_tensor(there, here)
    assert (there.spec, here.to_list(), here.device()) == (spec, [[4, 4]], None)


def test_a_composer_takes_a_corner_of_the_mesh_or_else_its_first_chips():
    """The real package gives the same."""
    mesh, whole = ttnn.MeshShape([2, 4]), torch.arange(16.0).reshape(4, 4)
    config = ttnn.MeshMapperConfig([ttnn.PlacementShard(0), ttnn.PlacementShard(1)])
    parts = ttnn.distribute_tensor(ttnn.from_torch(whole), ttnn.create_mesh_mapper(mesh, config))

    def composed(dims, shape):
        composer = ttnn.create_mesh_composer(mesh, ttnn.MeshComposerConfig(dims, shape and ttnn.MeshShape(shape)))
        return ttnn.aggregate_tensor(parts, composer).to_list()

    assert composed([0, 1], None) == whole.tolist()
    assert composed([0, 1], [2, 1]) == whole[:, :1].tolist()
    assert composed([0], [2]) == [[0], [4], [1], [5]]
    with pytest.raises(tensim.Error, match="needs 2 placements"):
        ttnn.create_mesh_mapper(mesh, ttnn.MeshMapperConfig([ttnn.PlacementReplicate()]))


def test_devices_are_opened_one_by_one_or_as_the_whole_board():
    tensim.set_compile_options({"device": "t3000"})
    devices = ttnn.CreateDevices([0, 3])
    ttnn.relu(ttnn.ones([32, 32], **TILED, device=devices[0]))
    assert ([each.id() for each in devices.values()], len(ttnn.profile().ops)) == ([0, 3], 1)
    ttnn.CloseDevices(devices)
    with ttnn.create_mesh_device() as mesh:
        assert (mesh.get_num_devices(), len(mesh.create_submeshes(ttnn.MeshShape(1, 2)))) == (8, 4)


def test_sets_of_cores_merge_and_are_counted_off():
    def cores(*boxes):
        return ttnn.CoreRangeSet({ttnn.CoreRange(ttnn.CoreCoord(box[:2]), ttnn.CoreCoord(box[2:])) for box in boxes})

    assert cores((0, 0, 1, 1)).merge(cores((2, 0, 3, 1))) == cores((0, 0, 3, 1))
    assert cores((0, 0, 3, 1)).subtract(cores((0, 0, 0, 1))) == cores((1, 0, 3, 1))
    grids, start = cores((1, 0, 3, 2), (5, 0, 6, 2)), ttnn.CoreCoord(2, 0)
    # As the real package answers.
    counted = ttnn.num_cores_to_corerangeset_in_subcoregrids(start, 10, grids, row_wise=True)
    assert counted == cores((2, 0, 3, 0), (1, 1, 3, 2), (5, 0, 6, 0))


def test_a_field_that_is_not_modelled_is_reported_or_refused(device):
    x = ttnn.ones([32, 32], **TILED, device=device)
    ttnn.layer_norm(x, program_config=ttnn.LayerNormDefaultProgramConfig())
    ttnn.layer_norm(x, program_config=ttnn.LayerNormDefaultProgramConfig(use_welford=True))
    assert ["use_welford" in (op.approximation or "") for op in ttnn.profile().ops] == [False, True]
    with pytest.raises(tensim.Error, match=r"ttnn\.conv2d: padding_mode=.*Replicate is not modelled"):
        ttnn.conv2d(conv_config=ttnn.Conv2dConfig(padding_mode=ttnn.PaddingMode.Replicate))


@pytest.mark.parametrize(("rows", "launches"), [(8, ["Matmul"]), (64, ["Matmul", "BinaryNg"])])
def test_a_bias_of_several_rows_is_fused_only_within_one_tile(rows, launches, device):
    a, b, bias = torch.randn(rows, 32), torch.randn(32, 64), 9 * torch.randn(rows, 64)
    x, weights, added = (ttnn.from_torch(each, **TILED, device=device) for each in (a, b, bias))
    assert tensim.pcc(ttnn.linear(x, weights, bias=added).to_torch(), a @ b + bias) > 0.999
    assert [op.name for op in ttnn.profile().ops] == launches


def test_a_convolution_takes_no_groups_and_raw_parameters_on_the_device(device):
    image, filters, bias = torch.randn(1, 4, 4, 8), torch.randn(16, 8, 3, 3), torch.randn(1, 1, 1, 16)
    x, w, b = (ttnn.from_torch(each, ttnn.bfloat16, device=device) for each in (image, filters, bias))
    sizes = {"in_channels": 8, "out_channels": 16, "batch_size": 1, "input_height": 4, "input_width": 4}
    y = ttnn.conv2d(
        input_tensor=x, weight_tensor=w, bias_tensor=b, device=device, kernel_size=(3, 3), groups=0, **sizes
    )
    expected = nn.functional.conv2d(image.permute(0, 3, 1, 2), filters, bias.flatten()).permute(0, 2, 3, 1)
    assert tensim.pcc(y.to_torch().flatten(), expected.flatten()) > 0.999


def test_the_profiler_reports_the_ops_between_its_calls(device):
    profiler = ttnn.experimental.profiler
    x = ttnn.exp(ttnn.ones([64, 64], **TILED, device=device))
    ttnn.ReadDeviceProfiler(device)
    with pytest.raises(tensim.Error, match="call start and then stop"):
        profiler.get_report(device)
    profiler.start(device)
    x = x @ x + x
    profiler.stop(device)
    ttnn.ReadDeviceProfiler(device)
    ttnn.relu(x)
    ops = ttnn.profile().ops[1:3]
    assert [op.name for op in ops] == ["Matmul", "BinaryNg"]
    assert [(row["name"], row["duration_us"]) for row in profiler.get_report(device)] == [
        (op.name, op.kernel_ns / 1000) for op in ops
    ]
    latest = [each.program_analyses_results for each in ttnn.get_latest_programs_perf_data()[0]]
    assert [each["DEVICE KERNEL DURATION [ns]"].duration for each in latest] == [round(op.kernel_ns) for op in ops]
    assert len(ttnn.get_all_programs_perf_data()[0]) == 3


def test_a_fallback_is_listed_as_work_on_the_host(device):
    x = ttnn.neg(ttnn.ones([32, 32], **TILED, device=device))
    y = ttnn.get_fallback_function(ttnn.add)(x, x)
    assert (y.device(), y.to_torch().unique().tolist()) == (device, [-2])
    assert (len(ttnn.profile().ops), [op.ttnn_op for op in ttnn.profile().host_ops]) == (1, ["ttnn.add"])


def test_generated_code_prepares_its_weights_outside_the_iteration(device):
    def main_const_eval_0(weights):
        return ttnn.exp(weights)

    x = ttnn.ones([32, 32], **TILED, device=device)
    ttnn.matmul(x, main_const_eval_0(x))
    assert ([op.name for op in ttnn.profile().ops], ttnn.profile().first_iteration.device_ops) == (["Matmul"], 1)


def test_a_models_parameters_are_preprocessed_for_ttnns_ops(device):
    model = nn.ModuleDict({"layers": nn.ModuleList([nn.Linear(32, 64), nn.LayerNorm(64)]), "head": nn.Linear(64, 8)})
    parameters = model_preprocessing.preprocess_model_parameters(
        initialize_model=lambda: model,
        custom_preprocessor=lambda module, name: {"width": module.out_features} if name == "head" else {},
        device=device,
    )
    (linear, norm), x = parameters.layers, torch.randn(32, 32)
    y = ttnn.linear(ttnn.from_torch(x, **TILED, device=device), linear.weight, bias=linear.bias)
    y = ttnn.layer_norm(y, weight=norm.weight, bias=norm.bias)
    assert tensim.pcc(y.to_torch(), model.layers[1](model.layers[0](x)).detach()) > 0.999
    assert parameters.head == {"width": 8}


def test_a_cnns_sizes_are_inferred_and_its_batch_norms_folded():
    model, x = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.MaxPool2d(2)), torch.randn(2, 3, 10, 12)
    sizes = model_preprocessing.infer_ttnn_module_args(model=model, run_model=lambda each: each(x), device=None)
    assert (sizes[0].kernel_size, sizes[0].batch_size, sizes[2].input_height, sizes[2].input_width) == (
        (3, 3),
        2,
        8,
        10,
    )
    folded = model_preprocessing.fold_batch_norm2d_into_conv2d(*model.eval()[:2])
    assert torch.allclose(nn.functional.conv2d(x, *folded), model[:2](x), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("matmull", "ttnn.matmul"),
        ("experimental.concatenate_heads", "ttnn.transformer.concatenate_heads"),
        ("device.open_devices", "ttnn.open_device"),
        ("Tensor.to_lists", "ttnn.Tensor.to_list"),
    ],
)
def test_a_missing_name_comes_with_the_nearest(name, nearest):
    owner, _, own = name.rpartition(".")
    with pytest.raises(AttributeError, match=f"^tensim lacks ttnn.{name}. The nearest that it has: {nearest}\\b"):
        getattr(ttnn.ones([1]) if owner == "Tensor" else getattr(ttnn, owner) if owner else ttnn, own)


def test_a_script_imports_submodules_and_may_run_no_op(tmp_path):
    (tmp_path / "s.py").write_text(
        "import ttnn.experimental.profiler\n"
        "from ttnn.device import Arch, open_device\n"
        "from ttnn.distributed import MeshShape\n"
        "assert open_device is ttnn.open_device and Arch is ttnn.types.Arch\n"
        "ttnn.ones([32, 32], device=open_device(device_id=0))\n"
        "for line in ('import ttnn.tracer', 'from ttnn import relux'):\n"
        "    try: exec(line)\n"
        "    except ImportError as error: print(error)\n"
    )
    command = [sys.executable, "-m", "tensim.ttnn", "--json", "r.json", "s.py"]
    tracer, relux, last = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert tracer.startswith("tensim lacks ttnn.tracer.")
    assert relux.startswith("tensim lacks ttnn.relux. The nearest that it has: ttnn.relu")
    assert (last, json.loads((tmp_path / "r.json").read_text())["ops"]) == ("s ran no op on the device", [])


def test_a_convolution_compiled_for_an_older_ttnn_gets_its_small_blocks(device, monkeypatch):
    monkeypatch.setattr(ttnn.device.session, "computes_values", False)
    sizes = {"in_channels": 3, "out_channels": 64, "batch_size": 8, "input_height": 224, "input_width": 224}
    window = {"kernel_size": [7, 7], "stride": [2, 2], "padding": [3, 3]}
    tensors = {
        "input_tensor": ttnn.zeros([8, 224, 224, 3], **TILED, device=device),
        "weight_tensor": ttnn.zeros([64, 3, 7, 7]),
    }
    with pytest.raises(tensim.Error, match="of L1 on a core"):
        ttnn.conv2d(**tensors, **sizes, **window, device=device, slice_config=ttnn.Conv2dL1FullSliceConfig)
    as_compiled = ttnn.Conv2dSliceConfig(slice_type=ttnn.Conv2dL1Full, num_slices=0)
    ttnn.conv2d(**tensors, **sizes, **window, device=device, slice_config=as_compiled)
    assert "act_block_h_override=32" in ttnn.profile().ops[-1].approximation
