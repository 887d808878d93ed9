"""The converters, by family. Importing a family registers it."""

from tensim.onnx.node import CONVERTERS
from tensim.onnx.ops import (  # noqa: F401
    attention,
    control,
    elementwise,
    indexing,
    norms,
    products,
    quantization,
    recurrent,
    reductions,
    resizing,
    shapes,
    windows,
)


def _names(text: str) -> set[str]:
    return set(text.split())


# The device has no op for these, and ONNX defines each by simpler ones.
INLINED = _names("""
    AffineGrid BlackmanWindow CausalConvWithState CenterCropPad DynamicQuantizeLinear GeGLU
    GroupedMatMul HammingWindow HannWindow LinearAttention LogCumSumExp MeanVarianceNormalization
    NegativeLogLikelihoodLoss RotaryEmbedding SequenceMap Shrink SoftmaxCrossEntropyLoss SwiGLU
""")
# Their inputs or attributes are more than ONNX can check with the node alone.
STRUCTURAL = _names("""
    ConcatFromSequence Constant Identity If Loop Scan SequenceAt SequenceConstruct SequenceEmpty SequenceErase
    SequenceInsert SequenceLength SequenceMap SplitToSequence
""")
FROM_ONNX_RUNTIME = {"SimplifiedLayerNormalization", *(name for name in CONVERTERS if "." in name)}

_REASONS = {
    "its result's shape depends on values, but the device's is fixed": "Compress NonMaxSuppression NonZero Unique",
    "the device's random numbers are not modelled": (
        "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike"
    ),
    "the device convolves floats only. Use the float model, or its QDQ form": "ConvInteger QLinearConv",
}


def supported() -> set[str]:
    return set(CONVERTERS) | INLINED


def why_not(name: str) -> str:
    return next((reason for reason, names in _REASONS.items() if name in names.split()), "")
