// The chip's tiles and the links between them, coloured by what they do in the selected op.
#pragma once

#include "kernels/core/shards.h"
#include "viz/viewer/core_time.h"
#include "viz/viewer/session.h"

namespace tensim::viz {

enum class NocFilter : uint8_t { Both, Noc0, Noc1 };

// The timeline at one step, or over the whole op.
struct ChipState {
  ChipState(const sim::Timeline& timeline, std::optional<int> step);

  std::map<LogicalCore, CoreTime> cores;
  std::vector<double> links;
  CoreTime mean{};  // Over the cores that run a kernel.
};

// The tensor whose shards are shown.
struct ShownTensor {
  explicit ShownTensor(const kernels::TensorSpec& tensor);

  [[nodiscard]] Colour colour_of(const kernels::Shard& shard) const;

  const kernels::TensorSpec* spec;
  std::optional<kernels::ShardGrid> shards;
};

void draw_floor_plan(Session& session, const ChipState* state, const ShownTensor& tensor, NocFilter nocs);

}  // namespace tensim::viz
