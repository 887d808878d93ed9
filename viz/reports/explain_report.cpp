#include "viz/reports/explain_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "runtime/model/overrides_file.h"
#include "viz/op_words.h"
#include "viz/reports/json_text.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::Advice;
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
  Table table({{"Kernel"}, {"In all"}, {"Calls"}, {"Op, its choice (*) and the runners-up", Content::Text}});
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
  const std::string chips = profile.mesh.chips() > 1 ? to_string(profile.mesh) + " chips of " : "";
  return paragraph(fmt::format("{} on {}{}, {}, {} trace: {}, likely {}", profile.model, chips, profile.board.name,
                               plan_text(profile), profile.traced ? "with" : "without", duration_text(profile.total_ns),
                               range_text(total_estimate(profile))),
                   width);
}

std::string own_plan(const Explanation& explanation, size_t width) {
  if (explanation.own_plan) return summary(*explanation.own_plan, width);
  return paragraph("To see what tensim's plan does otherwise, give the TTIR that this came from with --ttir.", width);
}

// As an entry of an overrides file.
Json pin_json(compiler::Override pin, const std::string& id) {
  pin.match = id;
  return Json::parse(runtime::override_text(pin));
}

Json alternative_json(const Alternative& choice, const std::string& id) {
  return {{"choice", choice.text},
          {"kernel_ns", choice.kernel_ns},
          {"with_moves_ns", choice.with_moves_ns},
          {"override", pin_json(choice.pin, id)}};
}

std::string whole_text(const Advice& advice) {
  return advice.option.empty() ? advice.text : advice.text + ": " + advice.option;
}

Json advice_json(const std::vector<Advice>& all) {
  Json list = Json::array();
  for (const Advice& advice : all) {
    list.push_back({{"topic", advice.topic},
                    {"text", whole_text(advice)},
                    {"option", advice.option},
                    {"detail", advice.detail},
                    {"saved_ns", advice.saved_ns},
                    {"simulated", advice.simulated},
                    {"too_close", advice.too_close},
                    {"pcc", or_null(advice.pcc)}});
  }
  return list;
}

// A Table would cut the text. Here it wraps, and an option that does not fit after it starts a line.
std::string advice_rows(const std::vector<Advice>& all, double total_ns, size_t width) {
  const bool has_pcc = std::ranges::any_of(all, [](const Advice& each) { return each.pcc.has_value(); });
  const bool has_bound = !std::ranges::all_of(all, &Advice::simulated);
  const auto start = [&](const std::string& saves, const std::string& share, const std::string& pcc,
                         const std::string& topic) {
    return fmt::format("  {:>{}}  {:>5}  {}{:<8}  ", saves, has_bound ? 13 : 7, share,
                       has_pcc ? fmt::format("{:>8}  ", pcc) : "", topic);
  };
  std::string text = start("Saves", "Share", "PCC", "Topic");
  const size_t indent = text.size();
  text += "Change\n";
  // What is too long for the last column has the whole width.
  const auto below = [&](const std::string& line) {
    constexpr size_t kMargin = 4;
    const size_t margin = indent + text_width(printable(line)) <= width ? indent : kMargin;
    return paragraph(std::string(margin, ' ') + line, width, margin);
  };
  for (const Advice& advice : all) {
    const std::string row = start((advice.simulated ? "" : "up to ") + duration_text(advice.saved_ns),
                                  share_text(advice.saved_ns / total_ns),
                                  advice.pcc ? fmt::format("{:.6f}", *advice.pcc) : "", advice.topic);
    const std::string wrapped = paragraph(row + whole_text(advice), width, indent);
    text += wrapped.ends_with(advice.option + '\n')
                ? wrapped
                : paragraph(row + advice.text + ":", width, indent) + below(advice.option);
    std::istringstream detail(advice.detail);
    for (std::string line; std::getline(detail, line);) text += below(line);
    if (advice.too_close) text += below("too close to call");
  }
  return text;
}

std::string advice_section(const Explanation& explanation, size_t width) {
  const runtime::Profile& profile = explanation.profile;
  std::string text = advice_report(explanation.advice, profile.total_ns, width);
  const auto rounds = [](const Advice& each) {
    return each.topic == "format" || each.topic == "fidelity" || each.topic == "dst";
  };
  if (profile.pcc) {
    text += fmt::format("The worst output's PCC against float32 is now {:.6f}.\n", *profile.pcc);
  } else if (std::ranges::any_of(explanation.advice, rounds)) {
    text += "Formats, fidelity and Dst change the values. --inputs or --pcc shows how much.\n";
  }
  if (explanation.model_changes.empty()) return text;
  return text + "\nWhat only a change to the model could save\n" +
         advice_rows(explanation.model_changes, profile.total_ns, width);
}

}  // namespace

std::string advice_report(const std::vector<Advice>& all, double total_ns, size_t width) {
  if (all.empty()) return "No change that was tried would save 1%.\n";
  return "Advice, each change taken alone\n" + advice_rows(all, total_ns, width);
}

std::string explain_report(const Explanation& explanation, size_t top, size_t width) {
  const runtime::Profile& profile = explanation.profile;
  const bool is_ours = profile.author == compiler::PlanAuthor::Tensim;
  return summary(profile, width) + (is_ours ? "" : own_plan(explanation, width)) +
         (profile.approximate_ns() > 0 ? paragraph(approximate_share(profile) + ". `tensim run` says how.", width)
                                       : "") +
         '\n' + advice_section(explanation, width) +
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
  document["pcc"] = or_null(explanation.profile.pcc);
  document["advice"] = advice_json(explanation.advice);
  document["model_changes"] = advice_json(explanation.model_changes);
  for (const char* list : {"fusions", "placements"}) document[list] = Json::array();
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
    for (const Alternative& other : placement.runners_up) others.push_back(alternative_json(other, placement.id));
    Json memories = Json::array();
    for (const compiler::Override& pin : placement.memories) memories.push_back(pin_json(pin, placement.id));
    document["placements"].push_back({{"id", placement.id},
                                      {"location", placement.source.location},
                                      {"fidelity", or_null(placement.fidelity)},
                                      {"remark", placement.remark},
                                      {"chosen", alternative_json(placement.chosen, placement.id)},
                                      {"runners_up", std::move(others)},
                                      {"memories", std::move(memories)}});
  }
  document["l1"] = {{"peak_bytes", decisions.l1.peak.count},
                    {"free_bytes", explanation.l1_free.count},
                    {"at", explanation.l1_peak_at}};
  return dump(document);
}

}  // namespace tensim::viz
