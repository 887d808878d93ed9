// One core for each link takes a run of its chip's tokens. It sends each to its experts' chips, and then the indices.

#include "kernels/collectives/all_to_all_dispatch/op.h"
#include "kernels/collectives/two_way_worker.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

struct Dispatcher {
  const AllToAllDispatch& params;
  TwoWayWorker& worker;
  Program& program;
  Range tokens;
  const sim::GlobalSemaphore& started;
  const sim::GlobalSemaphore& landed;
  CircularBuffer* mapping = nullptr;
  CircularBuffer* rows = nullptr;

  [[nodiscard]] bool multicasts() const { return program.op().has(AllToAllDispatch::Scores); }
  [[nodiscard]] int64_t on_line(int chip, int64_t token) const { return chip * program.input().spec().rows() + token; }
  [[nodiscard]] Bytes index_row() const {
    return round_up(program.input(AllToAllDispatch::Indices).page_size(),
                    multicasts() ? program.board().l1_alignment
                                 : alignment_of(program.op().input(AllToAllDispatch::Indices), program.board()));
  }

  [[nodiscard]] std::vector<int> receivers(int64_t token) const {
    std::vector<int> chips;
    for (int64_t choice = 0; choice < params.routing.choices; ++choice) {
      const int chip = params.routing.holder(on_line(worker.position(), token), choice);
      if (chip != Routing::kElsewhere && std::ranges::count(chips, chip) == 0) chips.push_back(chip);
    }
    return chips;
  }

  Kernel read(DataMover& core) const {
    TensorPages& table = program.input(AllToAllDispatch::Mapping);
    const Range pages =
        multicasts() ? Range{worker.position() % table.spec().pages(), 1} : Range{0, table.spec().pages()};
    for (int64_t page = pages.first; page < pages.end(); ++page) table.read(core, page);
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*mapping, 1);
    for (int64_t token = tokens.first; token < tokens.end(); ++token) {
      co_await core.cb_reserve_back(*rows, 1);
      program.input(AllToAllDispatch::Indices).read(core, token);
      if (multicasts()) program.input(AllToAllDispatch::Scores).read(core, token);
      program.input().read(core, token);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*rows, 1);
    }
    if (!multicasts()) co_await store_indices(core);
  }

  // They arrive in L1, and go to the output a row at a time.
  Kernel store_indices(DataMover& core) const {
    co_await core.noc_semaphore_wait(worker.own(landed), worker.chips());
    for (int64_t token = tokens.first; token < tokens.end(); ++token) {
      for (int chip = 0; chip < worker.chips(); ++chip) program.output(1).write(core, on_line(chip, token));
      co_await core.room_to_write();
    }
    co_await core.noc_async_write_barrier();
  }

  Kernel send_indices(DataMover& core) const {
    const Bytes size = index_row() * tokens.count;
    for (int chip = 0; chip < worker.chips(); ++chip) {
      if (chip != worker.position()) co_await worker.send(core, chip, size, landed);
    }
    core.noc_async_write(core.l1_of(worker.core()), size);
    co_await core.noc_async_write_barrier();
    core.noc_semaphore_inc(worker.own(landed), worker.core());
    co_await worker.close(core);
  }

  Kernel multicast_indices_and_scores(DataMover& core) const {
    const LogicalCore drain = program.output(1).shards().all().front().core;
    const Bytes size = index_row() * (2 * tokens.count);
    co_await worker.broadcast(core, drain, size, nullptr);
    core.noc_async_write(core.l1_of(drain), size);
    co_await worker.finish(core, landed);
    for (int chip = 0; chip < worker.chips(); ++chip) {
      for (const size_t output : {1, 2})
        program.output(output).note({on_line(chip, tokens.first), tokens.count}, {0, params.routing.choices});
    }
  }

  Kernel write(DataMover& core) const {
    worker.connect(core);
    if (!params.is_persistent) {
      co_await (multicasts() ? worker.broadcast(core, worker.core(), Bytes(), &started) : worker.greet(core, started));
      co_await core.noc_semaphore_wait(worker.own(started), worker.chips() - 1);
    }
    co_await core.cb_wait_front(*mapping, 1);
    // A table names an expert's chip, where a mask must be looked through for it.
    const Cycles search =
        program.step("element_compare") * (params.routing.choices * (multicasts() ? 1 : worker.chips()));
    for (int64_t token = tokens.first; token < tokens.end(); ++token) {
      co_await core.cb_wait_front(*rows, 1);
      core.spend(search);
      const std::vector<int> chips = receivers(token);
      const int64_t page = on_line(worker.position(), token);
      if (multicasts()) {
        co_await worker.write_on_all(core, chips, page);
      } else {
        for (const int chip : chips) co_await worker.write(core, chip, page);
      }
      core.cb_pop_front(*rows, 1);
    }
    co_await core.noc_async_write_barrier();
    co_await (multicasts() ? multicast_indices_and_scores(core) : send_indices(core));
  }

  void launch() {
    const LogicalCore core = worker.core();
    const TensorSpec& table = program.op().input(AllToAllDispatch::Mapping);
    mapping = &program.buffer(core, "mapping", 1, multicasts() ? table.page_size() : table.size());
    rows = &program.buffer(core, "tokens", 2, program.input().page_size());
    program.buffer(core, "indices", tokens.count, index_row());
    program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &Dispatcher::read, *this);
    program.mover(core, sim::Risc::Brisc, NocId::Noc0, &Dispatcher::write, *this);
  }
};

}  // namespace

void build(const AllToAllDispatch& params, Workload& workload) {
  workload.open(params.group, /*same_work=*/false);
  const DeviceOp& op = workload.op();
  const int64_t tokens = op.inputs[0].rows();
  const int64_t on_line = tokens * params.group.chips();
  params.routing.check(on_line, params.group.chips());
  if (op.input(AllToAllDispatch::Indices).rows() != tokens ||
      std::ranges::any_of(op.outputs, [&](const TensorSpec& output) { return output.pages() != on_line; }))
    throw Error("a dispatch needs a row of indices for each of {} tokens, and {} rows in each output", tokens, on_line);
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  for (TwoWayWorker* worker : make_two_way_workers(workload, params.group)) {
    Program& program = worker->program();
    const Range share = worker->share(tokens);
    if (share.count > 0) program.keep(Dispatcher{params, *worker, program, share, started, landed}).launch();
  }
}

}  // namespace tensim::kernels
