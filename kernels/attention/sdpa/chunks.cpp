#include "kernels/attention/sdpa/chunks.h"

#include <algorithm>

#include "base/error.h"

namespace tensim::kernels {
namespace {

// The first in TTNN's order of preference that divides the block.
PrefillChunks::Subblock first_subblock(int64_t height, int64_t width, int64_t dst_tiles, int64_t tallest) {
  // clang-format off
  constexpr std::array<PrefillChunks::Subblock, 19> kPreferred = {{
      {2, 4}, {4, 2}, {1, 8}, {8, 1}, {1, 7}, {7, 1}, {2, 3}, {3, 2}, {1, 6}, {6, 1},
      {1, 5}, {5, 1}, {2, 2}, {1, 4}, {4, 1}, {1, 3}, {3, 1}, {1, 2}, {2, 1}}};
  // clang-format on
  for (const PrefillChunks::Subblock block : kPreferred) {
    if (block.height * block.width <= dst_tiles && block.height <= tallest && height % block.height == 0 &&
        width % block.width == 0)
      return block;
  }
  return {};
}

// Far more than fits in L1.
int64_t rows_of_chunk(int64_t size) { return ceil_div(std::clamp<int64_t>(size, 1, 1 << 20), kTileSide); }

struct ChainLink {
  PrefillShare* share;
  int64_t chunks;  // Of the chain's head.
};
using HeadChain = std::vector<ChainLink>;

// It starts at a core that has no other head, if there is one, and ends before a core that is in another chain.
HeadChain free_links(const HeadChain& all) {
  const auto is_free = [](ChainLink link) { return !link.share->chained_head; };
  const auto last = all.end() - 1;
  auto start = std::find_if(all.begin(), last,
                            [&](ChainLink link) { return is_free(link) && link.chunks == link.share->chunks.count; });
  if (start == last) start = std::find_if(all.begin(), last, is_free);
  if (start == last) return {};
  HeadChain chain(all.size());
  std::ranges::rotate_copy(all, start, chain.begin());
  chain.erase(std::ranges::find_if_not(chain, is_free), chain.end());
  return chain;
}

bool is_even(const HeadChain& chain) {
  return std::ranges::all_of(chain, [&](ChainLink link) { return link.chunks == chain[0].chunks; });
}

// A core passes on only what it needs itself, so those with more chunks come first. Among equals, the one that reads is
// the farthest from the columns of those that read for earlier chains.
void put_in_order(HeadChain& chain, std::vector<int>& reading_columns, const sim::Board& board) {
  const auto column = [&](ChainLink link) { return board.position(link.share->core).x; };
  const auto distance = [&](ChainLink link) {
    int least = std::numeric_limits<int>::max();
    for (const int other : reading_columns) least = std::min(least, std::abs(column(link) - other));
    return least;
  };
  if (is_even(chain)) {
    std::swap(chain[0], *std::ranges::max_element(chain, {}, distance));
  } else {
    std::ranges::sort(chain, {}, [](ChainLink link) { return std::pair(-link.chunks, link.share->chunks.first); });
  }
  reading_columns.push_back(column(chain[0]));
}

void link_up(const HeadChain& chain, bool multicasts) {
  for (size_t place = 1; place < chain.size(); ++place) {
    PrefillShare& sender = *chain[multicasts ? 0 : place - 1].share;
    const LogicalCore core = chain[place].share->core;
    chain[place].share->sender = sender.core;
    if (sender.receiver_count++ == 0) sender.receivers = {core, core};
    sender.receivers.first.x = std::min(sender.receivers.first.x, core.x);
    sender.receivers.last.x = std::max(sender.receivers.last.x, core.x);
    sender.passes_on = chain[place].chunks;
    sender.multicasts = multicasts;
  }
}

// They multicast only if each of them lies in one row, and has as many chunks on each core.
void make_chains(std::vector<PrefillShare>& shares, int64_t per_head, const sim::Board& board) {
  std::map<int64_t, HeadChain> by_head;
  for (PrefillShare& share : shares) {
    // A head between these two is the core's alone.
    for (const int64_t head : {share.chunks.first / per_head, (share.chunks.end() - 1) / per_head}) {
      HeadChain& links = by_head[head];
      if (links.empty() || links.back().share != &share)
        links.push_back({&share, share.chunks.overlap({head * per_head, per_head}).count});
    }
  }
  std::vector<HeadChain> chains;
  std::vector<int> reading_columns;
  bool multicasts = true;
  for (const auto& [head, links] : by_head) {
    HeadChain chain = free_links(links);
    if (chain.size() < 2) continue;
    put_in_order(chain, reading_columns, board);
    for (const ChainLink link : chain) {
      link.share->chained_head = head;
      multicasts = multicasts && link.share->core.y == chain[0].share->core.y && link.chunks == chain[0].chunks;
    }
    chains.push_back(std::move(chain));
  }
  for (const HeadChain& chain : chains) link_up(chain, multicasts);
}

}  // namespace

PrefillChunks::PrefillChunks(const Sdpa& params, const OpTensors& op, const sim::Board& board)
    : grid(params.grid.value_or(board.grid)),
      causal(params.causal),
      has_mask(op.has(Sdpa::Mask)),
      streams(!op.compute.fp32_dest_acc),
      window(has_mask ? 0 : std::clamp<int64_t>(params.sliding_window.value_or(0), 0, int64_t{1} << 40)),
      heads(op.input(Sdpa::Query).batches()),
      query_rows(op.input(Sdpa::Query).height_tiles()),
      key_rows(op.input(Sdpa::Key).height_tiles()),
      key_width(op.input(Sdpa::Key).width_tiles()),
      value_width(op.input(Sdpa::Value).width_tiles()),
      q_rows(rows_of_chunk(params.q_chunk)),
      k_rows(rows_of_chunk(params.k_chunk)),
      per_head(ceil_div(query_rows, q_rows)),
      first_query(causal ? std::max<int64_t>(key_rows - query_rows, 0) : 0),
      ends_in_a_tile(op.input(Sdpa::Key).dim(-2) % kTileSide != 0),
      pads(!causal && !has_mask &&
           (op.input(Sdpa::Key).dim(-2) % (k_rows * kTileSide) != 0 ||
            op.input(Sdpa::Query).dim(-2) % (q_rows * kTileSide) != 0)),
      dst_tiles(streams ? 8 : 4),
      scores(first_subblock(q_rows, k_rows, dst_tiles, dst_tiles)),
      values(first_subblock(q_rows, value_width, dst_tiles, streams ? 2 : dst_tiles)),
      value_rows(values.height == 1 && 2 * values.width <= dst_tiles && q_rows > 1 ? 2 : values.height) {}

int64_t PrefillChunks::first_row(int64_t chunk) const {
  const int64_t place = chunk % per_head;
  if (!causal) return place * q_rows;
  return (place % 2 == 0 ? place / 2 : per_head - 1 - place / 2) * q_rows;
}

// Only the streaming form skips the keys outside a window.
Range PrefillChunks::key_chunks(int64_t chunk) const {
  const int64_t query = first_query + first_row(chunk);
  const bool skips = streams && window > 0;
  const int64_t end = ceil_div(causal || skips ? std::min(query + q_rows + reach_ahead(), key_rows) : key_rows, k_rows);
  const int64_t first = skips ? std::clamp<int64_t>((query - reach_back()) / k_rows, 0, end - 1) : 0;
  return {first, end - first};
}

PrefillChunks::Step PrefillChunks::step(Visit visit, int64_t key_chunk) const {
  return {first_query + first_row(visit.chunk), key_chunk * k_rows, key_chunk == visit.keys.first,
          key_chunk == visit.keys.end() - 1};
}

// One that hides everything, the diagonal or a window's four edges, and one for the last tile of keys.
int64_t PrefillChunks::mask_patterns() const {
  if (has_mask || !(streams ? causal || window > 0 || pads : causal && window == 0)) return 0;
  return 1 + (window > 0 ? 4 : causal ? 1 : 0) + (pads && ends_in_a_tile ? 1 : 0);
}

// Causal chunks are dealt in pairs, an early one with a late one, if each head has an even number.
std::vector<PrefillShare> share_chunks(const PrefillChunks& chunks, const sim::Board& board) {
  const int64_t together = chunks.causal && chunks.per_head % 2 == 0 ? 2 : 1;
  std::vector<PrefillShare> shares;
  for (const Share& share : split_work(chunks.heads * chunks.per_head / together, chunks.grid, CoreOrder::AlongRows))
    shares.push_back({.core = share.core, .chunks = {share.units.first * together, share.units.count * together}});
  if (!chunks.causal && chunks.window == 0) make_chains(shares, chunks.per_head, board);
  return shares;
}

}  // namespace tensim::kernels
