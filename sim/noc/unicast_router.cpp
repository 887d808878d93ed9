#include "sim/noc/unicast_router.h"

#include <cmath>

namespace tensim::sim {

UnicastRouter::UnicastRouter(const NocConfig& config, const Torus& torus, Links& links, RequestBuffers& requests,
                             EventQueue& events)
    : buffer_((config.flit / config.link_rate) * config.buffer_flits),
      handover_(config.channel_handover),
      links_(links),
      requests_(requests),
      events_(events),
      write_channels_(Torus::step(torus.links()), Channels{{Cycles(), kHeld}, {}}),
      reply_channels_(Torus::step(torus.links())) {
  // An endpoint sends one reply at a time.
  for (const NocId noc : {NocId::Noc0, NocId::Noc1}) {
    for (int node = 0; node < torus.nodes(); ++node) {
      reply_channels_[Torus::step(torus.link(noc, Torus::In, {}) + node)].free_at[1] = kHeld;
    }
  }
}

bool UnicastRouter::advance(Packet& packet) {
  if (packet.kind == Packet::Kind::Reply && packet.memory != nullptr && !leave_memory(packet)) return false;

  Channels* const channels = channels_for(packet);
  const Cycles now = packet.time;
  const Cycles duration = packet.duration;
  const Cycles tail_before = packet.tail;
  const int claimed = packet.acquired;
  const int length = packet.route.length;
  Cycles tail = packet.tail;
  uint64_t lanes = packet.lanes;

  int step = packet.crossed;
  if (step < claimed) tail = std::max(tail, links_.carry(Torus::link_of(packet.route.steps[step++]), now, duration));
  const Cycles claimed_tail = std::max(tail, tail_before);
  for (; step < length; ++step) {
    const RouteStep next = packet.route.steps[step];
    std::array<Cycles, 2>& free_at = channels[next].free_at;
    const uint64_t lane = free_at[1] < free_at[0] ? 1 : 0;
    if (free_at[lane] > now) break;
    tail = std::max(tail, links_.carry(Torus::link_of(next), now, duration));
    free_at[lane] = tail;
    lanes |= lane << step;
  }
  packet.acquired = packet.crossed = step;
  packet.lanes = lanes;
  packet.tail = tail;

  if (step < length) {
    // Links whose flits all fit in the routers further on are let go; the rest stay held.
    const int filled = static_cast<int>(std::ceil(duration / buffer_)) - 1;
    release(packet, claimed, std::max(packet.released, step - filled), claimed_tail);
    block(packet, claimed);
    return false;
  }
  Cycles arrival = tail;
  if (packet.memory != nullptr && packet.semaphore != nullptr) {
    // Nothing else enters the core from this NoC while it serves an increment.
    const auto [start, end] = packet.memory->read(packet.size, tail, tail);
    links_.carry(Torus::link_of(packet.route.steps[length - 1]), now, std::max(end - start - duration, Cycles()));
    arrival = start;
  } else if (packet.memory != nullptr) {
    const auto [left_noc, written] = packet.memory->write(packet.size, now);
    packet.tail = std::max(tail, left_noc);
    arrival = std::max(tail, written);
  }
  release(packet, claimed, length, claimed_tail);
  packet.time = arrival + packet.latency;
  arrive(packet);
  return true;
}

// A reply first takes its endpoint, and only then its turn at the memory behind it.
bool UnicastRouter::leave_memory(Packet& packet) {
  if (packet.acquired == 0) {
    Channels& endpoint = reply_channels_[packet.route.steps[0]];
    if (endpoint.free_at[0] > packet.time) {
      wait_for(packet, endpoint);
      return false;
    }
    endpoint.free_at[0] = kHeld;
    packet.acquired = 1;
  }
  const auto [start, end] = std::exchange(packet.memory, nullptr)->read(packet.size, packet.requested, packet.time);
  packet.tail = end;
  requests_.served(packet, packet.time);
  if (start <= packet.time) return true;
  events_.schedule(packet, start);
  return false;
}

void UnicastRouter::arrive(Packet& packet) {
  if (packet.semaphore != nullptr) packet.semaphore->on(packet.destination).post(1, packet.time);
  if (packet.parcel != nullptr) packet.parcel->arrive(packet.time);
  if (packet.done != nullptr) packet.done->complete(packet.time + packet.ack_latency);
}

void UnicastRouter::block(Packet& packet, int claimed) {
  Channels* const channels = channels_for(packet);
  for (int step = std::max(packet.released, claimed); step < packet.crossed; ++step) {
    channels[packet.route.steps[step]].free_at[packet.lanes >> step & 1] = kHeld;
  }
  wait_for(packet, channels[packet.route.steps[packet.crossed]]);
}

void UnicastRouter::wait_for(Packet& packet, Channels& channels) {
  const int lane = channels.free_at[1] < channels.free_at[0] ? 1 : 0;
  if (channels.free_at[lane] == kHeld) {
    channels.waiting.push(packet);
  } else {
    grant(packet, lane, std::exchange(channels.free_at[lane], kHeld));
  }
}

void UnicastRouter::grant(Packet& packet, int lane, Cycles time) {
  // An endpoint sends its own packets back to back, and short ones queue up in the router's buffer.
  events_.schedule(packet, packet.acquired == 0 ? time : time + std::min(handover_, packet.duration * 0.25));
  packet.lanes |= static_cast<uint64_t>(lane) << packet.acquired++;
}

// Lets go of the steps before `end`. The tail leaves each link at most one router's buffer ahead of the next.
// Steps before `claimed` were held while the packet waited, so others may be queued for them.
void UnicastRouter::release(Packet& packet, int claimed, int end, Cycles earliest) {
  Channels* const channels = channels_for(packet);
  const auto tail_at = [&](int step) { return packet.tail - buffer_ * (packet.crossed - 1 - step); };
  Cycles left_source = earliest;

  for (int step = end - 1; step >= claimed; --step) {
    Cycles& free_at = channels[packet.route.steps[step]].free_at[packet.lanes >> step & 1];
    if (tail_at(step) <= packet.time + packet.duration) break;
    free_at = std::max(free_at, tail_at(step));
  }
  if (claimed == 0) left_source = channels[packet.route.steps[0]].free_at[0];

  for (int step = packet.released; step < std::min(claimed, end); ++step) {
    Channels& held = channels[packet.route.steps[step]];
    const int lane = static_cast<int>(packet.lanes >> step & 1);
    const Cycles free_at = std::max({packet.time, tail_at(step), earliest - buffer_ * (claimed - 1 - step)});
    if (step == 0) left_source = free_at;
    if (held.waiting.empty()) {
      held.free_at[lane] = free_at;
    } else {
      grant(held.waiting.pop(), lane, free_at);
    }
  }
  if (packet.released == 0 && end > 0 && packet.flushed != nullptr) packet.flushed->complete(left_source);
  packet.released = end;
}

}  // namespace tensim::sim
