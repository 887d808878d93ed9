// Rows of the ops that several chips run together.
#include "base/error.h"
#include "runtime/device_profile/row_reader.h"
#include "sim/board/mesh.h"

namespace tensim::runtime {
namespace {

using namespace kernels;

// Without an axis, the group is a column of the board if only that has its size.
ChipGroup read_group(const Row& row, int64_t chips) {
  if (chips < 2 || chips > sim::kMostChips) throw Error("the row does not say between how many chips it works");
  const MeshShape cabled = row.board.mesh.shape;
  const int size = static_cast<int>(chips);
  const int lines = std::max(row.chips / size, 1);
  const bool is_column = row["cluster_axis"].integer(size == cabled.rows && size != cabled.columns ? 0 : 1) == 0;
  return {
      .mesh = is_column ? MeshShape{size, lines} : MeshShape{lines, size},
      .axis = is_column ? 0 : 1,
      .links = static_cast<int>(std::min<int64_t>(row["num_links"].positive(std::max(row.board.mesh.links, 1)), 16)),
      .ring = size > 2 && row.attributes.any({"topology", "axis_topology"}).contains("Ring")};
}

// The dimension in which the two differ, and by what factor.
std::pair<int, int64_t> growth(const TensorSpec& part, const TensorSpec& whole) {
  for (int dim = 0; dim < kRowRank; ++dim) {
    if (whole.dim(dim) > part.dim(dim)) return {dim, whole.dim(dim) / part.dim(dim)};
  }
  throw Error("its input and its output have the same shape");
}

int read_workers(const Row& row) {
  return static_cast<int>(std::clamp<int64_t>(row["num_workers_per_link"].integer(0), 0, 64));
}

void read_all_gather(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {row.op.outputs.back()};
  const auto [dim, chips] = growth(row.input(), row.output());
  row.op.params = AllGather{read_group(row, chips), dim, read_workers(row)};
}

// Each chip's tensor is an output of its own.
void read_all_broadcast(Row& row) {
  row.keep_inputs(1);
  const ChipGroup group = read_group(row, row["ring_size"].integer(std::ssize(row.op.outputs)));
  row.op.outputs.resize(1);
  row.output().shape[0] *= group.chips();
  row.output().padded_to.clear();
  row.op.params = AllGather{group, 0, 1};
}

// Each chip sends its tensor to all the others, and adds up what it gets.
void read_all_reduce(Row& row) {
  read_all_broadcast(row);
  row.output().memory = {row.output().memory.buffer};
}

// The other outputs hold partial sums.
void read_reduce_scatter(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {std::ranges::min(row.op.outputs, {}, &TensorSpec::volume)};
  const auto [dim, chips] = growth(row.output(), row.input());
  row.op.params = ReduceScatter{read_group(row, chips), dim, read_workers(row)};
}

void read_all_to_all(Row& row) {
  row.keep_inputs(1);
  row.op.outputs = {row.op.outputs.back()};
  const auto [joined, chips] = growth(row.input(), row.output());
  row.op.params = AllToAll{read_group(row, chips), growth(row.output(), row.input()).first, joined};
}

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
  row.op.params = hops == 0 ? OpParams(ToMemory()) : PointToPoint{{.mesh = {1, last + 1}}, {0}, {last}};
}

void read_mesh_partition(Row& row) {
  row.keep_inputs(1);
  row.op.params = Slice{Shape(kRowRank, 0), Shape(kRowRank, 1)};
}

// A joint sequence, which every chip has, follows the three operands. The buffers for the gathered ones come last.
void read_ring_attention(Row& row) {
  const bool has_joint = row.op.inputs.size() > 5;
  for (size_t index = 0; has_joint && index < 3; ++index) {
    const int64_t sharers = index == 0 ? 1 : row["ring_size"].positive();
    row.input(index).shape[2] = row.input(index).padded_height() + row.input(index + 3).padded_height() / sharers;
    row.input(index).padded_to.clear();
    row.approximation = "the joint sequence is timed as a part of each chip's own";
  }
  row.keep_inputs(3);
  row.op.outputs.resize(1);
  row.output().shape[2] = row.input().dim(2);
  row.output().padded_to.clear();
  row.op.params = RingAttention{read_group(row, row["ring_size"].positive()), read_attention_config(row),
                                row["is_balanced"].flag()};
}

}  // namespace

std::vector<RowReader> collective_readers() {
  return {
      {{"AllGatherAsync", "AllGather"}, read_all_gather},
      {{"HighBwAllGather", "StridedAllGatherAsync"}, read_all_gather, "timed with the kernels of AllGather"},
      {{"AllReduceAsync"}, read_all_reduce, "timed as a gather, without the sum"},
      {{"AllBroadcast", "AllBroadcastAsync"}, read_all_broadcast, "timed as a gather"},
      {{"ReduceScatterMinimalAsync", "ReduceScatter", "ReduceScatterAsync"}, read_reduce_scatter},
      {{"ReduceScatterMinimalDirect", "StridedReduceScatterAsync", "LlamaReduceScatter"},
       read_reduce_scatter,
       "timed with the kernels of ReduceScatter"},
      {{"PointToPoint"}, read_point_to_point, "each chip's row is timed as the whole transfer along a line"},
      {{"AllToAllAsync", "AllToAllAsyncGeneric"}, read_all_to_all},
      {{"MeshPartition"}, read_mesh_partition},
      {{"RingJointSDPA", "RingJointScaledDotProductAttention"}, read_ring_attention},
      {{"ExpRingJointSDPA"}, read_ring_attention, "timed with the kernels of RingJointSDPA"},
  };
}

}  // namespace tensim::runtime
