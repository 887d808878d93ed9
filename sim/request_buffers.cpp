#include "sim/request_buffers.h"

namespace tensim::sim {

RequestBuffers::RequestBuffers(const NocConfig& config, const Torus& torus, EventQueue& events)
    : torus_(torus),
      events_(events),
      buffer_capacity_(config.router_requests),
      endpoint_capacity_(config.endpoint_requests),
      at_endpoint_(torus.links()),
      buffers_(Torus::step(torus.links())) {}

void RequestBuffers::enter(Packet& request) {
  torus_.route(request.noc, request.requester, request.source, request.route);
  request.crossed = 0;
  ++waiting_[static_cast<int>(request.noc)];
  travel(request, request.time);
}

// The first buffer stands for the RISC, which stalls, so it has no limit.
bool RequestBuffers::has_room(const Packet& request, int step) const {
  if (step + 1 == request.route.length) return at_endpoint_[endpoint_of(request)] < endpoint_capacity_;
  return buffers_[request.route.steps[step]].count < buffer_capacity_;
}

void RequestBuffers::travel(Packet& request, Cycles time) {
  for (int step = request.crossed; step + 1 < request.route.length; ++step) {
    const int index = request.route.steps[step];
    Buffer& buffer = buffers_[index];
    if (buffer.count == 0 && has_room(request, step + 1)) continue;
    request.crossed = step + 1;
    buffer.requests.push(request);
    if (++buffer.count == 1) block(index, request.route.steps[step + 1]);
    return;
  }
  ++at_endpoint_[endpoint_of(request)];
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
    const int index = last < 0 ? -1 : buffers_[last].next_blocked;
    if (index < 0 || !has_room(buffers_[index].requests.front(), buffers_[index].requests.front().crossed)) {
      to_drain_.pop_back();
      continue;
    }
    Buffer& buffer = buffers_[index];
    buffers_[last].next_blocked = buffer.next_blocked;
    if (index == last) last = -1;

    travel(buffer.requests.pop(), time);
    if (--buffer.count > 0) {
      const Packet& next = buffer.requests.front();
      const int wanted = next.route.steps[next.crossed];
      block(index, wanted);
      if (has_room(next, next.crossed)) to_drain_.push_back(wanted);
    }
    to_drain_.push_back(index);
  }
}

}  // namespace tensim::sim
