// Rows of binary_ng, and of the op that it replaced.

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "kernels/eltwise/binary/recipes.h"
#include "kernels/eltwise/worker_row.h"
#include "runtime/device_profile/release.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// These had no function of their own on the SFPU before the modelled release.
BinaryRecipe recipe_of_row(const Row& row, std::string_view op_type) {
  using enum UnaryFunction;
  if (ran_modelled_release(row) || !op_type.starts_with("LOGADDEXP")) return binary_recipe(op_type);
  const UnaryFunction exp = op_type == "LOGADDEXP" ? Exp : Exp2;
  return {BinaryFunction::Add, Log, exp, exp};
}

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
  if (row.earlier.empty() || row.earlier.back()->outputs.empty()) return;
  const TensorSpec& latest = row.earlier.back()->outputs[0];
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
  const BinaryRecipe recipe = recipe_of_row(row, type.word());

  Binary binary{
      .on_a = read_activations(row.attributes.any({"lhs_activations", "input_tensor_a_activation"})),
      .on_b = read_activations(row["rhs_activations"]),
      .on_output = read_activations(row.attributes.any({"post_activations", "activations", "fused_activations"})),
      .legacy = !row["subtile_broadcast_type"] && !row["is_sfpu"] && !short_op_name(row.record.code).ends_with("Ng")};
  recipe.apply_to(binary);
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
