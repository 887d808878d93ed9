#include "viz/reports/capacity_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/description.h"
#include "viz/op_words.h"
#include "viz/reports/json_text.h"
#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using analysis::Capacity;
using analysis::CapacityRow;

// As `run` takes them.
std::string settings_text(const runtime::RunOptions& options) {
  const compiler::CompileOptions& given = options.compile;
  std::string text = fmt::format("-O{}{}", given.level, options.traced ? " --trace" : "");
  for (const auto& [name, format] : {std::pair("weight-dtype", given.weight_dtype), std::pair("dtype", given.dtype),
                                     std::pair("kv-dtype", given.kv_dtype)}) {
    if (format) text += fmt::format(" --{} {}", name, to_string(*format));
  }
  if (given.fidelity) text += fmt::format(" --math-fidelity {}", boost::describe::enum_to_string(*given.fidelity, ""));
  if (given.ttnn_fidelity) text += " --math-fidelity ttnn_default";
  if (!given.fp32_dest_acc) text += " --fp32-dest-acc off";
  text += " --mesh " + (options.auto_mesh ? "auto" : to_string(given.mesh.value_or(MeshShape())));
  if (!given.rings) text += " --topology line";
  if (!given.const_eval) text += " --no-const-eval";
  if (!given.disabled_fusions.empty()) text += fmt::format(" --no-fusion {}", fmt::join(given.disabled_fusions, ","));
  if (!given.overrides.empty()) text += ", and " + count_text(std::ssize(given.overrides), "override");
  return text;
}

double tokens_per_s(const Capacity& capacity, double token_ns) {
  return analysis::CurvePoint{capacity.request.users, token_ns}.tokens_per_s();
}

std::string ranges_note(const Capacity& capacity, const CapacityRow& row) {
  const auto [low_ns, high_ns] = row.token.time.range();
  return fmt::format("likely {} first, {} to {} each, {} to {} in all", range_text(row.first_token.time),
                     rate_text(1e9 / high_ns), rate_text(1e9 / low_ns), rate_text(tokens_per_s(capacity, high_ns)),
                     rate_text(tokens_per_s(capacity, low_ns)));
}

std::vector<std::string> ways_to_fit(const CapacityRow& row) {
  std::vector<std::string> ways;
  if (!row.fits_with.empty()) ways.push_back(row.fits_with);
  if (row.max_users.most > 0) ways.push_back(count_text(row.max_users.most, "user"));
  if (row.max_context.most > 0) ways.push_back("a context of " + count_text(row.max_context.most));
  return ways;
}

std::string shortfall_note(const CapacityRow& row) {
  const std::vector<std::string> ways = ways_to_fit(row);
  return fmt::format(
      "does not fit, by {}{}. {}", size_text(row.memory.total() - row.dram_size),
      row.mesh.chips() > 1 ? " on each chip" : "",
      ways.empty() ? "It needs a board with more DRAM" : fmt::format("It would with {}", fmt::join(ways, ", or ")));
}

std::string approximate_mark(const analysis::StepTime& step) { return step.approximate_share > 0 ? "~" : ""; }

// In a narrow terminal, the memory goes under its row.
std::string boards_table(const Capacity& capacity, size_t width) {
  constexpr size_t kWide = 100;
  const bool is_wide = width >= kWide;
  std::vector<Column> columns = {{"Board", Content::Path}, {"Mesh"}, {"First"}, {"Each"}, {"In all"}};
  if (is_wide) columns.insert(columns.end(), {{"Weights"}, {"Cache"}, {"Activ."}});
  columns.insert(columns.end(), {{"Context"}, {"Users"}, {"DRAM"}, {"FLOPs"}});
  Table table(columns);
  for (const CapacityRow& row : capacity.rows) {
    std::vector<std::string> cells(columns.size(), "-");
    cells[0] = row.board;
    if (!row.error.empty()) {
      table.add(cells, row.error, Note::Whole);
      continue;
    }
    cells.resize(1);
    const auto if_timed = [&](const std::string& text) { return row.fits() ? text : "-"; };
    const double token_ns = row.fits() ? row.token.time.ns : 1;
    cells.insert(cells.end(), {to_string(row.mesh),
                               if_timed(approximate_mark(row.first_token) + duration_text(row.first_token.time.ns)),
                               if_timed(approximate_mark(row.token) + rate_text(1e9 / token_ns)),
                               if_timed(rate_text(tokens_per_s(capacity, token_ns)))});
    const std::array memory = {size_text(row.memory.weights), size_text(row.memory.cache),
                               size_text(row.memory.activations)};
    std::string note = row.fits() ? ranges_note(capacity, row) : shortfall_note(row);
    if (is_wide) {
      cells.insert(cells.end(), memory.begin(), memory.end());
    } else {
      note += fmt::format("\nweights {}, cache {}, activations {}", memory[0], memory[1], memory[2]);
    }
    cells.insert(cells.end(), {count_text(row.max_context.most),
                               count_text(row.max_users.most) + (row.max_users.most == analysis::kMostUsers ? "+" : ""),
                               if_timed(share_text(row.token.rates.dram_share)),
                               if_timed(share_text(row.first_token.rates.flops_share))});
    table.add(cells, note, Note::Whole);
  }
  return table.render(width);
}

std::string capacity_legend(const Capacity& capacity) {
  const std::optional<int64_t> limit = capacity.max_positions;
  return fmt::format(
      "First is the time to one user's first token. Each and In all are tokens a second. Memory is for each chip. "
      "Context is the longest that fits {}{}, and Users the most that fit a context of {}. DRAM is the share of its "
      "peak rate that decoding reaches, and FLOPs the share that the prefill reaches.",
      count_text(capacity.request.users, "user"), limit ? ", up to the model's " + count_text(*limit) : "",
      count_text(capacity.context));
}

// A note that only some of the timed boards have names them.
std::string capacity_notes(const Capacity& capacity, size_t width) {
  std::vector<std::string> seen;
  std::string text;
  for (const CapacityRow& row : capacity.rows) {
    for (const std::string& note : row.notes) {
      if (std::ranges::count(seen, note) > 0) continue;
      seen.push_back(note);
      std::vector<std::string> boards;
      for (const CapacityRow& other : capacity.rows) {
        if (std::ranges::count(other.notes, note) > 0) boards.push_back(other.board);
      }
      const bool is_common = std::ssize(boards) >= std::ranges::count_if(capacity.rows, &CapacityRow::fits);
      text += paragraph(is_common ? note : fmt::format("{} ({})", note, fmt::join(boards, ", ")), width, 2);
    }
  }
  return text;
}

Json mesh_json(MeshShape mesh) { return {mesh.rows, mesh.columns}; }

// The keys that hold one number, word or truth, which are also the CSV's columns.
Json plain_fields(const Capacity& capacity, const CapacityRow& row) {
  const auto timed = [&](const auto& value) { return row.fits() ? Json(value) : Json(); };
  const auto sized = [&](const auto& value) { return row.error.empty() ? Json(value) : Json(); };
  const auto said = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const double token_ns = row.token.time.ns;
  return {{"board", row.board},
          {"mesh", sized(to_string(row.mesh))},
          {"fits", row.fits()},
          {"first_token_ns", timed(row.first_token.time.ns)},
          {"token_ns", timed(token_ns)},
          {"tokens_per_s_user", timed(1e9 / token_ns)},
          {"tokens_per_s", timed(tokens_per_s(capacity, token_ns))},
          {"weight_bytes", sized(row.memory.weights.count)},
          {"cache_bytes", sized(row.memory.cache.count)},
          {"activation_bytes", sized(row.memory.activations.count)},
          {"dram_bytes", row.dram_size.count},
          {"missing_bytes", sized(std::max(row.memory.total() - row.dram_size, Bytes()).count)},
          {"max_context", sized(row.max_context.most)},
          {"max_users", sized(row.max_users.most)},
          {"token_dram_share", timed(row.token.rates.dram_share)},
          {"token_flops_share", timed(row.token.rates.flops_share)},
          {"token_approximate_share", timed(row.token.approximate_share)},
          {"first_token_dram_share", timed(row.first_token.rates.dram_share)},
          {"first_token_flops_share", timed(row.first_token.rates.flops_share)},
          {"first_token_approximate_share", timed(row.first_token.approximate_share)},
          {"fits_with", said(row.fits_with)},
          {"error", said(row.error)}};
}

}  // namespace

std::string capacity_report(const Capacity& capacity, size_t width) {
  const analysis::CapacityRequest& request = capacity.request;
  return paragraph(fmt::format("{} for {}, each with a prompt of {} and an output of {}", request.model,
                               count_text(request.users, "user"), count_text(request.prompt, "token"),
                               count_text(request.output)),
                   width) +
         paragraph("tensim's plans, with " + settings_text(request.options), width, 2) + '\n' +
         boards_table(capacity, width) + '\n' + paragraph(capacity_legend(capacity), width) +
         capacity_notes(capacity, width);
}

std::string capacity_csv(const Capacity& capacity) {
  std::string text;
  for (const CapacityRow& row : capacity.rows) {
    Json fields = plain_fields(capacity, row);
    for (const auto& [name, step] : {std::pair("first_token", &row.first_token), std::pair("token", &row.token)}) {
      fields[fmt::format("{}_low_ns", name)] = row.fits() ? Json(step->time.range().low_ns) : Json();
      fields[fmt::format("{}_high_ns", name)] = row.fits() ? Json(step->time.range().high_ns) : Json();
    }
    std::vector<std::string> names;
    std::vector<std::string> cells;
    for (const auto& [name, value] : fields.items()) {
      names.push_back(name);
      cells.push_back(value.is_null() ? "" : value.is_string() ? csv_cell(one_line(value)) : value.dump());
    }
    if (text.empty()) text = fmt::format("{}\n", fmt::join(names, ","));
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string capacity_json(const Capacity& capacity) {
  Json rows = Json::array();
  for (const CapacityRow& row : capacity.rows) {
    Json& fields = rows.emplace_back(plain_fields(capacity, row));
    if (row.error.empty()) fields["mesh"] = mesh_json(row.mesh);
    fields["first_token_range_ns"] = row.fits() ? range_json(row.first_token.time) : Json();
    fields["token_range_ns"] = row.fits() ? range_json(row.token.time) : Json();
    fields["max_context_mesh"] = row.max_context.most > 0 ? mesh_json(row.max_context.mesh) : Json();
    fields["max_users_mesh"] = row.max_users.most > 0 ? mesh_json(row.max_users.mesh) : Json();
    fields["notes"] = row.notes;
    if (!row.mesh_note.empty()) fields["notes"].push_back(row.mesh_note);
    fields["curve"] = Json::array();
    for (const auto& [users, token_ns] : row.curve)
      fields["curve"].push_back({{"users", users}, {"token_ns", token_ns}});
  }
  const analysis::CapacityRequest& request = capacity.request;
  return dump({{"version", 1},
               {"model", request.model},
               {"users", request.users},
               {"prompt", request.prompt},
               {"output", request.output},
               {"context", capacity.context},
               {"max_positions", or_null(capacity.max_positions)},
               {"settings", settings_text(request.options)},
               {"modelled_ttnn", kernels::kModelledTtnn},
               {"rows", std::move(rows)}});
}

}  // namespace tensim::viz
