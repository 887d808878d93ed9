#include "sim/systemc/chip_module.h"

namespace tensim::sim {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

ChipModule::ChipModule(const sc_core::sc_module_name& name, const Board& board, int ethernet_channels)
    : ChipModule(name, board, ethernet_channels, nullptr) {}

ChipModule::ChipModule(const sc_core::sc_module_name& name, const Board& board, int ethernet_channels,
                       Scheduler* shared)
    : sc_module(name),
      pcie("pcie", board, [this](const sc_time& at) { return launch(at); }),
      board_(board),
      own_scheduler_(shared != nullptr ? nullptr : std::make_unique<Scheduler>("scheduler", board, 1)),
      scheduler_(shared != nullptr ? *shared : *own_scheduler_) {
  if (ethernet_channels < 0 || ethernet_channels > std::ssize(board.ethernet.tiles)) {
    throw Error("{} is given {} Ethernet channels, and the file of {} describes {}", this->name(), ethernet_channels,
                board.name, board.ethernet.tiles.size());
  }
  ethernet.init(ethernet_channels, [&](const char* port, size_t) { return new EthernetPort(port, scheduler_); });
  SC_METHOD(drive_done);
  sensitive << scheduler_.advanced_event() << done_changes_;
}

void ChipModule::load(Chip& program) {
  if (!own_scheduler_) throw Error("{} is part of a mesh. Load a Fabric into its MeshModule", name());
  check_can_take(program);
  scheduler_.load(program.engine());
  take(program);
}

void ChipModule::check_can_take(Chip& program) const {
  if (launched_ && !(end_ && *end_ <= sc_time_stamp())) throw Error("{} is still running a program", name());
  if (&program.board() != &board_ && program.board().config != board_.config) {
    throw Error("{} is a chip of {}, and the program is for another board, {}", name(), board_.name,
                program.board().name);
  }
  if (program.routers().size() > ethernet.size()) {
    throw Error("{} has {} Ethernet channels, and the program needs {}", name(), ethernet.size(),
                program.routers().size());
  }
}

void ChipModule::take(Chip& program) {
  program_ = &program;
  launched_ = false;
  end_.reset();
  for (EthernetPort& port : ethernet) port.serve(nullptr);
  done_changes_.notify(sc_core::SC_ZERO_TIME);
}

bool ChipModule::launch(const sc_time& at) {
  if (program_ == nullptr || std::exchange(launched_, true)) return false;
  scheduler_.launch(at);
  size_t channel = 0;
  for (EthernetRouter& router : program_->routers()) ethernet[channel++].serve(&router);
  return true;
}

// Kernels run ahead, so the end is known before SystemC's time comes to it.
std::optional<sc_time> ChipModule::find_end() const {
  if (scheduler_.failure()) return sc_time_stamp();
  if (const std::optional<Cycles> end = program_->end()) return scheduler_.time_of(*end);
  // With a router, a kernel may yet get the packet that it waits for.
  if (scheduler_.idle() && program_->routers().empty()) return sc_time_stamp();
  return std::nullopt;
}

void ChipModule::drive_done() {
  if (!end_ && scheduler_.has_run()) end_ = find_end();
  done.write(end_ && *end_ <= sc_time_stamp());
  if (end_ && *end_ > sc_time_stamp()) done_changes_.notify(delay_until(*end_));
}

RunStats ChipModule::result() const {
  if (!scheduler_.has_run()) throw Error("{} has no result, because no program has started on it", name());
  if (scheduler_.failure()) std::rethrow_exception(scheduler_.failure());
  if (!end_ && !scheduler_.idle()) throw Error("{} has no result yet. Wait for its `done`", name());
  return program_->result();
}

}  // namespace tensim::sim
