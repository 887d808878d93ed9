#include "sim/systemc/ethernet_port.h"

#include "base/error.h"

namespace tensim::sim {

using sc_core::sc_time;

EthernetPort::EthernetPort(const sc_core::sc_module_name& name, Scheduler& scheduler)
    : sc_module(name), scheduler_(scheduler) {
  tx.bind(*this);
  rx.bind(*this);
  outgoing_.set_write();
  outgoing_.set_extension(extension_);
  extension_->scheduler = &scheduler;
}

void EthernetPort::connect(EthernetPort& other) {
  tx.bind(other.rx);
  other.tx.bind(rx);
}

void EthernetPort::serve(EthernetRouter* router) {
  router_ = router;
  if (router == nullptr) return;
  router->attach(*this);
  for (const auto& [packet, arrival] : std::exchange(waiting_, {}))
    router->deliver({packet, scheduler_.cycle_at(arrival)});
}

// The scheduler is a method process, which may not call b_transport.
void EthernetPort::transmit(const EthernetMessage& message) {
  if (tx.size() == 0) throw Error("a router sends on {}, which is bound to nothing", tx.name());
  sc_time delay = delay_until(scheduler_.time_of(message.arrival));
  extension_->message = message;
  extension_->annotated = sc_core::sc_time_stamp() + delay;
  outgoing_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  if (tx->nb_transport_fw(outgoing_, phase, delay) != tlm::TLM_COMPLETED || !outgoing_.is_response_ok()) {
    throw Error("the target of {} must return TLM_COMPLETED with TLM_OK_RESPONSE, and its response is {}", tx.name(),
                outgoing_.get_response_string());
  }
}

void EthernetPort::b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
  const auto* const extension = payload.get_extension<EthernetExtension>();
  if (extension == nullptr || !payload.is_write()) {
    payload.set_response_status(tlm::TLM_COMMAND_ERROR_RESPONSE);
    return;
  }
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
  const EthernetMessage& message = extension->message;
  const sc_time arrival = sc_core::sc_time_stamp() + delay;
  if (router_ == nullptr) {
    // A router starts with all of its credits, so only packets are kept.
    if (message.packet) waiting_.emplace_back(*message.packet, arrival);
    return;
  }
  if (extension->scheduler == &scheduler_ && extension->annotated == arrival) {
    router_->deliver(message);
  } else {
    router_->deliver({message.packet, scheduler_.cycle_at(arrival)});
  }
  scheduler_.wake();
}

tlm::tlm_sync_enum EthernetPort::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                                 sc_time& delay) {
  b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

}  // namespace tensim::sim
