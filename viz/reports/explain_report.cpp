#include "viz/reports/explain_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "viz/op_words.h"
#include "viz/reports/json_text.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::Explanation;
using compiler::Alternative;
using compiler::FusionDecision;
using compiler::PlacementDecision;

// Items with equal keys, as the first of them and their number, in the order that they first occur.
template <typename Item, typename KeyOf>
std::vector<std::pair<const Item*, int64_t>> counted(const std::vector<Item>& items, KeyOf key_of) {
  std::map<std::invoke_result_t<KeyOf, Item>, size_t> places;
  std::vector<std::pair<const Item*, int64_t>> groups;
  for (const Item& item : items) {
    const auto [place, is_new] = places.try_emplace(key_of(item), groups.size());
    if (is_new) groups.emplace_back(&item, 0);
    ++groups[place->second].second;
  }
  return groups;
}

std::string fusions_section(const Explanation& explanation, size_t width) {
  const compiler::Decisions& decisions = explanation.decisions;
  if (decisions.fusions.empty()) return "Nothing in the model matches a fusion of this level.\n";
  auto groups =
      counted(decisions.fusions, [](const FusionDecision& each) { return std::pair(each.fusion, each.refusal); });
  const auto saved = [&](const FusionDecision& decision) {
    const auto found = std::ranges::find(decisions.savings, decision.fusion, &compiler::FusionSaving::fusion);
    return decision.refusal.empty() && found != decisions.savings.end() ? std::optional(found->ns) : std::nullopt;
  };
  std::ranges::sort(groups, {}, [&](const auto& group) {
    return std::tuple(!group.first->refusal.empty(), -saved(*group.first).value_or(0), group.first);
  });
  Table table({{"Saves"}, {"Places"}, {"Fusion", Content::Text}, {"", Content::Text}, {"First at", Content::Path}});
  for (const auto& [decision, count] : groups) {
    const std::optional<double> ns = saved(*decision);
    table.add({ns ? duration_text(*ns) : "", count_text(count), decision->fusion,
               decision->refusal.empty() ? "made" : "refused", decision->source.name + " " + decision->source.location},
              decision->refusal);
  }
  return "Fusions, with how much slower the model would be without each\n" + table.render(width);
}

std::string placements_section(const Explanation& explanation, size_t top, size_t width) {
  constexpr size_t kRunnersUp = 3;
  auto groups = counted(explanation.decisions.placements, [](const PlacementDecision& each) {
    return std::tuple(each.chosen.text, each.chosen.kernel_ns, each.fidelity,
                      each.remark.substr(0, each.remark.find(',')));
  });
  std::ranges::sort(groups, {}, [](const auto& group) {
    return std::pair(-group.first->chosen.with_moves_ns * group.second, group.first);
  });
  Table table(
      {{"Kernel"}, {"In all"}, {"Calls"}, {"Op, and under it the choice made (*) and the runners-up", Content::Text}});
  for (const auto& [decision, count] : std::span(groups).first(std::min(groups.size(), top))) {
    table.add({"", "", count_text(count), decision->id + (decision->fidelity ? ", " + *decision->fidelity : "")},
              decision->remark);
    const auto add = [&](const Alternative& choice, const char* mark) {
      table.add({duration_text(choice.kernel_ns), duration_text(choice.with_moves_ns), "", mark + choice.text});
    };
    add(decision->chosen, "* ");
    for (const Alternative& other :
         std::span(decision->runners_up).first(std::min(decision->runners_up.size(), kRunnersUp)))
      add(other, "  ");
  }
  const std::string more =
      groups.size() > top ? fmt::format("  and {} more; --top or --json lists them\n", groups.size() - top) : "";
  return "Placements, the costliest first. In all adds dispatch and any copies\n" + table.render(width) + more;
}

std::string l1_section(const Explanation& explanation, size_t width) {
  if (explanation.l1_at_peak.empty()) return "";
  Table table({{"Address"}, {"Size"}, {"Holds", Content::Path}, {"", Content::Text}});
  for (const analysis::L1Occupant& occupant : explanation.l1_at_peak) {
    table.add(
        {fmt::format("{:#08x}", occupant.address.count), size_text(occupant.size), occupant.name, occupant.tensor});
  }
  return '\n' +
         paragraph(
             fmt::format("L1 high-water mark: {} of {} on a core, in {}", size_text(explanation.decisions.l1.peak),
                         size_text(explanation.l1_free), explanation.l1_peak_at),
             width) +
         table.render(width);
}

std::string summary(const runtime::Profile& profile, size_t width) {
  return paragraph(fmt::format("{} on {}, {}, {} trace: {}, likely {}", profile.model, profile.board.name,
                               plan_text(profile), profile.traced ? "with" : "without", duration_text(profile.total_ns),
                               range_text(total_estimate(profile))),
                   width);
}

std::string own_plan(const Explanation& explanation, size_t width) {
  if (explanation.own_plan) return summary(*explanation.own_plan, width);
  return paragraph("To see what tensim's plan does otherwise, give the TTIR that this came from with --ttir.", width);
}

Json alternative_json(const Alternative& choice) {
  return {{"choice", choice.text}, {"kernel_ns", choice.kernel_ns}, {"with_moves_ns", choice.with_moves_ns}};
}

}  // namespace

std::string advice_report(const std::vector<analysis::Advice>& all, double total_ns, size_t width) {
  if (all.empty()) return "No change that was tried would save 1%.\n";
  Table table({{"Saves"}, {"Share"}, {"Topic", Content::Text}, {"Change", Content::Text}});
  for (const analysis::Advice& advice : all) {
    std::string note = advice.detail;
    if (advice.too_close)
      note += fmt::format("{}too close to call: the saving is within the simulator's error", note.empty() ? "" : "\n");
    table.add({(advice.simulated ? "" : "up to ") + duration_text(advice.saved_ns),
               share_text(advice.saved_ns / total_ns), advice.topic, advice.text},
              note);
  }
  return "Advice, each change taken alone\n" + table.render(width);
}

std::string explain_report(const Explanation& explanation, size_t top, size_t width) {
  const runtime::Profile& profile = explanation.profile;
  const bool is_ours = profile.author == compiler::PlanAuthor::Tensim;
  return summary(profile, width) + (is_ours ? "" : own_plan(explanation, width)) +
         (profile.approximate_ns() > 0 ? paragraph(approximate_share(profile) + ". `tensim run` says how.", width)
                                       : "") +
         '\n' + advice_report(explanation.advice, explanation.profile.total_ns, width) +
         (is_ours ? '\n' + fusions_section(explanation, width) + '\n' + placements_section(explanation, top, width)
                  : "") +
         l1_section(explanation, width);
}

std::string explain_json(const Explanation& explanation) {
  const compiler::Decisions& decisions = explanation.decisions;
  Json document = {{"model", explanation.profile.model},
                   {"total_ns", explanation.profile.total_ns},
                   {"total_range_ns", range_json(total_estimate(explanation.profile))},
                   {"approximate_ns", explanation.profile.approximate_ns()}};
  document["plan"] = author_key(explanation.profile);
  if (explanation.own_plan) document["tensim_total_ns"] = explanation.own_plan->total_ns;
  for (const char* list : {"advice", "fusions", "placements"}) document[list] = Json::array();
  for (const analysis::Advice& advice : explanation.advice) {
    document["advice"].push_back({{"topic", advice.topic},
                                  {"text", advice.text},
                                  {"detail", advice.detail},
                                  {"saved_ns", advice.saved_ns},
                                  {"simulated", advice.simulated},
                                  {"too_close", advice.too_close}});
  }
  for (const FusionDecision& fusion : decisions.fusions) {
    document["fusions"].push_back({{"fusion", fusion.fusion},
                                   {"made", fusion.refusal.empty()},
                                   {"reason", fusion.refusal},
                                   {"source", fusion.source.name},
                                   {"location", fusion.source.location}});
  }
  document["saved_ns"] = Json::object();
  for (const compiler::FusionSaving& saving : decisions.savings) document["saved_ns"][saving.fusion] = saving.ns;
  for (const PlacementDecision& placement : decisions.placements) {
    Json others = Json::array();
    for (const Alternative& other : placement.runners_up) others.push_back(alternative_json(other));
    document["placements"].push_back({{"id", placement.id},
                                      {"location", placement.source.location},
                                      {"fidelity", or_null(placement.fidelity)},
                                      {"remark", placement.remark},
                                      {"chosen", alternative_json(placement.chosen)},
                                      {"runners_up", std::move(others)}});
  }
  document["l1"] = {{"peak_bytes", decisions.l1.peak.count},
                    {"free_bytes", explanation.l1_free.count},
                    {"at", explanation.l1_peak_at}};
  return dump(document);
}

}  // namespace tensim::viz
