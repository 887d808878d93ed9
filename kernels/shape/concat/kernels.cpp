// Each page of the output is read from its part. Shards are joined from core to core.

#include <algorithm>

#include "kernels/core/passes.h"
#include "kernels/shape/concat/ragged.h"
#include "kernels/shape/page_streams.h"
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

// Copies what each part's shards have of these rows of a new shard. Rows as wide as both shards go in one read.
Kernel gather_parts(DataMover& core, Program& program, const Shard& shard, Range rows, bool side_by_side) {
  TensorPages& output = program.output();
  const bool tiled = output.spec().tiled();
  const Bytes unit = tiled ? output.page_size() : element_size(output.spec().dtype);
  const Cycles issue = program.step("local_read");
  int64_t down = 0;
  int64_t across = 0;
  for (size_t part = 0; part < program.op().inputs.size(); ++part) {
    TensorPages& input = program.input(part);
    for (const Shard& source : input.shards().all()) {
      const Range shared_rows = rows.overlap({source.rows.first + down, source.rows.count});
      const Range columns = shard.columns.overlap({source.columns.first + across, source.columns.count});
      if (shared_rows.count == 0 || columns.count == 0) continue;
      const int64_t runs = side_by_side ? shared_rows.count : 1;
      const Bytes size = unit * (columns.count * shared_rows.count / runs);
      if (source.core == shard.core) {
        core.noc_async_copy_local(runs, size, issue);
      } else {
        for (int64_t run = 0; run < runs; ++run) {
          co_await core.room_to_read();
          core.noc_async_read(core.l1_of(source.core), size);
        }
      }
      input.note({shared_rows.first - down, shared_rows.count}, {columns.first - across, columns.count});
      output.note(shared_rows, columns);
    }
    const Shard& last = input.shards().all().back();
    side_by_side ? across += last.columns.end() : down += last.rows.end();
  }
  co_await core.noc_async_read_barrier();
}

// Two parts in tiles are transposed, joined and transposed back, a row of tiles at a time.
Kernel join_transposed(DataMover& core, Program& program, const Shard& shard, CircularBuffer& transposed,
                       CircularBuffer& joined) {
  const int64_t width = shard.columns.count;
  const Cycles issue = program.step("local_read");
  for (int64_t row = shard.rows.first; row < shard.rows.end(); ++row) {
    co_await core.cb_wait_front(transposed, width);
    co_await core.cb_reserve_back(joined, width);
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      TensorPages& input = program.input(i);
      core.noc_async_copy_local(1, input.page_size() * input.spec().width_tiles(), issue);
      input.note({row, 1}, input.shards().at(0, 0).columns);
    }
    co_await core.noc_async_read_barrier();
    core.cb_pop_front(transposed, width);
    core.cb_push_back(joined, width);
  }
}

Kernel transpose_both_ways(ComputeEngine& core, Pass in, Pass out, int64_t rows, int64_t width) {
  for (int64_t row = 0; row < rows; ++row) {
    co_await run_pass(core, in, width, 1);
    co_await run_pass(core, out, width, 1);
  }
}

void build_sharded(Program& program, bool side_by_side) {
  TensorPages& output = program.output();
  const DataType dtype = output.spec().dtype;
  const bool transposes = side_by_side && output.spec().tiled() && program.op().inputs.size() == 2 &&
                          output.spec().memory.layout == MemoryLayout::HeightSharded;
  for (const LogicalCore core : output.spec().memory.shard->cores()) program.launch_on(core);
  for (const Shard& shard : output.shards().all()) {
    if (!transposes) {
      program.reader(shard.core, gather_parts, program, shard, shard.rows.first_half(), side_by_side);
      program.writer(shard.core, gather_parts, program, shard, shard.rows.second_half(), side_by_side);
      continue;
    }
    const int64_t width = shard.columns.count;
    const int64_t tiles = shard.rows.count * width;
    CircularBuffer& inputs = program.alias(shard.core, "inputs", tiles, dtype);
    inputs.push(tiles, Cycles());
    CircularBuffer& transposed = program.buffer(shard.core, "transposed", width, dtype);
    CircularBuffer& joined = program.buffer(shard.core, "joined", width, dtype);
    program.reader(shard.core, join_transposed, program, shard, transposed, joined);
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
  const auto is_sharded_alike = [&](const TensorSpec& part) {
    return part.in_l1_shards() && part.memory.layout == output.spec().memory.layout &&
           (dim == -2 || part.rows() == output.spec().rows());
  };
  if (dim >= -2 && output.spec().in_l1_shards() && std::ranges::all_of(program.op().inputs, is_sharded_alike)) {
    build_sharded(program, dim == -1);
    return;
  }
  if (joins_ragged_tiles(params, program.op())) {
    build_ragged(program);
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
  const int64_t depth = output.page_size() * 2 > l1_beside(program.op(), program.board()) ? 1 : 2;
  const auto lies_apart = [&](const TensorSpec& input) { return input.memory != program.op().inputs[0].memory; };
  const int64_t period =
      !plan.joins_rows && std::ranges::any_of(program.op().inputs, lies_apart) ? plan.ends.back() : 1;
  for (const auto& [core, share] : program.loops(split_work(output.spec().pages(), program.grid()), period)) {
    CircularBuffer& buffer = program.buffer(core, "pages", depth, output.page_size());
    program.reader(core, &Concatenation::read, plan, buffer, share);
    program.writer(core, output.spec().tiled() ? send_pages : write_pages, Stream{output, share, buffer});
  }
}

}  // namespace tensim::kernels
