#include "kernels/shape/concat/ragged.h"

#include "kernels/core/passes.h"
#include "kernels/core/rules.h"
#include "kernels/shape/page_streams.h"

namespace tensim::kernels {
namespace {

int64_t tiles_across_parts(const OpTensors& op) {
  int64_t tiles = 0;
  for (const TensorSpec& part : op.inputs) tiles += part.width_tiles();
  return tiles;
}

// For each row of tiles: the parts are untilized, the writer lays their rows end to end, and those are tilized.
struct RaggedJoin {
  Program& program;
  Range bands;
  CircularBuffer& in;
  CircularBuffer& rows;
  CircularBuffer& joined;
  CircularBuffer& out;
  int64_t in_width = tiles_across_parts(program.op());
  int64_t out_width = program.output().spec().width_tiles();

  Kernel read(DataMover& core) const {
    for (int64_t band = bands.first; band < bands.end(); ++band) {
      for (size_t part = 0; part < program.op().inputs.size(); ++part) {
        const int64_t width = program.op().inputs[part].width_tiles();
        co_await read_pages(core, {program.input(part), {band * width, width}, in, width});
      }
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t band = 0; band < bands.count; ++band) {
      co_await untilize_rows(core, {in, rows, in_width, 1, 1});
      co_await tilize_rows(core, {joined, out, 1, out_width, program.dst_tiles()});
    }
  }

  // The NoC copies a tile's row to an aligned place, and the RISC to any other.
  Kernel write(DataMover& core) const {
    const TensorSpec& output = program.output().spec();
    const Bytes element = element_size(output.dtype);
    const Cycles call = program.step("memmove_call");
    const Cycles byte = program.step("memmove_byte");
    for (int64_t band = bands.first; band < bands.end(); ++band) {
      co_await core.cb_wait_front(rows, in_width);
      co_await core.cb_reserve_back(joined, out_width);
      Bytes start;
      for (const TensorSpec& part : program.op().inputs) {
        const Bytes size = element * part.dim(-1);
        const int64_t copies = kTileSide * part.width_tiles();
        if (start.count % program.board().l1_alignment.count == 0) {
          for (int64_t copy = 0; copy < copies; ++copy) {
            core.noc_async_copy_local(1, element * kTileSide, program.board().risc.write_issue);
            co_await core.noc_async_read_barrier();
          }
        } else {
          core.spend(call * copies + byte * (size.count * kTileSide));
        }
        start = start + size;
      }
      core.spend(program.step("element_store") *
                 ((element * (output.padded_width() - output.dim(-1))).count / 2 * kTileSide));
      core.cb_push_back(joined, out_width);
      core.cb_pop_front(rows, in_width);
      co_await send_pages(core, {program.output(), {band * out_width, out_width}, out});
    }
  }
};

}  // namespace

bool joins_ragged_tiles(const Concat& params, const OpTensors& op) {
  constexpr size_t kMostParts = 32;
  const TensorSpec& output = op.outputs[0];
  const auto is_plain = [](const TensorSpec& tensor) { return tensor.tiled() && !tensor.sharded(); };
  return params.dim_from_end(output) == -1 && output.shape.size() > 1 && op.inputs.size() <= kMostParts &&
         is_among(output.dtype, {DataType::BFloat16, DataType::Float32}) && is_plain(output) &&
         std::ranges::all_of(op.inputs, is_plain) &&
         std::ranges::any_of(op.inputs, [](const TensorSpec& part) { return part.dim(-1) % kTileSide != 0; });
}

Bytes ragged_buffers(const OpTensors& op) {
  return op.outputs[0].page_size() * (3 * (tiles_across_parts(op) + op.outputs[0].width_tiles()));
}

void build_ragged(Program& program) {
  const TensorSpec& output = program.output().spec();
  const int64_t in_width = tiles_across_parts(program.op());
  for (const auto& [core, bands] : split_with_cliff(output.rows() / kTileSide, program.grid())) {
    const auto& plan = program.keep(RaggedJoin{program, bands, program.buffer(core, "in", 2 * in_width, output.dtype),
                                               program.buffer(core, "rows", in_width, output.dtype),
                                               program.buffer(core, "joined", output.width_tiles(), output.dtype),
                                               program.buffer(core, "out", 2 * output.width_tiles(), output.dtype)});
    program.reader(core, &RaggedJoin::read, plan);
    program.compute(core, &RaggedJoin::compute, plan);
    program.writer(core, &RaggedJoin::write, plan);
  }
}

}  // namespace tensim::kernels
