// A Capacity as a table, for a spreadsheet, for scripts and as a picture.
#pragma once

#include <string>

#include "analysis/capacity/capacity.h"

namespace tensim::viz {

std::string capacity_report(const analysis::Capacity& capacity, size_t width);
std::string capacity_csv(const analysis::Capacity& capacity);
std::string capacity_json(const analysis::Capacity& capacity);
// Throughput against latency, along each row's curve.
std::string capacity_svg(const analysis::Capacity& capacity);

}  // namespace tensim::viz
