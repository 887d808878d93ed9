// A core for each user. Every one reads all the users' candidates, sorts them and takes a softmax of the best.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/reduction/sampling/op.h"
#include "kernels/reduction/sorting.h"

namespace tensim::kernels {
namespace {

struct Sampler {
  Program& program;
  bool copies_index_rows;
  TilePair in;
  TilePair best;
  CircularBuffer& tokens;
  CircularBuffer& statistic;
  CircularBuffer& chances;

  Kernel read(DataMover& core) const {
    TensorPages& scores = program.input();
    for (int64_t tile = 0; tile < scores.spec().width_tiles(); ++tile) {
      co_await core.cb_reserve_back(in.values, 1);
      scores.read(core, tile);
      co_await generate_indices(core, program, in.indices, copies_index_rows);
      co_await core.noc_async_read_barrier();
      core.cb_push_back(in.values, 1);
    }
    co_await read_pages(core, Stream{program.input(Sampling::Tokens), {0, tokens.pages()}, tokens});
  }

  Kernel weigh(ComputeEngine& core, SortNetwork network) const {
    const int64_t width = program.input().spec().width_tiles();
    for (int64_t done = 0; done < width; done += 2)
      co_await network.take(core, in, kPassesToSort32, std::min<int64_t>(width - done, 2));
    co_await network.merge_runs(core, width, 1);
    co_await network.give(core, best, 1);

    // The mask for the user's k, its temperature, and then the softmax.
    CircularBuffer* const values = &best.values;
    for (const TileOp op : {TileOp::Add, TileOp::MultiplyBroadcast})
      co_await run_pass(core, {.op = op, .a = values, .b = values, .out = values}, 1, 1);
    co_await run_reduction(core, {.op = sim::ReduceOp::Max, .in = values, .use = Use::Keep, .out = &statistic}, 1, 1);
    const Pass exponential{.op = TileOp::AddBroadcast,
                           .a = values,
                           .b = &statistic,
                           .b_use = Use::Consume,
                           .sfpu = program.sfpu(UnaryFunction::Exp),
                           .out = values};
    co_await run_pass(core, exponential, 1, 1);
    co_await run_reduction(core, {.in = values, .use = Use::Keep, .out = &statistic}, 1, 1);
    co_await run_pass(core, {.a = &statistic, .sfpu = program.sfpu(UnaryFunction::Reciprocal), .out = &statistic}, 1,
                      1);
    co_await run_pass(core, {.op = TileOp::MultiplyBroadcast, .a = values, .b = &statistic, .out = &chances}, 1, 1);
  }

  Kernel draw(DataMover& core) const {
    co_await core.cb_wait_front(tokens, tokens.pages());
    co_await core.cb_wait_front(chances, 1);
    program.output().write(core, 0, element_size(program.output().spec().dtype));
    co_await core.noc_async_write_barrier();
  }
};

}  // namespace

void build(const Sampling& params, Program& program) {
  const TensorSpec& scores = program.input().spec();
  const TensorSpec& tokens = program.input(Sampling::Tokens).spec();
  if (!scores.tiled()) throw Error("sampling needs tiled scores");
  const int64_t users = std::min<int64_t>(scores.dim(-2), program.grid().cores());
  for (int64_t user = 0; user < users; ++user) {
    const LogicalCore core = nth_core(user, program.grid(), CoreOrder::AlongRows);
    const auto pair = [&](std::string_view name, int64_t tiles) {
      return pair_of_buffers(program, core, name, tiles, scores.dtype, DataType::UInt16);
    };
    const auto& sampler = program.keep(Sampler{program, params.copies_index_rows, pair("in", 4), pair("best", 2),
                                               program.buffer(core, "tokens", tokens.pages(), tokens.page_size()),
                                               program.buffer(core, "statistic", 2, scores.dtype),
                                               program.buffer(core, "chances", 1, scores.dtype)});
    program.reader(core, &Sampler::read, sampler);
    program.compute(core, &Sampler::weigh, sampler, SortNetwork(program, core, pair("sorted", scores.width_tiles())));
    program.writer(core, &Sampler::draw, sampler);
  }
}

}  // namespace tensim::kernels
