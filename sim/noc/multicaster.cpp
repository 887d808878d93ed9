#include "sim/noc/multicaster.h"

#include <limits>

namespace tensim::sim {
namespace {

constexpr Cycles kHeld{std::numeric_limits<double>::infinity()};

// Packet::acquired counts a multicast's stages.
enum Stage : uint8_t { Issued, AtFront, Reserved };

}  // namespace

Multicaster::Multicaster(const Board& board, const Torus& torus, Links& links, EventQueue& events, PacketPool& pool)
    : board_(board), torus_(torus), links_(links), events_(events), pool_(pool), path_free_at_(torus.links()) {}

MulticastTree& Multicaster::tree(NocId noc, NocCoord sender, NocRectangle receivers, bool include_sender) {
  const auto [entry, is_new] = trees_.try_emplace({noc, sender, receivers, include_sender});
  MulticastTree& tree = entry->second;
  if (!is_new) return tree;

  const NocConfig& config = board_.noc;
  tree.sender_in = torus_.link(noc, Torus::In, sender);
  tree.sender_out = torus_.link(noc, Torus::Out, sender);
  std::vector<bool> in_tree(torus_.links());
  int depth = 0;
  Route route;
  for (int y = receivers.first.y; y <= receivers.last.y; ++y) {
    for (int x = receivers.first.x; x <= receivers.last.x; ++x) {
      const NocCoord at{x, y};
      const FloorTile& tile = board_.tile(at);
      if (tile.kind != TileKind::Tensix || tile.use == TileUse::Harvested) continue;
      if (at == sender && !include_sender) continue;
      torus_.route(noc, sender, at, route);
      for (int step = 0; step < route.length; ++step) {
        const int link = Torus::link_of(route.steps[step]);
        if (!in_tree[link]) tree.links.push_back(link);
        in_tree[link] = true;
      }
      const Cycles latency = config.interface + config.hop * route.hops() + config.l1_write_latency;
      const Cycles ack = config.interface + config.hop * torus_.hops(noc, at, sender);
      tree.receivers.push_back({torus_.node(at), latency});
      tree.round_trip = std::max(tree.round_trip, latency + ack);
      depth = std::max(depth, route.hops());
    }
  }
  tree.reservation = config.multicast_setup + config.multicast_hop * depth;
  return tree;
}

void Multicaster::advance(Packet& packet) {
  Sender& sender = senders_[packet.tree->sender_in];
  if (packet.acquired == Issued) {
    packet.acquired = AtFront;
    if (std::exchange(sender.sending, true)) {
      sender.queued.push(packet);
      return;
    }
    if (sender.free_at > packet.time) {
      events_.schedule(packet, sender.free_at);
      return;
    }
  }
  if (packet.acquired == AtFront && sender.holds != packet.tree) {
    if (sender.holds != nullptr) free_path(*std::exchange(sender.holds, nullptr), packet.time);
    if (reserve(packet)) {
      packet.acquired = Reserved;
      events_.schedule(packet, packet.time + packet.tree->reservation * (1 - board_.noc.multicast_release_share));
    }
    return;
  }
  send(packet, sender);
}

// All or nothing, so two senders can never each hold a part of what the other needs.
bool Multicaster::reserve(Packet& packet) {
  Cycles free_at;
  for (const int link : packet.tree->links) free_at = std::max(free_at, path_free_at_[link]);
  if (free_at == kHeld) {
    refused_.push(packet);
  } else if (free_at > packet.time) {
    events_.schedule(packet, free_at);
  } else {
    for (const int link : packet.tree->links) path_free_at_[link] = kHeld;
    return true;
  }
  return false;
}

void Multicaster::send(Packet& packet, Sender& sender) {
  const MulticastTree& tree = *packet.tree;
  Cycles tail = packet.time;
  for (const int link : tree.links) tail = std::max(tail, links_.carry(link, packet.time, packet.duration));

  if (transfers_kept_ != nullptr) [[unlikely]]
    transfers_kept_->push_back({TransferKind::Multicast, packet.size, packet.requested, tail, tree.links});
  if (packet.semaphore != nullptr) {
    for (const auto& [node, latency] : tree.receivers) packet.semaphore->on(node).post(1, tail + latency);
  }
  const Cycles acknowledging = board_.noc.multicast_ack * tree.receivers.size();
  const Cycles acks = links_.carry(tree.sender_out, packet.time, acknowledging);
  if (packet.linked) tail = tail + acknowledging * board_.noc.linked_ack_share;
  packet.flushed->complete(tail);
  packet.done->complete(std::max(tail, acks) + tree.round_trip);
  if (!packet.linked) tail = tail + tree.reservation * board_.noc.multicast_release_share;

  sender.holds = packet.linked ? &tree : nullptr;
  if (!packet.linked) free_path(tree, tail);
  sender.free_at = tail;
  sender.sending = !sender.queued.empty();
  if (sender.sending) events_.schedule(sender.queued.pop(), tail);
  pool_.give_back(packet);
}

void Multicaster::free_path(const MulticastTree& tree, Cycles time) {
  for (const int link : tree.links) path_free_at_[link] = time;
  while (!refused_.empty()) events_.schedule(refused_.pop(), time);
}

}  // namespace tensim::sim
