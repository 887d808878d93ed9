// Which integers each of TTNN's calls takes.
#include <algorithm>
#include <boost/mp11/algorithm.hpp>
#include <cmath>
#include <ranges>

#include "kernels/choices/operand_rules.h"

namespace tensim::kernels {
namespace {

using enum DataType;

// TTNN's validation lets integers into a convolution, a pool and a rotary embedding, whose kernels read them as floats.
using FloatsOnly = boost::mp11::mp_list<Conv2d, Pool2d, Softmax, LayerNorm, GroupNorm, BatchNorm, UpdateCache,
                                        FillCache, Sdpa, SdpaDecode, CreateHeads, ConcatHeads, RotaryEmbedding>;

template <typename Value>
bool is_among(Value value, std::initializer_list<Value> values) {
  return std::ranges::count(values, value) > 0;
}

bool takes(const Activation& step, DataType type) {
  using enum UnaryFunction;
  // clang-format off
  switch (step.function) {
    case Identity: case Typecast: case Abs: case Relu: case Relu6: return true;
    case Neg: case Clamp: case Signbit: return type == Int32;
    case BitwiseNot: return type == Int32 || type == UInt32;
    case Square: case LogicalNot: return type != UInt8;
    case Power: return type != UInt8 && std::ranges::all_of(step.arguments, [](double power) {
      return power >= 0 && power == std::trunc(power);
    });
    default: return false;
  }
  // clang-format on
}

// Each says whether the call takes a first input of this integer type.
bool takes(const Unary& params, const OpSpec& /*call*/, DataType type) {
  return std::ranges::all_of(params.chain, [&](const Activation& step) { return takes(step, type); });
}

bool takes(const Binary& params, const OpSpec& /*call*/, DataType type) {
  using enum BinaryFunction;
  // clang-format off
  switch (params.function) {
    case Equal: case NotEqual: case Less: case LessEqual: case Greater: case GreaterEqual: return true;
    case Power: case Atan2: return false;
    case Divide: case Fmod: return type == Int32;
    case Maximum: case Minimum: case Remainder: return type == Int32 || type == UInt32;
    default: return type != UInt8;
  }
  // clang-format on
}

bool takes(const Where& params, const OpSpec& /*call*/, DataType type) {
  return (!params.if_true && !params.if_false) || type == Int32 || type == UInt32;
}

bool takes(const Reduce& params, const OpSpec& /*call*/, DataType type) {
  return is_among(type, {Int32, UInt32}) && !is_among(params.function, {ReduceFunction::Mean, ReduceFunction::Product});
}

bool takes(const ArgMax& params, const OpSpec& call, DataType type) {
  return type != UInt8 && (!params.dim || *params.dim + 1 >= std::ssize(call.inputs[0].shape));
}

// ttnn.sort takes uint16, and ttnn.topk does not.
bool takes(const TopK& params, const OpSpec& call, DataType type) {
  return type == UInt16 && params.k == call.inputs[0].dim(params.dim);
}

// A view moves nothing.
bool takes(const Reshape& /*params*/, const OpSpec& call, DataType type) {
  const TensorSpec& from = call.inputs[0];
  const TensorSpec& to = call.outputs[0];
  const bool keeps_tiles = from.dim(-2) == to.dim(-2) || (from.dim(-2) % kTileSide == 0 && to.dim(-2) % kTileSide == 0);
  return is_among(type, {Int32, UInt32}) || (from.dim(-1) == to.dim(-1) && (!from.tiled() || keeps_tiles));
}

bool takes(const Pad& /*params*/, const OpSpec& /*call*/, DataType type) { return type != UInt8; }

// Off a tile's edge these go through rows, and uint8 cannot be padded to tiles again.
bool is_whole_tiles(const TensorSpec& tensor) { return !tensor.tiled() || tensor.volume() == tensor.padded_volume(); }

bool takes(const Concat& params, const OpSpec& call, DataType type) {
  return type != UInt8 || params.dim + 2 < std::ssize(call.inputs[0].shape) ||
         std::ranges::all_of(call.inputs, is_whole_tiles);
}

bool takes(const Repeat& /*params*/, const OpSpec& call, DataType type) {
  return type != UInt8 || is_whole_tiles(call.outputs[0]);
}

bool takes(const Slice& params, const OpSpec& call, DataType type) {
  const bool keeps_tiles = std::ranges::all_of(params.begins | std::views::reverse | std::views::take(2),
                                               [](int64_t begin) { return begin % kTileSide == 0; }) &&
                           std::ranges::all_of(params.steps, [](int64_t step) { return step == 1; });
  return type != UInt8 || keeps_tiles || is_whole_tiles(call.outputs[0]);
}

bool takes(const Tilize& /*params*/, const OpSpec& call, DataType type) {
  return type != UInt8 || is_whole_tiles(call.outputs[0]);
}

template <typename Params>
bool takes(const Params& /*params*/, const OpSpec& /*call*/, DataType /*type*/) {
  return !boost::mp11::mp_contains<FloatsOnly, Params>::value;
}

}  // namespace

std::optional<std::string> broken_integer_rule(const OpSpec& call) {
  const auto holds_integers = [](const TensorSpec& tensor) { return is_integer(tensor.dtype); };
  if (std::ranges::none_of(call.inputs, holds_integers)) return std::nullopt;
  if (std::holds_alternative<Matmul>(call.params)) return "a matmul takes no integers";
  const DataType type = call.inputs[0].dtype;
  if (std::holds_alternative<Binary>(call.params) && type != call.inputs.back().dtype)
    return "integers mix with no other format";
  if (!is_integer(type) || std::visit([&](const auto& params) { return takes(params, call, type); }, call.params))
    return std::nullopt;
  return "this call takes no such integers (" + to_string(type) + ")";
}

}  // namespace tensim::kernels
