#include "runtime/simulate/timing_cache.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <boost/pfr/core.hpp>
#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/files.h"
#include "kernels/core/ops.h"
#include "runtime/profile/profile_file.h"

namespace tensim::runtime {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashLength = 32;
constexpr Bytes kLargestEntry(1 << 24);

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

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

TimingCache::TimingCache(const fs::path& folder, const sim::Board& board, Bytes limit)
    : folder_(folder / "timings"),
      board_(hash_of(fmt::format("{} {}x{} {}", simulator_version(), board.grid.x, board.grid.y, board.config))),
      limit_(limit) {}

TimingCache TimingCache::of_user(const sim::Board& board) {
  const auto variable = [](const char* name) {
    return fs::path(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  const fs::path named = variable("TENSIM_CACHE");
  if (!named.empty()) return named == "off" ? TimingCache() : TimingCache(named, board);
  if (variable("XDG_CACHE_HOME").is_absolute()) return {variable("XDG_CACHE_HOME") / "tensim", board};
  return variable("HOME").is_absolute() ? TimingCache(variable("HOME") / ".cache/tensim", board) : TimingCache();
}

std::string TimingCache::key_of(const kernels::DeviceOp& op) const {
  return hash_of(board_ + serialize(timing_key(op)));
}

std::optional<sim::RunStats> TimingCache::find(const kernels::DeviceOp& op) const {
  if (folder_.empty()) return std::nullopt;
  const std::string key = key_of(op);
  const fs::path path = folder_ / (key + ".timing");
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return std::nullopt;
  try {
    const std::string entry = read_file(path, kLargestEntry);
    const std::string bytes = entry.substr(std::min(kHashLength, entry.size()));
    return entry.starts_with(hash_of(key + bytes)) ? std::optional(unpacked(bytes)) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// A reader that meets a half-written entry fails its checksum, so nothing is locked.
void TimingCache::keep(const kernels::DeviceOp& op, const sim::RunStats& stats) const {
  if (folder_.empty()) return;
  const std::string key = key_of(op);
  const std::string bytes = packed(stats);
  const fs::path path = folder_ / (key + ".timing");
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  fs::remove(path, ignored);
  std::ofstream(path, std::ios::binary) << hash_of(key + bytes) << bytes;
  // Once for each sixteenth of the limit that is written, on average.
  if (XXH3_64bits(key.data(), key.size()) % limit_.count < 16 * bytes.size()) trim();
}

void TimingCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, Bytes, fs::path>> entries;
  std::error_code problem;
  for (fs::directory_iterator entry(folder_, problem); entry != fs::directory_iterator(); entry.increment(problem)) {
    const Bytes size(static_cast<int64_t>(entry->file_size(problem)));
    if (!problem && entry->path().extension() == ".timing")
      entries.emplace_back(entry->last_write_time(problem), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  Bytes kept;
  for (const auto& [time, size, path] : entries) {
    kept += size;
    if (kept > limit_) fs::remove(path, problem);
  }
}

}  // namespace tensim::runtime
