#include "runtime/simulate/cache_folder.h"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "base/read_file.h"

namespace tensim::runtime {

namespace fs = std::filesystem;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CacheFolder::CacheFolder(const fs::path& root, const std::string& kind, Bytes limit)
    : folder_(root.empty() ? root : root / (kind + 's')), extension_('.' + kind), limit_(limit) {}

fs::path CacheFolder::root_of_user() {
  const auto variable = [](const char* name) {
    return fs::path(std::getenv(name) != nullptr ? std::getenv(name) : "");
  };
  const fs::path named = variable("TENSIM_CACHE");
  if (!named.empty()) return named == "off" ? fs::path() : named;
  if (variable("XDG_CACHE_HOME").is_absolute()) return variable("XDG_CACHE_HOME") / "tensim";
  return variable("HOME").is_absolute() ? variable("HOME") / ".cache/tensim" : fs::path();
}

std::optional<std::string> CacheFolder::find(const std::string& key) const {
  constexpr size_t kHashLength = 32;
  constexpr Bytes kLargestEntry(1 << 27);
  const fs::path path = folder_ / (key + extension_);
  if (std::error_code absent; !keeps() || !fs::is_regular_file(path, absent)) return std::nullopt;
  try {
    const std::string entry = read_file(path, kLargestEntry);
    std::string bytes = entry.substr(std::min(kHashLength, entry.size()));
    return entry.starts_with(hash_of(key + bytes)) ? std::optional(std::move(bytes)) : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// A reader that meets a half-written entry fails its checksum, so nothing is locked.
void CacheFolder::keep(const std::string& key, const std::string& bytes) const {
  if (!keeps()) return;
  const fs::path path = folder_ / (key + extension_);
  std::error_code ignored;
  fs::create_directories(folder_, ignored);
  fs::remove(path, ignored);
  std::ofstream(path, std::ios::binary) << hash_of(key + bytes) << bytes;
  // Once for each sixteenth of the limit that is written, on average.
  if (XXH3_64bits(key.data(), key.size()) % limit_.count < 16 * bytes.size()) trim();
}

void CacheFolder::trim() const {
  std::vector<std::tuple<fs::file_time_type, Bytes, fs::path>> entries;
  std::error_code problem;
  for (fs::directory_iterator entry(folder_, problem); entry != fs::directory_iterator(); entry.increment(problem)) {
    const Bytes size(static_cast<int64_t>(entry->file_size(problem)));
    if (!problem && entry->path().extension() == extension_)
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
