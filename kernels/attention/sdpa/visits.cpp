// The steps of prefill attention as loops that can be skipped ahead in.

#include <cmath>
#include <numbers>

#include "kernels/attention/sdpa/chunks.h"
#include "kernels/core/program.h"

namespace tensim::kernels {
namespace {

// Where a core's stretch of a loop starts, as a share of what it leaves out. They spread evenly for any number of
// cores.
double stretch_start(size_t place) { return std::fmod(static_cast<double>(place) * std::numbers::phi, 1); }

// In a window, chunks are short and all but a head's first are alike, so a core keeps whole pairs of them.
void visit_chunks(PrefillShare& share, size_t place, const PrefillChunks& chunks, Program& program) {
  const int64_t kept = program.loop(share.chunks.count, 2);
  const int64_t spare_pairs = (share.chunks.count - kept) / 2;
  const int64_t first =
      share.chunks.first + 2 * static_cast<int64_t>(stretch_start(place) * static_cast<double>(spare_pairs));
  for (int64_t chunk = first; chunk < first + kept; ++chunk) share.visits.push_back({chunk, chunks.key_chunks(chunk)});
}

// Causal chunks differ in length, so all of a core's steps make one loop. Each core keeps another stretch of it, and
// together they then cross from chunk to chunk as often as in the whole op.
void visit_stretch(PrefillShare& share, size_t place, const PrefillChunks& chunks, Program& program) {
  int64_t steps = 0;
  for (int64_t chunk = share.chunks.first; chunk < share.chunks.end(); ++chunk) steps += chunks.key_chunks(chunk).count;
  const int64_t kept = program.loop(steps);
  Range stretch{static_cast<int64_t>(stretch_start(place) * static_cast<double>(steps - kept)), kept};
  for (int64_t chunk = share.chunks.first; stretch.end() > 0; ++chunk) {
    const Range keys = chunks.key_chunks(chunk);
    const Range part = stretch.overlap({0, keys.count});
    if (part.count > 0) share.visits.push_back({chunk, {keys.first + part.first, part.count}});
    stretch.first -= keys.count;
  }
}

// The cores of a chain must agree on its steps, so each head's chunks are a loop, and their keys one within it.
void visit_heads(PrefillShare& share, const PrefillChunks& chunks, Program& program) {
  const int64_t all = chunks.key_chunks(0).count;
  const int64_t keys = program.loop(all, 1, Nesting::Inner);
  for (int64_t head = share.chunks.first / chunks.per_head; head * chunks.per_head < share.chunks.end(); ++head) {
    const Range own = program.loop(share.chunks.overlap({head * chunks.per_head, chunks.per_head}));
    for (int64_t chunk = own.first; chunk < own.end(); ++chunk) share.visits.push_back({chunk, {all - keys, keys}});
  }
  share.passes_on = program.loop(share.passes_on);
}

}  // namespace

void plan_visits(std::vector<PrefillShare>& shares, const PrefillChunks& chunks, Program& program) {
  program.note_output_written_once();
  const bool chained = std::ranges::any_of(shares, [](const PrefillShare& share) { return share.sender.has_value(); });
  for (size_t place = 0; place < shares.size(); ++place) {
    if (chained) {
      visit_heads(shares[place], chunks, program);
    } else if (chunks.streams && chunks.window > 0 && chunks.window * 4 <= chunks.key_rows * kTileSide) {
      visit_chunks(shares[place], place, chunks, program);
    } else {
      visit_stretch(shares[place], place, chunks, program);
    }
  }
}

}  // namespace tensim::kernels
