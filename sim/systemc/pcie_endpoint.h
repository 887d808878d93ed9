// A chip's PCIe endpoint: a loosely timed target of TLM's base protocol, behind which lie DRAM and a launch register.
//
// It adds each transfer's time to the annotated delay, and never waits. No data is kept, so a read gives zeros.
#pragma once

#include <array>
#include <functional>
#include <tlm>

#include "sim/board/board.h"

namespace tensim::sim {

// DRAM starts at address 0. Any write here starts the loaded program.
inline constexpr uint64_t kLaunchAddress = uint64_t{1} << 47;

// Optional. It times a transfer to or from DRAM that has no buffer behind it, in place of the payload's address and
// 32-bit length.
struct DmaExtension : tlm::tlm_extension<DmaExtension> {
  Bytes size;
  double ns = 0;  // Set by the endpoint: the transfer's time on the link, unrounded.

  [[nodiscard]] tlm_extension_base* clone() const override { return new DmaExtension(*this); }
  void copy_from(const tlm_extension_base& other) override { *this = static_cast<const DmaExtension&>(other); }
};

class PcieEndpoint final : public sc_core::sc_module, tlm::tlm_fw_transport_if<> {
 public:
  // Is told when a write reaches the launch register, and says whether there was a program to start.
  using Launch = std::function<bool(const sc_core::sc_time& at)>;

  tlm::tlm_target_socket<32> socket{"socket"};

  PcieEndpoint(const sc_core::sc_module_name& name, const Board& board, Launch launch);

 private:
  tlm::tlm_response_status serve(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  double occupy_link(Bytes size, bool to_device, sc_core::sc_time& delay);

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }

  const Board& board_;
  Launch launch_;
  std::array<sc_core::sc_time, 2> free_at_;  // By PcieDirection: each carries one transfer at a time.
};

}  // namespace tensim::sim
