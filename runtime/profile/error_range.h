// How far a simulated time may be from a card's, by the errors in configs/errors.json.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "runtime/profile/profile.h"

namespace tensim::runtime {

// Four measurements in five should fall inside. The simulated time is its geometric middle.
struct TimeRange {
  double low_ns = 0;
  double high_ns = 0;
};

// A simulated time, with its error split into independent causes. What two times share then adds up in their sum, and
// cancels in their ratio.
struct Estimate {
  double ns = 0;
  std::map<std::string, double> errors;  // By cause: the time that it concerns, times the logarithm of its factor.

  Estimate& operator+=(const Estimate& other);
  [[nodiscard]] Estimate scaled(double factor) const;
  [[nodiscard]] TimeRange range() const;
};

Estimate op_estimate(const Profile& profile, const ProfiledOp& op);
Estimate kernel_estimate(const Profile& profile);  // Of Profile::kernel_ns.
Estimate total_estimate(const Profile& profile);   // Of Profile::total_ns.

// Whether a card could well put the two in the other order.
bool too_close(const Estimate& first, const Estimate& second);

// The text of configs/errors.json, compiled in.
std::string_view built_in_errors();

}  // namespace tensim::runtime
