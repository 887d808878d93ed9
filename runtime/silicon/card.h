// A real card, reached by running a generated program through the ttnn package.
#pragma once

#include <filesystem>

#include "compiler/executable.h"
#include "sim/board/board.h"

namespace tensim::runtime {

class Card {
 public:
  // Throws an Error that says which is missing: ttnn, or a card. Without `folder`, it works in a temporary one.
  explicit Card(const std::optional<std::filesystem::path>& folder = {});
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card();

  struct Job {
    const compiler::Executable& executable;
    const sim::Board& board;
    bool traced = false;
    std::optional<std::span<const kernels::HostArray>> arguments;  // Unset: ones.
    bool profiled = false;
    std::vector<std::string> sources;  // Files that must not be overwritten.
  };
  struct Result {
    std::vector<kernels::HostArray> outputs;
    std::filesystem::path ops_csv;  // If it was profiled. It lasts as long as the folder.
  };
  [[nodiscard]] Result run(const Job& job) const;

 private:
  void check() const;

  std::string python_;
  std::filesystem::path temporary_;
  std::filesystem::path folder_;
};

}  // namespace tensim::runtime
