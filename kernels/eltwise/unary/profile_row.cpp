// Rows of unary ops and typecasts.

#include <algorithm>

#include "base/error.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/eltwise/worker_row.h"
#include "runtime/device_profile/row_parts.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_unary(Row& row) {
  row.keep_inputs(1);
  const std::vector<Activation> chain = read_activations(row["op_chain"]);
  if (chain.empty()) throw Error("the attribute op_chain is missing");
  const bool legacy = row.ran_kernel("reader_unary_sharded") || row.ran_kernel("reader_unary_interleaved_start_id");
  row.op.params = Unary{.chain = chain, .legacy = legacy, .cores = read_worker_cores(row)};
}

void read_typecast(Row& row) {
  row.keep_inputs(1);
  row.op.params = Unary{.chain = {{UnaryFunction::Typecast}},
                        .legacy = row.ran_kernel("reader_unary_sharded"),
                        .cores = read_worker_cores(row)};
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
      {{"Typecast"}, read_typecast},
      {{"PowInt"}, read_one_function<UnaryFunction::PowerInteger>},
      {{"Dropout"}, read_one_function<UnaryFunction::Dropout>},
      {{"Rand", "Randn", "Uniform", "Full", "MorehArange"}, read_creation, "timed as a unary op that fills its input"},
      {{"ConvertToCHW", "ConvertToHWC"}, read_channel_swap, "timed as one pass over the tiles"},
  };
}

}  // namespace tensim::runtime
