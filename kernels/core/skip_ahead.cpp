#include "kernels/core/skip_ahead.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace tensim::kernels {
namespace {

// Loops of fewer turns are simulated whole.
constexpr int64_t kFewestTurns = 24;
// Contention is noisy, so a pace is believed only over a sample of this many transfers, unless it is all but constant.
constexpr double kSampleTransfers = 180'000;
// Cores drift apart fastest in their first turns, so a sample of fewer than these is made up to three times as large.
constexpr double kSampleTurns = 150;
// How far two answers may differ, with a sample and without.
constexpr double kAgreement = 0.003;
constexpr double kSteady = 0.001;
// From one run to the next.
constexpr double kGrowth = 3;

// The point that lies `beyond` times as far past `longer` as that lies past `shorter`.
struct Line {
  double beyond;

  [[nodiscard]] double operator()(double shorter, double longer) const {
    return std::max(longer + (longer - shorter) * beyond, 0.0);
  }
  [[nodiscard]] int64_t operator()(int64_t shorter, int64_t longer) const {
    return std::llround((*this)(static_cast<double>(shorter), static_cast<double>(longer)));
  }
  [[nodiscard]] Cycles operator()(Cycles shorter, Cycles longer) const {
    return Cycles((*this)(shorter.count, longer.count));
  }
};

constexpr std::array kTimeParts{&sim::TimeSplit::busy, &sim::TimeSplit::waiting_for_input,
                                &sim::TimeSplit::waiting_for_space, &sim::TimeSplit::waiting_for_noc};

// Each processor's own line is noisier than the op's, so they are fitted into its duration.
void fit_splits(sim::RunStats& stats, Cycles end) {
  Cycles latest;
  for (const sim::CoreStats& core : stats.cores) {
    for (const std::optional<sim::TimeSplit>& split : core.riscs)
      latest = split ? std::max(latest, split->end) : latest;
  }
  for (sim::CoreStats& core : stats.cores) {
    for (std::optional<sim::TimeSplit>& split : core.riscs) {
      if (!split) continue;
      split->end = split->end == latest ? end : std::clamp(split->end, split->start, end);
      const Cycles span = split->end - split->start;
      Cycles waiting;
      for (const auto part : std::span(kTimeParts).subspan(1)) waiting += (*split).*part;
      split->busy = waiting > Cycles() ? std::min(split->busy, span) : span;
      for (const auto part : std::span(kTimeParts).subspan(1))
        (*split).*part = waiting > Cycles() ? (span - split->busy) * ((*split).*part / waiting) : Cycles();
    }
  }
}

sim::RunStats extrapolate(const sim::RunStats& shorter, const sim::RunStats& longer, Line line) {
  sim::RunStats stats = longer;
  stats.duration = std::max(line(shorter.duration, longer.duration), longer.duration);
  for (const auto busy : {&sim::RunStats::busiest_bank, &sim::RunStats::busiest_link})
    stats.*busy = std::min(line(shorter.*busy, longer.*busy), stats.duration);
  for (const auto bytes : {&sim::RunStats::dram_read, &sim::RunStats::dram_written})
    stats.*bytes = Bytes(line((shorter.*bytes).count, (longer.*bytes).count));
  for (const auto count :
       {&sim::TileCounts::matmul, &sim::TileCounts::fpu, &sim::TileCounts::sfpu, &sim::TileCounts::packed})
    stats.tiles.*count = line(shorter.tiles.*count, longer.tiles.*count);
  stats.transfers = line(shorter.transfers, longer.transfers);
  Cycles end;
  for (size_t core = 0; core < stats.cores.size(); ++core) {
    for (size_t risc = 0; risc < sim::kRiscCount; ++risc) {
      std::optional<sim::TimeSplit>& split = stats.cores[core].riscs.at(risc);
      const std::optional<sim::TimeSplit>& before = shorter.cores.at(core).riscs.at(risc);
      if (!split || !before) continue;
      end = std::max(end, split->end);
      split->end = line(before->end, split->end);
      for (const auto part : kTimeParts) (*split).*part = line((*before).*part, (*split).*part);
    }
  }
  fit_splits(stats, end + (stats.duration - longer.duration));
  return stats;
}

// Runs of growing length along the loops of one nesting.
class Ladder {
 public:
  struct Rung {
    int64_t kept = 0;
    sim::RunStats stats;
    double simulated = 0;  // Transfers in the longest run behind it.
  };
  using Run = std::function<Rung(Loops::Cut)>;

  Ladder(const Loops& loops, Nesting nesting, double sample)
      : loops_(loops), nesting_(nesting), turns_(loops.turns(nesting)), sample_(sample) {}

  // Unset if the loops are best gone through whole. Later climbs take the two rungs that the first one chose, so that
  // the ladder around this one compares like with like.
  std::optional<Rung> climb(const Run& run) {
    if (!std::exchange(climbed_, true)) return turns_ < kFewestTurns ? std::nullopt : search(run);
    if (!chosen_) return std::nullopt;
    return reach(at(chosen_->front(), run), at(chosen_->back(), run));
  }

 private:
  // Of three rungs, the line through the last and one other is the answer, and the third tells how straight it is.
  std::optional<Rung> search(const Run& run) {
    std::vector<Rung> rungs{at(2, run)};
    bool was_steady = false;
    double bend_before = 0;
    while (const std::optional<int64_t> kept = next_rung(rungs, was_steady)) {
      rungs.push_back(at(*kept, run));
      if (rungs.size() < 3) continue;
      const Rung& last = rungs.back();
      const bool first_is_even = unevenness(rungs[rungs.size() - 3].kept, last.kept) < 2 * kAgreement;
      const Rung& base = rungs[rungs.size() - (first_is_even ? 3 : 2)];
      const Rung& check = rungs[rungs.size() - (first_is_even ? 2 : 3)];
      Rung whole = reach(base, last);
      const Cycles other = line(check.kept, last.kept)(check.stats.duration, last.stats.duration);
      const double bend = std::abs(other / whole.stats.duration - 1);
      // One straight stretch after a sharp bend may be chance.
      const double doubt = std::max({bend, bend_before / 5, unevenness(base.kept, last.kept) / 2});
      bend_before = bend;
      const double share_of_sample = static_cast<double>(last.kept) / enough_turns(rungs);
      // Cores that contend for DRAM can keep in step for a while, and then fall out of it.
      const bool steady = doubt < kSteady && last.stats.busiest_bank * 2 < last.stats.duration;
      if (share_of_sample >= 0.75 ? doubt < kAgreement : steady && was_steady && share_of_sample > 0.06) {
        chosen_ = {base.kept, last.kept};
        return whole;
      }
      was_steady = steady;
    }
    return std::nullopt;
  }

  // For a sample, at the transfers that the last turns made.
  [[nodiscard]] double enough_turns(const std::vector<Rung>& rungs) const {
    const Rung none;
    const Rung& before = rungs.size() > 1 ? rungs[rungs.size() - 2] : none;
    const double turns = sample_ * static_cast<double>(rungs.back().kept - before.kept) /
                         std::max(rungs.back().simulated - before.simulated, 1.0);
    return std::clamp(kSampleTurns, turns, 3 * turns);
  }

  // The rungs are spaced so that one of them has the sample. Unset if the next is not worth its cost.
  [[nodiscard]] std::optional<int64_t> next_rung(const std::vector<Rung>& rungs, bool is_steady) const {
    const Rung& last = rungs.back();
    const auto kept = static_cast<double>(last.kept);
    const auto turns = static_cast<double>(turns_);
    const double enough = enough_turns(rungs);
    if (enough > 2 * turns) return std::nullopt;
    double wanted = std::max(enough, 2 * kept);
    while (wanted >= 2 * kGrowth * kept) wanted /= kGrowth;
    // If a sample costs too much, only a steady pace can end the search, and little is staked on that.
    if (wanted * (kGrowth * enough < turns || is_steady ? kGrowth : 16) > turns) return std::nullopt;
    auto rung = static_cast<int64_t>(wanted);
    // Pages go round the DRAM banks, so a run is most like the whole if it ends at the same point of a round.
    for (const int64_t round : {24, 12, 6, 3}) {
      if (rung < 3 * round) continue;
      rung += (turns_ - rung + round / 2) % round - round / 2;
      break;
    }
    return even_rung(rungs[rungs.size() > 1 ? rungs.size() - 2 : 0].kept, rung);
  }

  [[nodiscard]] Rung at(int64_t kept, const Run& run) const {
    Rung rung = run({kept, turns_});
    rung.kept = kept;
    return rung;
  }
  [[nodiscard]] Line line(int64_t shorter, int64_t longer) const {
    return {static_cast<double>(turns_ - longer) / static_cast<double>(longer - shorter)};
  }
  [[nodiscard]] Rung reach(const Rung& shorter, const Rung& longer) const {
    return {turns_, extrapolate(shorter.stats, longer.stats, line(shorter.kept, longer.kept)), longer.simulated};
  }

  // Shorter loops are cut to whole turns. This is the share of all work that their rounding would gain or lose.
  [[nodiscard]] double unevenness(int64_t shorter, int64_t longer) const {
    const auto units = [&](int64_t kept) { return loops_.units(nesting_, {kept, turns_}); };
    return std::abs(line(shorter, longer)(units(shorter), units(longer)) / units(turns_) - 1);
  }
  [[nodiscard]] int64_t even_rung(int64_t shorter, int64_t wanted) const {
    int64_t best = wanted;
    for (int64_t kept = wanted; kept <= wanted + std::min<int64_t>(wanted / 3, 16); ++kept) {
      if (unevenness(shorter, kept) + kSteady < unevenness(shorter, best)) best = kept;
    }
    return best;
  }

  const Loops& loops_;
  Nesting nesting_;
  int64_t turns_;
  double sample_;
  bool climbed_ = false;
  std::optional<std::array<int64_t, 2>> chosen_;
};

}  // namespace

std::optional<sim::RunStats> skip_ahead(const Loops& loops, const ShortRun& run) {
  const bool has_outer = loops.turns(Nesting::Outer) >= kFewestTurns;
  Ladder outer(loops, Nesting::Outer, kSampleTransfers);
  // The inner rungs are chosen on the lowest outer one, and the highest has at least four times its transfers.
  Ladder inner(loops, Nesting::Inner, kSampleTransfers / (has_outer ? 4 : 1));
  const auto run_with = [&](Loops::Cut outside, Loops::Cut inside) {
    sim::RunStats stats = run(Loops(outside, inside));
    const auto transfers = static_cast<double>(stats.transfers);
    return Ladder::Rung{0, std::move(stats), transfers};
  };
  const auto within = [&](Loops::Cut outside) {
    return inner.climb([&](Loops::Cut inside) { return run_with(outside, inside); });
  };
  std::optional<Ladder::Rung> whole = outer.climb([&](Loops::Cut outside) {
    std::optional<Ladder::Rung> rung = within(outside);
    return rung ? std::move(*rung) : run_with(outside, {});
  });
  if (!whole) whole = within({});
  if (!whole && has_outer) {
    const auto with_every_outer_turn = [&](Loops::Cut inside) { return run_with({}, inside); };
    whole = Ladder(loops, Nesting::Inner, kSampleTransfers).climb(with_every_outer_turn);
  }
  if (!whole) return std::nullopt;
  whole->stats.dram_written = loops.dram_written.value_or(whole->stats.dram_written);
  return std::move(whole->stats);
}

}  // namespace tensim::kernels
