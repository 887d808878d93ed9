#include "sim/board/config_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include <map>
#include <mutex>

#include "base/json_fields.h"
#include "base/read_file.h"
#include "sim/board/board.h"

namespace tensim::sim {
namespace {

using nlohmann::json;
namespace fs = std::filesystem;

constexpr int kFormatVersion = 1;
constexpr Bytes kLargestFile(1 << 20);
constexpr int kDeepestNesting = 16;
constexpr int kLongestChain = 8;

// A file that does not give one of these gets it from its architecture.
struct OptionalKey {
  const char* section;
  const char* name;
};
constexpr std::array kOptionalKeys = {
    OptionalKey{"noc", "flag_can_overtake"},   OptionalKey{"noc", "multicast_release_share"},
    OptionalKey{"noc", "linked_ack_share"},    OptionalKey{"dram", "rows_through_scratch"},
    OptionalKey{"compute", "hifi4_erratum"},   OptionalKey{"dispatch", "core_choices"},
    OptionalKey{"launch", "late_start_cycles"}};

bool has_section(const json& config, OptionalKey key) {
  return config.contains(key.section) && config[key.section].is_object();
}

void drop_sources(json& node) {
  if (node.is_object() && node.contains("value") && node.size() == 1 + node.count("source")) {
    node = json(node["value"]);
  }
  if (!node.is_structured()) return;
  for (json& child : node) drop_sources(child);
}

json read_chain(std::string_view name_or_path, const fs::path& folder, int depth) {
  const auto configs = built_in_configs();
  const auto built_in = std::ranges::find_if(configs, [&](const BuiltInConfig& config) {
    return config.name == name_or_path && (config.is_board || depth > 0);
  });
  const fs::path path = folder / name_or_path;
  std::error_code ignored;
  if (built_in == configs.end() && !path.has_extension() && !fs::exists(path, ignored)) {
    throw Error("unknown board '{}'{} Boards: {}; or give the path of a JSON file.", name_or_path,
                suggestion(name_or_path, board_names()).empty() ? "." : suggestion(name_or_path, board_names()),
                fmt::join(board_names(), ", "));
  }
  const std::string file = built_in != configs.end() ? std::string(name_or_path) : path.string();
  json config = parse_json(built_in != configs.end() ? std::string(built_in->text) : read_file(path, kLargestFile),
                           file, {.deepest = kDeepestNesting, .allow_comments = true});
  if (!config.is_object()) throw Error("{}: a board file is a JSON object", file);
  drop_sources(config);

  JsonFields fields(config, file);
  if (fields.has("version") && fields.integer("version", 0, 1'000'000) != kFormatVersion) {
    fields.fail("version", "this tensim reads version {}", kFormatVersion);
  }
  if (!fields.has("name")) config["name"] = path.stem().string();
  config.erase("version");
  if (!fields.has("extends")) return config;

  if (depth == kLongestChain) fields.fail("extends", "more than {} files extend each other", kLongestChain);
  const std::string parent = fields.text("extends");
  json merged;
  try {
    merged = read_chain(parent, path.parent_path(), depth + 1);
  } catch (const Error& error) {
    if (depth > 0) throw;
    fields.fail("extends", "{}", error.what());
  }
  config.erase("extends");
  if (!config.contains("description")) config["description"] = "Based on " + parent;
  if (config.contains("architecture") && config["architecture"] != merged["architecture"]) {
    for (const OptionalKey key : kOptionalKeys) {
      if (has_section(merged, key)) merged[key.section].erase(key.name);
    }
  }
  merged.merge_patch(config);
  return merged;
}

// Null if there is none.
json chip_of(const json& architecture) {
  for (const BuiltInConfig& config : built_in_configs()) {
    if (config.is_board) continue;
    json chip = read_chain(config.name, {}, 1);
    if (chip["architecture"] == architecture) return chip;
  }
  return nullptr;
}

}  // namespace

void add_architecture_defaults(json& config) {
  if (!config.contains("architecture")) return;
  const json chip = chip_of(config["architecture"]);
  if (chip.is_null()) return;
  for (const OptionalKey key : kOptionalKeys) {
    if (has_section(config, key)) config[key.section].emplace(key.name, chip.at(key.section).at(key.name));
  }
  // Files of earlier releases list fewer functions' forms for a 32-bit Dst.
  for (const auto& [function, cycles] : chip.at("sfpu_cycles").items()) {
    if (function.ends_with("_fp32") && has_section(config, {"sfpu_cycles", ""}))
      config["sfpu_cycles"].emplace(function, cycles);
  }
  // Each new kernel may bring steps of its own.
  if (!has_section(config, {"step_cycles", ""})) return;
  for (const auto& [step, cycles] : chip.at("step_cycles").items()) config["step_cycles"].emplace(step, cycles);
}

// A command asks for its board several times, and a chip's file takes milliseconds to parse.
json read_config(std::string_view name_or_path) {
  static std::mutex mutex;
  static std::map<std::string, json, std::less<>> built_in;
  if (std::ranges::count(board_names(), name_or_path) == 0) return read_chain(name_or_path, {}, 0);
  const std::scoped_lock lock(mutex);
  if (!built_in.contains(name_or_path)) built_in.emplace(name_or_path, read_chain(name_or_path, {}, 0));
  return built_in.find(name_or_path)->second;
}

std::vector<std::string> board_names() {
  std::vector<std::string> names;
  for (const BuiltInConfig& config : built_in_configs()) {
    if (config.is_board) names.emplace_back(config.name);
  }
  return names;
}

}  // namespace tensim::sim
