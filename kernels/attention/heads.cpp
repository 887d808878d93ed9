// Splits a projection into heads, and joins heads again.
#include "kernels/attention/attention.h"
#include "kernels/common/passes.h"
#include "kernels/common/streams.h"

namespace tensim::kernels {
namespace {

// For one row of tiles of the sequence: which tensor and page each of its tiles belongs to, on the side with heads.
struct HeadTiles {
  std::vector<TensorPages*> tensors;
  int64_t sequence_tiles = 1;
  bool transposes_second = false;

  [[nodiscard]] bool transposed(const TensorPages* tensor) const {
    return transposes_second && tensor == tensors.at(1);
  }
  [[nodiscard]] int64_t head_tiles(const TensorPages* tensor) const {
    return transposed(tensor) ? tensor->spec().height_tiles() : tensor->spec().width_tiles();
  }
  [[nodiscard]] int64_t width_of(const TensorPages* tensor) const {
    return tensor->spec().dim(-3) * head_tiles(tensor);
  }

  [[nodiscard]] int64_t page(const TensorPages* tensor, int64_t row, int64_t column) const {
    const int64_t across = head_tiles(tensor);
    const int64_t head = row / sequence_tiles * tensor->spec().dim(-3) + column / across;
    const int64_t position = row % sequence_tiles;
    const int64_t within =
        transposed(tensor) ? column % across * sequence_tiles + position : position * across + column % across;
    return head * sequence_tiles * across + within;
  }

  Kernel move(DataMover& core, CircularBuffer& buffer, Range rows, bool writing) const {
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      for (TensorPages* tensor : tensors) {
        const Stream stream{
            *tensor, {0, width_of(tensor)}, buffer, 1, [&](int64_t column) { return page(tensor, row, column); }};
        co_await (writing ? write_pages(core, stream) : read_pages(core, stream));
      }
    }
  }
};

Kernel read_all_inputs(DataMover& core, Program& program, CircularBuffer& buffer, Range rows) {
  for (int64_t row = rows.first; row < rows.end(); ++row) {
    for (size_t i = 0; i < program.op().inputs.size(); ++i) {
      const int64_t width = program.input(i).spec().width_tiles();
      co_await read_pages(core, {program.input(i), {row * width, width}, buffer});
    }
  }
}

// In decode a user's heads are rows of tiles, so they move as rows of faces: one of each tile's two to each RISC.
Kernel gather_face_rows(DataMover& core, Program& program, TensorPages& target, int64_t count, int64_t per_barrier,
                        PageOf source_of, PageOf target_of) {
  TensorPages& input = program.input();
  const Bytes size = input.face_row_size();
  const Cycles step = input.spec().sharded() ? Cycles() : program.step("head_row");  // Or in the shard's address.
  const int64_t width = target.spec().width_tiles();
  for (int64_t piece = 0; piece < count; ++piece) {
    core.spend(step);
    input.read(core, source_of(piece), size);
    target.note({target_of(piece) / width, 1}, {target_of(piece) % width, 1}, 1.0 / kFaceRowsPerTile);
    if ((piece + 1) % per_barrier == 0) co_await core.noc_async_read_barrier();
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
        core, program, output, count, width,
        [=, pages = program.input().spec().pages()](int64_t piece) { return (first + piece) % pages; },
        [=](int64_t piece) { return base + piece / width / kTileSide * width + piece % width; });
    first += count;
  }
}

LogicalCore core_for(const TensorPages& output, int64_t index, GridSize grid) {
  const bool own = output.spec().in_l1_shards() && index < std::ssize(output.shards().all());
  if (!own && index >= grid.cores())
    throw Error("decode needs a core for each user or head, and the grid has {}", grid.cores());
  return own ? output.shards().all()[index].core : nth_core(index, grid, CoreOrder::AlongRows);
}

// Where a core's input shard holds just the heads of its output shards, it regroups them within its own L1.
bool stays_on_its_cores(Program& program) {
  const auto sharded = [](const TensorSpec& tensor) { return tensor.in_l1_shards(); };
  const OpSpec& op = program.op();
  if (op.inputs.size() != 1 || !sharded(op.inputs[0]) || !std::ranges::all_of(op.outputs, sharded)) return false;
  return std::ranges::all_of(op.outputs, [&](const TensorSpec& output) {
    return ShardGrid(output).all().size() == program.input().shards().all().size();
  });
}

// One read for each row of tiles of each head.
Kernel regroup_heads(DataMover& core, Program& program, int64_t tiles, int64_t head_tiles, CircularBuffer* buffer) {
  if (buffer != nullptr) co_await core.cb_reserve_back(*buffer, tiles);
  core.noc_async_copy_local(tiles / head_tiles, program.input().page_size() * head_tiles, program.step("local_read"));
  co_await core.noc_async_read_barrier();
  if (buffer != nullptr) core.cb_push_back(*buffer, tiles);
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

void join_in_shards(Program& program) {
  const int64_t width = program.input().spec().width_tiles();
  for (const Shard& shard : program.input().shards().all()) {
    program.reader(shard.core, regroup_heads, program, shard.rows.first_half().count * width, width, nullptr);
    program.writer(shard.core, regroup_heads, program, shard.rows.second_half().count * width, width, nullptr);
  }
  program.input().note_all_shards();
  program.output().note_all_shards();
}

bool whole_tile_heads(const TensorSpec& heads, int dim) { return heads.dim(dim) % kTileSide == 0; }

}  // namespace

// Heads that are not whole tiles wide go through a slice, a reshape and a permute.
void expand(const CreateHeads& params, Expansion& expansion) {
  if (params.decode || whole_tile_heads(expansion.output(), -1)) {
    expansion.launch(expansion.call());
    return;
  }
  const TensorSpec& input = expansion.input();
  for (size_t i = 0; i < expansion.call().outputs.size(); ++i) {
    const TensorSpec& output = expansion.call().outputs[i];
    const bool transposed = params.transpose_k && i == 1;
    const Shape split{output.dim(-4), output.dim(transposed ? -1 : -2), output.dim(-3),
                      output.dim(transposed ? -2 : -1)};
    Shape part = input.shape;
    part.back() = split[2] * split[3];
    const TensorSpec sliced =
        expansion.invoke(Slice{Shape(part.size(), 0), Shape(part.size(), 1)}, {input}, with_shape(input, part));
    expansion.invoke(Permute{transposed ? std::vector{0, 2, 3, 1} : std::vector{0, 2, 1, 3}},
                     {expansion.reshape(sliced, split)}, output);
  }
}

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

void expand(const ConcatHeads& params, Expansion& expansion) {
  if (params.decode || whole_tile_heads(expansion.input(), -1)) {
    expansion.launch(expansion.call());
    return;
  }
  const auto rank = static_cast<int>(expansion.input().shape.size());
  expansion.deliver(expansion.swap_dims(expansion.input(), rank - 3, rank - 2));
}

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

Description describe(const CreateHeads& params, const OpSpec& op) {
  if (params.decode) return {"NLPCreateQKVHeadsDecode", "", CheckedOn::Both};
  return {"NlpCreateHeads", "", op.outputs[0].sharded() ? CheckedOn::Neither : CheckedOn::Blackhole};
}

Description describe(const ConcatHeads& params, const OpSpec& op) {
  if (params.decode) return {"NLPConcatHeadsDecode", "", CheckedOn::Both};
  return {"NLPConcatHeads", "", op.outputs[0].sharded() ? CheckedOn::Neither : CheckedOn::Blackhole};
}

}  // namespace tensim::kernels
