// Unary ops and typecasts: one tile at a time through the SFPU.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/eltwise/unary/op.h"

namespace tensim::kernels {

void build(const Unary& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  // The kernel sets each function up again for every tile.
  const Cycles sfpu = sfpu_cost(program.board(), params.chain, program.compute_config().fp32_dest_acc) +
                      program.step("sfpu_init") * params.chain.size();

  if (input.spec().in_l1_shards() && input.spec().memory == output.spec().memory) {
    const int64_t tiles = input.shards().tiles();
    for (const Shard& shard : input.shards().all()) {
      const Pass pass{.a = &program.input_shard(shard.core, input, tiles),
                      .sfpu = sfpu,
                      .out = &program.output_shard(shard.core, output, tiles)};
      program.compute(shard.core, run_pass, pass, tiles, 1);
    }
    return;
  }
  // A row-major page is a row, which takes as many passes as it fills tiles.
  const int64_t passes = input.spec().tiled() ? 1 : ceil_div(input.spec().padded_width(), kTileSide * kTileSide);
  for (const auto& [core, pages] : split_work(std::min(input.spec().pages(), output.spec().pages()), program.grid())) {
    CircularBuffer& in = program.buffer(core, "in", 2, input.page_size());
    CircularBuffer& out = program.buffer(core, "out", 2, output.page_size());
    Loop* const loop = program.loop(pages.count);
    program.reader(core, read_pages, Stream{input, pages, in}.in(loop));
    program.compute(core, run_pass, Pass{.a = &in, .sfpu = sfpu * passes, .out = &out, .loop = loop}, pages.count, 1);
    program.writer(core, write_pages, Stream{output, pages, out}.in(loop));
  }
}

}  // namespace tensim::kernels
