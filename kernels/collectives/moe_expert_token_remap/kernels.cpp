// Each core takes whole runs of tokens, with the reader of a combine.

#include "kernels/collectives/moe_expert_token_remap/op.h"
#include "kernels/collectives/token_reader.h"

namespace tensim::kernels {
namespace {

Kernel write_local_scores(DataMover& core, Program& program, const TokenReader& reader, int64_t run) {
  const Cycles clear = program.step("element_store") * reader.local_experts;
  co_await core.cb_wait_front(*reader.experts, 1);
  for (int64_t token = reader.tokens.first; token < reader.tokens.end(); ++token) {
    co_await core.cb_wait_front(*reader.indices, 1);
    const int64_t found = std::ssize(reader.routing->choices_on(reader.chip, token));
    if (found > 0) co_await core.cb_wait_front(*reader.rows, 1);
    core.spend(clear + reader.search() + program.step("memmove_call") * found);
    program.output(0).write(core, token);
    co_await core.noc_async_writes_flushed();
    if (found > 0) core.cb_pop_front(*reader.rows, 1);
    if ((token + 1) % run == 0) {
      program.output(1).write(core, token / run);
      co_await core.noc_async_writes_flushed();
      core.spend(clear);
    }
    core.cb_pop_front(*reader.indices, 1);
  }
  co_await core.noc_async_write_barrier();
}

}  // namespace

void build(const DeviceTokenRemap& params, Program& program) {
  TensorPages& metadata = program.input(DeviceTokenRemap::Metadata);
  const int64_t tokens = metadata.spec().rows();
  const int64_t runs = program.output(1).spec().rows();
  if (runs < 1 || tokens % runs != 0) throw Error("{} tokens are not {} equal runs", tokens, runs);
  params.routing.check(tokens, 1);
  const int64_t run = tokens / runs;
  program.launch_on(program.grid());
  for (const auto& [core, share] : split_work(runs, program.grid())) {
    TokenReader& reader = program.keep(TokenReader{
        &program.input(), &program.input(DeviceTokenRemap::Mapping), &metadata, &params.routing, 0,
        Range{share.first * run, share.count * run}, program.output().spec().dim(-1), /*has_one_row=*/true});
    reader.prepare(program, core, 2);
    program.reader(core, &TokenReader::read, reader);
    program.writer(core, write_local_scores, program, reader, run);
  }
}

}  // namespace tensim::kernels
