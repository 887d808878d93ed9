// Unary ops and typecasts: one tile at a time through the SFPU.

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"
#include "kernels/eltwise/row_blocks.h"
#include "kernels/eltwise/unary/op.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

// The unpacker and the packer convert between floats, except that the SFPU rounds float32 to bfloat16.
bool casts_on_sfpu(DataType from, DataType to) {
  return is_integer(from) || is_integer(to) || (from == DataType::Float32 && to == DataType::BFloat16);
}

// The kernel sets each function up again for every tile.
Cycles sfpu_time(const Unary& params, const Program& program) {
  if (params.is_typecast() && !casts_on_sfpu(program.op().inputs[0].dtype, program.op().outputs[0].dtype)) return {};
  return sfpu_cost(program.board(), params.chain, program.compute_config().fp32_dest_acc) +
         program.step("sfpu_init") * params.chain.size();
}

bool stays_in_shards(const Unary& params, const TensorPages& input, const TensorSpec& output) {
  if (!input.spec().in_l1_shards() || input.spec().memory != output.memory) return false;
  if (params.is_dropout() || params.is_integer_power()) return false;
  if (params.legacy) return true;
  return params.is_typecast() ? tile_size(input.spec().dtype) == tile_size(output.dtype) : has_full_shards(input);
}

// Short rows share a block only if no padding lies between them.
RowMajorBlocks blocks_of_unary(const Unary& params, const Program& program) {
  const TensorSpec& input = program.op().inputs[0];
  const auto is_unpadded = [&](const TensorSpec& tensor) {
    return tensor.page_size().count % alignment_of(tensor, program.board()).count == 0;
  };
  const bool packs =
      !params.legacy && !params.is_typecast() && is_unpadded(input) && is_unpadded(program.op().outputs[0]);
  return {.height = std::min(input.rows(), program.op().outputs[0].rows()),
          .width = input.padded_width(),
          .rows = packs ? std::max<int64_t>(RowMajorBlocks::kChunk / input.padded_width(), 1) : 1};
}

}  // namespace

void build(const Unary& params, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  TensorPages& input = program.input();
  TensorPages& output = program.output();
  const Cycles sfpu = sfpu_time(params, program);
  const bool takes_all_cores =
      !params.legacy && !params.is_typecast() && !params.is_dropout() && !params.is_integer_power();
  if (takes_all_cores) launch_on_workers(program, params.cores);

  if (stays_in_shards(params, input, output.spec())) {
    const int64_t tiles = input.shards().tiles();
    for (const Shard& shard : input.shards().all()) {
      const Pass pass{.a = &program.input_shard(shard.core, input, tiles),
                      .sfpu = sfpu,
                      .out = &program.output_shard(shard.core, output, tiles)};
      program.compute(shard.core, run_pass, pass, tiles, 1);
    }
    return;
  }
  const bool by_rows = !input.spec().tiled() && !output.spec().tiled();
  const RowMajorBlocks blocks = blocks_of_unary(params, program);
  const int64_t count = by_rows ? blocks.count() : std::min(input.spec().pages(), output.spec().pages());
  const CoreOrder order = takes_all_cores || by_rows ? CoreOrder::AlongRows : CoreOrder::DownColumns;
  for (const auto& [core, share] : split_between_workers(count, program.grid(), params.cores, order)) {
    CircularBuffer& in = program.buffer(core, "in", 2, input.spec().dtype);
    CircularBuffer& out = program.buffer(core, "out", 2, output.spec().dtype);
    const Range units = by_rows ? program.loop(blocks.units_of(share), blocks.chunks()) : program.loop(share);
    program.compute(core, run_pass, Pass{.a = &in, .sfpu = sfpu, .out = &out}, units.count, 1);
    if (by_rows) {
      const RowStream stream{.blocks = blocks, .units = units};
      program.reader(core, read_row_blocks, program, std::vector{Operand(input, in)}, stream);
      program.writer(core, write_row_blocks, output, out, stream, false);
    } else {
      program.reader(core, read_pages, Stream{input, units, in});
      program.writer(core, send_pages, Stream{output, units, out});
    }
  }
}

}  // namespace tensim::kernels
