#include "runtime/profile_file.h"

#include "runtime/files.h"
#include "runtime/run_stats_json.h"

namespace tensim::compiler {
BOOST_DESCRIBE_STRUCT(Source, (), (name, location, origins))
BOOST_DESCRIBE_STRUCT(HostOp, (), (ttnn_op, source))
BOOST_DESCRIBE_STRUCT(Override, (),
                      (match, memory, sharding, grid, variant, config, dtype, weight_dtype, fidelity, fp32_dest_acc))
BOOST_DESCRIBE_STRUCT(CompileOptions, (),
                      (const_eval, weight_dtype, fidelity, fp32_dest_acc, level, dtype, disabled_fusions, overrides))
}  // namespace tensim::compiler

namespace tensim::runtime {

BOOST_DESCRIBE_STRUCT(BoardSummary, (), (name, architecture, grid, clock_mhz, dram_size))
BOOST_DESCRIBE_STRUCT(Simulation, (), (spec, name, detail, checked_against_silicon, kernel_ns, stats))
BOOST_DESCRIBE_STRUCT(ProfiledOp, (), (simulation, ttnn_op, source, start_ns, gap_ns, bound))
BOOST_DESCRIBE_STRUCT(HostTransfer, (), (size, ns))
BOOST_DESCRIBE_STRUCT(FirstIteration, (), (upload, const_eval_ns, device_ops, host_ops))
BOOST_DESCRIBE_STRUCT(Profile, (),
                      (model, board, options, traced, total_ns, kernel_ns, inputs, outputs, batch, ops_evaluated_once,
                       dram_peak, planned_l1_peak, pcc, first_iteration, simulations, ops, host_ops))

namespace {

using nlohmann::json;

constexpr const char* kFormat = "tensim-profile";
constexpr Bytes kLargestFile(int64_t{1} << 29);
constexpr int kDeepestNesting = 32;

json parse(const std::filesystem::path& path) {
  const auto limit_nesting = [&](int depth, json::parse_event_t, json&) {
    if (depth > kDeepestNesting)
      throw Error("{} nests deeper than {} levels, so it is no profile", path.string(), kDeepestNesting);
    return true;
  };
  try {
    return json::parse(read_file(path, kLargestFile), limit_nesting);
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw Error("{} is damaged or is not a tensim profile: {:.200}", path.string(), cause.substr(cause.find(' ') + 1));
  }
}

// Adds to every object that `path` leads to, through lists too. What is not there is left for the decoder to name.
void add_members(json& value, std::span<const std::string> path, const json& members) {
  if (value.is_array()) {
    for (json& item : value) add_members(item, path, members);
  } else if (value.is_object() && path.empty()) {
    value.update(members);
  } else if (value.is_object() && value.contains(path[0])) {
    add_members(value[path[0]], path.subspan(1), members);
  }
}

void upgrade_version_1(json& document) {
  const auto add = [&](const std::vector<std::string>& path, const json& members) {
    add_members(document, path, members);
  };
  add({}, {{"first_iteration", nullptr}, {"planned_l1_peak", 0}, {"pcc", nullptr}});
  add({"options"},
      {{"level", 0}, {"dtype", nullptr}, {"disabled_fusions", json::array()}, {"overrides", json::array()}});
  for (const char* ops : {"ops", "host_ops"}) add({ops, "source"}, {{"origins", json::array()}});
  add({"simulations", "spec", "params", "Conv2d"}, {{"tuning", nullptr}});
}

}  // namespace

std::string serialize(const Profile& profile) {
  json document = encode(profile);
  document["format"] = kFormat;
  document["version"] = kProfileVersion;
  return document.dump(-1, ' ', false, json::error_handler_t::replace) + '\n';
}

Profile load_profile(const std::filesystem::path& path) {
  json document = parse(path);
  if (!document.contains("format") || document["format"] != kFormat) {
    throw Error("{} is not a tensim profile. `tensim run MODEL --profile FILE` writes one", path.string());
  }
  Profile profile;
  try {
    int version = 0;
    decode_member(document, "version", version);
    if (version < 1 || version > kProfileVersion) {
      throw Error("{} is a profile of version {}, and this tensim reads versions 1 to {}. {}", path.string(), version,
                  kProfileVersion, version > kProfileVersion ? "Update tensim" : "Run the model again");
    }
    if (version < 2) upgrade_version_1(document);
    decode(document, profile);
  } catch (const JsonMismatch& mismatch) {
    throw Error("{} is damaged: {} {}", path.string(), mismatch.place, mismatch.what());
  }
  for (size_t index = 0; index < profile.ops.size(); ++index) {
    if (profile.ops[index].simulation >= profile.simulations.size()) {
      throw Error("{} is damaged: /ops/{}/simulation is past the end of /simulations", path.string(), index);
    }
  }
  return profile;
}

}  // namespace tensim::runtime
