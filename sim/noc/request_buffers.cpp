#include "sim/noc/request_buffers.h"

namespace tensim::sim {

RequestBuffers::RequestBuffers(const NocConfig& config, const Torus& torus, EventQueue& events)
    : torus_(torus), events_(events), buffers_(Torus::step(torus.links()), Buffer{.capacity = config.router_requests}) {
  for (const NocId noc : {NocId::Noc0, NocId::Noc1}) {
    for (int node = 0; node < torus.nodes(); ++node) {
      buffers_[Torus::step(torus.link(noc, Torus::Out, {}) + node)].capacity = config.endpoint_requests;
    }
  }
}

void RequestBuffers::enter(Packet& request) {
  torus_.route(request.noc, request.requester, request.source, request.route);
  request.crossed = 0;
  ++waiting_[static_cast<int>(request.noc)];
  travel(request, request.time);
}

// The first buffer stands for the RISC, which stalls, so it is entered without asking for room.
void RequestBuffers::travel(Packet& request, Cycles time) {
  for (int step = request.crossed; step + 1 < request.route.length; ++step) {
    const int index = request.route.steps[step];
    Buffer& buffer = buffers_[index];
    const int next = request.route.steps[step + 1];
    if (buffer.count == 0 && buffers_[next].has_room()) continue;
    request.crossed = step + 1;
    request.wanted = next;
    buffer.requests.push(request);
    if (++buffer.count == 1) block(index, next);
    return;
  }
  ++buffers_[endpoint_of(request)].count;
  --waiting_[static_cast<int>(request.noc)];
  request.kind = Packet::Kind::AdmittedRequest;
  events_.schedule(request, time);
}

void RequestBuffers::block(int buffer, int on) {
  int& last = buffers_[on].last_blocked;
  buffers_[buffer].next_blocked = buffer;
  if (last >= 0) std::swap(buffers_[buffer].next_blocked, buffers_[last].next_blocked);
  last = buffer;
}

void RequestBuffers::drain(int freed, Cycles time) {
  to_drain_.push_back(freed);
  while (!to_drain_.empty()) {
    int& last = buffers_[to_drain_.back()].last_blocked;
    if (last < 0 || !buffers_[to_drain_.back()].has_room()) {
      to_drain_.pop_back();
      continue;
    }
    const int index = buffers_[last].next_blocked;
    Buffer& buffer = buffers_[index];
    buffers_[last].next_blocked = buffer.next_blocked;
    if (index == last) last = -1;

    travel(buffer.requests.pop(), time);
    if (--buffer.count > 0) {
      const Packet& next = buffer.requests.front();
      block(index, next.wanted);
      if (buffers_[next.wanted].has_room()) to_drain_.push_back(next.wanted);
    }
    if (buffer.last_blocked >= 0) to_drain_.push_back(index);
  }
}

}  // namespace tensim::sim
