// What `--json` writes, for scripts. docs/commands.md lists the keys.
#pragma once

#include <string>

#include "analysis/compare/comparison.h"
#include "analysis/noc_trace/replay.h"
#include "runtime/profile/profile.h"
#include "runtime/values/pcc.h"

namespace tensim::viz {

std::string json_report(const runtime::Profile& profile, const std::optional<runtime::PccReport>& pcc = std::nullopt);
std::string json_report(const runtime::PccReport& pcc);
std::string json_report(const analysis::Comparison& comparison);
std::string json_report(const analysis::TraceReplay& replay);

}  // namespace tensim::viz
