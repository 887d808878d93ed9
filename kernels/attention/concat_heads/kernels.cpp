// Whole tiles go from their heads to one row. In decode, rows of faces do.

#include "kernels/attention/concat_heads/op.h"
#include "kernels/attention/head_tiles.h"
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
      program.reader(core, gather_face_rows, program, output, count, count, source, target);
      program.writer(core, gather_face_rows, program, output, count, count, source, target);
    }
    return;
  }
  const auto& heads = program.keep(HeadTiles{{&program.input()}, input.height_tiles()});
  const int64_t out_width = output.spec().width_tiles();
  if (!input.tiled() || input.pages() != output.spec().pages()) {
    throw Error("the heads of {} are not whole tiles", to_string(input.shape));
  }
  if (stays_on_its_cores(program)) {
    join_in_shards(program);
    return;
  }
  for (const auto& [core, rows] : split_work(output.spec().rows() / kTileSide, program.grid())) {
    CircularBuffer& buffer = program.buffer(core, "tiles", 4, input.dtype);
    program.reader(core, &HeadTiles::move, heads, buffer, rows, false);
    program.writer(core, write_pages, Stream{output, {rows.first * out_width, rows.count * out_width}, buffer});
  }
}

}  // namespace tensim::kernels
