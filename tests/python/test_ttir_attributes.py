"""Each attribute of a TTIR op is honoured, refused, or known to change nothing."""

import json
import re

import numpy as np
import pytest
import torch
from tensim import Error, _native
from tensim.options import Options
from torch.nn import functional

RANDOM = np.random.default_rng(0)


def normal(*shape):
    return RANDOM.standard_normal(shape).astype(np.float32)


def tensor(shape, element="f32"):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


def graph(name, attributes, operands, result, after=""):
    """A function of one op."""
    names = [f"%a{place}" for place in range(len(operands))]
    arguments = ", ".join(f"{each}: {kind}" for each, kind in zip(names, operands, strict=True))
    return f"""func.func @main({arguments}) -> {result} {{
      %y = "ttir.{name}"({", ".join(names)}) {attributes} : ({", ".join(operands)}) -> {result} {after}
      return %y : {result}
    }}"""


def program(text):
    return _native.CompiledGraph("model", text, Options())


def run(name, attributes, arrays, shape, exact=True, after=""):
    operands = [tensor(each.shape, "f32" if each.dtype == np.float32 else "i32") for each in arrays]
    result = tensor(shape, "f32" if arrays[0].dtype == np.float32 else "i32")
    return program(graph(name, attributes, operands, result, after)).run(
        list(map(np.ascontiguousarray, arrays)), exact
    )[0]


def close(computed, expected):
    np.testing.assert_allclose(computed, expected, rtol=1e-4, atol=1e-4)


def steps(command, tmp_path, text, *options):
    (tmp_path / "model.mlir").write_text(text)
    command("run", "model.mlir", "--json", "out.json", *options)
    return json.loads((tmp_path / "out.json").read_text())["ops"]


WINDOWS = {
    "conv2d": (
        "stride = array<i32: 2, 1>, padding = 1 : i32, dilation = 1 : i32, groups = 1 : i32",
        (5, 3, 3, 2),
        lambda x, w: functional.conv2d(x, w, stride=(2, 1), padding=1),
    ),
    "conv_transpose2d": (
        "stride = 2 : i32, padding = 1 : i32, output_padding = 1 : i32, dilation = 1 : i32, groups = 1 : i32",
        (3, 4, 3, 3),
        lambda x, w: functional.conv_transpose2d(x, w, stride=2, padding=1, output_padding=1),
    ),
    "max_pool2d": (
        "kernel = 3 : i32, stride = 2 : i32, padding = 0 : i32, dilation = 1 : i32, ceil_mode = true",
        None,
        lambda x: functional.max_pool2d(x, 3, 2, ceil_mode=True),
    ),
    "avg_pool2d": (
        "kernel = 3 : i32, stride = 1 : i32, padding = 1 : i32, dilation = 1 : i32, ceil_mode = false",
        None,
        lambda x: functional.avg_pool2d(x, 3, 1, 1),
    ),
}


@pytest.mark.parametrize("name", WINDOWS)
def test_a_flattened_image_keeps_its_rows_and_columns(name):
    attributes, weight, reference = WINDOWS[name]
    arrays = [normal(2, 3, 6, 7)] + ([normal(*weight)] if weight else [])
    expected = reference(*map(torch.tensor, arrays)).permute(0, 2, 3, 1).flatten(0, 2)[None, None]
    arrays[0] = arrays[0].transpose(0, 2, 3, 1).reshape(1, 1, -1, 3)
    info = "flattened_compat_info = #ttir<flattened_compat batch_size = 2, input_height = 6, input_width = 7>"
    close(run(name, f"<{{{attributes}, {info}}}>", arrays, expected.shape), expected)


X, INDICES, IMAGE = tensor((4, 4)), tensor((4, 4), "i32"), tensor((1, 1, 16, 4))
HEADS = tensor((1, 1, 1, 32))
POOL = "kernel = 1 : i32, flattened_compat_info = #ttir<flattened_compat batch_size = 1, input_height = 4, {}>"


@pytest.mark.parametrize(
    ("name", "attributes", "operands", "message"),
    [
        ("matmul", "transposeB = true", [X, X], "no attribute 'transposeB'; did you mean 'transpose_b'?"),
        ("sum", "keepdims = true", [X], "did you mean 'keep_dim'?"),
        ("softmax", "dimension = 1, temperature = 2.0", [X], "'temperature'; it has dimension, numericStable"),
        ("scatter", "dim = 0, scatter_reduce_typ = 1", [X, INDICES, X], "did you mean 'scatter_reduce_type'?"),
        ("add", "alpha = 2.0", [X, X], "no attribute 'alpha'"),
        ("add", 'activation = "relu"', [X, X], "no attribute 'activation'"),
        ("add", "stable = true", [X, X], "no attribute 'stable'"),
        ("identity", "ttir.scale = 2.0", [X], "no attribute 'ttir.scale'"),
        ("gelu", 'approximate = "sigmoid"', [X], "'sigmoid', which is not supported; it may be none, tanh"),
        (
            "scatter",
            "dim = 0, scatter_reduce_type = #ttcore.reduce_type<mean>",
            [X, INDICES, X],
            "'mean', which is not",
        ),
        ("scatter", 'dim = 0, reduce = "add"', [X, INDICES, X], "'add', which is not supported"),
        ("all_reduce", "cluster_axis = 1, reduce_type = #ttcore.reduce_type<Max>", [X], "'Max', which is not"),
        ("mesh_shard", "shard_type = #ttcore.shard_type<maximal>", [X], "'maximal', which is not"),
        ("max_pool2d", "kernel = 1, channel_last = 0 : si32", [IMAGE], "only with channel_last = true"),
        ("max_pool2d", "kernel = 1, padding_top = 1", [IMAGE], "no attribute 'padding_top'"),
        ("max_pool2d", POOL.format("input_width = 5"), [IMAGE], "of 1x4x5 pixels, but its input is 1x1x16x4"),
        ("max_pool2d", POOL.format("width = 4"), [IMAGE], "just these: batch_size, input_height, input_width"),
        ("unsqueeze", "dim = 1 : si32", [X], "cannot make 4x4 from 4x4"),
        ("update_cache", "batch_offset = 1", [HEADS, HEADS, INDICES], "batch_offset 1, but the cache holds 1 users"),
        ("paged_update_cache", "share_cache = true", [HEADS, HEADS, INDICES], "only with share_cache = false"),
    ],
)
def test_what_is_not_understood_is_an_error(name, attributes, operands, message):
    with pytest.raises(Error, match=re.escape(message)):
        program(graph(name, f"<{{{attributes}}}>", operands, operands[0]))


@pytest.mark.parametrize("name", ["ttcore.weight_dtpe", "ttcore.weightDtype"])
def test_a_misspelt_attribute_of_an_argument_is_an_error(name):
    text = f'func.func @main(%x: tensor<4xf32> {{{name} = "bfp_bf4"}}) -> tensor<4xf32> {{ return %x : tensor<4xf32> }}'
    with pytest.raises(Error, match=r"did you mean 'ttcore\.weight_dtype'"):
        program(text)


def test_harmless_attributes_change_nothing():
    x = normal(4, 4)
    notes = '{conservative_folding = false, dtype = "Float32", ttir.should_hoist, mhlo.sharding = "{replicated}"}'
    close(run("typecast", notes, [x], x.shape), x)


def test_a_scatter_region_is_one_reduction_or_is_refused():
    numbers = """<{index_vector_dim = 1 : i32, input_batching_dims = array<i32>, inserted_window_dims = array<i32: 0>,
        scatter_dims_to_operand_dims = array<i32: 0>, scatter_indices_batching_dims = array<i32>,
        update_window_dims = array<i32>, unique_indices = false}> ({
      ^bb0(%old: tensor<f32>, %new: tensor<f32>):
        %both = "ttir.NAME"(%old, %new) : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "ttir.yield"(%both) : (tensor<f32>) -> ()
      })"""
    arrays = [np.float32([1, 2, 3]), np.int32([[2], [2]]), np.float32([4, 5])]
    close(run("scatter", numbers.replace("NAME", "multiply"), arrays, (3,)), [1, 2, 60])
    with pytest.raises(Error, match="needs a region that gives the update"):
        run("scatter", numbers.replace("NAME", "subtract"), arrays, (3,))


def test_a_group_norm_has_a_tiny_epsilon_by_default():
    x = normal(1, 1, 32, 32) * np.float32(1e-3)
    expected = functional.group_norm(torch.tensor(x).transpose(1, 3), 2, eps=1e-12).transpose(1, 3)
    close(run("group_norm", "<{num_groups = 2}>", [x], x.shape), expected)


@pytest.mark.parametrize(
    ("attributes", "after", "is_stable"),
    [
        ("<{dimension = 1 : si32}>", 'loc("softmax")', False),
        ("<{dimension = 1 : si32, numericStable = true}>", "", True),
        ("{dimension = 1}", 'loc("softmax"("net.py":3:0))', True),  # As the first release saved it.
    ],
)
def test_a_softmax_subtracts_the_maximum_only_if_asked(attributes, after, is_stable):
    computed = run("softmax", attributes, [np.float32([[200, 200]])], (1, 2), exact=False, after=after)
    assert np.allclose(computed, 0.5, atol=0.01) == is_stable


def test_pytorch_asks_for_the_stable_softmax():
    close(torch.compile(lambda x: x.softmax(1), backend="tt")(torch.full((1, 2), 200.0)), [[0.5, 0.5]])


def test_attention_may_be_both_causal_and_masked():
    query, key, value, mask = normal(1, 2, 32, 32), normal(1, 2, 32, 32), normal(1, 2, 32, 32), normal(1, 1, 32, 32)
    both = torch.tensor(mask) + torch.full((32, 32), -torch.inf).triu(1)
    expected = functional.scaled_dot_product_attention(*map(torch.tensor, (query, key, value)), both)
    close(run("scaled_dot_product_attention", "<{is_causal = true}>", [query, key, value, mask], query.shape), expected)


def test_a_product_passes_its_weight_format_on(command, tmp_path):
    matrix = tensor((64, 64), "bf16")
    text = graph("matmul", '{ttcore.weight_dtype = "bfp_bf4"}', [matrix, matrix], matrix)
    assert steps(command, tmp_path, text)[-1]["inputs"][1]["dtype"] == "bfp4"


def test_a_layout_is_read_by_whole_names():
    layout = """#ttir<convolution_layout input_batch = 0, input_feature = 1, input_spatial_dimensions = 2x3,
        kernel_output_feature = 0, kernel_input_feature = 1, kernel_spatial_dimensions = 2x3,
        output_batch = 0, output_feature = 1, output_spatial_dimensions = 2x3>"""
    ones = ", ".join(f"{name} = array<i64: 1, 1>" for name in ("window_strides", "input_dilation", "weight_dilation"))
    attributes = f"<{{convolution_layout = {layout}, padding = array<i64: 0, 0, 0, 0>, {ones}}}>"
    x, weight = normal(2, 3, 5, 6), normal(4, 3, 2, 2)
    expected = functional.conv2d(torch.tensor(x), torch.tensor(weight))
    close(run("convolution", attributes, [x, weight], expected.shape), expected)


@pytest.mark.parametrize(
    ("name", "board"),
    [("clip_vision_b2_o2", "n150"), ("llama_prefill_o0", "n300"), ("resnet50_b8_o2", "n150"), ("zimage_vae", "n150")],
)
def test_the_graphs_of_the_vendors_plans_compile(name, board, published):
    text = published(f"vendor_plans/{name}.ttir.mlir").read_text()
    assert _native.CompiledGraph(name, text, Options(device=board))


COMPOSITE = """!t = tensor<2x3xf32>
func.func @model(%x: !t, %y: !t) -> !t {
  %kept:2 = "ttcore.optimization_barrier"(%x, %y) : (!t, !t) -> (!t, !t)
  %z = "ttcore.composite"(%kept#1, %kept#0) <{composite_name = "less", decomposition = @parts,
      composite_attributes = {k = 1 : i32}}> : (!t, !t) -> !t
  return %z : !t
}
func.func @parts(%a: !t, %b: !t) -> !t {
  %c = "ttir.subtract"(%a, %b) : (!t, !t) -> !t
  return %c : !t
}"""


def test_a_composite_is_its_decomposition_and_says_so(command, tmp_path):
    x, y = normal(2, 3), normal(2, 3)
    close(program(COMPOSITE).run([x, y], True)[0], y - x)
    (step,) = steps(command, tmp_path, COMPOSITE)
    assert "the composite less is timed as its decomposition" in step["approximation"]
    with pytest.raises(Error, match="needs the types of @parts"):
        program(COMPOSITE.replace("%b: !t)", "%b: !t, %more: !t)"))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("f32", "ui32"),
        ("i32", "f32"),
        ("i32", "ui32"),
        ("bf16", "i16"),
        ("bf16", "ui16"),
        ("i16", "bf16"),
        ("ui8", "i8"),
    ],
)
def test_a_bitcast_keeps_the_bits(source, target):
    types = {"f32": torch.float32, "bf16": torch.bfloat16, "i32": torch.int32, "ui32": torch.uint32, "i16": torch.int16}
    types |= {"ui16": torch.uint16, "i8": torch.int8, "ui8": torch.uint8}
    floats = torch.tensor([1.0, -2.5, 3e-5, -7e20], dtype=torch.float32 if "32" in source else torch.bfloat16)
    x = floats.view(types[source])
    text = graph("bitcast_convert", "", [tensor(x.shape, source)], tensor(x.shape, target))
    computed = program(text).run([(x.float() if source == "bf16" else x).numpy()], False)[0]
    assert computed.tolist() == x.view(types[target]).tolist()


@pytest.mark.parametrize("x", [normal(3, 5, 4), np.int32([[[2, -3], [5, 7], [-1, 11]]])])
def test_a_cumulative_product(x):
    close(run("cumprod", "<{dim = 1}>", [x], x.shape), np.cumprod(x, 1))


@pytest.mark.parametrize("mode", ["zeros", "replicate"])
def test_a_convolution_over_three_dimensions(mode):
    layer = torch.nn.Conv3d(4, 6, (3, 2, 3), stride=(2, 1, 2), padding=(1, 2, 1), groups=2, padding_mode=mode)
    layer.load_state_dict({"weight": torch.tensor(normal(6, 2, 3, 2, 3)), "bias": torch.tensor(normal(6))})
    x = normal(2, 4, 5, 4, 6)
    expected = layer(torch.tensor(x)).detach()
    attributes = f"""<{{stride = array<i32: 2, 1, 2>, padding = array<i32: 1, 2, 1>, groups = 2 : i32,
        padding_mode = "{mode}", channel_dim = 1, depth_dim = 2, height_dim = 3, width_dim = 4}}>"""
    arrays = [x, layer.weight.detach().numpy(), layer.bias.detach().numpy().reshape(1, 6, 1, 1, 1)]
    close(run("conv3d", attributes, arrays, expected.shape), expected)


def test_a_convolution_over_three_dimensions_says_how_it_is_timed(command, tmp_path):
    operands = [tensor((1, 4, 8, 8, 32), "bf16"), tensor((32, 32, 3, 3, 3), "bf16")]
    text = graph("conv3d", "<{stride = 1 : i32, padding = 1 : i32, groups = 1 : i32}>", operands, operands[0])
    notes = [step["approximation"] for step in steps(command, tmp_path, text) if step["name"] == "Conv2d"]
    assert len(notes) == 3 and all("sum of 2D ones" in note for note in notes)
