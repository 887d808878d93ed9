// Each page of the output is read from its part. Height shards are joined where they lie.

#include <algorithm>

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/shape/concat/op.h"
#include "kernels/values/strided.h"

namespace tensim::kernels {
namespace {

struct Concatenation {
  Program& program;
  std::vector<int64_t> ends;  // Where each input's run of pages ends, within one round of all inputs.
  bool joins_rows;            // Each output page is a row of every input.

  Kernel read(DataMover& core, CircularBuffer& buffer, Range pages) const {
    for (int64_t page = pages.first; page < pages.end(); ++page) {
      co_await core.cb_reserve_back(buffer, 1);
      if (joins_rows) {
        for (size_t i = 0; i < ends.size(); ++i) program.input(i).read(core, page);
      } else {
        const int64_t within = page % ends.back();
        const auto part = std::ranges::upper_bound(ends, within) - ends.begin();
        const int64_t start = part == 0 ? 0 : ends[part - 1];
        program.input(part).read(core, page / ends.back() * (ends[part] - start) + within - start);
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(buffer, 1);
    }
  }
};

// Each core joins its own rows. Tiles are transposed, joined and transposed back.
Kernel join_shard_rows(DataMover& core, Program& program, const Shard& shard, CircularBuffer* transposed,
                       CircularBuffer& joined) {
  const int64_t width = shard.columns.count;
  const Cycles issue = program.step("local_read");
  for (int64_t row = 0; row < (transposed != nullptr ? shard.rows.count : 1); ++row) {
    if (transposed != nullptr) co_await core.cb_wait_front(*transposed, width);
    co_await core.cb_reserve_back(joined, transposed != nullptr ? width : 1);
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      TensorPages& input = program.input(i);
      const Bytes size = input.spec().tiled() ? input.page_size() * input.spec().width_tiles() : input.page_size();
      core.noc_async_copy_local(transposed != nullptr ? 1 : shard.rows.count, size, issue);
      input.note(transposed != nullptr ? Range{shard.rows.first + row, 1} : shard.rows,
                 input.shards().at(0, 0).columns);
    }
    co_await core.noc_async_read_barrier();
    if (transposed != nullptr) core.cb_pop_front(*transposed, width);
    core.cb_push_back(joined, transposed != nullptr ? width : 1);
  }
}

Kernel transpose_both_ways(ComputeEngine& core, Pass in, Pass out, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows; ++row) {
    co_await run_pass(core, in, width, 1);
    co_await run_pass(core, out, width, 1);
  }
}

void build_sharded(Program& program) {
  TensorPages& output = program.output();
  const DataType dtype = output.spec().dtype;
  for (const Shard& shard : output.shards().all()) {
    if (!output.spec().tiled()) {
      program.reader(shard.core, join_shard_rows, program, shard, nullptr, program.output_shard(shard.core, output, 1));
      continue;
    }
    const int64_t width = shard.columns.count;
    const int64_t tiles = shard.rows.count * width;
    CircularBuffer& inputs = program.alias(shard.core, "inputs", tiles, dtype);
    inputs.push(tiles, Cycles());
    CircularBuffer& transposed = program.buffer(shard.core, "transposed", width, dtype);
    CircularBuffer& joined = program.buffer(shard.core, "joined", width, dtype);
    program.reader(shard.core, join_shard_rows, program, shard, &transposed, joined);
    program.compute(
        shard.core, transpose_both_ways, Pass{.op = TileOp::Transpose, .a = &inputs, .out = &transposed},
        Pass{.op = TileOp::Transpose, .a = &joined, .out = &program.output_shard(shard.core, output, tiles)},
        shard.rows.count, width);
  }
}

}  // namespace

void build(const Concat& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& output = program.output();
  const int dim = params.dim_from_end(output.spec());
  const auto height_sharded = [&](const TensorSpec& tensor) {
    return tensor.in_l1_shards() && tensor.memory.layout == MemoryLayout::HeightSharded &&
           tensor.rows() == output.spec().rows();
  };
  if (dim == -1 && height_sharded(output.spec()) && std::ranges::all_of(program.op().inputs, height_sharded)) {
    build_sharded(program);
    return;
  }
  auto& plan = program.keep(Concatenation{program, {}, dim == -1 && !output.spec().tiled()});
  int64_t pages = 0;
  for (const TensorSpec& input : program.op().inputs) {
    const Shape shape = page_shape(input, -dim);
    const size_t place = shape.size() + dim;
    plan.ends.push_back((plan.ends.empty() ? 0 : plan.ends.back()) + shape[place] * strides_of(shape)[place]);
    pages += input.pages();
  }
  if (!plan.joins_rows && pages != output.spec().pages()) {
    throw Error("the parts' pages do not add up to {}", to_string(output.spec().shape));
  }
  for (const auto& [core, share] : split_work(output.spec().pages(), program.grid())) {
    CircularBuffer& buffer = program.buffer(core, "pages", 2, output.page_size());
    program.reader(core, &Concatenation::read, plan, buffer, share);
    program.writer(core, write_pages, Stream{output, share, buffer});
  }
}

}  // namespace tensim::kernels
