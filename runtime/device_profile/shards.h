// Shard specs for the tensors of a device profile, whose columns say only which way a tensor is sharded.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <tuple>

#include "kernels/core/tensor_spec.h"
#include "sim/board/board.h"

namespace tensim::runtime {

// Whether the shards, in the tensor's kind of sharding, hold all of it.
bool covers(const kernels::ShardSpec& shard, const kernels::TensorSpec& tensor);

// The tensor cut evenly over the cores of `like`. A side that is as long as `source`'s keeps its shard size.
kernels::ShardSpec shard_like(const kernels::TensorSpec& tensor, const kernels::ShardSpec& like,
                              const kernels::TensorSpec* source = nullptr);

// The tensor cut evenly over at most `cores` cores, or over the banks if it is in DRAM.
kernels::ShardSpec even_shards(const kernels::TensorSpec& tensor, int cores, const sim::Board& board);

// The shard specs of the tensors that one chip's rows have produced. Rows do not identify tensors, so they go by size.
class ShardHistory {
 public:
  void record(const kernels::TensorSpec& tensor);

  // The latest that is `preferred`, or else the latest.
  [[nodiscard]] std::optional<kernels::ShardSpec> find(
      const kernels::TensorSpec& tensor, const std::function<bool(const kernels::ShardSpec&)>& preferred) const;

 private:
  // As a matrix, because a reshape that is only a view leaves no row.
  using Key =
      std::tuple<int64_t, int64_t, kernels::DataType, kernels::Layout, kernels::BufferType, kernels::MemoryLayout>;
  static Key key_of(const kernels::TensorSpec& tensor);

  std::map<Key, std::deque<kernels::ShardSpec>> produced_;  // Latest first.
};

}  // namespace tensim::runtime
