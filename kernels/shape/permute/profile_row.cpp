// Rows of transposes and permutes.

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.h"
#include "kernels/shape/outer_dimensions.h"
#include "kernels/shape/permute/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// The first generation of the file gives only padded sizes. A dimension that moves in or out of the tile shows its own.
void set_permute(Row& row, const std::vector<int>& order) {
  for (size_t place = 0; place < order.size(); ++place) {
    int64_t& before = row.input().shape.at(order[place]);
    int64_t& after = row.output().shape.at(place);
    if (round_up(before, kTileSide) == round_up(after, kTileSide)) before = after = std::min(before, after);
  }
  row.op.params = Permute{order};
}

void read_transpose(Row& row) {
  static const std::map<std::string_view, std::vector<int>> kOrders = {{"WH", {0, 1, 3, 2}}, {"HC", {0, 2, 1, 3}},
                                                                       {"CN", {1, 0, 2, 3}}, {"NH", {2, 1, 0, 3}},
                                                                       {"NW", {3, 1, 2, 0}}, {"CW", {0, 3, 2, 1}}};
  row.keep_inputs(1);
  const auto order = kOrders.find(row["dim"].word());
  if (order == kOrders.end()) throw Error("the attribute dim is missing or names no pair of dimensions");
  set_permute(row, order->second);
}

void read_permute(Row& row) {
  constexpr size_t kHighestRank = 8;
  row.keep_inputs(1);
  const Shape dims = row["dims"].integers();
  std::vector<int> order(std::max<size_t>(dims.size(), kRowRank));
  std::iota(order.begin(), order.end(), 0);
  if (dims.empty() || dims.size() > kHighestRank || !std::is_permutation(dims.begin(), dims.end(), order.begin())) {
    throw Error("the attribute dims is missing or is not a permutation");
  }
  const size_t added = order.size() - dims.size();
  std::ranges::transform(dims, order.begin() + added, [&](int64_t dim) { return static_cast<int>(dim + added); });

  // An outer dimension that the input's columns leave out may show in the output's.
  const size_t hidden = order.size() - kRowRank;
  Shape outer(hidden, 1);
  for (size_t place = hidden; place < order.size(); ++place) {
    if (std::cmp_less(order[place], hidden)) outer[order[place]] = row.output().shape[place - hidden];
  }
  put_back_outer(row.input(), outer);
  for (size_t place = 0; place < hidden; ++place) outer[place] = row.input().shape[order[place]];
  put_back_outer(row.output(), outer);
  set_permute(row, order);
}

}  // namespace

std::vector<RowReader> row_readers(const Permute& /*op*/) {
  return {{{"Transpose"}, read_transpose}, {{"Permute"}, read_permute}};
}

}  // namespace tensim::runtime
