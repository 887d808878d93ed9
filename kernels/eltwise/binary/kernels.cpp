// Which of the matrix unit and the SFPU combines the two operands, and at what cost.

#include "kernels/core/passes.h"
#include "kernels/eltwise/binary/legacy.h"
#include "kernels/eltwise/binary/recipes.h"

namespace tensim::kernels {
namespace {

// The matrix unit adds and subtracts, unless both operands need the SFPU's precision. It multiplies only block formats.
bool runs_on_sfpu(const Binary& params, const DeviceOp& op) {
  const bool adds = params.function == BinaryFunction::Add || params.function == BinaryFunction::Subtract;
  if (!adds && params.function != BinaryFunction::Multiply) return true;
  const auto is_exact = [](DataType dtype) { return is_integer(dtype) || dtype == DataType::Float32; };
  const bool usual = adds ? std::ranges::all_of(op.inputs, is_exact, &TensorSpec::dtype)
                          : std::ranges::none_of(op.inputs, is_block_float, &TensorSpec::dtype);
  return params.on_sfpu.value_or(!params.legacy && usual);
}

void choose_spreading(const Binary& params, const DeviceOp& op, Elementwise& plan) {
  const bool has_row = std::ranges::any_of(
      op.inputs, [&](const TensorSpec& input) { return spread_of(input, op.outputs[0]) == Spread::Row; });
  plan.compute_spreads_rows = params.spreads_in_compute.value_or(compute_can_spread(op));
  plan.compute_spreads_columns =
      plan.compute_spreads_rows && !has_row && params.function != BinaryFunction::WhereScalar;
  plan.copies_rows_by_words = params.copies_rows_by_words;
}

}  // namespace

void build(const Binary& params, Program& program) {
  const sim::Board& board = program.board();
  if (program.op().inputs.size() > 2) throw Error("a binary op takes at most two inputs");
  Elementwise plan{.sfpu = fused_activation_cost(board, params.on_output),
                   .on_inputs = {sfpu_cost(board, params.on_a), sfpu_cost(board, params.on_b)},
                   .scalars = program.op().has(Binary::Rhs) ? 0 : 1,
                   .early = params.early,
                   .cores = params.cores};
  choose_spreading(params, program.op(), plan);
  if (params.function == BinaryFunction::WhereScalar) plan.sfpu += sfpu_cost(board, "fill");
  if (params.function == BinaryFunction::Divide && !params.on_sfpu.value_or(true)) {
    // The matrix unit divides by multiplying with a reciprocal, which for a scalar it works out once.
    plan.fpu = sim::FpuOp::Multiply;
    plan.on_inputs[1] += sfpu_cost(board, "reciprocal");
  } else if (runs_on_sfpu(params, program.op())) {
    plan.sfpu += sfpu_cost(board, sfpu_name(params.function));
  } else {
    plan.fpu = params.function == BinaryFunction::Multiply ? sim::FpuOp::Multiply : sim::FpuOp::Add;
  }
  if (params.is_bcast) launch_on_workers(program, 0);
  if (params.legacy) {
    launch_legacy_binary(program, program.keep(plan));
  } else {
    launch_elementwise(program, program.keep(plan));
  }
}

}  // namespace tensim::kernels
