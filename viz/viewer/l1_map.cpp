// The selected core's L1 by address, during the selected op.
#include <fmt/format.h>

#include "viz/viewer/keys.h"
#include "viz/viewer/panels.h"

namespace tensim::viz {
namespace {

struct Block {
  std::string name;
  Bytes address;
  Bytes size;
  Colour colour;
};

// An op is simulated alone, so its tensors lie at the top. In the model they lie where the compiler put them, and what
// is left over lives only within one call, below those.
std::vector<Block> blocks_of(const Session& session, const sim::Board& board) {
  std::vector<Block> blocks = {{"firmware and kernels", Bytes(), board.l1_reserved, kRule}};
  std::vector<Bytes> planned;
  Bytes lowest = board.l1_size;
  for (const size_t index : session.run().held[session.op()]) {
    const runtime::HeldTensor& tensor = session.run().profile.l1_tensors[index];
    blocks.push_back({tensor.name, tensor.address, tensor.size, tensor_colour(index)});
    planned.push_back(tensor.size);
    lowest = std::min(lowest, tensor.address);
  }
  const sim::CoreTimeline* core = session.core_timeline(session.core());
  for (const sim::L1Occupant& occupant : core != nullptr ? core->l1 : std::vector<sim::L1Occupant>()) {
    const Bytes size = round_up(occupant.size, board.l1_alignment);
    if (!occupant.is_tensor) {
      blocks.push_back({occupant.name, occupant.address, occupant.size, kBufferColour});
    } else if (const auto same = std::ranges::find(planned, size); same != planned.end()) {
      planned.erase(same);
    } else {
      blocks.push_back({occupant.name, lowest = lowest - size, occupant.size, kSky});
    }
  }
  std::ranges::sort(blocks, std::greater(), &Block::address);
  return blocks;
}

}  // namespace

void draw_l1_map(const Session& session) {
  const sim::Board& board = *session.run().board;
  const std::vector<Block> blocks = blocks_of(session, board);
  Bytes used;
  for (const Block& block : blocks) used += block.size;
  label(take(em()), fmt::format("Its L1: {} of {}", size_text(used), size_text(board.l1_size)));
  Box list = remaining();
  const Box bar = list.cut_left(1.6 * em());
  list.cut_left(0.5 * em());
  const Pointer mouse = pointer("l1", bar);
  const auto y_of = [&](Bytes address) {
    return bar.bottom - bar.height() * static_cast<double>(address.count) / static_cast<double>(board.l1_size.count);
  };
  fill(bar, kSurface);
  for (const Block& block : blocks) {
    const Box own = bar.down(y_of(block.address + block.size), y_of(block.address));
    fill(own.down(std::min(own.top + 1, own.bottom - 1), own.bottom), block.colour);
    if (mouse.over && own.contains(mouse.at))
      tooltip(fmt::format("{}\n{} at {:#x}", block.name, to_string(block.size), block.address.count));
  }
  const Region names("names", list, true);
  for (const Block& block : blocks) {
    Box row = take(0.75 * em());
    fill(row.cut_left(0.25 * em()), block.colour);
    row.cut_left(0.3 * em());
    label(row.cut_left(3.7 * em()), fmt::format("{:#08x}", block.address.count), kNote);
    label(row.cut_right(3.2 * em()), size_text(block.size), {kMuted, Align::Right, true});
    label(row, block.name, {.small = true, .cut = Cut::Start});
  }
}

}  // namespace tensim::viz
