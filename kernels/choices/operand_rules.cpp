#include "kernels/choices/operand_rules.h"

#include <algorithm>

namespace tensim::kernels {
namespace {

using enum DataType;

template <typename Value>
bool is_among(Value value, std::initializer_list<Value> values) {
  return std::ranges::count(values, value) > 0;
}

// Each gives the rule that is broken, or null.
const char* broken(const Matmul& params, const OpSpec& call) {
  if (!std::ranges::all_of(call.inputs, &TensorSpec::tiled)) return "a matmul's inputs must be tilized";
  using enum UnaryFunction;
  return !params.activation || is_among(params.activation->function,
                                        {Relu, Relu6, Gelu, GeluTanh, Tanh, Sigmoid, Silu, Hardsigmoid, Softplus})
             ? nullptr
             : "a matmul fuses only relu, relu6, gelu, tanh, sigmoid, silu, hardsigmoid and softplus";
}

const char* broken(const Conv2d& params, const OpSpec& /*call*/) {
  using enum UnaryFunction;
  return params.activation && is_among(params.activation->function,
                                       {Neg, Square, Floor, Ceil, Trunc, Frac, Signbit, LogSigmoid, LogicalNot, Clamp})
             ? "a convolution cannot fuse this function"
             : nullptr;
}

const char* broken(const Unary& params, const OpSpec& /*call*/) {
  using enum UnaryFunction;
  const auto stands_alone = [](const Activation& step) {
    return is_among(step.function, {Identity, Hardswish, LogSigmoid});
  };
  return params.chain.size() > 1 && std::ranges::any_of(params.chain, stands_alone)
             ? "a chain cannot hold this function"
             : nullptr;
}

const char* broken(const Binary& params, const OpSpec& call) {
  using enum BinaryFunction;
  if (params.function >= BitwiseAnd && params.function <= ShiftRight && !is_integer(call.inputs[0].dtype))
    return "bitwise functions take only integers";
  std::vector<Activation> steps = params.on_output;
  for (const std::vector<Activation>* chain : {&params.on_a, &params.on_b})
    steps.insert(steps.end(), chain->begin(), chain->end());
  if (std::ranges::count(steps, UnaryFunction::LogSigmoid, &Activation::function) > 0)
    return "log_sigmoid is a kernel of its own";
  const bool does_more = !steps.empty() || call.outputs[0].dtype != call.inputs[0].dtype;
  return params.function == Fmod && does_more ? "fmod takes no activations, and keeps its input's format" : nullptr;
}

const char* broken(const Pool2d& /*params*/, const OpSpec& call) {
  return call.inputs[0].dtype == Float32 ? "a pool has no float32 form" : nullptr;
}

const char* broken(const BatchNorm& /*params*/, const OpSpec& call) {
  return is_block_float(call.inputs[0].dtype) ? "a batch norm takes no block formats" : nullptr;
}

const char* broken(const Where& params, const OpSpec& call) {
  if (params.if_true && params.if_false && is_integer(call.outputs[0].dtype))
    return "two numbers give float32, not integers";
  const bool has_number = params.if_true || params.if_false;
  return has_number && call.inputs[0].dtype != call.outputs[0].dtype
             ? "with a number as a branch, the condition must have the result's format"
             : nullptr;
}

const char* broken(const Embedding& /*params*/, const OpSpec& call) {
  const TensorSpec& indices = call.inputs[0];
  return indices.dtype != UInt32 && indices.dtype != BFloat16 ? "the indices must be uint32 or bfloat16"
         : indices.shape.size() > 2 && indices.volume() != indices.dim(0) * indices.dim(-1)
             ? "the indices must be a batch of rows"
         : call.inputs[1].dtype != BFloat16 ? "the table must be bfloat16"
                                            : nullptr;
}

const char* broken(const Gather& /*params*/, const OpSpec& call) {
  const DataType indices = call.inputs[1].dtype;
  if (call.inputs[0].shape.size() < 2) return "it needs two dimensions or more";
  return indices != UInt32 && indices != UInt16 ? "the indices must be uint32 or uint16" : nullptr;
}

const char* broken(const Scatter& /*params*/, const OpSpec& call) {
  return call.inputs[0].dtype == Float32 && call.inputs[0].tiled() ? "float32 must be row-major" : nullptr;
}

const char* broken(const ArgMax& /*params*/, const OpSpec& call) {
  if (is_block_float(call.inputs[0].dtype)) return "argmax takes no block formats";
  return is_integer(call.inputs[0].dtype) && call.inputs[0].tiled() ? "integers must be row-major" : nullptr;
}

const char* broken(const Pad& params, const OpSpec& call) {
  const bool pads_front = std::ranges::any_of(params.before, [](int64_t size) { return size > 0; });
  return pads_front && call.inputs[0].tiled() ? "a tiled tensor cannot be padded in front" : nullptr;
}

const char* broken(const Upsample& params, const OpSpec& call) {
  const TensorSpec& image = call.inputs[0];
  if (params.bilinear && (image.dtype != BFloat16 || image.dim(-1) % kTileSide != 0))
    return "bilinear upsampling takes only bfloat16, and channels in multiples of 32";
  return image.volume() != image.padded_volume() ? "a tiled image must be whole tiles" : nullptr;
}

const char* broken(const GroupNorm& /*params*/, const OpSpec& call) {
  return call.inputs.size() > 1 && call.inputs[1].tiled() ? "the weight and the bias must be row-major" : nullptr;
}

const char* broken(const Sdpa& params, const OpSpec& call) {
  if (params.causal && call.inputs[0].dim(-2) != call.inputs[1].dim(-2))
    return "causal attention needs as many queries as keys";
  return call.inputs[0].dim(-1) % kTileSide != 0 ? "a head's size must be a multiple of 32"
         : call.inputs[0].dtype == Float32       ? "attention has no float32 form"
                                                 : nullptr;
}

template <typename Params>
const char* broken(const Params& /*params*/, const OpSpec& /*call*/) {
  return nullptr;
}

}  // namespace

std::optional<std::string> broken_operand_rule(const OpSpec& call) {
  if (std::optional<std::string> rule = broken_integer_rule(call)) return rule;
  const char* const rule = std::visit([&](const auto& params) { return broken(params, call); }, call.params);
  return rule == nullptr ? std::nullopt : std::optional<std::string>(rule);
}

DataType sort_index_type(const TensorSpec& input, int dim) {
  return input.dtype == Float32 || round_up(input.dim(dim), kTileSide) > UINT16_MAX ? UInt32 : UInt16;
}

MemoryConfig cache_update_shards(const TensorSpec& update, GridSize grid) {
  const ShardSpec shards{first_cores(static_cast<int>(update.batches()), grid), update.padded_height(),
                         update.padded_width()};
  return {BufferType::L1, MemoryLayout::HeightSharded, shards};
}

}  // namespace tensim::kernels
