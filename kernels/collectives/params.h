// Parameters of the ops that several chips run together. Their tensors are those of one chip.
#pragma once

#include "kernels/attention/params.h"

namespace tensim::kernels {

// The chips along one axis of a mesh. Each such line of it does the same, apart from the others.
struct ChipGroup {
  MeshShape mesh;
  int axis = 1;
  int links = 1;  // Between neighbours.
  bool ring = false;
  [[nodiscard]] int chips() const { return mesh.size(axis); }
  bool operator==(const ChipGroup&) const = default;
};
BOOST_DESCRIBE_STRUCT(ChipGroup, (), (mesh, axis, links, ring))

// Every chip gets all of their tensors, joined along `dim`.
struct AllGather {
  ChipGroup group;
  int dim = 0;
  int workers = 0;  // For each link and direction. 0: as TTNN chooses.
  bool operator==(const AllGather&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllGather, (), (group, dim, workers))

// Each chip gets its part, along `dim`, of the sum of their tensors.
struct ReduceScatter {
  ChipGroup group;
  int dim = 0;
  int workers = 0;
  bool operator==(const ReduceScatter&) const = default;
};
BOOST_DESCRIBE_STRUCT(ReduceScatter, (), (group, dim, workers))

// Each chip sends every other its part along `split_dim`, and joins what it gets along `concat_dim`.
struct AllToAll {
  ChipGroup group;
  int split_dim = 0;
  int concat_dim = 0;
  bool operator==(const AllToAll&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllToAll, (), (group, split_dim, concat_dim))

// Chips are numbered through the mesh, and each pair lies on one line of the group.
// A chip that is sent nothing keeps the second input, or without one gets zeros.
struct PointToPoint {
  ChipGroup group;
  std::vector<int> senders;
  std::vector<int> receivers;
  bool operator==(const PointToPoint&) const = default;
};
BOOST_DESCRIBE_STRUCT(PointToPoint, (), (group, senders, receivers))

// Attention over a sequence that is split between the chips, whose keys and values travel while it runs.
struct RingAttention {
  ChipGroup group;
  Sdpa attention;
  bool balanced = false;  // Each chip has an early and a late part of the sequence, which evens causal work out.
  bool operator==(const RingAttention&) const = default;
};
BOOST_DESCRIBE_STRUCT(RingAttention, (), (group, attention, balanced))

// These two are calls only. They launch other ops.

// Every chip gets the sum of their tensors.
struct AllReduce {
  ChipGroup group;
  bool operator==(const AllReduce&) const = default;
};
BOOST_DESCRIBE_STRUCT(AllReduce, (), (group))

// Each chip keeps its own part along `dim`.
struct MeshPartition {
  ChipGroup group;
  int dim = 0;
  bool operator==(const MeshPartition&) const = default;
};
BOOST_DESCRIBE_STRUCT(MeshPartition, (), (group, dim))

}  // namespace tensim::kernels
