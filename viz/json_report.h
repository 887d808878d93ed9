// What `--json` writes, for scripts. docs/commands.md lists the keys.
#pragma once

#include <string>

#include "runtime/compare/comparison.h"
#include "runtime/profile.h"

namespace tensim::viz {

std::string json_report(const runtime::Profile& profile);
std::string json_report(const runtime::Comparison& comparison);

}  // namespace tensim::viz
