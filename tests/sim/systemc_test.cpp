// The modules and their sockets, in platforms such as a user would write.
#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <atomic>
#include <thread>

#include "base/workers.h"
#include "sim/systemc/mesh_module.h"
#include "sim/systemc/simulation_context.h"
#include "support.h"

namespace tensim::sim::test {
namespace {

using sc_core::sc_time;
using ::testing::HasSubstr;

double ns(const sc_time& time) { return time.to_seconds() * 1e9; }

// Does what a test asks from within a process, and notes when `done` rises.
struct Host : sc_core::sc_module {
  SC_HAS_PROCESS(Host);
  Host(const sc_core::sc_module_name& name, ChipModule& chip) : sc_module(name) {
    socket.bind(chip.pcie.socket);
    chip.done.bind(done);
    SC_METHOD(act);
    sensitive << asked;
    dont_initialize();
    SC_METHOD(note_done);
    sensitive << done.posedge_event();
    dont_initialize();
  }

  void act() { std::exchange(action, {})(); }
  void note_done() { done_ns.push_back(ns(sc_core::sc_time_stamp())); }
  void soon(std::function<void()> next) {
    action = std::move(next);
    asked.notify(sc_core::SC_ZERO_TIME);
  }

  // The delay starts from zero.
  tlm::tlm_response_status access(tlm::tlm_command command, uint64_t address, unsigned length) {
    data.assign(length, 1);
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    delay = sc_core::SC_ZERO_TIME;
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    EXPECT_EQ(socket->nb_transport_fw(payload, phase, delay), tlm::TLM_COMPLETED);
    return payload.get_response_status();
  }
  void launch() {
    soon([this] {
      EXPECT_EQ(access(tlm::TLM_WRITE_COMMAND, kLaunchAddress, 4), tlm::TLM_OK_RESPONSE);
      launched_ns = ns(sc_core::sc_time_stamp() + delay);
    });
  }

  tlm_utils::simple_initiator_socket<Host> socket{"socket"};
  sc_core::sc_signal<bool> done{"done"};
  sc_core::sc_event asked;
  std::function<void()> action;
  std::vector<unsigned char> data;
  sc_time delay;
  double launched_ns = 0;
  std::vector<double> done_ns;
};

Kernel read_from_every_bank(DataMover& core, const Board& board, int pages) {
  for (int page = 0; page < pages; ++page) {
    core.noc_async_read(NocAddress::in_dram(static_cast<int>(page % std::ssize(board.dram.banks))), Bytes(2048));
    co_await core.noc_async_read_barrier();
  }
}

// Sixteen cores contend for links and banks.
void build_readers(Chip& program, int pages = 50) {
  for (int core = 0; core < 16; ++core)
    start(program, {core % 4, core / 4}, Risc::Brisc, NocId::Noc0, read_from_every_bank, program.board(), pages);
}

double readers_cycles(const Board& board, int pages = 50) {
  Chip program(board);
  build_readers(program, pages);
  return program.run().duration.count;
}

Kernel spend(DataMover& core, Cycles time) {
  core.spend(time);
  co_return;
}

Kernel pop(DataMover& core, CircularBuffer& buffer, bool waits) {
  if (waits) co_await core.cb_wait_front(buffer, 1);
  core.cb_pop_front(buffer, 1);
}

TEST(ChipModule, DoneRisesAtTheProgramsEndOnTheBoardsClockAndAgainForTheNext) {
  const Board board = bare("p150");
  Chip first(board);
  Chip second(board);
  start(first, {0, 0}, Risc::Brisc, NocId::Noc0, spend, Cycles(1350));
  start(second, {0, 0}, Risc::Brisc, NocId::Noc0, spend, Cycles(2700));

  const SimulationContext context;
  ChipModule chip("chip", board);
  Host host("host", chip);
  for (const auto& [program, expected_ns] : {std::pair(&first, 1000), std::pair(&second, 2000)}) {
    chip.load(*program);
    host.launch();
    sc_core::sc_start();
    EXPECT_NEAR(host.done_ns.back() - host.launched_ns, expected_ns, 1e-6);
  }
  EXPECT_EQ(host.done_ns.size(), 2);
}

TEST(ChipModule, NeitherTheQuantumNorTheResolutionChangesATime) {
  constexpr int kPages = 2000;
  const Board board = load_board("p150");
  for (const auto& [quantum_ns, resolution_ps] : {std::pair(0, 1), {0, 10'000}, {37, 1}, {5000, 1000}}) {
    Chip program(board);
    build_readers(program, kPages);
    const SimulationContext context;
    sc_core::sc_set_time_resolution(resolution_ps, sc_core::SC_PS);
    tlm::tlm_global_quantum::instance().set(sc_time(quantum_ns, sc_core::SC_NS));
    ChipModule chip("chip", board);
    Host host("host", chip);
    chip.load(program);
    host.launch();
    sc_core::sc_start();
    EXPECT_EQ(chip.result().duration.count, readers_cycles(board, kPages)) << quantum_ns;
  }
}

TEST(ChipModule, RunsNoFurtherAheadThanTheQuantum) {
  const Board board = bare();
  Chip program(board);
  build_readers(program, 500);
  const SimulationContext context;
  tlm::tlm_global_quantum::instance().set(sc_time(10, sc_core::SC_US));
  ChipModule chip("chip", board);
  Host host("host", chip);
  chip.load(program);
  host.launch();
  sc_core::sc_start(12, sc_core::SC_US);
  EXPECT_NEAR(host.launched_ns + board.to_ns(*program.engine().events.next_time()), 20'000, 200);
  EXPECT_THAT(error_of([&] { return chip.result(); }), HasSubstr("no result yet"));
  EXPECT_THAT(error_of([&] { chip.load(program); }), HasSubstr("still running"));
}

TEST(ChipModule, AKernelThatFailsOrHangsRaisesDoneAndItsResultSaysWhy) {
  const Board board = bare();
  for (const auto& [waits, message] : {std::pair(false, "pops 1 pages"), std::pair(true, "BRISC waits for 1 page")}) {
    Chip program(board);
    start(program, {0, 0}, Risc::Brisc, NocId::Noc0, pop, program.circular_buffer({0, 0}, "in", 1, Bytes(32)), waits);
    const SimulationContext context;
    ChipModule chip("chip", board);
    Host host("host", chip);
    chip.load(program);
    host.launch();
    sc_core::sc_start();
    EXPECT_EQ(host.done_ns.size(), 1);
    EXPECT_THAT(error_of([&] { return chip.result(); }), HasSubstr(message));
  }
}

TEST(ChipModule, RefusesAProgramThatItCannotRun) {
  const Board board = load_board("n300");
  const Board other = load_board("p150");
  Chip foreign(other);
  Fabric pair(board, {2, 1});
  const SimulationContext context;
  ChipModule chip("chip", board);
  ChipModule cabled("cabled", board, 2);
  MeshModule mesh("mesh", board, {3, 1});
  EXPECT_THAT(error_of([&] { chip.load(foreign); }), HasSubstr("for another board, p150"));
  EXPECT_THAT(error_of([&] { chip.load(pair.chip(0)); }), HasSubstr("0 Ethernet channels, and the program needs 2"));
  EXPECT_THAT(error_of([&] { cabled.load(pair.chip(0)); }), HasSubstr("runs 1 of the program's 2 chips"));
  EXPECT_THAT(error_of([&] { mesh.load(pair); }), HasSubstr("differ in their chips"));
  EXPECT_THAT(error_of([&] { mesh.chips[0].load(foreign); }), HasSubstr("part of a mesh"));
  EXPECT_THAT(error_of([&] { return chip.result(); }), HasSubstr("no program has started"));
}

TEST(PcieEndpoint, QueuesTransfersInEachDirectionAndAnswersBadOnesWithErrors) {
  const Board board = load_board("n150");
  const SimulationContext context;
  ChipModule chip("chip", board);
  Host host("host", chip);
  host.soon([&] {
    host.access(tlm::TLM_WRITE_COMMAND, 0, 21'200);
    EXPECT_NEAR(ns(host.delay), 1340 + 1000, 1e-3);
    host.access(tlm::TLM_WRITE_COMMAND, 0, 21'200);
    EXPECT_NEAR(ns(host.delay), 2 * (1340 + 1000), 1e-3);
    host.access(tlm::TLM_READ_COMMAND, 0, 8500);
    EXPECT_NEAR(ns(host.delay), 1340 + 1000, 1e-3);
    EXPECT_EQ(host.data, std::vector<unsigned char>(8500));

    EXPECT_EQ(host.access(tlm::TLM_READ_COMMAND, board.dram_size().count - 4, 4), tlm::TLM_OK_RESPONSE);
    EXPECT_EQ(host.access(tlm::TLM_READ_COMMAND, board.dram_size().count - 4, 5), tlm::TLM_ADDRESS_ERROR_RESPONSE);
    EXPECT_EQ(host.access(tlm::TLM_READ_COMMAND, kLaunchAddress, 4), tlm::TLM_COMMAND_ERROR_RESPONSE);
    EXPECT_EQ(host.access(tlm::TLM_WRITE_COMMAND, kLaunchAddress, 4), tlm::TLM_GENERIC_ERROR_RESPONSE);
  });
  sc_core::sc_start();
  EXPECT_FALSE(host.action);
}

// One direction of a cable that is longer than the board's.
struct Cable : sc_core::sc_module {
  Cable(const sc_core::sc_module_name& name, EthernetPort& from, EthernetPort& to, double extra_ns)
      : sc_module(name), extra(extra_ns, sc_core::SC_NS) {
    in.register_nb_transport_fw(this, &Cable::carry);
    from.tx.bind(in);
    out.bind(to.rx);
  }
  tlm::tlm_sync_enum carry(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    ++(payload.get_extension<EthernetExtension>()->message.packet ? packets : credits);
    delay += extra;
    return out->nb_transport_fw(payload, phase, delay);
  }

  tlm_utils::passthrough_target_socket<Cable, 32, EthernetProtocol> in{"in"};
  tlm_utils::simple_initiator_socket<Cable, 32, EthernetProtocol> out{"out"};
  sc_time extra;
  int packets = 0;
  int credits = 0;
};

constexpr int kRounds = 10;

Kernel ping(DataMover& core, Connection& router, const GlobalSemaphore& far, Semaphore& own, bool starts) {
  for (int round = 0; round < kRounds; ++round) {
    if (!starts) co_await core.noc_semaphore_wait(own, 1);
    co_await router.send(core, {.raises = &far});
    if (starts) co_await core.noc_semaphore_wait(own, 1);
  }
}

// Two chips, each with a scheduler of its own, whose first cores answer each other.
struct PingPong {
  explicit PingPong(const Board& board) : left(board), right(board) {
    start(left, {0, 0}, Risc::Brisc, NocId::Noc0, ping, from_left, on_right, *on_left[0], true);
    start(right, {0, 0}, Risc::Brisc, NocId::Noc0, ping, from_right, on_left, *on_right[0], false);
  }
  Chip left;
  Chip right;
  Connection from_left{left.add_router().outbox(), kRounds, Cycles(100)};
  Connection from_right{right.add_router().outbox(), kRounds, Cycles(100)};
  GlobalSemaphore on_left{&left.semaphore("ball")};
  GlobalSemaphore on_right{&right.semaphore("ball")};
};

double ping_pong_ns(double cable_ns, double right_late_ns = 0) {
  const Board board = bare("p300");
  PingPong programs(board);
  const SimulationContext context;
  ChipModule left("left", board, 1);
  ChipModule right("right", board, 1);
  Host left_host("left_host", left);
  Host right_host("right_host", right);
  Cable there("there", left.ethernet[0], right.ethernet[0], cable_ns);
  Cable back("back", right.ethernet[0], left.ethernet[0], cable_ns);
  left.load(programs.left);
  right.load(programs.right);
  left_host.launch();
  if (right_late_ns > 0) sc_core::sc_start(right_late_ns, sc_core::SC_NS);
  right_host.launch();
  sc_core::sc_start();
  EXPECT_EQ(there.packets, kRounds);
  EXPECT_EQ(back.credits, kRounds);
  return left_host.done_ns.at(0) - left_host.launched_ns;
}

TEST(EthernetPort, AUsersCableAddsItsDelayToEachCrossing) {
  EXPECT_NEAR(ping_pong_ns(250) - ping_pong_ns(0), 2 * kRounds * 250, 0.05);
}

TEST(EthernetPort, APacketWaitsForAChipThatIsLaunchedLate) {
  EXPECT_NEAR(ping_pong_ns(0, 30'000) - ping_pong_ns(0, 20'000), 10'000, 0.05);
}

TEST(EthernetPort, SendingOnAnUnboundSocketIsAnError) {
  const Board board = bare("p300");
  PingPong programs(board);
  EXPECT_THAT(error_of([&] { programs.left.run(); }), HasSubstr("chip.ethernet_0.tx, which is bound to nothing"));
}

TEST(MeshModule, StartsOnceEveryChipIsLaunchedAndGivesTheTimesOfARunOfItsOwn) {
  const Board board = bare("p300");
  std::deque<Connection> connections;
  const auto build = [&](Fabric& fabric) {
    const GlobalSemaphore& ball = fabric.semaphore("ball");
    for (const int chip : {0, 1}) {
      Connection& router =
          connections.emplace_back(fabric.outbox(chip, kDirections.at(1 - chip), 0), kRounds, Cycles(100));
      start(fabric.chip(chip), {0, 0}, Risc::Brisc, NocId::Noc0, ping, router, ball, *ball[chip], chip == 0);
    }
  };
  Fabric programs(board, {2, 1});
  Fabric reference(board, {2, 1});
  build(programs);
  build(reference);
  const Cycles expected = reference.run().chips.at(0).duration;

  const SimulationContext context;
  MeshModule mesh("mesh", board, programs.shape());
  Host first("first", mesh.chips[0]);
  Host second("second", mesh.chips[1]);
  mesh.load(programs);
  first.launch();
  sc_core::sc_start(50, sc_core::SC_US);
  second.launch();
  sc_core::sc_start();
  EXPECT_EQ(mesh.chips[0].result().duration.count, expected.count);
  EXPECT_NEAR(first.done_ns.at(0) - second.launched_ns, board.to_ns(expected), 1e-3);
}

TEST(SimulationContext, ARunWithinAPlatformLeavesItsTimeAndQuantum) {
  const Board board = load_board("n150");
  const double expected = readers_cycles(board);
  const SimulationContext context;
  tlm::tlm_global_quantum::instance().set(sc_time(3, sc_core::SC_NS));
  ChipModule chip("chip", board);
  Host host("host", chip);
  sc_core::sc_start(7, sc_core::SC_NS);
  double within = 0;
  host.soon([&] { within = readers_cycles(board); });
  sc_core::sc_start();
  EXPECT_EQ(within, expected);
  EXPECT_NEAR(ns(sc_core::sc_time_stamp()), 7, 1e-6);
  EXPECT_NEAR(ns(tlm::tlm_global_quantum::instance().get()), 3, 1e-6);
}

TEST(SimulationContext, ThreadsAndTheWorkersThatTheyForkTakeTurns) {
  const Board board = load_board("n150");
  const double expected = readers_cycles(board);
  std::atomic<bool> forking = true;
  std::thread other([&] {
    while (forking) {
      EXPECT_EQ(readers_cycles(board), expected);
      std::this_thread::yield();
    }
  });
  const auto task = [&](size_t) { return std::to_string(readers_cycles(board)); };
  for (const TaskResult& result : run_in_workers(4, task, {.jobs = 4}))
    EXPECT_EQ(result.text, std::to_string(expected));
  forking = false;
  other.join();
}

}  // namespace
}  // namespace tensim::sim::test
