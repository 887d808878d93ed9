// What a thread does, in order, as text that is short where it loops.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tensim::kernels {

// In one op, over all of its threads.
inline constexpr int64_t kMostKernelSteps = 10'000'000;

struct KernelStep {
  int32_t call = 0;  // Among the op's calls.
  int32_t page = 0;
};

// Each page is given from that of the same call's last step. That is deflated, and written in hexadecimal.
std::string pack_steps(std::vector<KernelStep> steps);
// Throws an Error if it is damaged, or has more than `most`.
std::vector<KernelStep> unpack_steps(const std::string& text, int64_t most);

}  // namespace tensim::kernels
