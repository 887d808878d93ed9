// Rows of unary ops and typecasts.

#include <algorithm>

#include "base/error.h"
#include "kernels/eltwise/unary/op.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_unary(Row& row) {
  row.keep_inputs(1);
  const std::vector<Activation> chain = read_activations(row, row["op_chain"]);
  if (chain.empty()) throw Error("the attribute op_chain is missing");
  row.op.params = Unary{chain};
}

template <UnaryFunction Function>
void read_one_function(Row& row) {
  row.keep_inputs(1);
  row.op.params = Unary{{{Function}}};
}

void read_creation(Row& row) {
  row.op.inputs = {row.output()};
  row.op.params = Unary{{{UnaryFunction::Fill}}};
}

void read_channel_swap(Row& row) {
  row.keep_inputs(1);
  row.op.inputs = row.op.outputs = {row.input().tiled() ? row.input() : row.output()};
  row.op.params = Unary{{{UnaryFunction::Identity}}};
}

}  // namespace

std::vector<RowReader> row_readers(const Unary& /*op*/) {
  return {
      {{"Unary", "UnaryNg", "EltwiseUnary"}, read_unary},
      {{"Typecast"}, read_one_function<UnaryFunction::Typecast>},
      {{"PowInt"}, read_one_function<UnaryFunction::Power>, "timed as a power of floats"},
      {{"PlusOne"}, read_one_function<UnaryFunction::ArithmeticScalar>, "timed as a unary op that adds a scalar"},
      {{"Rand", "Randn", "Uniform", "Full", "MorehArange"}, read_creation, "timed as a unary op that fills its input"},
      {{"ConvertToCHW", "ConvertToHWC"}, read_channel_swap, "timed as one pass over the tiles"},
  };
}

}  // namespace tensim::runtime
