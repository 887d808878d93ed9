#include "base/read_file.h"

#include <array>
#include <cstring>
#include <memory>
#include <utility>

#include "base/error.h"

namespace tensim {

std::string read_file(const std::filesystem::path& path, Bytes limit) {
  const auto too_large = [&] { return Error("{} is larger than the limit of {}", path.string(), to_string(limit)); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  if (std::filesystem::is_regular_file(path) && std::cmp_greater(std::filesystem::file_size(path), limit.count))
    throw too_large();

  std::string contents;
  std::array<char, 1 << 16> block{};
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    contents.append(block.data(), count);
    if (std::ssize(contents) > limit.count) throw too_large();
  }
  if (std::ferror(file.get())) throw Error("cannot read {}: {}", path.string(), std::strerror(errno));
  return contents;
}

}  // namespace tensim
