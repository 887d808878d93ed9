#include "analysis/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tensim::analysis {

void ErrorSums::add(const ComparedRow& row) {
  ++rows;
  simulated_ns += row.simulated_ns.value_or(0);
  measured_ns += *row.measured.kernel_ns;
  absolute_ns += std::abs(row.simulated_ns.value_or(0) - *row.measured.kernel_ns);
}

std::optional<double> ErrorSums::total_error() const {
  return measured_ns > 0 ? std::optional(simulated_ns / measured_ns - 1) : std::nullopt;
}

std::optional<double> ErrorSums::per_op_error() const {
  return measured_ns > 0 ? std::optional(absolute_ns / measured_ns) : std::nullopt;
}

Accuracy accuracy(const Comparison& comparison) {
  Accuracy result;
  std::map<std::string, ErrorSums> kinds;
  for (const ComparedRow& row : comparison.rows) {
    if (row.scored()) {
      result.scored.add(row);
      kinds[row.name].add(row);
    }
    if (row.scored() || (row.status == RowStatus::NotModelled && row.measured.kernel_ns && !row.absurd))
      result.with_unmodelled.add(row);
  }
  for (const auto& [name, sums] : kinds) result.by_kind.push_back({name, sums});
  std::ranges::sort(result.by_kind, {},
                    [](const KindErrors& kind) { return std::pair(-kind.sums.measured_ns, kind.name); });
  return result;
}

}  // namespace tensim::analysis
