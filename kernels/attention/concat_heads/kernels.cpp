// Whole tiles go from their heads to one row. In decode, rows of faces do.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/flushed_writes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

void join_in_shards(Program& program) {
  const int64_t width = program.input().spec().width_tiles();
  for (const Shard& shard : program.input().shards().all()) {
    program.reader(shard.core, regroup_heads, program, shard.rows.first_half().count * width, width, nullptr);
    program.writer(shard.core, regroup_heads, program, shard.rows.second_half().count * width, width, nullptr);
  }
  program.input().note_all_shards();
  program.output().note_all_shards();
}

Kernel join_head(DataMover& core, Program& program, int64_t count, PageOf source, PageOf target) {
  co_await gather_face_rows(core, program, program.output(), count, std::move(source), std::move(target));
  co_await core.noc_async_read_barrier();
}

// The unit of work is a head of one row of tiles, or in earlier releases the whole row.
void join_interleaved(const ConcatHeads& params, Program& program) {
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const HeadTiles heads{{&input}, input.spec().height_tiles()};
  const int64_t width = heads.width_of(&input);
  const int64_t batch = params.by_heads ? input.spec().width_tiles() : 1;
  const int64_t unit = params.by_heads ? batch : width;
  const PageOf source = [heads, width, &input](int64_t tile) { return heads.page(&input, tile / width, tile % width); };
  const bool holds_two_rows = input.page_size() * (2 * width) <= program.board().l1_free();
  for (const auto& [core, units] : program.deal(input.spec().pages() / unit)) {
    const Range tiles{units.first * unit, units.count * unit};
    CircularBuffer& buffer = program.buffer(core, "tiles", 2 * (holds_two_rows ? width : batch), input.spec().dtype);
    program.reader(core, read_pages, Stream{input, tiles, buffer, batch, source});
    program.writer(core, send_pages, Stream{output, tiles, buffer});
  }
}

}  // namespace

void build(const ConcatHeads& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  TensorPages& output = program.output();
  const int64_t width = input.width_tiles();
  if (params.decode) {
    for (int64_t head = 0; head < input.dim(-2); ++head) {
      const LogicalCore core = core_for(output, head, program.grid());
      const PageOf source =
          IndexMap({{input.batches(), input.height_tiles() * width}, {width, 1}}, head / kTileSide * width);
      const PageOf target = [=, across = output.spec().width_tiles()](int64_t piece) {
        return piece / width / kTileSide * across + head * width + piece % width;
      };
      const int64_t count = input.batches() * width;
      program.reader(core, join_head, program, count, source, target);
      program.writer(core, join_head, program, count, source, target);
    }
    return;
  }
  if (!input.tiled() || input.pages() != output.spec().pages()) {
    throw Error("the heads of {} are not whole tiles", to_string(input.shape));
  }
  if (stays_on_its_cores(program)) {
    join_in_shards(program);
  } else {
    join_interleaved(params, program);
  }
}

}  // namespace tensim::kernels
