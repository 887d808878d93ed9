#include "viz/viewer/floor_plan.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "sim/noc/torus.h"
#include "viz/floor_symbols.h"
#include "viz/viewer/keys.h"

namespace tensim::viz {
namespace {

using sim::Torus;

class FloorPlan {
 public:
  FloorPlan(Session& session, const ChipState* state, const ShownTensor& tensor)
      : session_(session),
        board_(*session.run().board),
        state_(state),
        tensor_(tensor),
        torus_(board_.noc_size),
        area_(remaining()) {
    const Box whole = area_;
    area_.cut_left(1.2 * em());
    area_.cut_top(0.9 * em());
    const double widest = area_.width() / (board_.noc_size.x + kGap);
    const double tallest = area_.height() / (board_.noc_size.y + kGap);
    pitch_ = point(std::floor(std::min(widest, 1.6 * tallest)), std::floor(std::min(tallest, 1.2 * widest)));
    gap_ = point(std::round(kGap * pitch_.x), std::round(kGap * pitch_.y));
    area_.left += std::floor((area_.width() - pitch_.x * (board_.noc_size.x + kGap)) / 2);
    mouse_ = pointer("floor", whole);
  }

  void draw(NocFilter nocs) {
    for (int x = 0; x < board_.noc_size.x; ++x)
      label(tile({x, 0}).inset(-gap_.x, 0).down(area_.top - 0.9 * em(), area_.top), std::to_string(x),
            {kMuted, Align::Centre, true});
    for (int y = 0; y < board_.noc_size.y; ++y) {
      label(tile({0, y}).across(area_.left - 1.2 * em(), area_.left - 2), std::to_string(y),
            {kMuted, Align::Right, true});
      for (int x = 0; x < board_.noc_size.x; ++x) draw_tile({x, y});
    }
    for (int link = 0; link < torus_.links(); ++link) {
      const Torus::LinkPlace place = torus_.place_of(link);
      if (place.port < Torus::In && nocs != (place.noc == NocId::Noc0 ? NocFilter::Noc1 : NocFilter::Noc0))
        draw_link(place, state_ != nullptr ? state_->links[link] : 0);
    }
  }

 private:
  static constexpr double kGap = 0.34;  // Of the pitch.

  [[nodiscard]] Box tile(NocCoord at) const {
    return {area_.left + at.x * pitch_.x + gap_.x, area_.top + at.y * pitch_.y + gap_.y,
            area_.left + (at.x + 1) * pitch_.x, area_.top + (at.y + 1) * pitch_.y};
  }

  [[nodiscard]] bool points_at(Box box) const { return mouse_.over && box.contains(mouse_.at); }

  // An arrowhead in the gap that the link crosses. The two NoCs keep to opposite sides.
  void draw_link(const Torus::LinkPlace& place, double load) const {
    const Box from = tile(place.at);
    const double sign = place.noc == NocId::Noc0 ? 1 : -1;
    const bool along_x = place.port == Torus::AlongX;
    const auto corner = [&](double along, double across) {
      across = across / 4.2 - 0.25;
      const double x =
          along_x ? from.width() / 2 + along * gap_.x : -across * std::min(from.width(), 1.3 * from.height());
      const double y = along_x ? across * from.height() : from.height() / 2 + along * gap_.y;
      return point((from.left + from.right) / 2 + sign * x, from.middle() + sign * y);
    };
    if (load > 0) {
      const double width = 0.45 + 0.55 * std::sqrt(std::min(load, 1.0));
      ImGui::GetWindowDrawList()->AddTriangleFilled(corner(0.08, -width), corner(0.95, 0), corner(0.08, width),
                                                    ink(ramp(load)));
    } else {
      line(corner(0.1, 0), corner(0.9, 0), kRaised);
    }
    const ImVec2 centre = corner(0.5, 0);
    if (!points_at(Box{centre.x, centre.y, centre.x, centre.y}.inset(along_x ? -gap_.x / 2 : -from.width() / 4,
                                                                     along_x ? -from.height() / 4 : -gap_.y / 2)))
      return;
    static constexpr std::array kDirections = {"east", "south", "west", "north"};
    tooltip(fmt::format("NoC{} {} from ({},{}): busy {}", static_cast<int>(place.noc),
                        kDirections.at(2 * static_cast<size_t>(place.noc) + place.port), place.at.x, place.at.y,
                        share_text(load)));
  }

  static void paint(Box box, Colour colour, const std::string& text) {
    fill(box, colour, 2);
    label(box, text, {text_on(colour), Align::Centre, true});
  }
  static void paint_share(Box box, double share) { paint(box, ramp(share), fmt::format("{:.0f}", 100 * share)); }

  [[nodiscard]] Bytes l1_used(LogicalCore core) const {
    const auto& cores = session_.simulation().stats.cores;
    const auto found = std::ranges::find(cores, core, &sim::CoreStats::core);
    return found == cores.end() ? Bytes() : found->l1_used;
  }

  [[nodiscard]] const kernels::Shard* shard_on(LogicalCore core) const {
    return tensor_.shards ? tensor_.shards->on(core) : nullptr;
  }

  [[nodiscard]] std::string shard_text(const kernels::Shard* shard) const {
    if (shard == nullptr || session_.colouring != Colouring::Shards) return "";
    const int64_t unit = tensor_.spec->tiled() ? kernels::kTileSide : 1;
    return fmt::format("\nHolds rows {} to {}, columns {} to {}", shard->rows.first * unit,
                       shard->rows.end() * unit - 1, shard->columns.first * unit, shard->columns.end() * unit - 1);
  }

  void draw_core(Box box, LogicalCore core) const {
    const sim::CoreTimeline* timeline =
        state_ != nullptr && state_->cores.contains(core) ? session_.core_timeline(core) : nullptr;
    fill(box, kRaised, 2);
    if (session_.colouring == Colouring::Stalls && timeline != nullptr) {
      Box rest = box;
      for (size_t cause = 0; cause < kCauseKeys.size(); ++cause)
        fill(rest.cut_bottom(state_->cores.at(core).at(cause) * box.height()), kCauseKeys.at(cause).colour);
    } else if (session_.colouring == Colouring::Utilization && timeline != nullptr) {
      paint_share(box, utilization(*timeline, session_.step()));
    } else if (session_.colouring == Colouring::L1 && l1_used(core) > Bytes()) {
      paint_share(box, static_cast<double>(l1_used(core).count) / static_cast<double>(board_.l1_free().count));
    } else if (session_.colouring == Colouring::Shards && !tensor_.spec->in_dram()) {
      const kernels::Shard* shard = shard_on(core);
      if (shard != nullptr) paint(box, tensor_.colour_of(*shard), std::to_string(shard - tensor_.shards->all().data()));
      if (!tensor_.spec->sharded()) fill(box, kSky, 2);
    }
    if (core == session_.core()) outline(box.inset(-2, -2), kWhite, 3);
  }

  [[nodiscard]] std::string core_text(LogicalCore core) const {
    std::string text =
        fmt::format("Core ({},{}), with {} of L1 in use by this op", core.x, core.y, size_text(l1_used(core)));
    if (!tensor_.spec->in_dram()) text += shard_text(shard_on(core));
    if (state_ == nullptr) return text;
    if (!state_->cores.contains(core)) return text + "\nIt runs no kernel";
    for (size_t cause = 0; cause < kCauseKeys.size(); ++cause) {
      if (const double share = state_->cores.at(core).at(cause); share >= 0.005)
        text += fmt::format("\n{}: {}", kCauseKeys.at(cause).text, share_text(share));
    }
    return text;
  }

  // Gives its words.
  [[nodiscard]] std::string draw_bank(Box box, const Symbol& symbol) const {
    const size_t bank = *symbol.bank;
    const double reading = state_ != nullptr ? share(session_.timeline.result->bank_reads[bank], session_.step()) : 0;
    const double writing = state_ != nullptr ? share(session_.timeline.result->bank_writes[bank], session_.step()) : 0;
    const kernels::Shard* shard = tensor_.spec->in_dram() ? shard_on({static_cast<int>(bank), 0}) : nullptr;
    Colour colour = reading + writing > 0 ? ramp(reading + writing) : kRule;
    if (session_.colouring == Colouring::Shards)
      colour = shard != nullptr                                      ? tensor_.colour_of(*shard)
               : tensor_.spec->in_dram() && !tensor_.spec->sharded() ? kSky
                                                                     : kRule;
    fill(box, colour, box.height() / 2);
    label(box.inset(-4, 0), symbol.text, {text_on(colour), Align::Centre, true});
    return fmt::format("DRAM bank {}: reading {}, writing {}{}", bank, share_text(reading), share_text(writing),
                       shard_text(shard));
  }

  void draw_tile(NocCoord at) {
    const Box box = tile(at);
    const Symbol symbol = symbol_at(board_, at);
    const std::optional<LogicalCore> core = core_at(board_, at);
    std::string text = symbol.meaning;
    if (core) {
      draw_core(box, *core);
    } else if (symbol.bank) {
      text = draw_bank(box, symbol);
    } else if (board_.tile(at).use == sim::TileUse::Harvested) {
      const Box cross = box.inset(box.width() / 2 - box.height() / 4, box.height() / 4);
      line(point(cross.left, cross.top), point(cross.right, cross.bottom), kRule, em() / 10);
      line(point(cross.left, cross.bottom), point(cross.right, cross.top), kRule, em() / 10);
    } else {
      fill(box, kSurface, 2);
      label(box.inset(-4, 0), symbol.text, {kMuted, Align::Centre, true});
    }
    if (!points_at(box)) return;
    if (core) text = core_text(*core);
    text += fmt::format("\nAt ({},{}) on the NoC", at.x, at.y);
    for (const NocId noc : {NocId::Noc0, NocId::Noc1}) {
      if (state_ == nullptr) break;
      text += fmt::format("\nNoC{}: sending {}, receiving {}", static_cast<int>(noc),
                          share_text(state_->links[torus_.link(noc, Torus::In, at)]),
                          share_text(state_->links[torus_.link(noc, Torus::Out, at)]));
    }
    tooltip(text);
    if (core && mouse_.clicked) session_.select_core(*core);
  }

  Session& session_;
  const sim::Board& board_;
  const ChipState* state_;
  const ShownTensor& tensor_;
  Torus torus_;
  Box area_;
  ImVec2 pitch_;
  ImVec2 gap_;
  Pointer mouse_;
};

}  // namespace

ChipState::ChipState(const sim::Timeline& timeline, std::optional<int> step) {
  for (const sim::Load& link : timeline.links) links.push_back(share(link, step));
  for (const sim::CoreTimeline& core : timeline.cores) {
    if (std::ranges::any_of(core.lanes, &std::optional<sim::Lane>::has_value)) cores[core.core] = core_time(core, step);
  }
  for (const auto& [core, time] : cores) {
    for (size_t cause = 0; cause < mean.size(); ++cause) mean[cause] += time[cause] / static_cast<double>(cores.size());
  }
}

ShownTensor::ShownTensor(const kernels::TensorSpec& tensor) : spec(&tensor) {
  try {
    if (tensor.sharded()) shards.emplace(tensor);
  } catch (const Error&) {
    return;  // The op's timeline fails for the same reason, and says it.
  }
}

Colour ShownTensor::colour_of(const kernels::Shard& shard) const {
  const int64_t index = &shard - shards->all().data();
  return ramp(0.15 + 0.85 * static_cast<double>(index) / static_cast<double>(shards->all().size()));
}

void draw_floor_plan(Session& session, const ChipState* state, const ShownTensor& tensor, NocFilter nocs) {
  FloorPlan(session, state, tensor).draw(nocs);
}

}  // namespace tensim::viz
