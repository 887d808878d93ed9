"""Forms that ONNX's node tests leave out, beside onnxruntime: old opsets, constant operands and control flow."""

import numpy as np
import onnx
import onnxruntime
import pytest
from tensim.compiled_graph import CompiledGraph
from tensim.onnx import import_model
from tensim.options import Options
from tensim.request import Request


def resize(attributes, scales, shape="1,2,5,4"):
    constant = f"float[{scales.count(',') + 1}] s = {{{scales}}}"
    return 18, f'(float[{shape}] x) => (y) <{constant}> {{ y = Resize <{attributes}> (x, "", s) }}'


def recurrent(op, gates, attributes, outputs="y, h"):
    rows = 2 * gates
    inputs = f"float[5,3,4] x, float[2,{rows},4] w, float[2,{rows},2] r, float[2,{2 * rows}] b, float[2,3,2] i"
    node = f'{op} <hidden_size = 2, direction = "bidirectional"{attributes}> (x, w, r, b, n, i)'
    return 14, f"({inputs}) => ({outputs}) <int32[3] n = {{5, 2, 3}}> {{ {outputs} = {node} }}"


def einsum(equation, *shapes):
    inputs = ", ".join(f"float[{shape}] x{place}" for place, shape in enumerate(shapes))
    names = ", ".join(f"x{place}" for place in range(len(shapes)))
    return 17, f'({inputs}) => (y) {{ y = Einsum <equation = "{equation}"> ({names}) }}'


def one(opset, node, *shapes):
    inputs = ", ".join(f"float[{shape}] {name}" for name, shape in zip("xwbcd", shapes, strict=False))
    return opset, f"({inputs}) => (y) {{ y = {node} ({', '.join('xwbcd'[: len(shapes)])}) }}"


HALF_PIXEL = 'mode = "linear", coordinate_transformation_mode = "pytorch_half_pixel"'
GRAPHS = {
    "softmax_flattens": one(11, "Softmax <axis = 1>", "2,3,4"),
    "clip_attributes": one(9, "Clip <min = -0.5>", "2,3"),
    "slice_attributes": one(9, "Slice <starts = [1], ends = [-1], axes = [1]>", "2,5"),
    "pad_attributes": one(9, "Pad <pads = [0, 1, 2, -1], value = 3.0>", "2,5"),
    "top_k_attribute": (9, "(float[3,7] x) => (y, i) { y, i = TopK <k = 2> (x) }"),
    "upsample_attribute": one(7, 'Upsample <mode = "linear", scales = [1.0, 1.0, 2.0, 3.0]>', "1,2,3,4"),
    "resize_10": (10, "(float[1,1,7,5] x) => (y) <float[4] s = {1, 1, 0.6, 1.7}> { y = Resize (x, s) }"),
    "resize_bilinear": resize(HALF_PIXEL, "1, 1, 2, 4"),
    "resize_corners": resize('mode = "linear", coordinate_transformation_mode = "align_corners"', "1, 1, 2, 1.6"),
    "resize_channels_last": resize('mode = "nearest"', "1, 2, 2, 1"),
    "resize_long_line": resize(HALF_PIXEL, "1, 1, 2", "1,2,2048"),
    "pool_overhang": one(
        17,
        "AveragePool <kernel_shape = [3, 3], strides = [2,2], pads = [1,1,1,1], ceil_mode = 1, count_include_pad = 1>",
        "1,2,6,8",
    ),
    "pool_same": one(17, 'MaxPool <kernel_shape = [2, 3], strides = [2, 2], auto_pad = "SAME_UPPER">', "2,3,7,8"),
    "conv_1d_groups": one(17, "Conv <group = 2, dilations = [2], pads = [3, 0]>", "2,4,9", "6,2,3", "6"),
    "conv_3d": one(17, "Conv <strides = [2, 1, 2], pads = [1, 0, 1, 1, 1, 0]>", "2,2,5,4,5", "3,2,3,2,2", "3"),
    "transposed_groups": one(
        17, "ConvTranspose <group = 2, strides = [2, 3], pads = [1, 0, 2, 1]>", "1,4,3,4", "4,3,3,4", "6"
    ),
    "transposed_3d": one(
        17, "ConvTranspose <group = 2, strides = [2, 1, 3], pads = [1, 0, 0, 0, 1, 2]>", "1,4,3,4,2", "4,3,3,2,2", "6"
    ),
    "einsum_scores": einsum("bqhd,bkhd->bhqk", "2,3,4,5", "2,6,4,5"),
    "einsum_three": einsum("...ij,jk,k->...i", "2,3,4", "4,5", "5"),
    "einsum_outer": einsum("j,i", "3", "4"),
    "lstm_lengths": recurrent("LSTM", 4, ", clip = 0.8", "y, h, c"),
    "gru_lengths": recurrent("GRU", 3, ", linear_before_reset = 1"),
    "rnn_activations": recurrent("RNN", 1, ', activations = ["Elu", "Relu"], activation_alpha = [0.5]'),
    "slice_backwards": (
        17,
        """(float[3,7] x) => (y) <int64[1] a = {-2}, int64[1] z = {-9223372036854775807}, int64[1] d = {1}>
        { y = Slice (x, a, z, d, a) }""",
    ),
    "slice_to_the_end": (
        17,
        """(float[3,7] x) => (y) <int64 a = {1}, int64 z = {9223372036854775807}, int64[1] d = {0}>
        { s = Unsqueeze (a, d)  e = Unsqueeze (z, d)  y = Slice (x, s, e) }""",
    ),
    "arange_by_nonzero": (
        9,
        """(float[40] x) => (y) {
          n = Shape (x)  o = ConstantOfShape <value = float[1] {1}> (n)  i = NonZero (o)  y = Gather (x, i) }""",
    ),
    "large_integers": (
        17,
        """(int64[6] i) => (y, m) <int64 big = {1000000007}, int64[3] t = {16777217, 2000000001, -33554433}> {
          g = Gather (t, i)  y = Add (g, i)  s = Add (i, big)  m = ReduceMax (s) }""",
    ),
    "narrow_integers_wrap": (
        17,
        """(int64[6] i) => (y) <int64 k = {100}> { m = Mul (i, k)  n = Cast <to = 3> (m)  y = Cast <to = 1> (n) }""",
    ),
    "sequences": (
        17,
        """(float[2,7] x) => (y, z, n) <int64 k = {3}, int64 at = {-1}> {
          parts = SplitToSequence <axis = 1> (x, k)  y = SequenceAt (parts, at)  fewer = SequenceErase (parts)
          more = SequenceInsert (fewer, x, at)  n = SequenceLength (more)
          mapped = SequenceMap (more) <body = g (float[2,?] e) => (float[2,?] r) { r = Relu (e) }>
          z = ConcatFromSequence <axis = 1> (mapped) }""",
    ),
    "loop_on_a_counter": (
        17,
        """(float[3] x) => (y, all, z) <bool go = {1}, int64 last = {3}> {
          none = SequenceEmpty ()
          y, list, all = Loop ("", go, x, none) <body = g (int64 i, bool c, float[3] s, seq(float[3]) l)
            => (bool more, float[3] t, seq(float[3]) m, float[3] u)
            { more = Less (i, last)  t = Add (s, x)  m = SequenceInsert (l, s)  u = Neg (t) }>
          z = ConcatFromSequence <axis = 0, new_axis = 1> (list) }""",
    ),
    "if_on_a_shape": (
        17,
        """(float[1,3] x) => (y) <int64 three = {3}> { n = Size (x)  c = Equal (n, three)
          y = If (c) <then_branch = a () => (float[1,3] t) { t = Neg (x) },
                      else_branch = b () => (float[1,3] e) { e = RandomUniformLike (x) }> }""",
    ),
    "local_functions": (
        17,
        """(float[2,3] x) => (y) { a = local.Twice <slope = 0.5> (x)  y = local.Twice <slope = 0.1> (a) }
        <domain: "local", opset_import: ["": 17, "local": 1]>
        Twice <slope> (v) => (r) { s = local.Once <alpha: float = @slope> (v)  r = Add (s, s) }
        <domain: "local", opset_import: ["": 17]>
        Once <alpha> (v) => (r) { r = LeakyRelu <alpha: float = @alpha> (v) }""",
    ),
    "early_layer_norm": one(14, "LayerNormalization <axis = -1>", "2,3,8", "8", "8"),
    "simplified_norm": one(14, "SimplifiedLayerNormalization <axis = -1>", "2,3,8", "8"),
    "runtime_gelu": one(17, "com.microsoft.Gelu", "2,8"),
    "runtime_bias_gelu": one(17, "com.microsoft.BiasGelu", "2,8", "8"),
    "runtime_fast_gelu": one(17, "com.microsoft.FastGelu", "2,8", "8"),
    "runtime_quick_gelu": one(17, "com.microsoft.QuickGelu", "2,8"),
    "runtime_skip_norm": one(17, "com.microsoft.SkipLayerNormalization", "2,3,8", "2,3,8", "8", "8", "8"),
    "runtime_skip_rms": one(17, "com.microsoft.SkipSimplifiedLayerNormalization", "2,3,8", "2,3,8", "8", "8"),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_matches_onnxruntime(name, tmp_path):
    opset, text = GRAPHS[name]
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "local": 1, "com.microsoft": 1]> main {text}'
    )
    random = np.random.default_rng(0)
    inputs = {}
    for info in model.graph.input:
        shape = [dim.dim_value for dim in info.type.tensor_type.shape.dim]
        is_float = info.type.tensor_type.elem_type == onnx.TensorProto.FLOAT
        inputs[info.name] = random.standard_normal(shape, np.float32) if is_float else random.integers(-3, 3, shape)
    onnx.save(model, tmp_path / "model.onnx")
    np.savez(tmp_path / "inputs.npz", **inputs)

    imported = import_model(Request(str(tmp_path / "model.onnx"), str(tmp_path / "inputs.npz"), values=True))
    results = CompiledGraph(imported.graph, Options()).run(imported.inputs, exact=True)

    session = onnxruntime.InferenceSession(model.SerializeToString())
    for got, expected in zip(results, session.run(None, inputs), strict=True):
        assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5)
        else:
            np.testing.assert_array_equal(got, expected)
