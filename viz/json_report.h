// What `--json` writes, for scripts. docs/commands.md lists the keys.
#pragma once

#include <string>

#include "runtime/compare/comparison.h"
#include "runtime/noc_trace/replay.h"
#include "runtime/profile.h"
#include "runtime/values/pcc.h"

namespace tensim::viz {

std::string json_report(const runtime::Profile& profile, const std::optional<runtime::PccReport>& pcc = std::nullopt);
std::string json_report(const runtime::PccReport& pcc);
std::string json_report(const runtime::Comparison& comparison);
std::string json_report(const runtime::TraceReplay& replay);

}  // namespace tensim::viz
