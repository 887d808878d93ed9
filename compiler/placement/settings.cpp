#include "compiler/placement/settings.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::Setting;

int64_t unit_of(const Setting& setting) { return setting.name.ends_with("chunk_size") ? kernels::kTileSide : 1; }

int64_t least_of(const Setting& setting) { return setting.name == "full_inner_dim" ? 0 : unit_of(setting); }

// The values that a setting might have, the nearest to `target` first, and of two such the smaller.
std::vector<int64_t> values_near(const Setting& setting, int64_t target) {
  constexpr int64_t kReach = 64;
  const int64_t unit = unit_of(setting);
  std::set<int64_t> all;
  for (int64_t step = -kReach; step <= kReach; ++step) {
    all.insert(std::max(least_of(setting), (target / unit + step) * unit));
    all.insert(least_of(setting) + (step + kReach) * unit);
  }
  std::vector<int64_t> values(all.begin(), all.end());
  std::ranges::sort(values, {}, [&](int64_t value) { return std::pair(std::abs(value - target), value); });
  return values;
}

std::optional<Call> if_legal(const Call& base, std::span<const Setting> settings, const sim::Board& board) {
  Call call = kernels::with_settings(base, settings, board);
  return kernels::broken_rule(call, board) ? std::nullopt : std::optional(std::move(call));
}

}  // namespace

std::vector<Call> neighbours(const Call& call, const sim::Board& board) {
  constexpr int64_t kMostTries = 12;
  std::vector<Call> all;
  for (const Setting& setting : kernels::settings_of(call)) {
    // A subblock follows from its block.
    if (setting.name.starts_with("out_subblock")) continue;
    const int64_t now = setting.value;
    std::vector<int64_t> targets = {now / 2, std::max(2 * now, unit_of(setting))};
    // A little more for each core can divide better, and more slices than fit only add to the halos.
    if (setting.name.starts_with("per_core")) targets = {now - 1, now + 1, 2 * now};
    if (setting.name.ends_with("slices")) targets = {now + 1};
    if (setting.name.ends_with("chunk_size"))
      targets.insert(targets.end(), {now - unit_of(setting), now + unit_of(setting)});
    const int64_t most = setting.name == "buffers" ? 2 : setting.name == "full_inner_dim" ? 1 : 7 * now;
    for (const int64_t target : targets) {
      int64_t tries = 0;
      for (const int64_t value : values_near(setting, target)) {
        if (value == now || value > most || (value < now) != (target < now)) continue;
        std::optional<Call> changed = if_legal(call, std::array{Setting{setting.name, value}}, board);
        if (changed) all.push_back(std::move(*changed));
        if (changed || ++tries == kMostTries) break;
      }
    }
  }
  return all;
}

std::optional<Call> nearest_legal(std::span<const Call> bases, const std::vector<Setting>& wished,
                                  const sim::Board& board) {
  // Past this many, only one setting at a time is changed.
  constexpr int64_t kMostJointTries = 1000;
  if (bases.empty()) return std::nullopt;
  std::vector<std::vector<int64_t>> values;
  values.reserve(wished.size());
  for (const Setting& setting : wished) values.push_back(values_near(setting, setting.value));
  using Ranks = std::vector<size_t>;
  const auto distance = [&](const Ranks& ranks) {
    double sum = 0;
    for (size_t index = 0; index < ranks.size(); ++index) {
      const auto wish = static_cast<double>(wished[index].value);
      sum += std::pow((static_cast<double>(values[index][ranks[index]]) - wish) / std::max(wish, 1.0), 2);
    }
    return sum;
  };
  std::set<std::pair<double, Ranks>> queue = {{0, Ranks(wished.size())}};
  for (int64_t tries = 0; !queue.empty();) {
    const Ranks ranks = queue.extract(queue.begin()).value().second;
    std::vector<Setting> settings = wished;
    for (size_t index = 0; index < ranks.size(); ++index) {
      settings[index].value = values[index][ranks[index]];
      Ranks next = ranks;
      if (++next[index] < values[index].size()) queue.emplace(distance(next), next);
    }
    const auto is_joint = [](const Ranks& each) { return std::ssize(each) - std::ranges::count(each, 0) > 1; };
    for (const Call& base : bases) {
      if (std::optional<Call> call = if_legal(base, settings, board)) return call;
      tries += is_joint(ranks) ? 1 : 0;
    }
    if (tries >= kMostJointTries) std::erase_if(queue, [&](const auto& entry) { return is_joint(entry.second); });
  }
  return std::nullopt;
}

}  // namespace tensim::compiler
