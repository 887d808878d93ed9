#include "analysis/plan_advice.h"

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "analysis/diff.h"

namespace tensim::analysis {
namespace {

// TT-XLA exports ttir_NAME_TIME.mlir, and a little later ttnn_NAME_TIME.mlir.
std::optional<std::string> ttir_beside(const std::filesystem::path& plan) {
  const std::string name = boost::replace_all_copy(plan.filename().string(), "ttnn", "ttir");
  if (name == plan.filename()) return std::nullopt;
  const std::filesystem::path folder = plan.parent_path();
  std::error_code unknown;
  if (is_regular_file(folder / name, unknown)) return folder / name;
  const auto untimed = [](const std::string& file) { return file.substr(0, file.rfind('_')); };
  std::string latest;
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, unknown)) {
    const std::string other = entry.path().filename();
    if (other.size() == name.size() && untimed(other) == untimed(name) && other < name)
      latest = std::max(latest, other);
  }
  return latest.empty() ? std::nullopt : std::optional<std::string>(folder / latest);
}

// Places that change alike are one piece of advice.
std::vector<Advice> differences(const runtime::Profile& theirs, const runtime::Profile& ours) {
  struct Places {
    std::string first;
    int64_t count = 0;
    std::array<runtime::Estimate, 2> kernels;
  };
  std::map<std::pair<std::string, std::string>, Places> changes;
  for (const DiffGroup& group : diff(theirs, ours).groups) {
    Places& places = changes[{ops_text(group.sides[0]), ops_text(group.sides[1])}];
    if (places.count++ == 0) places.first = group.source.name;
    for (size_t side = 0; side < 2; ++side) places.kernels.at(side) += group.sides.at(side).kernels;
  }
  std::vector<Advice> all;
  for (const auto& [ops, places] : changes) {
    const std::string where =
        places.count == 1 ? places.first : fmt::format("{} and {} more", places.first, places.count - 1);
    const std::string detail = ops.first == ops.second
                                   ? fmt::format("the same ops with another config or format: {}", ops.first)
                                   : fmt::format("TT-Forge: {}\ntensim: {}", ops.first, ops.second);
    const auto& [before, after] = places.kernels;
    all.push_back({"plan", where, before.ns - after.ns, true, too_close(before, after), detail});
  }
  return all;
}

}  // namespace

Explanation explain_plan(const runtime::Model& plan, const std::optional<std::string>& ttir,
                         runtime::Simulations& simulations, const runtime::RunOptions& options) {
  const std::optional<std::string> source = ttir ? ttir : ttir_beside(plan.name());
  runtime::RunOptions theirs = options;
  if (source) theirs.compile = {};
  Explanation explanation = explain(plan, simulations, theirs);
  if (!source) return explanation;

  runtime::RunOptions ours = options;
  ours.first_iteration = false;
  ours.traced = explanation.profile.traced;
  if (ours.compile.level == 0) ours.compile.level = 2;
  explanation.own_plan = runtime::run(runtime::Model({*source}).compile(simulations, ours), simulations, ours);
  for (const Advice& advice : differences(explanation.profile, *explanation.own_plan))
    explanation.advice.emplace_back(advice).option = fmt::format("-O{} on the TTIR", ours.compile.level);
  rank_advice(explanation.advice, explanation.profile.total_ns);
  return explanation;
}

}  // namespace tensim::analysis
