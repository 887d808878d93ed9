// A folder of entries that only save time. One that is damaged or cannot be written is as good as absent.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/units.h"

namespace tensim::runtime {

// 32 hexadecimal digits.
std::string hash_of(std::string_view bytes);

class CacheFolder {
 public:
  // Keeps nothing.
  CacheFolder() = default;
  // The entries are `kind`s/KEY.`kind` within `root`. Past `limit`, the oldest go. An empty root keeps nothing.
  CacheFolder(const std::filesystem::path& root, const std::string& kind, Bytes limit);

  // $TENSIM_CACHE, or nothing if that is "off". By default, tensim in the user's cache folder.
  static std::filesystem::path root_of_user();

  [[nodiscard]] bool keeps() const { return !folder_.empty(); }
  // A key is a hash.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& bytes) const;

 private:
  void trim() const;

  std::filesystem::path folder_;
  std::string extension_;
  Bytes limit_;
};

}  // namespace tensim::runtime
