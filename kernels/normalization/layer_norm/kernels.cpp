// The steps that the forms of a norm share, and the choice between the forms.

#include "kernels/normalization/layer_norm/norm_core.h"

namespace tensim::kernels {

// A row-major weight has a page for each tile, which goes to the first row of two faces.
Kernel NormCore::read_affine(DataMover& core, CircularBuffer* buffer, Range tiles) const {
  if (buffer == nullptr) co_return;
  TensorPages& tensor = program.input(buffer == weight ? LayerNorm::Weight : LayerNorm::Bias);
  const bool one_page = tensor.spec().pages() < columns.end();
  const Bytes size = one_page ? element_size(tensor.spec().dtype) * kTileSide : tensor.page_size();
  co_await core.cb_reserve_back(*buffer, tiles.count);
  for (int64_t tile = tiles.first; tile < tiles.end(); ++tile) {
    tensor.read(core, one_page ? 0 : tile, size);
    if (tensor.spec().tiled()) continue;
    co_await core.noc_async_read_barrier();
    core.noc_async_copy_local(1, size, program.board().risc.read_issue);
  }
  co_await core.noc_async_read_barrier();
  core.cb_push_back(*buffer, tiles.count);
}

Kernel NormCore::read_affine(DataMover& core, Range tiles) const {
  co_await read_affine(core, weight, tiles);
  co_await read_affine(core, bias, tiles);
}

Kernel NormCore::write_tiles(DataMover& core) const {
  for (int64_t row = rows.first; row < rows.end(); ++row)
    co_await write_pages(core, {program.output(), {row * columns.count, columns.count}, *out, block});
}

Kernel NormCore::add_residual(ComputeEngine& core, int64_t tiles) const {
  if (residual == nullptr) co_return;
  core.reconfigure();
  co_await run_pass(core, {.op = TileOp::Add, .a = in, .b = residual, .b_use = Use::Consume, .out = sum}, tiles, block);
}

Kernel NormCore::centre(ComputeEngine& core, CircularBuffer& mean, int64_t tiles) const {
  core.reconfigure();
  co_await run_pass(core, {.op = TileOp::AddBroadcast, .a = &x(), .b = &mean, .out = centred}, tiles, block);
}

Kernel NormCore::square(ComputeEngine& core, int64_t tiles) const {
  const Pass pass{.op = TileOp::Multiply, .a = &deviation(), .a_use = Use::Keep, .b = &deviation(), .out = squares};
  co_await run_pass(core, pass, tiles, block);
  core.reconfigure();
}

Kernel NormCore::invert(ComputeEngine& core, CircularBuffer& variance, CircularBuffer& factor, int64_t tiles) const {
  core.reconfigure();
  const Pass pass{
      .op = TileOp::Add, .a = &variance, .b = &variance, .sfpu = sfpu(UnaryFunction::Rsqrt), .out = &factor};
  co_await run_pass(core, pass, tiles, 1);
}

Kernel NormCore::scale(ComputeEngine& core, CircularBuffer& source, CircularBuffer& factor, int64_t tiles,
                       int64_t affine) const {
  CircularBuffer* const last = bias != nullptr ? bias : weight != nullptr ? weight : &factor;
  for (CircularBuffer* operand : {&factor, weight, bias}) {
    if (operand == nullptr) continue;
    const bool is_first = operand == &factor;
    if (!is_first) {
      co_await core.cb_wait_front(*scratch, tiles);
      co_await core.cb_wait_front(*operand, affine);
    }
    core.reconfigure();
    // Between two products the routine changes too, as one broadcasts a column and the other a row.
    if (operand == weight || (is_first && last == weight)) core.reconfigure();
    const Pass pass{.op = operand == bias ? TileOp::AddBroadcast : TileOp::MultiplyBroadcast,
                    .a = is_first ? &source : scratch,
                    .b = operand,
                    .out = operand == last ? out : scratch};
    co_await run_pass(core, pass, tiles, block);
  }
}

void build(const LayerNorm& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  if (!input.tiled() && (input.sharded() || params.stage != NormStage::Whole))
    throw Error("this norm needs a tiled input");
  if (input.in_l1_shards()) {
    build_sharded_norm(params, program);
  } else if (params.stage == NormStage::Whole) {
    build_interleaved_norm(params, program);
  } else {
    build_distributed_norm(params, program);
  }
}

}  // namespace tensim::kernels
