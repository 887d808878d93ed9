// A Profile in the forms that other tools read. docs/exports.md describes them.
#pragma once

#include "runtime/profile/profile.h"

namespace tensim::viz {

// As tt-metal's profiler writes it.
std::string ops_csv(const runtime::Profile& profile);

// With `op`, also each of its processors' waits and its buffers' levels. Throws an Error if it is too large for that.
std::string perfetto_trace(const runtime::Profile& profile, std::optional<size_t> op);

// One op's transfers, for ttnn-visualizer. Throws an Error for an op that has too many, or none.
std::string noc_timeline(const runtime::Profile& profile, size_t op);
size_t costliest_op_with_noc_timeline(const runtime::Profile& profile);

// A table of the costliest ops and a picture of the grid, for a notebook.
std::string notebook_html(const runtime::Profile& profile, size_t top);

}  // namespace tensim::viz
