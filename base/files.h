// Writing a file so that it is never seen half written, and files in memory.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/read_file.h"

namespace tensim {

class OutputFile {
 public:
  // Throws an Error if `path` cannot be written, so that nobody waits for a result that will be lost.
  explicit OutputFile(std::filesystem::path path);
  static OutputFile standard_output() { return {}; }

  // Replaces the file in one step. If this throws, what was there before is untouched.
  void write(std::string_view contents) const;

 private:
  OutputFile() = default;

  std::filesystem::path path_;    // As the user gave it. Empty for standard output.
  std::filesystem::path target_;  // With links followed, so that a link is not replaced.
  bool is_stream_ = false;        // A pipe or a device, which is written in place.
};

// A file in memory that a child process inherits. However the run ends, nothing is left on the disk.
class MemoryFile {
 public:
  MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace tensim
