#include "sim/systemc/pcie_endpoint.h"

#include <algorithm>

#include "sim/board/pcie.h"

namespace tensim::sim {

using sc_core::sc_time;

PcieEndpoint::PcieEndpoint(const sc_core::sc_module_name& name, const Board& board, Launch launch)
    : sc_module(name), board_(board), launch_(std::move(launch)) {
  socket.bind(*this);
}

double PcieEndpoint::occupy_link(Bytes size, bool to_device, sc_time& delay) {
  const PcieDirection direction = to_device ? PcieDirection::ToDevice : PcieDirection::FromDevice;
  const double ns = pcie_transfer_ns(board_, size, direction);
  const sc_time& now = sc_core::sc_time_stamp();
  sc_time& free_at = free_at_.at(static_cast<size_t>(direction));
  free_at = std::max(free_at, now + delay) + sc_time(ns, sc_core::SC_NS);
  delay = free_at - now;
  return ns;
}

tlm::tlm_response_status PcieEndpoint::serve(tlm::tlm_generic_payload& payload, sc_time& delay) {
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return tlm::TLM_OK_RESPONSE;
  if (auto* const dma = payload.get_extension<DmaExtension>()) {
    if (dma->size < Bytes()) return tlm::TLM_BURST_ERROR_RESPONSE;
    dma->ns = occupy_link(dma->size, payload.is_write(), delay);
    return tlm::TLM_OK_RESPONSE;
  }
  const uint64_t address = payload.get_address();
  const unsigned length = payload.get_data_length();
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  if (payload.get_streaming_width() != 0 && payload.get_streaming_width() < length)
    return tlm::TLM_BURST_ERROR_RESPONSE;

  if (address == kLaunchAddress) {
    if (!payload.is_write()) return tlm::TLM_COMMAND_ERROR_RESPONSE;
    occupy_link(Bytes(length), true, delay);
    return launch_(sc_core::sc_time_stamp() + delay) ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE;
  }
  const auto dram = static_cast<uint64_t>(board_.dram_size().count);
  if (address >= dram || length > dram - address) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (payload.is_read() && payload.get_data_ptr() != nullptr) std::fill_n(payload.get_data_ptr(), length, 0);
  occupy_link(Bytes(length), payload.is_write(), delay);
  return tlm::TLM_OK_RESPONSE;
}

void PcieEndpoint::b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
  payload.set_response_status(serve(payload, delay));
}

tlm::tlm_sync_enum PcieEndpoint::nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                                 sc_time& delay) {
  b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

}  // namespace tensim::sim
