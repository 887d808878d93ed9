// A SystemC platform with a Tenstorrent chip in it. A processor reaches the chip's PCIe socket through a bridge: it
// uploads a tensor, launches a program, sleeps until the interrupt, and reads the result back.
//
//   systemc_platform [BOARD [NAME]]    writes NAME.vcd, or platform.vcd
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>
#include <tlm_utils/tlm_quantumkeeper.h>

#include "exp_program.h"
#include "sim/systemc/chip_module.h"
#include "sim/systemc/waveform.h"

using namespace sc_core;
using namespace tensim;

namespace {

constexpr uint64_t kChipBase = uint64_t{1} << 48;

// Maps the chip into the processor's addresses.
class Bridge : public sc_module {
 public:
  tlm_utils::simple_target_socket<Bridge> upstream{"upstream"};
  tlm_utils::simple_initiator_socket<Bridge> downstream{"downstream"};

  explicit Bridge(const sc_module_name& name) : sc_module(name) {
    upstream.register_b_transport(this, &Bridge::forward);
  }

 private:
  void forward(tlm::tlm_generic_payload& payload, sc_time& delay) {
    payload.set_address(payload.get_address() - kChipBase);
    delay += sc_time(100, SC_NS);
    downstream->b_transport(payload, delay);
  }
};

class Processor : public sc_module {
 public:
  tlm_utils::simple_initiator_socket<Processor> bus{"bus"};
  sc_in<bool> interrupt{"interrupt"};

  SC_HAS_PROCESS(Processor);
  explicit Processor(const sc_module_name& name) : sc_module(name) { SC_THREAD(run); }

 private:
  void run() {
    local_time_.reset();
    std::vector<unsigned char> tensor(kTensorSize.count);
    std::vector<unsigned char> go(4, 1);
    access(tlm::TLM_WRITE_COMMAND, kChipBase, tensor);
    report("uploaded");
    access(tlm::TLM_WRITE_COMMAND, kChipBase + sim::kLaunchAddress, go);
    report("launched");
    local_time_.sync();
    if (!interrupt.read()) wait(interrupt.posedge_event());
    report("interrupted");
    access(tlm::TLM_READ_COMMAND, kChipBase, tensor);
    report("read back");
    local_time_.sync();
  }

  void access(tlm::tlm_command command, uint64_t address, std::vector<unsigned char>& data) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    payload.set_streaming_width(data.size());
    sc_time delay = local_time_.get_local_time();
    bus->b_transport(payload, delay);
    if (payload.is_response_error()) SC_REPORT_ERROR(name(), payload.get_response_string().c_str());
    local_time_.set(delay);
    if (local_time_.need_sync()) local_time_.sync();
  }

  void report(const char* what) const {
    fmt::print("{} at {:.3f} ns\n", what, local_time_.get_current_time() / sc_time(1, SC_NS));
  }

  tlm_utils::tlm_quantumkeeper local_time_;
};

}  // namespace

int sc_main(int argc, char* argv[]) {
  tlm_utils::tlm_quantumkeeper::set_global_quantum(sc_time(1, SC_US));

  const sim::Board board = sim::load_board(argc > 1 ? argv[1] : "n150");
  sim::Chip program(board);
  build_exp_program(program);

  Processor processor("processor");
  Bridge bridge("bridge");
  sim::ChipModule chip("chip", board);
  sc_signal<bool> interrupt("interrupt");
  processor.bus.bind(bridge.upstream);
  bridge.downstream.bind(chip.pcie.socket);
  chip.done.bind(interrupt);
  processor.interrupt.bind(interrupt);
  chip.load(program);

  sc_trace_file* const file = sc_create_vcd_trace_file(argc > 2 ? argv[2] : "platform");
  file->set_time_unit(1, SC_PS);
  sc_trace(file, interrupt, "interrupt");
  sim::Waveform waveform("waveform", chip, file);

  sc_start();
  sc_close_vcd_trace_file(file);

  const sim::RunStats stats = chip.result();
  fmt::print("the kernels took {:.3f} ns on {} cores of {}\n", board.to_ns(stats.duration), stats.cores.size(),
             board.name);
  return 0;
}
