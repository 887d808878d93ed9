// One core for each link looks through a run of all the line's tokens, and sends home the rows of its chip's experts.

#include "kernels/collectives/all_to_all_combine/op.h"
#include "kernels/collectives/token_reader.h"
#include "kernels/collectives/two_way_worker.h"

namespace tensim::kernels {
namespace {

struct Combiner {
  const Routing& routing;
  TwoWayWorker& worker;
  int64_t tokens_each;  // That came from a chip.
  const sim::GlobalSemaphore& started;
  const sim::GlobalSemaphore& landed;

  Kernel open(DataMover& core) const {
    worker.connect(core);
    co_await worker.greet(core, started);
    co_await core.noc_semaphore_wait(worker.own(started), worker.chips() - 1);
  }

  Kernel send_home(DataMover& core, int64_t token, int64_t choice) const {
    return worker.write(core, static_cast<int>(token / tokens_each), choice * tokens_each + token % tokens_each);
  }

  // The reader has room for one token's indices, so the two take turns.
  Kernel write(DataMover& core, const TokenReader& reader) const {
    co_await open(core);
    co_await core.cb_wait_front(*reader.experts, 1);
    for (int64_t token = reader.tokens.first; token < reader.tokens.end(); ++token) {
      co_await core.cb_wait_front(*reader.indices, 1);
      core.spend(reader.search());
      for (const int64_t choice : reader.fetched(token)) {
        co_await core.cb_wait_front(*reader.rows, 1);
        co_await send_home(core, token, choice);
        core.cb_pop_front(*reader.rows, 1);
      }
      core.cb_pop_front(*reader.indices, 1);
    }
    co_await core.noc_async_write_barrier();
    co_await worker.finish(core, landed);
  }

  Kernel write_packed(DataMover& core, Range tokens) const {
    co_await open(core);
    for (int64_t token = tokens.first; token < tokens.end(); ++token) {
      for (const int64_t choice : routing.choices_on(worker.position(), token)) co_await send_home(core, token, choice);
    }
    co_await core.noc_async_write_barrier();
    co_await worker.finish(core, landed);
  }
};

}  // namespace

void build(const AllToAllCombine& params, Workload& workload) {
  workload.open(params.group, /*same_work=*/false);
  const DeviceOp& op = workload.op();
  const int64_t tokens_each = op.outputs[0].rows() / std::max<int64_t>(params.routing.choices, 1);
  const int64_t tokens = tokens_each * params.group.chips();
  params.routing.check(tokens, params.group.chips());
  const bool is_packed = params.rows == ExpertRows::Packed;
  if (!is_packed && (op.input(AllToAllCombine::Metadata).rows() != tokens || op.inputs[0].rows() % tokens != 0))
    throw Error("a combine needs a row of indices for each of {} tokens, and as many rows for each expert", tokens);
  const int64_t local_experts =
      is_packed ? 0 : ceil_div(op.input(AllToAllCombine::Mapping).rows(), params.routing.chips * params.routing.lines);
  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  for (TwoWayWorker* worker : make_two_way_workers(workload, params.group)) {
    Program& program = worker->program();
    const Range share = worker->share(tokens);
    if (share.count == 0) continue;
    const Combiner& combiner = program.keep(Combiner{params.routing, *worker, tokens_each, started, landed});
    if (is_packed) {
      program.writer(worker->core(), &Combiner::write_packed, combiner, share);
      continue;
    }
    TokenReader& reader = program.keep(TokenReader{
        &program.input(), &program.input(AllToAllCombine::Mapping), &program.input(AllToAllCombine::Metadata),
        &params.routing, worker->position(), share, local_experts, params.rows == ExpertRows::OneSum});
    reader.prepare(program, worker->core(), local_experts);
    program.mover(worker->core(), sim::Risc::Ncrisc, NocId::Noc1, &TokenReader::read, reader);
    program.mover(worker->core(), sim::Risc::Brisc, NocId::Noc0, &Combiner::write, combiner, reader);
  }
}

}  // namespace tensim::kernels
