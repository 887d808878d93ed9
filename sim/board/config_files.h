// Finds board and chip files, built in or on disk, and merges each over the one that it extends.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string_view>

namespace tensim::sim {

struct BuiltInConfig {
  std::string_view name;
  bool is_board;  // Otherwise a chip, which boards extend.
  std::string_view text;
};

// The files of configs/, compiled in.
std::span<const BuiltInConfig> built_in_configs();

// The merged file, with each {"value": ..., "source": ...} reduced to its value.
nlohmann::json read_config(std::string_view name_or_path);

// Gives the optional keys that a file leaves out the values of the built-in chip of its architecture.
void add_architecture_defaults(nlohmann::json& config);

}  // namespace tensim::sim
