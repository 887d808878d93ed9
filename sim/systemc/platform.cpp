#include "sim/systemc/platform.h"

#include "sim/systemc/mesh_module.h"
#include "sim/systemc/simulation_context.h"

namespace tensim::sim {
namespace {

// Nothing outside the chips acts while they run, so the quantum changes no time, and a long one costs least.
constexpr double kQuantumUs = 100;

// The host's end of one chip's PCIe link. At time zero it issues what its driver asks for, one transfer after another.
class RootPort final : public sc_core::sc_module, tlm::tlm_bw_transport_if<> {
 public:
  using Driver = std::function<void(RootPort&)>;

  SC_HAS_PROCESS(RootPort);
  RootPort(const sc_core::sc_module_name& name, ChipModule& chip, Driver driver)
      : sc_module(name), driver_(std::move(driver)) {
    socket_.bind(*this);
    socket_.bind(chip.pcie.socket);
    chip.done.bind(done_);
    SC_METHOD(drive);
  }

  void launch() {
    std::array<unsigned char, 4> word{1};
    tlm::tlm_generic_payload payload;
    payload.set_write();
    payload.set_address(kLaunchAddress);
    payload.set_data_ptr(word.data());
    payload.set_data_length(word.size());
    payload.set_streaming_width(word.size());
    transport(payload);
  }

  double transfer_ns(Bytes size, PcieDirection direction) {
    tlm::tlm_generic_payload payload;
    payload.set_command(direction == PcieDirection::ToDevice ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    auto* const dma = new DmaExtension;  // The payload owns it.
    payload.set_extension(dma);
    dma->size = size;
    transport(payload);
    return dma->ns;
  }

 private:
  void drive() { driver_(*this); }

  void transport(tlm::tlm_generic_payload& payload) {
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    socket_->nb_transport_fw(payload, phase, local_time_);
    if (!payload.is_response_ok()) throw Error("{} is answered with {}", name(), payload.get_response_string());
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*start*/, sc_dt::uint64 /*end*/) override {}

  Driver driver_;
  tlm::tlm_initiator_socket<32> socket_{"socket"};
  sc_core::sc_signal<bool> done_{"done"};
  sc_core::sc_time local_time_;
};

void run_to_end(const Scheduler& scheduler) {
  tlm::tlm_global_quantum::instance().set(sc_core::sc_time(kQuantumUs, sc_core::SC_US));
  sc_core::sc_start();
  if (scheduler.failure()) std::rethrow_exception(scheduler.failure());
}

}  // namespace

void simulate(Chip& program) {
  const SimulationContext context;
  ChipModule chip("chip", program.board(), static_cast<int>(program.routers().size()));
  RootPort host("host", chip, &RootPort::launch);
  chip.load(program);
  run_to_end(chip.scheduler());
}

void simulate(Fabric& programs) {
  const SimulationContext context;
  MeshModule mesh("mesh", programs.chip(0).board(), programs.shape());
  sc_core::sc_vector<RootPort> host("host", mesh.chips.size(), [&](const char* name, size_t chip) {
    return new RootPort(name, mesh.chips[chip], &RootPort::launch);
  });
  mesh.load(programs);
  run_to_end(mesh.chips[0].scheduler());
}

double simulate_transfers_ns(const Board& board, std::span<const Bytes> tensors, PcieDirection direction) {
  const SimulationContext context;
  ChipModule chip("chip", board);
  double total = 0;
  RootPort host("host", chip, [&](RootPort& port) {
    for (const Bytes size : tensors) total += port.transfer_ns(size, direction);
  });
  run_to_end(chip.scheduler());
  return total;
}

}  // namespace tensim::sim
