#include "kernels/eltwise/operands.h"

#include <span>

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

// Both upper faces double their first row until they are full, and are then copied to the lower ones.
Kernel double_row(DataMover& core, const sim::Board& board, Bytes tile) {
  const Bytes face(tile.count / 4);
  for (Bytes size(face.count / kFaceSide); size < face; size = size * 2) {
    core.noc_async_copy_local(2, size, board.risc.read_issue);
    co_await core.noc_async_read_barrier();
  }
  core.noc_async_copy_local(1, face * 2, board.risc.read_issue);
  co_await core.noc_async_read_barrier();
}

}  // namespace

Spread spread_of(const TensorSpec& input, const TensorSpec& output) {
  const bool one_row = input.dim(-2) == 1 && output.dim(-2) > 1;
  if (input.dim(-1) == 1 && output.dim(-1) > 1) return one_row ? Spread::Element : Spread::Column;
  return one_row ? Spread::Row : Spread::None;
}

Operand::Operand(TensorPages& tensor, const TensorSpec& output)
    : tensor(&tensor), page_of(broadcast_map(tensor.spec(), output)), spread(spread_of(tensor.spec(), output)) {
  if (!output.tiled()) return;
  if (spread == Spread::Column) serves = output.width_tiles();
  if (spread == Spread::Element) serves = output.width_tiles() * output.height_tiles();
}

Cycles spread_cost(const sim::Board& board, Spread spread, DataType dtype) {
  if (spread == Spread::None) return {};
  const Bytes tile = tile_size(dtype);
  // The loop for a row loads each word again, and the one for a column of halfwords stores them singly.
  if (spread == Spread::Row && !is_block_float(dtype)) return step_cost(board, "broadcast_word") * (tile.count / 4);
  if (spread == Spread::Column && tile == tile_size(DataType::BFloat16))
    return step_cost(board, "element_store") * (kTileSide * kTileSide);
  return fill_cost(board, tile);
}

Kernel read_operands(DataMover& core, const sim::Board& board, OperandReads reads) {
  core.spend(reads.setup);
  std::erase_if(reads.operands, [](const Operand& operand) { return operand.in_own_shard; });
  std::ranges::stable_sort(reads.operands, std::greater(), &Operand::serves);
  const size_t together = reads.one_by_one ? 1 : reads.operands.size();
  for (int64_t tile = reads.tiles.first; tile < reads.tiles.end(); ++tile) {
    core.spend(reads.step);
    for (size_t first = 0; first < reads.operands.size(); first += together) {
      const auto group = std::span(reads.operands).subspan(first, together);
      if (!group.back().starts_at(tile, reads.tiles)) continue;
      for (const Operand& operand : group) {
        if (!operand.starts_at(tile, reads.tiles)) continue;
        co_await core.cb_reserve_back(*operand.buffer, 1);
        operand.tensor->read(core, operand.page_of(tile));
      }
      co_await core.noc_async_read_barrier();
      for (const Operand& operand : group) {
        if (!operand.starts_at(tile, reads.tiles)) continue;
        core.spend(operand.fill);
        if (operand.doubles_row) co_await double_row(core, board, operand.tensor->page_size());
        core.cb_push_back(*operand.buffer, 1);
      }
    }
  }
}

bool has_full_shards(const TensorPages& tensor) {
  const ShardSpec& shard = *tensor.spec().memory.shard;
  return tensor.spec().rows() % shard.height == 0 && tensor.spec().padded_width() % shard.width == 0;
}

void launch_on_workers(Program& program, int cores) {
  const GridSize grid = program.grid();
  for (int index = 0; index < (cores > 0 ? std::min(cores, grid.cores()) : grid.cores()); ++index)
    program.launch_on(nth_core(index, grid, CoreOrder::AlongRows));
}

std::vector<Share> split_between_workers(int64_t units, GridSize grid, int cores, CoreOrder order) {
  if (cores <= 0 || cores >= grid.cores()) return split_work(units, grid, order);
  std::vector<Share> shares = split_work(units, {cores, 1});
  for (Share& share : shares) share.core = nth_core(share.core.x, grid, CoreOrder::AlongRows);
  return shares;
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
