#include "kernels/eltwise/operands.h"

namespace tensim::kernels {
namespace {

IndexMap broadcast_map(const TensorSpec& input, const TensorSpec& output) {
  const size_t rank = std::max({input.shape.size(), output.shape.size(), size_t{2}});
  const Shape from = page_shape(input, rank);
  const Shape to = page_shape(output, rank);
  const Shape strides = strides_of(from);
  std::vector<IndexMap::Axis> axes;
  axes.reserve(rank);
  for (size_t dim = 0; dim < rank; ++dim) axes.push_back({to[dim], strides[dim], from[dim]});
  return {axes};
}

}  // namespace

Operand::Operand(TensorPages& tensor, const TensorSpec& output, const sim::Board& board)
    : tensor(&tensor), page_of(broadcast_map(tensor.spec(), output)) {
  const TensorSpec& input = tensor.spec();
  const bool one_row = input.dim(-2) == 1 && output.dim(-2) > 1;
  const bool one_column = input.dim(-1) == 1 && output.dim(-1) > 1;
  if (one_column) serves = output.width_tiles() * (one_row ? output.height_tiles() : 1);
  if (one_row || one_column) fill = step_cost(board, "broadcast_word") * (tensor.page_size().count / 4);
}

Kernel read_operands(DataMover& core, std::vector<Operand> operands, Range tiles, Cycles setup, Cycles step,
                     Loop* loop) {
  core.spend(setup);
  std::erase_if(operands, [](const Operand& operand) { return operand.in_own_shard; });
  for (const int64_t tile : turns(core, loop, tiles)) {
    core.spend(step);
    for (const Operand& operand : operands) {
      if (!operand.starts_at(tile, tiles)) continue;
      if (operand.read_alone) co_await core.noc_async_read_barrier();
      co_await core.cb_reserve_back(*operand.buffer, 1);
      operand.tensor->read(core, operand.page_of(tile));
    }
    co_await core.noc_async_read_barrier();
    for (const Operand& operand : operands) {
      if (!operand.starts_at(tile, tiles)) continue;
      core.spend(operand.fill);
      core.cb_push_back(*operand.buffer, 1);
    }
  }
}

std::vector<ShardWork> work_by_shard(const TensorPages& tensor) {
  std::vector<ShardWork> work;
  const int64_t width = tensor.spec().width_tiles();
  for (const Shard& shard : tensor.shards().all()) {
    work.push_back({shard.core,
                    {0, shard.rows.count * shard.columns.count},
                    IndexMap({{shard.rows.count, width}, {shard.columns.count, 1}},
                             shard.rows.first * width + shard.columns.first)});
  }
  return work;
}

std::vector<ShardWork> work_by_lines(const TensorSpec& tensor, GridSize grid, bool rows) {
  const int64_t height = tensor.height_tiles();
  const int64_t width = tensor.width_tiles();
  std::vector<ShardWork> work;
  for (const auto& [core, lines] : split_work(rows ? height : width, grid)) {
    const Range down = rows ? lines : Range{0, height};
    const Range across = rows ? Range{0, width} : lines;
    work.push_back({core,
                    {0, tensor.batches() * down.count * across.count},
                    IndexMap({{tensor.batches(), height * width}, {down.count, width}, {across.count, 1}},
                             down.first * width + across.first)});
  }
  return work;
}

void check_broadcast(const Call& call) {
  const TensorSpec& output = call.outputs[0];
  for (const TensorSpec& input : call.inputs) {
    for (int dim = -1; dim >= -std::ssize(input.shape); --dim) {
      if (input.dim(dim) == 1 || input.dim(dim) == output.dim(dim)) continue;
      throw Error("{} does not broadcast to {}", to_string(input.shape), to_string(output.shape));
    }
  }
}

}  // namespace tensim::kernels
