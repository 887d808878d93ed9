#include "runtime/simulate/timing_cache.h"

#include <boost/pfr/core.hpp>
#include <cstring>

#include "base/error.h"
#include "kernels/core/ops.h"
#include "runtime/profile/profile_file.h"

namespace tensim::runtime {
namespace {

constexpr Bytes kLargestEntry(1 << 24);

// Calls `move` with the bytes of each field. A list's size comes before its items.
template <typename Move>
void move_fields(sim::RunStats& stats, Move move) {
  boost::pfr::for_each_field(stats, [&]<typename Field>(Field& field) {
    if constexpr (std::is_trivially_copyable_v<Field>) {
      move(&field, sizeof field);
    } else {
      static_assert(std::is_trivially_copyable_v<typename Field::value_type>);
      size_t size = field.size();
      move(&size, sizeof size);
      if (size > kLargestEntry.count / sizeof field[0]) throw Error("a simulation's result is damaged");
      field.resize(size);
      if (size > 0) move(field.data(), size * sizeof field[0]);
    }
  });
}

}  // namespace

std::string packed(const sim::RunStats& stats) {
  std::string bytes;
  sim::RunStats copy = stats;
  move_fields(copy, [&](const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); });
  return bytes;
}

sim::RunStats unpacked(std::string_view bytes) {
  sim::RunStats stats;
  move_fields(stats, [&](void* data, size_t size) {
    if (size > bytes.size()) throw Error("a simulation's result is cut short");
    std::memcpy(data, bytes.data(), size);
    bytes.remove_prefix(size);
  });
  return stats;
}

TimingCache::TimingCache(const std::filesystem::path& folder, const sim::Board& board, Bytes limit)
    : folder_(folder, "timing", limit),
      board_(hash_of(fmt::format("{} {}x{} {}", simulator_version(), board.grid.x, board.grid.y, board.config))) {}

TimingCache TimingCache::of_user(const sim::Board& board) { return {CacheFolder::root_of_user(), board}; }

std::string TimingCache::key_of(const kernels::DeviceOp& op, bool exact) const {
  return hash_of(board_ + (exact ? "exact" : "") + serialize(timing_key(op)));
}

std::optional<sim::RunStats> TimingCache::find(const kernels::DeviceOp& op, bool exact) const {
  const std::optional<std::string> bytes = folder_.keeps() ? folder_.find(key_of(op, exact)) : std::nullopt;
  try {
    return bytes ? std::optional(unpacked(*bytes)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void TimingCache::keep(const kernels::DeviceOp& op, const sim::RunStats& stats, bool exact) const {
  if (folder_.keeps()) folder_.keep(key_of(op, exact), packed(stats));
}

}  // namespace tensim::runtime
