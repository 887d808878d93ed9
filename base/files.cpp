#include "base/files.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/error.h"

namespace tensim {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_file(const fs::path& path, const char* mode) { return {std::fopen(path.c_str(), mode), std::fclose}; }

// Beside the target, because a rename is atomic only within one file system.
fs::path scratch_for(const fs::path& target) { return target.parent_path() / fmt::format(".tensim-{}.part", getpid()); }

[[noreturn]] void refuse(const fs::path& path, int cause) {
  throw Error("cannot write {}: {}", path.string(), std::strerror(cause));
}

}  // namespace

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  const fs::file_status status = fs::status(path_, error);
  if (fs::is_directory(status) || !path_.has_filename()) refuse(path_, EISDIR);
  if (fs::exists(status) && access(path_.c_str(), W_OK) != 0) refuse(path_, errno);
  is_stream_ = fs::is_other(status);
  if (is_stream_) return;

  target_ = fs::weakly_canonical(path_, error);
  if (error) refuse(path_, error.value());
  if (!open_file(scratch_for(target_), "wb")) refuse(path_, errno);
  fs::remove(scratch_for(target_), error);
}

void OutputFile::write(std::string_view contents) const {
  if (path_.empty()) {
    if (std::fwrite(contents.data(), 1, contents.size(), stdout) != contents.size() || std::fflush(stdout) != 0)
      refuse("standard output", errno);
    return;
  }
  const fs::path first = is_stream_ ? path_ : scratch_for(target_);
  const File file = open_file(first, "wb");
  const bool written = file && std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
                       std::fflush(file.get()) == 0;
  if (written && is_stream_) return;
  if (written && fsync(fileno(file.get())) == 0 && std::rename(first.c_str(), target_.c_str()) == 0) return;

  const int cause = errno;
  if (!is_stream_) std::remove(first.c_str());
  refuse(path_, cause);
}

MemoryFile::MemoryFile() : descriptor_(memfd_create("tensim", 0)) {
  if (descriptor_ < 0) throw Error("cannot make a file in memory: {}", std::strerror(errno));
}

MemoryFile::~MemoryFile() { close(descriptor_); }

}  // namespace tensim
