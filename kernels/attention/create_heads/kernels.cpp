// Whole tiles go from the projection to their heads. In decode, rows of faces do.

#include <numeric>

#include "kernels/attention/create_heads/op.h"
#include "kernels/attention/head_tiles.h"
#include "kernels/core/flushed_writes.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

// A unit of work is one head of one row of tiles. They are counted head by head within each row, or if the heads are
// dealt out on their own, row by row within each head.
struct InterleavedHeads {
  Program& program;
  HeadTiles heads;
  bool flushes = false;
  bool rows_within_heads = false;
  int64_t batch = 1;  // Tiles to a barrier.

  struct Unit {
    TensorPages* tensor;
    int64_t row;
    int64_t in_column;
    int64_t out_column;
  };

  [[nodiscard]] int64_t slots() const {
    return std::transform_reduce(heads.tensors.begin(), heads.tensors.end(), int64_t{0}, std::plus(),
                                 [](const TensorPages* tensor) { return tensor->spec().dim(-3); });
  }

  [[nodiscard]] Unit unit(int64_t index) const {
    const int64_t length = rows_within_heads ? heads.sequence_tiles : 1;
    const int64_t all = slots();
    int64_t slot = index / length % all;
    Unit found{nullptr, index / length / all * length + index % length, 0, 0};
    for (TensorPages* tensor : heads.tensors) {
      found.tensor = tensor;
      if (slot < tensor->spec().dim(-3)) break;
      slot -= tensor->spec().dim(-3);
      found.in_column += heads.width_of(tensor);
    }
    found.out_column = slot * heads.head_tiles(found.tensor);
    found.in_column += found.out_column;
    return found;
  }

  Kernel read(DataMover& core, Range units, CircularBuffer& plain, CircularBuffer& keys) const {
    const int64_t first_width = program.input().spec().width_tiles();
    for (int64_t index = units.first; index < units.end(); ++index) {
      const Unit at = unit(index);
      const bool second = at.in_column >= first_width;
      TensorPages& input = program.input(second ? 1 : 0);
      const int64_t first = at.row * input.spec().width_tiles() + at.in_column - (second ? first_width : 0);
      co_await read_pages(
          core, {input, {first, heads.head_tiles(at.tensor)}, heads.transposed(at.tensor) ? keys : plain, batch});
    }
  }

  Kernel write(DataMover& core, Range units, CircularBuffer& plain, CircularBuffer& keys) const {
    for (int64_t index = units.first; index < units.end(); ++index) {
      const Unit at = unit(index);
      const Stream stream{*at.tensor,
                          {at.out_column, heads.head_tiles(at.tensor)},
                          heads.transposed(at.tensor) ? keys : plain,
                          batch,
                          [&](int64_t column) { return heads.page(at.tensor, at.row, column); }};
      co_await (flushes ? flush_pages(core, stream) : write_pages(core, stream));
    }
    co_await core.noc_async_write_barrier();
  }
};

void split_interleaved(const CreateHeads& params, Program& program, const HeadTiles& heads) {
  constexpr int64_t kLongestBatch = 8;
  const TensorSpec& input = program.input().spec();
  const int64_t rows = input.rows() / kTileSide;
  const bool batches = params.by_heads && !heads.transposes_second;
  const auto& plan = program.keep(InterleavedHeads{
      program, heads, params.by_heads, batches && program.op().inputs.size() == 1 && rows < program.grid().cores(),
      batches ? std::gcd(heads.head_tiles(heads.tensors[0]), kLongestBatch) : 1});
  const int64_t together = plan.rows_within_heads ? 1 : plan.slots();
  for (const auto& [core, share] : program.deal(rows * plan.slots() / together)) {
    const Range units{share.first * together, share.count * together};
    CircularBuffer& plain = program.buffer(core, "tiles", std::max<int64_t>(2 * plan.batch, 4), input.dtype);
    const bool transposes = heads.transposes_second;
    CircularBuffer& keys = transposes ? program.buffer(core, "keys", 4, input.dtype) : plain;
    CircularBuffer& transposed = transposes ? program.buffer(core, "transposed keys", 4, input.dtype) : plain;
    program.reader(core, &InterleavedHeads::read, plan, units, plain, keys);
    program.writer(core, &InterleavedHeads::write, plan, units, plain, transposed);
    if (transposes) {
      program.compute(core, run_pass, Pass{.op = TileOp::Transpose, .a = &keys, .out = &transposed},
                      share.count * heads.width_of(heads.tensors[1]), 1);
    }
  }
}

// `outputs` has a bit for each of those that this core makes.
Kernel split_user(DataMover& core, Program& program, int64_t user, unsigned outputs) {
  const int64_t in_width = program.input().spec().width_tiles();
  int64_t first = user / kTileSide * in_width;
  for (size_t i = 0; i < program.op().outputs.size(); ++i) {
    TensorPages& output = program.output(i);
    const int64_t width = output.spec().width_tiles();
    const int64_t count = output.spec().dim(-2) * width;
    const int64_t base = user * output.spec().height_tiles() * width;
    const PageOf source = [=](int64_t piece) { return first + piece; };
    const PageOf target = [=](int64_t piece) { return base + piece / width / kTileSide * width + piece % width; };
    if ((outputs >> i & 1U) != 0) co_await gather_face_rows(core, program, output, count, source, target);
    first += count;
  }
  co_await core.noc_async_read_barrier();
}

void split_users(const CreateHeads& params, Program& program) {
  constexpr unsigned kKeys = 0b010;
  constexpr unsigned kAll = 0b111;
  std::vector<LogicalCore> cores(program.output().spec().batches());
  for (int64_t user = 0; user < std::ssize(cores); ++user)
    cores[user] = core_for(program.output(), user, program.grid());
  const std::vector<LogicalCore> others = cores_beside(cores, params.keys_apart ? cores.size() : 0, program.grid());
  const auto start = [&](LogicalCore core, int64_t user, unsigned outputs) {
    program.reader(core, split_user, program, user, outputs);
    program.writer(core, split_user, program, user, outputs);
  };
  for (int64_t user = 0; user < std::ssize(cores); ++user) {
    const bool apart = user < std::ssize(others);
    start(cores[user], user, apart ? kAll & ~kKeys : kAll);
    if (apart) start(others[user], user, kKeys);
  }
}

// From a width-sharded projection each core pulls its heads, one to a barrier. The two RISCs share the queries, and
// then one takes the keys and the other the values.
Kernel pull_heads(DataMover& core, Program& program, size_t place, bool second) {
  const std::vector<Shard>& sources = program.input().shards().all();
  for (const size_t index : {size_t{0}, second ? size_t{2} : size_t{1}}) {
    if (index >= program.op().outputs.size() || place >= program.output(index).shards().all().size()) continue;
    const TensorSpec& spec = program.output(index).spec();
    const Range rows = program.output(index).shards().all()[place].rows;
    const Range own{rows.first / spec.height_tiles(), ceil_div(rows.count, spec.height_tiles())};
    const Range half = second ? own.second_half() : own.first_half();
    const Range part = index == 0 ? half : own;
    for (int64_t head = part.first; head < part.end(); ++head) {
      core.noc_async_read(core.l1_of(sources[head * std::ssize(sources) / spec.batches()].core),
                          spec.page_size() * (spec.height_tiles() * spec.width_tiles()));
      co_await core.noc_async_read_barrier();
    }
  }
}

bool pulls_heads(const DeviceOp& op) {
  return op.inputs[0].in_l1_shards() && op.inputs[0].memory.layout == MemoryLayout::WidthSharded &&
         std::ranges::all_of(op.outputs, &TensorSpec::in_l1_shards);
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
}

}  // namespace

void build(const CreateHeads& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (params.decode) {
    split_users(params, program);
    return;
  }
  HeadTiles heads{.sequence_tiles = input.height_tiles()};
  int64_t width = 0;
  for (size_t i = 0; i < program.op().outputs.size(); ++i) {
    if (program.output(i).spec().volume() > 0) heads.tensors.push_back(&program.output(i));
  }
  heads.transposes_second = params.transpose_k && heads.tensors.size() > 1;
  for (const TensorPages* tensor : heads.tensors) width += heads.width_of(tensor);
  for (const TensorSpec& tensor : program.op().inputs) width -= tensor.width_tiles();
  if (width != 0 || !input.tiled()) throw Error("the heads do not add up to the tiles of {}", to_string(input.shape));
  if (pulls_heads(program.op()) && !heads.transposes_second) {
    const std::vector<Shard>& shards = program.output().shards().all();
    for (size_t place = 0; place < shards.size(); ++place) {
      program.reader(shards[place].core, pull_heads, program, place, false);
      program.writer(shards[place].core, pull_heads, program, place, true);
    }
  } else if (stays_on_its_cores(program)) {
    split_in_shards(program, heads.transposes_second);
  } else {
    split_interleaved(params, program, heads);
    return;
  }
  for (size_t i = 0; i < program.op().inputs.size(); ++i) {
    if (program.input(i).spec().sharded()) program.input(i).note_all_shards();
  }
  for (size_t i = 0; i < program.op().outputs.size(); ++i) program.output(i).note_all_shards();
}

}  // namespace tensim::kernels
