// A reader turns a row's attributes into the params of its DeviceOp. Each op has its `row_readers` in its folder.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "kernels/core/description.h"
#include "runtime/device_profile/attributes.h"
#include "runtime/device_profile/ops_csv.h"

namespace tensim::runtime {

struct Row {
  const OpRecord& record;
  const Attributes& attributes;
  const sim::Board& board;
  std::optional<int64_t> decode_position;             // For the rows that keep theirs in a tensor.
  int chips = 1;                                      // In the file.
  std::span<const kernels::DeviceOp* const> earlier;  // What the rows before it on its chip were read as.

  // A reader gets the row's tensors and compute config, and the shard specs that are known. It sets the parameters,
  // and drops the inputs that are not operands. Shard specs that it leaves unset are inferred.
  kernels::DeviceOp op;
  // What the reader had to assume, or which similar op stands in for one that has no kernel here.
  std::string approximation;

  Attribute operator[](std::string_view key) const { return attributes[key]; }
  [[nodiscard]] bool ran_kernel(std::string_view name) const {
    return record.kernel_sources.find(name) != std::string::npos;
  }

  // These throw an Error if the row has too few tensors.
  kernels::TensorSpec& input(size_t index = 0);
  kernels::TensorSpec& output(size_t index = 0);
  void keep_inputs(size_t count);

  // Drops the inputs from `first` on that are integers: positions, page tables and the like.
  void drop_index_inputs(size_t first);

  // For an op that newer versions also run on the other layout, for which there is no kernel here.
  void assume_layout(kernels::Layout layout);
};

// Throws an Error with the reason if the row cannot be modelled.
using ReadRow = void (*)(Row&);

struct RowReader {
  std::vector<std::string_view> names;  // As short_op_name gives them. Case does not matter.
  ReadRow read = nullptr;
  std::string_view approximation;  // If every row of these names is one.
};

// Rows show every tensor with four dimensions, so a per-dimension list is cut or filled at the front to match.
inline constexpr int kRowRank = 4;
kernels::Shape to_row_rank(kernels::Shape values, int64_t fill);

// For ops with no parameters and one operand.
template <typename Params>
void read_plain(Row& row) {
  row.keep_inputs(1);
  row.op.params = Params{};
}

}  // namespace tensim::runtime
