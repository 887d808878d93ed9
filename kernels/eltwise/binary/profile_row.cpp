// Rows of binary_ng, and of the op that it replaced.

#include <algorithm>
#include <map>
#include <ranges>

#include "base/error.h"
#include "kernels/eltwise/binary/op.h"
#include "kernels/eltwise/worker_row.h"
#include "runtime/device_profile/release.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// A function of two operands, as TTNN builds it from an SFPU step on each, a basic function and a step on the result.
struct BinaryRecipe {
  BinaryFunction function;
  std::optional<UnaryFunction> on_output;
  std::optional<UnaryFunction> on_a;
  std::optional<UnaryFunction> on_b;
};

// clang-format off
const std::map<std::string_view, BinaryRecipe>& binary_recipes() {
  using enum BinaryFunction;
  using Step = UnaryFunction;
  static const std::map<std::string_view, BinaryRecipe> kRecipes = {
      {"ADD", {Add}}, {"SUB", {Subtract}}, {"RSUB", {Subtract}}, {"MUL", {Multiply}}, {"DIV", {Divide}},
      {"DIV_FAST", {Divide}}, {"DIV_FLOOR", {Divide, Step::Floor}}, {"DIV_TRUNC", {Divide, Step::Trunc}},
      {"POWER", {Power}}, {"REMAINDER", {Remainder}}, {"FMOD", {Fmod}}, {"MAXIMUM", {Maximum}},
      {"MINIMUM", {Minimum}}, {"ATAN2", {Atan2}}, {"EQ", {Equal}}, {"NE", {NotEqual}}, {"LT", {Less}},
      {"LE", {LessEqual}}, {"LTE", {LessEqual}}, {"GT", {Greater}}, {"GE", {GreaterEqual}}, {"GTE", {GreaterEqual}},
      {"LOGICAL_AND", {LogicalAnd}}, {"LOGICAL_OR", {LogicalOr}}, {"LOGICAL_XOR", {LogicalXor}},
      {"BITWISE_AND", {BitwiseAnd}}, {"BITWISE_OR", {BitwiseOr}}, {"BITWISE_XOR", {BitwiseXor}},
      {"LEFT_SHIFT", {ShiftLeft}}, {"RIGHT_SHIFT", {ShiftRight}}, {"LOGICAL_RIGHT_SHIFT", {ShiftRight}},
      {"WHERE_TST", {WhereScalar}}, {"WHERE_TTS", {WhereScalar}},
      {"SQUARED_DIFFERENCE", {Subtract, Step::Square}}, {"BIAS_GELU", {Add, Step::Gelu}},
      {"LOGADDEXP", {Add, Step::Log, Step::Exp, Step::Exp}}, {"LOGADDEXP2", {Add, Step::Log, Step::Exp2, Step::Exp2}},
      {"HYPOT", {Add, Step::Sqrt, Step::Square, Step::Square}}, {"LDEXP", {Multiply, {}, {}, Step::Exp2}},
      {"XLOGY", {Multiply, {}, {}, Step::Log}}, {"ADDALPHA", {Add, {}, {}, Step::ArithmeticScalar}},
      {"SUBALPHA", {Subtract, {}, {}, Step::ArithmeticScalar}}};
  return kRecipes;
}
// clang-format on

// The oldest files give only padded shapes, in which a broadcast row or column looks 32 long.
void unpad_broadcasts(std::vector<TensorSpec>& operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    Shape& shape = operands[i].shape;
    for (int dim = -1; dim >= -2 && std::ssize(shape) + dim >= 0; --dim) {
      if (operands[i].dim(dim) == kTileSide && operands[operands.size() - 1 - i].dim(dim) > kTileSide)
        shape[shape.size() + dim] = 1;
    }
  }
}

// Newer versions do not print the scalar, whose value does not change the time. An output that the caller gave is
// listed as a second input, so their number does not tell.
std::optional<double> read_scalar(const Row& row) {
  if (row["scalar"]) return row["scalar"].number();
  const bool has_one = row.op.inputs.size() == 1 && short_op_name(row.record.code).ends_with("Ng");
  if (has_one || row["input_layout_b"].word() == "INVALID" || row.ran_kernel("writer_interleaved_scalar")) return 1;
  return std::nullopt;
}

// The compute kernels that spread an operand themselves say so in their names.
std::optional<bool> read_spreading(const Row& row) {
  if (!row.ran_kernel("eltwise_")) return std::nullopt;
  return std::ranges::any_of(std::array{"binary_", "binary_sfpu_", "where_sfpu_"}, [&](const char* kernel) {
    return std::ranges::any_of(std::array{"row_bcast", "col_bcast", "scalar_bcast", "row_col_bcast"},
                               [&](const char* kind) { return row.ran_kernel(fmt::format("{}{}", kernel, kind)); });
  });
}

// The op takes operands in any shards, so the output's say nothing of theirs. The last one is taken to be the result
// of the row before, if that is such a tensor.
void take_latest_shards(Row& row) {
  if (row.earlier.empty() || row.earlier.back().outputs.empty()) return;
  const TensorSpec& latest = row.earlier.back().outputs[0];
  for (TensorSpec& input : std::views::reverse(row.op.inputs)) {
    if (!input.sharded() || !latest.memory.shard || input.shape != latest.shape || input.dtype != latest.dtype)
      continue;
    if (input.memory.layout != latest.memory.layout || input.memory.buffer != latest.memory.buffer) continue;
    input.memory = latest.memory;
    return;
  }
}

void read_binary(Row& row) {
  const Attribute type = row.attributes.any({"binary_op_type", "op_type", "math_op"});
  if (!type) throw Error("the attribute binary_op_type is missing");
  const auto found = binary_recipes().find(type.word());
  if (found == binary_recipes().end()) throw Error("the binary function {:.40} is not modelled", type.word());
  const BinaryRecipe& recipe = found->second;

  Binary binary{
      .function = recipe.function,
      .on_a = read_activations(row, row.attributes.any({"lhs_activations", "input_tensor_a_activation"})),
      .on_b = read_activations(row, row["rhs_activations"]),
      .on_output = read_activations(row, row.attributes.any({"post_activations", "activations", "fused_activations"})),
      .legacy = !row["subtile_broadcast_type"] && !row["is_sfpu"] && !short_op_name(row.record.code).ends_with("Ng")};
  if (recipe.on_a) binary.on_a.push_back({*recipe.on_a});
  if (recipe.on_b) binary.on_b.push_back({*recipe.on_b});
  if (recipe.on_output) binary.on_output.insert(binary.on_output.begin(), {*recipe.on_output});
  if (row["is_sfpu"]) binary.on_sfpu = row["is_sfpu"].flag();
  // A where's scalar is its third operand, and comes with two tensors.
  if (recipe.function != BinaryFunction::WhereScalar) binary.scalar = read_scalar(row);
  row.keep_inputs(binary.scalar ? 1 : 2);
  const bool by_rows =
      !binary.legacy && !row.output().tiled() && std::ranges::none_of(row.op.inputs, &TensorSpec::tiled);
  if (!by_rows) row.assume_layout(Layout::Tile);
  if (!binary.scalar && !by_rows) unpad_broadcasts(row.op.inputs);
  if (!binary.legacy) {
    binary.spreads_in_compute = read_spreading(row);
    // The readers of both ages have the same names. Only recent releases print this field.
    binary.copies_rows_by_words = !ran_modelled_release(row);
    binary.early = !row["input_layout_a"];
    binary.cores = read_worker_cores(row);
    take_latest_shards(row);
  }
  row.op.params = binary;
}

}  // namespace

std::vector<RowReader> row_readers(const Binary& /*op*/) {
  return {{{"Binary", "BinaryNg", "EltwiseBinary", "Bcast", "EltwiseBinaryBroadcast"}, read_binary}};
}

}  // namespace tensim::runtime
