#include "runtime/profile/profile_file.h"

#include "base/files.h"
#include "base/json_fields.h"
#include "runtime/profile/profile_json.h"
#include "runtime/profile/saved_checks.h"

namespace tensim::runtime {
namespace {

using nlohmann::json;

constexpr const char* kFormat = "tensim-profile";
constexpr int kOldestVersion = 2;
constexpr Bytes kLargestFile(int64_t{1} << 29);
constexpr int kDeepestNesting = 32;

json parse(const std::string& text, const std::string& file) {
  try {
    return parse_json(text, file, {.deepest = kDeepestNesting});
  } catch (const Error& error) {
    throw Error("{}. It is damaged or is not a tensim profile", error.what());
  }
}

// Visits every object that `path` leads to, through lists too. What is not there is left for the decoder to name.
void for_each_at(json& value, std::span<const char* const> path, const std::function<void(json&)>& visit) {
  if (value.is_array()) {
    for (json& item : value) for_each_at(item, path, visit);
  } else if (value.is_object() && path.empty()) {
    visit(value);
  } else if (value.is_object() && value.contains(path[0])) {
    for_each_at(value[path[0]], path.subspan(1), visit);
  }
}

void upgrade_version_2(json& document) {
  for_each_at(document, std::array{"ops"}, [](json& op) { op["approximation"] = nullptr; });
  for_each_at(document, std::array{"options"}, [](json& options) {
    options.update({{"ttnn_fidelity", false}, {"kv_dtype", nullptr}, {"expert_skew", 1}});
  });
  document.update({{"dram_weights", 0}, {"dram_state", 0}, {"notes", json::array()}});
  for_each_at(document, std::array{"simulations", "stats"}, [](json& stats) { stats["idle_cores"] = 0; });
  for_each_at(document, std::array{"simulations", "spec"}, upgrade_op_of_version_2);
  for_each_at(document, std::array{"options", "overrides", "kernel"}, upgrade_op_of_version_2);
  const auto add_labels = [](json& source) { source["labels"] = json::array(); };
  for_each_at(document, std::array{"ops", "source"}, add_labels);
  for_each_at(document, std::array{"host_ops", "source"}, add_labels);
  for_each_at(document, std::array{"first_iteration", "host_ops", "source"}, add_labels);
  // Only a script's ops stand for themselves.
  document["author"] = encode(compiler::PlanAuthor::Tensim);
  for_each_at(document, std::array{"ops"}, [&](json& op) {
    const json::json_pointer origin("/source/origins/0");
    if (op.contains(origin) && op[origin] == op["id"]) document["author"] = encode(compiler::PlanAuthor::Script);
  });
  // Level 0 made no fusion then.
  if (const json::json_pointer level("/options/level"); document.contains(level) && document[level] == 0)
    document["options"]["disabled_fusions"] = json::array({"all"});
}

}  // namespace

std::string serialize(const Profile& profile) {
  json document = encode(profile);
  document["format"] = kFormat;
  document["version"] = kProfileVersion;
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

Profile load_profile(const std::filesystem::path& path) {
  json document = parse(read_file(path, kLargestFile), path.string());
  if (!document.contains("format") || document["format"] != kFormat) {
    throw Error("{} is not a tensim profile. `tensim run MODEL --profile FILE` writes one", path.string());
  }
  Profile profile;
  try {
    int version = 0;
    decode_member(document, "version", version);
    if (version < kOldestVersion || version > kProfileVersion) {
      throw Error("{} is a profile of version {}, and this tensim reads versions {} to {}. {}", path.string(), version,
                  kOldestVersion, kProfileVersion, version > kProfileVersion ? "Update tensim" : "Run the model again");
    }
    if (version < 3) upgrade_version_2(document);
    decode(document, profile);
    check_saved(profile);
  } catch (const JsonMismatch& mismatch) {
    throw Error("{} is damaged: {} {}", path.string(), mismatch.place, mismatch.what());
  }
  return profile;
}

std::string serialize(const kernels::DeviceOp& op) {
  json document = encode(op);
  document["version"] = kProfileVersion;
  return document.dump(-1, ' ', false, json::error_handler_t::replace);
}

kernels::DeviceOp parse_spec(const std::string& text, const std::string& origin) {
  json document = parse(text, origin);
  kernels::DeviceOp op;
  try {
    int version = 0;
    decode_member(document, "version", version);
    if (version < kOldestVersion || version > kProfileVersion)
      throw Error("{} is of version {}, and this tensim reads versions {} to {}", origin, version, kOldestVersion,
                  kProfileVersion);
    if (version < 3) upgrade_op_of_version_2(document);
    decode(document, op);
    check_saved(op, "");
  } catch (const JsonMismatch& mismatch) {
    throw Error("{} is damaged: {} {}", origin, mismatch.place, mismatch.what());
  }
  return op;
}

}  // namespace tensim::runtime
