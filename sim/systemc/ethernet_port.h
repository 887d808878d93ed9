// One Ethernet channel of a chip, as a TLM socket for each direction.
#pragma once

#include <tlm>
#include <utility>
#include <vector>

#include "sim/fabric/ethernet_router.h"
#include "sim/systemc/scheduler.h"

namespace tensim::sim {

// Every transaction is a write with an EthernetExtension and no data, and its annotated time is when the far router
// sees it. A target does not wait: nb_transport_fw returns TLM_COMPLETED. Each packet is answered by one credit, as a
// transaction in the other direction.
struct EthernetProtocol {
  using tlm_payload_type = tlm::tlm_generic_payload;
  using tlm_phase_type = tlm::tlm_phase;
};

struct EthernetExtension : tlm::tlm_extension<EthernetExtension> {
  EthernetMessage message;
  // A port on the sender's scheduler takes the message's unrounded arrival, unless the annotated time was changed on
  // the way. Other initiators leave these two unset.
  const Scheduler* scheduler = nullptr;
  sc_core::sc_time annotated;

  [[nodiscard]] tlm_extension_base* clone() const override { return new EthernetExtension(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const EthernetExtension&>(other); }
};

class EthernetPort final : public sc_core::sc_module,
                           tlm::tlm_fw_transport_if<EthernetProtocol>,
                           tlm::tlm_bw_transport_if<EthernetProtocol>,
                           EthernetTransmitter {
 public:
  tlm::tlm_initiator_socket<32, EthernetProtocol, 1, sc_core::SC_ZERO_OR_MORE_BOUND> tx{"tx"};
  tlm::tlm_target_socket<32, EthernetProtocol, 1, sc_core::SC_ZERO_OR_MORE_BOUND> rx{"rx"};

  EthernetPort(const sc_core::sc_module_name& name, Scheduler& scheduler);

  // Binds both directions, as a cable does.
  void connect(EthernetPort& other);

 private:
  friend class ChipModule;

  // Null while no launched program has a router on this channel. Packets then wait in the port.
  void serve(EthernetRouter* router);
  void transmit(const EthernetMessage& message) override;

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}

  Scheduler& scheduler_;
  EthernetRouter* router_ = nullptr;
  std::vector<std::pair<FabricPacket, sc_core::sc_time>> waiting_;
  tlm::tlm_generic_payload outgoing_;
  EthernetExtension* extension_ = new EthernetExtension;  // The payload owns it.
};

}  // namespace tensim::sim
