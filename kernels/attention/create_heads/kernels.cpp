// Whole tiles go from the projection to their heads. In decode, rows of faces do.

#include "kernels/attention/create_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

Kernel read_all_inputs(DataMover& core, Program& program, CircularBuffer& buffer, Range rows) {
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      const int64_t width = program.input(i).spec().width_tiles();
      co_await read_pages(core, {program.input(i), {row * width, width}, buffer});
    }
  }
}

Kernel split_user(DataMover& core, Program& program, int64_t user) {
  const int64_t in_width = program.input().spec().width_tiles();
  int64_t first = user / kTileSide * in_width;
  for (size_t i = 0; i < program.op().outputs.size(); ++i) {
    TensorPages& output = program.output(i);
    const int64_t width = output.spec().width_tiles();
    const int64_t count = output.spec().dim(-2) * width;
    const int64_t base = user * output.spec().height_tiles() * width;
    co_await gather_face_rows(
        core, program, output, count, width, [=](int64_t piece) { return first + piece; },
        [=](int64_t piece) { return base + piece / width / kTileSide * width + piece % width; });
    first += count;
  }
}

// Keys that must be transposed go tile by tile, through the compute engine.
void split_in_shards(Program& program, bool transposes_keys) {
  TensorPages& input = program.input();
  const int64_t keys = transposes_keys ? program.output(1).shards().tiles() : 0;
  for (const Shard& shard : input.shards().all()) {
    program.reader(shard.core, regroup_heads, program, input.shards().tiles() - keys,
                   program.output().spec().width_tiles(), nullptr);
    if (!transposes_keys) continue;
    CircularBuffer& in = program.buffer(shard.core, "keys", keys, input.spec().dtype);
    CircularBuffer& out = program.alias(shard.core, "transposed keys", keys, input.spec().dtype);
    program.writer(shard.core, regroup_heads, program, keys, 1, &in);
    program.compute(shard.core, run_pass, Pass{.op = TileOp::Transpose, .a = &in, .out = &out}, keys, 1);
  }
  input.note_all_shards();
  for (size_t i = 0; i < program.op().outputs.size(); ++i) program.output(i).note_all_shards();
}

}  // namespace

void build(const CreateHeads& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (params.decode) {
    for (int64_t user = 0; user < program.output().spec().batches(); ++user) {
      const LogicalCore core = core_for(program.output(), user, program.grid());
      program.reader(core, split_user, program, user);
      program.writer(core, split_user, program, user);
    }
    return;
  }
  auto& heads = program.keep(HeadTiles{.sequence_tiles = input.height_tiles()});
  int64_t width = 0;
  for (size_t i = 0; i < program.op().outputs.size(); ++i) {
    if (program.output(i).spec().volume() > 0) heads.tensors.push_back(&program.output(i));
  }
  heads.transposes_second = params.transpose_k && heads.tensors.size() > 1;
  for (const TensorPages* tensor : heads.tensors) width += heads.width_of(tensor);
  for (const TensorSpec& tensor : program.op().inputs) width -= tensor.width_tiles();
  if (width != 0 || !input.tiled()) throw Error("the heads do not add up to the tiles of {}", to_string(input.shape));
  if (stays_on_its_cores(program)) {
    split_in_shards(program, heads.transposes_second);
    return;
  }
  for (const auto& [core, rows] : split_work(input.rows() / kTileSide, program.grid())) {
    CircularBuffer& buffer = program.buffer(core, "tiles", 4, input.dtype);
    program.reader(core, read_all_inputs, program, buffer, rows);
    program.writer(core, &HeadTiles::move, heads, buffer, rows, true);
  }
}

}  // namespace tensim::kernels
