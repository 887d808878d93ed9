#include "kernels/custom/steps.h"

#include <zlib.h>

#include <boost/algorithm/hex.hpp>
#include <charconv>
#include <unordered_map>

#include "base/error.h"

namespace tensim::kernels {

std::string pack_steps(std::vector<KernelStep> steps) {
  std::unordered_map<int32_t, int32_t> last;
  for (KernelStep& step : steps) step.page -= std::exchange(last[step.call], step.page);
  const uLong size = steps.size() * sizeof(KernelStep);
  std::vector<Bytef> packed(compressBound(size));
  uLongf packed_size = packed.size();
  compress2(packed.data(), &packed_size, reinterpret_cast<const Bytef*>(steps.data()), size, Z_DEFAULT_COMPRESSION);
  std::string text = fmt::format("{}:", steps.size());
  boost::algorithm::hex(packed.data(), packed.data() + packed_size, std::back_inserter(text));
  return text;
}

std::vector<KernelStep> unpack_steps(const std::string& text, int64_t most) {
  int64_t count = -1;
  const char* const end = text.data() + text.size();
  const char* const colon = std::from_chars(text.data(), end, count).ptr;
  if (count < 0 || count > most || colon == end || (end - colon) % 2 == 0 ||
      !std::all_of(colon + 1, end, [](unsigned char digit) { return std::isxdigit(digit) != 0; }))
    throw Error("a thread's steps are damaged, or the op has more than {}", fmt::group_digits(kMostKernelSteps));
  std::vector<Bytef> packed;
  boost::algorithm::unhex(colon + 1, end, std::back_inserter(packed));
  std::vector<KernelStep> steps(count);
  uLongf size = count * sizeof(KernelStep);
  if (count > 0 && (uncompress(reinterpret_cast<Bytef*>(steps.data()), &size, packed.data(), packed.size()) != Z_OK ||
                    size != count * sizeof(KernelStep)))
    throw Error("a thread's steps are damaged");
  std::unordered_map<int32_t, uint32_t> last;
  for (KernelStep& step : steps) step.page = static_cast<int32_t>(last[step.call] += step.page);
  return steps;
}

}  // namespace tensim::kernels
