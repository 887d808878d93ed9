// Rows of transfers between two chips.

#include <cmath>

#include "base/error.h"
#include "kernels/collectives/point_to_point/op.h"
#include "kernels/memory/to_memory/op.h"
#include "runtime/device_profile/row_reader.h"
#include "sim/board/mesh.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

// Only the chips from the sender to the receiver take part. The first output is a staging buffer.
void read_point_to_point(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = row.op.inputs;
  const Shape from = row["send_coord"].integers();
  const Shape to = row["receive_coord"].integers();
  if (from.empty() || from.size() != to.size()) throw Error("the attributes send_coord and receive_coord are missing");
  int64_t hops = 0;
  for (size_t axis = 0; axis < from.size(); ++axis) hops += std::abs(from[axis] - to[axis]);
  if (hops >= sim::kMostChips) throw Error("the sender and the receiver are further apart than on any board");
  const int last = static_cast<int>(hops);
  row.op.params = hops == 0 ? Params<DeviceOpType>(ToMemory()) : PointToPoint{{.mesh = {1, last + 1}}, {0}, {last}};
}

}  // namespace

std::vector<RowReader> row_readers(const PointToPoint& /*op*/) {
  return {{{"PointToPoint"}, read_point_to_point, "each chip's row is timed as the whole transfer along a line"}};
}

}  // namespace tensim::runtime
