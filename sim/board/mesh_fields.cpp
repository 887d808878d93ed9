#include "sim/board/mesh_fields.h"

#include "sim/board/mesh.h"

namespace tensim::sim {
namespace {

std::vector<NocCoord> ethernet_tiles(const Board& board) {
  std::multimap<std::pair<size_t, std::string>, NocCoord> by_channel;
  for (int index = 0; index < std::ssize(board.tiles); ++index) {
    const FloorTile& tile = board.tiles[index];
    if (tile.kind == TileKind::Ethernet)
      by_channel.insert({{tile.label.size(), tile.label}, {index % board.noc_size.x, index / board.noc_size.x}});
  }
  std::vector<NocCoord> tiles;
  tiles.reserve(by_channel.size());
  for (const auto& [channel, at] : by_channel) tiles.push_back(at);
  return tiles;
}

EthernetConfig read_ethernet(JsonFields fields, const Board& board) {
  EthernetConfig ethernet{
      .tiles = ethernet_tiles(board),
      .gb_per_s = fields.number("link_gb_per_s", 0.01, 1e6),
      .frame = fields.bytes("frame_bytes", 16, 1 << 20),
      .frame_overhead = fields.bytes("frame_overhead_bytes", 0, 1 << 20),
      .latency = fields.cycles("latency_cycles"),
      .payload = fields.bytes("payload_bytes", 256, 1 << 20),
      .header = fields.bytes("header_bytes", 1, 4096),
      .processors = static_cast<int>(fields.integer("processors", 1, 2)),
      .sender_slots = static_cast<int>(fields.integer("sender_slots", 1, 1024)),
      .receiver_slots = static_cast<int>(fields.integer("receiver_slots", 1, 1024)),
      .send = fields.cycles("send_cycles"),
      .receive = fields.cycles("receive_cycles"),
      .forward = fields.cycles("forward_cycles"),
      .ring = fields.cycles("ring_cycles"),
      .client = fields.cycles("client_cycles"),
      .mux = fields.cycles("mux_cycles"),
      .connect = fields.cycles("connect_cycles"),
  };
  fields.finish();
  return ethernet;
}

MeshConfig read_chips(JsonFields fields, const Board& board) {
  const GridSize shape = fields.pair("shape", 1, {kMostChips, kMostChips});
  MeshConfig mesh{.shape = {shape.x, shape.y}};
  if (shape.cores() > kMostChips) fields.fail("shape", "a board has at most {} chips", kMostChips);
  // A chip in the middle of a line needs the links twice.
  const int64_t most_links = std::ssize(board.ethernet.tiles) / 2;
  if (most_links == 0) fields.fail("links", "the chip needs 'ethernet', and two Ethernet tiles in its floor plan");
  mesh.links = static_cast<int>(fields.integer("links", 1, most_links));
  if (fields.has("dispatch_links")) mesh.links -= static_cast<int>(fields.integer("dispatch_links", 0, mesh.links - 1));
  for (const int axis : fields.has("wraps") ? fields.indices("wraps", 2) : std::vector<int>())
    mesh.wraps.at(axis) = true;
  mesh.host_chips = shape.cores();
  if (fields.has("host_chips"))
    mesh.host_chips = std::min(static_cast<int>(fields.integer("host_chips", 1, kMostChips)), shape.cores());
  fields.finish();
  return mesh;
}

}  // namespace

void read_mesh(JsonFields& file, Board& board) {
  if (file.has("ethernet")) board.ethernet = read_ethernet(file.object("ethernet"), board);
  if (file.has("mesh")) board.mesh = read_chips(file.object("mesh"), board);
}

}  // namespace tensim::sim
