#include "runtime/profile/error_range.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace tensim::runtime {
namespace {

const nlohmann::json& errors_file() {
  static const nlohmann::json kFile = nlohmann::json::parse(built_in_errors());
  return kFile;
}

double number(const char* section, const char* key) { return errors_file().at(section).at(key); }

// calibration/ranges.py scores the same rule.
double factor_of(const Simulation& simulation, const std::string& architecture, bool approximate) {
  const nlohmann::json& kernels = errors_file().at("kernels");
  const auto kernel = kernels.find(simulation.name);
  if (kernel == kernels.end()) return number("least_factors", "unknown");
  const bool measured_here = kernel->contains(architecture);
  const double own = (measured_here ? kernel->at(architecture) : kernel->front()).at("factor");
  if (approximate) return std::max(own, number("least_factors", "approximate"));
  return measured_here && simulation.checked_against_silicon ? own
                                                             : std::max(own, number("least_factors", "unchecked"));
}

}  // namespace

Estimate& Estimate::operator+=(const Estimate& other) {
  ns += other.ns;
  for (const auto& [cause, error] : other.errors) errors[cause] += error;
  return *this;
}

Estimate Estimate::scaled(double factor) const {
  Estimate result{ns * factor, errors};
  for (auto& [cause, error] : result.errors) error *= factor;
  return result;
}

TimeRange Estimate::range() const {
  if (ns <= 0) return {};
  double squares = 0;
  for (const auto& [cause, error] : errors) squares += error * error;
  const double factor = std::exp(std::sqrt(squares) / ns);
  return {ns / factor, ns * factor};
}

// Ops of one name that take exactly the same time are taken to be the same op.
Estimate op_estimate(const Profile& profile, const ProfiledOp& op) {
  const Simulation& simulation = profile.simulation_of(op);
  const std::string& chip = profile.board.architecture;
  const double error = simulation.kernel_ns * std::log(factor_of(simulation, chip, op.approximation.has_value()));
  const double of_chip = number("variance_shares", "chip");
  const double of_kernel = number("variance_shares", "kernel");
  return {simulation.kernel_ns,
          {{chip, error * std::sqrt(of_chip)},
           {fmt::format("{} {}", chip, simulation.name), error * std::sqrt(of_kernel)},
           {fmt::format("{} {} {}", chip, simulation.name, simulation.kernel_ns),
            error * std::sqrt(1 - of_chip - of_kernel)}}};
}

Estimate kernel_estimate(const Profile& profile) {
  std::map<std::pair<size_t, bool>, std::pair<const ProfiledOp*, double>> launches;
  for (const ProfiledOp& op : profile.ops)
    ++launches.try_emplace({op.simulation, op.approximation.has_value()}, &op, 0).first->second.second;
  Estimate sum;
  for (const auto& [key, alike] : launches) sum += op_estimate(profile, *alike.first).scaled(alike.second);
  sum.ns = profile.kernel_ns;
  return sum;
}

Estimate total_estimate(const Profile& profile) {
  Estimate total = kernel_estimate(profile);
  const char* const gaps = profile.traced ? "traced" : "untraced";
  total.errors[gaps] = (profile.total_ns - profile.kernel_ns) * std::log(number("gap_factors", gaps));
  total.ns = profile.total_ns;
  return total;
}

bool too_close(const Estimate& first, const Estimate& second) {
  if (first.ns <= 0 || second.ns <= 0) return first.ns == second.ns;
  Estimate ratio = first.scaled(1 / first.ns);
  ratio += second.scaled(-1 / second.ns);
  ratio.ns = 1;
  return std::max(first.ns, second.ns) <= std::min(first.ns, second.ns) * ratio.range().high_ns;
}

}  // namespace tensim::runtime
