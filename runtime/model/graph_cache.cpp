#include "runtime/model/graph_cache.h"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <chrono>
#include <mutex>

#include "base/python.h"

namespace tensim::runtime {
namespace {

constexpr int kGraphCacheVersion = 1;
constexpr Bytes kGraphCacheLimit(int64_t{1} << 29);
constexpr size_t kLargestKeptText = size_t{1} << 26;
// Graphs of one model differ in what they assume, such as whether the context is longer than a window.
constexpr int kOpenSlots = 16;

struct EntriesInMemory {
  std::mutex mutex;
  std::map<std::string, nlohmann::json> by_key;
};

EntriesInMemory& entries_in_memory() {
  static EntriesInMemory entries;
  return entries;
}

// As in convert.py. No write to a file leaves its change time as it was.
nlohmann::json stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  return {status.st_size, status.st_ino, status.st_ctim.tv_sec * std::nano::den + status.st_ctim.tv_nsec};
}

int64_t seconds_now() { return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); }

}  // namespace

GraphCache::GraphCache(const ModelRequest& request)
    : folder_(CacheFolder::root_of_user(), "graph", kGraphCacheLimit), decode_(request.decode) {
  // A name may be a file's or a folder's here, and a repository's elsewhere.
  std::error_code absent;
  const std::string local = request.name.starts_with("hf:") ? request.name.substr(3) : request.name;
  std::vector<std::string> parts = {std::to_string(kGraphCacheVersion), request.name,
                                    std::filesystem::canonical(local, absent), python_program()};
  for (const char* name : {"HOME", "PATH", "PYTHONPATH", "PYTHONHOME", "HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT"})
    parts.emplace_back(std::getenv(name) != nullptr ? std::getenv(name) : "");
  parts.insert(parts.end(), request.dims.begin(), request.dims.end());
  request_ = fmt::format("{}", fmt::join(parts, std::string_view("\0", 1)));
  if (request.batch) sizes_["batch"] = *request.batch;
  if (request.sequence) sizes_["seq"] = *request.sequence;
}

std::string GraphCache::key_of(bool decode, const std::string& slot) const {
  return hash_of(fmt::format("{} {} {}", decode, slot, request_));
}

std::optional<nlohmann::json> GraphCache::fresh_entry(const std::string& key) const {
  const std::scoped_lock lock(entries_in_memory().mutex);
  nlohmann::json entry;
  if (const auto found = entries_in_memory().by_key.find(key); found != entries_in_memory().by_key.end()) {
    entry = found->second;
  } else if (const std::optional<std::string> bytes = folder_.find(key)) {
    entry = nlohmann::json::from_cbor(*bytes, /*strict=*/true, /*allow_exceptions=*/false);
  }
  if (!entry.is_object() || entry.value("version", 0) != kGraphCacheVersion) return std::nullopt;
  if (entry.contains("expires") && entry["expires"] <= seconds_now()) return std::nullopt;
  for (const auto& [path, stamp] : entry.at("files").items()) {
    if (stamp_of(path) != stamp) return std::nullopt;
  }
  return entry;
}

void GraphCache::keep_entry(const std::string& key, const nlohmann::json& entry) const {
  std::string bytes;
  nlohmann::json::to_cbor(entry, bytes);
  folder_.keep(key, bytes);
  const std::scoped_lock lock(entries_in_memory().mutex);
  if (entry.contains("sizes")) entries_in_memory().by_key[key] = entry;
}

std::optional<std::string> GraphCache::find() const {
  for (int slot = 0; slot < kOpenSlots; ++slot) {
    const std::optional<nlohmann::json> entry = fresh_entry(key_of(decode_, std::to_string(slot)));
    if (!entry) break;
    if (std::optional<std::string> text = with_sizes(*entry, sizes_)) return text;
  }
  const std::optional<nlohmann::json> fixed = fresh_entry(key_of(decode_, fmt::format("{}", sizes_)));
  return fixed ? std::optional(fixed->at("text").get<std::string>()) : std::nullopt;
}

std::optional<std::string> GraphCache::keep(std::string_view answer, std::string text) const {
  const nlohmann::json said = nlohmann::json::parse(answer);
  nlohmann::json common = {{"version", kGraphCacheVersion}, {"files", said.at("files")}};
  if (!said.at("seconds").is_null()) common["expires"] = seconds_now() + said["seconds"].get<int64_t>();
  for (nlohmann::json graph : said.at("open_graphs")) {
    graph.update(common);
    const auto key_at = [&](int slot) { return key_of(graph.at("decode"), std::to_string(slot)); };
    const auto holds_another = [&](int slot) {
      const std::optional<nlohmann::json> held = fresh_entry(key_at(slot));
      return held && held->at("assumptions") != graph.at("assumptions");
    };
    int slot = 0;
    while (slot + 1 < kOpenSlots && holds_another(slot)) ++slot;
    keep_entry(key_at(slot), graph);
  }
  if (text.empty()) return with_sizes(said.at("open_graphs").at(0), sizes_);
  if (text.size() > kLargestKeptText) return text;
  common["text"] = text;
  keep_entry(key_of(decode_, fmt::format("{}", sizes_)), common);
  return text;
}

}  // namespace tensim::runtime
