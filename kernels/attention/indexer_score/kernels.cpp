// A row of cores shares its queries, and a column its keys. For each tile of scores, the heads stream past one by one.

#include <algorithm>

#include "kernels/attention/indexer_score/op.h"
#include "kernels/core/multicast_group.h"
#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

struct IndexerCore {
  Program& program;
  const MulticastGroup& row;
  const MulticastGroup& column;
  Range queries;     // In rows of tiles.
  int64_t lane = 0;  // Its keys are every `lanes`-th row of tiles from here on.
  int64_t lanes = 1;
  CircularBuffer& q;
  CircularBuffer& k;
  CircularBuffer& gates;
  CircularBuffer& product;
  CircularBuffer& sum;
  CircularBuffer& out;

  [[nodiscard]] const TensorSpec& query() const { return program.op().input(IndexerScore::Query); }
  [[nodiscard]] int64_t key_rows() const { return program.op().input(IndexerScore::Key).height_tiles(); }
  // A core without keys in the last band must still take its queries.
  [[nodiscard]] int64_t bands() const { return ceil_div(key_rows(), lanes); }
  [[nodiscard]] bool has_keys(int64_t band) const { return band * lanes + lane < key_rows(); }

  // The group's first core reads `count` pages that are `stride` apart, and multicasts them.
  static Kernel share(DataMover& core, const MulticastGroup& group, TensorPages& tensor, Range pages, int64_t stride) {
    if (core.core() != group.members()[0]) {
      co_await group.receive(core, group.members()[0]);
      co_return;
    }
    for (int64_t page = 0; page < pages.count; ++page) tensor.read(core, pages.first + page * stride);
    co_await core.noc_async_read_barrier();
    co_await group.send(core, tensor.page_size() * pages.count);
  }

  Kernel read_row(DataMover& core, const MulticastGroup& group, IndexerScore::OperandName name, int64_t index,
                  CircularBuffer& buffer) const {
    const int64_t width = query().width_tiles();
    co_await core.cb_reserve_back(buffer, width);
    co_await share(core, group, program.input(name), {index * width, width}, 1);
    core.cb_push_back(buffer, width);
  }

  Kernel read(DataMover& core) const {
    TensorPages& weights = program.input(IndexerScore::Gates);
    const int64_t height = query().height_tiles();
    const int64_t count = weights.spec().pages() / height;
    const bool by_heads = weights.spec().batches() > 1;
    for (int64_t index = queries.first; index < queries.end(); ++index) {
      co_await core.cb_reserve_back(gates, gates.pages());
      co_await share(core, row, weights, {by_heads ? index : index * count, count}, by_heads ? height : 1);
      core.cb_push_back(gates, gates.pages());
      for (int64_t band = 0; band < bands(); ++band) {
        if (has_keys(band)) co_await read_row(core, column, IndexerScore::Key, band * lanes + lane, k);
        for (int64_t head = 0; head < query().dim(1); ++head)
          co_await read_row(core, row, IndexerScore::Query, head * height + index, q);
      }
    }
  }

  // The packer adds each head's gated product to the sum.
  Kernel add_head(ComputeEngine& core) const {
    core.tile_regs_acquire();
    core.matmul_block(q, k, 1, 1, query().width_tiles());
    co_await core.cb_reserve_back(product, 1);
    core.pack_tiles(product, 1);
    core.cb_push_back(product, 1);
    co_await core.cb_wait_front(product, 1);
    core.tile_regs_acquire();
    core.binary_tiles(sim::FpuOp::Multiply, product, gates, 1, /*broadcast=*/true);
    core.cb_pop_front(product, 1);
    core.pack_tiles_accumulating(sum, 1);
  }

  Kernel compute(ComputeEngine& core) const {
    const int64_t width = query().width_tiles();
    for (int64_t index = 0; index < queries.count * bands(); ++index) {
      const bool works = has_keys(index % bands());
      co_await core.cb_wait_front(gates, gates.pages());
      if (works) co_await core.cb_wait_front(k, width);
      for (int64_t head = 0; head < query().dim(1); ++head) {
        co_await core.cb_wait_front(q, width);
        if (works) co_await add_head(core);
        core.cb_pop_front(q, width);
      }
      if ((index + 1) % bands() == 0) core.cb_pop_front(gates, gates.pages());
      if (!works) continue;
      core.cb_pop_front(k, width);
      core.cb_push_back(sum, 1);
      co_await untilize_rows(core, {sum, out});
    }
  }

  Kernel write(DataMover& core) const {
    TensorPages& output = program.output();
    for (int64_t index = 0; index < queries.count * bands(); ++index) {
      if (!has_keys(index % bands())) continue;
      co_await core.cb_wait_front(out, 1);
      for (int64_t line = 0; line < kTileSide; ++line)
        output.write(core, (queries.first + index / bands()) * kTileSide + line,
                     element_size(output.spec().dtype) * kTileSide);
      co_await core.noc_async_write_barrier();
      core.cb_pop_front(out, 1);
    }
  }
};

}  // namespace

// The queries take as many rows of cores as divide them. Further blocks of such rows take other keys.
void build(const IndexerScore& /*params*/, Program& program) {
  const TensorSpec& query = program.op().input(IndexerScore::Query);
  const TensorSpec& key = program.op().input(IndexerScore::Key);
  const auto down = static_cast<int>(largest_divisor(query.height_tiles(), program.grid().y));
  const auto across = static_cast<int>(std::min<int64_t>(key.height_tiles(), program.grid().x));
  const auto blocks = static_cast<int>(std::min<int64_t>(program.grid().y / down, key.height_tiles() / across));
  const int64_t each = query.height_tiles() / down;
  const int64_t width = query.width_tiles();
  const auto in_rows = MulticastGroup::semaphores(program, "queries");
  const auto in_columns = MulticastGroup::semaphores(program, "keys");
  const auto group = [&](MulticastGroup::Semaphores semaphores, CoreRange cores) -> const MulticastGroup& {
    return program.keep(MulticastGroup(program.board(), semaphores, ShardSpec{{cores}}.cores()));
  };
  for (int y = 0; y < down * blocks; ++y) {
    const MulticastGroup& row = group(in_rows, {{0, y}, {across - 1, y}});
    const int top = y - y % down;
    for (int x = 0; x < across; ++x) {
      const LogicalCore core{x, y};
      const auto& plan = program.keep(IndexerCore{program,
                                                  row,
                                                  group(in_columns, {{x, top}, {x, top + down - 1}}),
                                                  {y % down * each, each},
                                                  y / down * across + x,
                                                  int64_t{blocks} * across,
                                                  program.buffer(core, "queries", 2 * width, query.dtype),
                                                  program.buffer(core, "keys", 2 * width, key.dtype),
                                                  program.buffer(core, "gates", query.dim(1), DataType::BFloat16),
                                                  program.buffer(core, "product", 1, DataType::BFloat16),
                                                  program.buffer(core, "sum", 2, DataType::BFloat16),
                                                  program.buffer(core, "out", 2, DataType::BFloat16)});
      program.reader(core, &IndexerCore::read, plan);
      program.compute(core, &IndexerCore::compute, plan);
      program.writer(core, &IndexerCore::write, plan);
    }
  }
}

}  // namespace tensim::kernels
