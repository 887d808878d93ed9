// A norm of a sharded tensor. Each pass covers a whole shard, and the cores that share rows pool their sums.

#include "kernels/normalization/layer_norm/norm_core.h"

namespace tensim::kernels {
namespace {

// The cores that share some rows, of which the first leads. They pool in lines: the rows are dealt out to the first
// cores of each line, its workers. The workers of the first line also add up those of the other lines.
struct NormGroup {
  std::vector<LogicalCore> cores;
  int64_t rows = 1;
  int64_t span = 1;  // Of a line.
  Semaphore* arrived = nullptr;
  Semaphore* all_arrived = nullptr;
  Semaphore* line_pooled = nullptr;
  Semaphore* pooled = nullptr;
  Semaphore* published = nullptr;
  Semaphore* chips_arrived = nullptr;
  OtherChips others;

  [[nodiscard]] int64_t size() const { return std::ssize(cores); }
  [[nodiscard]] int64_t lines() const { return size() / span; }
  [[nodiscard]] int64_t workers() const { return ceil_div(rows, ceil_div(rows, span)); }
  // Of the core at this place in its line.
  [[nodiscard]] int64_t rows_of(int64_t place) const {
    const int64_t each = ceil_div(rows, span);
    return Range{place * each, each}.clipped(rows).count;
  }
};

struct ShardedNorm : NormCore {
  const NormGroup* group = nullptr;
  int64_t index = 0;  // In the group.
  CircularBuffer* scalers = nullptr;
  CircularBuffer* partial = nullptr;
  CircularBuffer* gathered = nullptr;
  CircularBuffer* combined = nullptr;
  CircularBuffer* global = nullptr;

  [[nodiscard]] int64_t tiles() const { return rows.count * columns.count; }
  [[nodiscard]] int64_t place() const { return index % group->span; }
  [[nodiscard]] bool in_first_line() const { return index < group->span; }
  [[nodiscard]] int64_t own_rows() const { return group->rows_of(place()); }
  [[nodiscard]] int64_t rounds() const { return params.rms ? 1 : 2; }
  [[nodiscard]] int64_t statistics_width() const { return program.input(LayerNorm::Statistics).spec().width_tiles(); }
  [[nodiscard]] bool writes_in_place() const {
    const TensorSpec& output = program.output().spec();
    return output.in_l1_shards() && program.output().shards().tiles() == program.input().shards().tiles();
  }

  // No core reads another's partial sums until the leader has heard from all.
  Kernel meet(DataMover& core) const {
    if (group->size() == 1) co_return;
    if (index == 0) {
      co_await core.noc_semaphore_wait(*group->arrived, group->size() - 1);
      core.noc_semaphore_set_multicast(*group->all_arrived, bounding_box(group->cores));
    } else {
      core.noc_semaphore_inc(*group->arrived, group->cores[0]);
      co_await core.noc_semaphore_wait(*group->all_arrived, 1);
    }
  }

  Kernel gather(DataMover& core, int64_t first, int64_t count, int64_t stride) const {
    co_await core.cb_reserve_back(*gathered, count);
    for (int64_t other = 0; other < count; ++other)
      core.noc_async_read(core.l1_of(group->cores[first + other * stride]), gathered->page_size());
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*gathered, count);
  }

  Kernel pool_own_rows(DataMover& core) const {
    for (int64_t row = 0; row < own_rows(); ++row) {
      co_await gather(core, index - place(), group->span, 1);
      if (!in_first_line() || group->lines() == 1) continue;
      if (row == 0) co_await core.noc_semaphore_wait(*group->line_pooled, group->lines() - 1);
      co_await gather(core, index + group->span, group->lines() - 1, group->span);
    }
    co_await core.cb_wait_front(*combined, own_rows());
    if (!in_first_line()) {
      core.noc_semaphore_inc(*group->line_pooled, group->cores[place()]);
    } else if (index > 0) {
      core.noc_semaphore_inc(*group->pooled, group->cores[0]);
    }
    core.cb_pop_front(*combined, own_rows());
  }

  Kernel collect(DataMover& core) const {
    if (group->workers() > 1) co_await core.noc_semaphore_wait(*group->pooled, group->workers() - 1);
    co_await core.cb_reserve_back(*global, rows.count);
    for (int64_t worker = 0; worker < group->workers(); ++worker)
      core.noc_async_read(core.l1_of(group->cores[worker]), global->page_size() * group->rows_of(worker));
    co_await core.noc_async_read_barrier();
    core.cb_push_back(*global, rows.count);
  }

  // From the leader to all the others.
  Kernel publish(DataMover& core, int64_t count) const {
    if (index > 0) {
      co_await core.cb_reserve_back(*global, count);
      co_await core.noc_semaphore_wait(*group->published, 1);
      core.cb_push_back(*global, count);
    } else if (group->size() > 1) {
      const CoreRange box = bounding_box(group->cores);
      core.noc_async_write_multicast(box, global->page_size() * count, /*linked=*/true);
      core.noc_semaphore_set_multicast(*group->published, box);
      co_await core.noc_async_write_barrier();
    }
  }

  Kernel exchange_sums(DataMover& core) const {
    for (int64_t round = 0; round < rounds(); ++round) {
      co_await core.cb_wait_front(*partial, rows.count);
      co_await meet(core);
      if (own_rows() > 0) co_await pool_own_rows(core);
      core.cb_pop_front(*partial, rows.count);
      if (index == 0) co_await collect(core);
      for (int64_t worker = 0; worker < group->workers() && params.stage == NormStage::Whole; ++worker)
        co_await publish(core, group->rows_of(worker));
    }
  }

  // The chips' statistics lie in the leader's L1.
  Kernel share_statistics(DataMover& core) const {
    if (index == 0) {
      program.input(LayerNorm::Statistics).note(rows, {0, statistics_width()});
      core.cb_push_back(*gathered, rows.count * statistics_width());
      co_await core.cb_wait_front(*combined, rows.count);
      core.cb_push_back(*global, rows.count);
    }
    co_await publish(core, rows.count);
  }

  [[nodiscard]] int64_t chips() const { return group->others.worker != nullptr ? group->others.worker->chips() : 1; }

  // There is one row of tiles, so the leader has the whole of its chip's sum.
  Kernel exchange_with_chips(DataMover& core) const {
    const auto [worker, landed] = group->others;
    if (index == 0) worker->connect(core);
    co_await core.cb_wait_front(*partial, 1);
    co_await meet(core);
    if (own_rows() > 0) co_await pool_own_rows(core);
    core.cb_pop_front(*partial, 1);
    if (index == 0) {
      co_await worker->broadcast(core, core.core(), gathered->page_size(), landed);
      co_await core.noc_semaphore_wait(worker->own(*landed), chips() - 1);
      core.noc_semaphore_inc(*group->chips_arrived, core.core());
      if (group->size() > 1) core.noc_semaphore_set_multicast(*group->chips_arrived, bounding_box(group->cores));
      co_await core.cb_reserve_back(*gathered, chips());
      core.cb_push_back(*gathered, chips());
      co_await core.cb_wait_front(*combined, 1);
      core.cb_push_back(*global, 1);
    }
    co_await publish(core, 1);
    if (index == 0) co_await worker->close(core);
  }

  Kernel combine(ComputeEngine& core, int64_t results, int64_t summed, bool inverts) const {
    core.reconfigure();
    for (int64_t row = 0; row < results; ++row)
      co_await run_reduction(core, {.in = gathered, .out = inverts ? statistic : combined}, summed, 1);
    if (inverts) co_await invert(core, *statistic, *combined, results);
  }

  Kernel pool(ComputeEngine& core, CircularBuffer& source, Use use, bool inverts) const {
    co_await core.cb_wait_front(source, tiles());
    co_await core.cb_wait_front(*scalers, 1);
    for (int64_t row = 0; row < rows.count; ++row)
      co_await run_reduction(core, {.in = &source, .use = use, .out = partial}, columns.count, columns.count);
    if (own_rows() == 0) co_return;
    co_await combine(core, own_rows(), group->span + (in_first_line() ? group->lines() - 1 : 0),
                     inverts && in_first_line());
  }

  Kernel compute_whole(ComputeEngine& core) const {
    co_await add_residual(core, tiles());
    if (!params.rms) {
      co_await pool(core, x(), Use::Keep, false);
      co_await core.cb_wait_front(*global, rows.count);
      co_await centre(core, *global, tiles());
      core.cb_pop_front(*global, rows.count);
    }
    co_await square(core, tiles());
    co_await pool(core, *squares, Use::Consume, chips() == 1);
    if (chips() > 1 && index == 0) co_await combine(core, 1, chips(), true);
    co_await scale(core, deviation(), *global, tiles(), columns.count);
  }

  Kernel compute_statistics(ComputeEngine& core) const {
    co_await add_residual(core, tiles());
    if (!params.rms) co_await pool(core, x(), Use::Keep, false);
    co_await run_pass(core, {.op = TileOp::Multiply, .a = &x(), .b = &x(), .out = squares}, tiles(), block);
    co_await pool(core, *squares, Use::Consume, false);
  }

  Kernel compute_from_statistics(ComputeEngine& core) const {
    co_await core.cb_wait_front(*scalers, 1);
    if (index == 0) co_await combine(core, rows.count, statistics_width(), true);
    if (!params.rms) co_await centre(core, *global, tiles());
    co_await scale(core, deviation(), *global, tiles(), columns.count);
  }

  Kernel fetch_affine_and_write(DataMover& core) const {
    core.spend(program.step("scaler_tile"));
    core.cb_push_back(*scalers, 1);
    core.spend(program.step("scaler_tile") * (own_rows() > 0 ? 2 : 1));
    if (chips() > 1) co_await core.noc_semaphore_wait(*group->chips_arrived, 1);
    co_await read_affine(core, columns);
    TensorPages& output = program.output();
    const int64_t width = output.spec().width_tiles();
    if (params.stage == NormStage::BeforeGather) {
      if (index == 0) output.note(rows, {0, width});
    } else if (!writes_in_place()) {
      const IndexMap page_of({{rows.count, width}, {columns.count, 1}}, rows.first * width + columns.first);
      co_await write_pages(core, {output, {0, tiles()}, *out, tiles(), page_of});
    }
  }

  void make_buffers(LogicalCore core) {
    const DeviceOp& op = program.op();
    const DataType between = program.intermediate_type();
    in = &program.input_shard(core, program.input(), tiles());
    if (op.has(LayerNorm::Residual)) {
      residual = &program.input_shard(core, program.input(LayerNorm::Residual), tiles());
      sum = &program.alias(core, "sum", tiles(), between);
    }
    if (op.has(LayerNorm::Weight))
      weight = &program.buffer(core, "weight", columns.count, op.input(LayerNorm::Weight).dtype);
    if (op.has(LayerNorm::Bias)) bias = &program.buffer(core, "bias", columns.count, op.input(LayerNorm::Bias).dtype);
    if (params.stage != NormStage::BeforeGather) {
      out = writes_in_place() ? &program.output_shard(core, program.output(), tiles())
                              : &program.buffer(core, "out", tiles(), op.outputs[0].dtype);
    }
    centred = &program.buffer(core, "centred", tiles(), between);
    squares = &program.buffer(core, "squares", tiles(), between);
    scratch = &program.alias(core, "scratch", tiles(), between);
    scalers = &program.buffer(core, "scalers", 2, DataType::BFloat16);
    const bool from_statistics = params.stage == NormStage::AfterGather;
    const int64_t summed = from_statistics ? rows.count * statistics_width() : group->span + group->lines() - 1;
    gathered = &program.buffer(core, "gathered", std::max(summed, chips()), between);
    partial = &program.buffer(core, "partial", rows.count, between);
    statistic = &program.buffer(core, "variance", rows.count, between);
    combined = &program.buffer(core, "combined", rows.count, between);
    global =
        &program.buffer(core, "global", rows.count * (params.stage == NormStage::BeforeGather ? rounds() : 1), between);
    // A layer norm has the buffers of the exchange twice.
    program.buffer(core, "other buffers", params.rms ? 1 : 1 + summed + 2 * rows.count, between);
  }
};

// Width shards that fill a rectangle pool along its lines first.
int64_t span_of(const NormGroup& group, const ShardSpec& spec) {
  const GridSize box = bounding_box(group.cores).size();
  const int64_t line = spec.column_major ? box.y : box.x;
  return box.cores() == group.size() && line > 1 && group.rows <= line ? line : group.size();
}

void launch_shard(Program& program, ShardedNorm& plan, LogicalCore core) {
  plan.make_buffers(core);
  const NormStage stage = plan.params.stage;
  auto exchange = stage == NormStage::AfterGather ? &ShardedNorm::share_statistics : &ShardedNorm::exchange_sums;
  if (plan.chips() > 1) exchange = &ShardedNorm::exchange_with_chips;
  auto compute = &ShardedNorm::compute_whole;
  if (stage == NormStage::BeforeGather) compute = &ShardedNorm::compute_statistics;
  if (stage == NormStage::AfterGather) compute = &ShardedNorm::compute_from_statistics;
  program.mover(core, sim::Risc::Brisc, NocId::Noc0, exchange, plan);
  program.compute(core, compute, plan);
  program.mover(core, sim::Risc::Ncrisc, NocId::Noc1, &ShardedNorm::fetch_affine_and_write, plan);
}

}  // namespace

void build_sharded_norm(const LayerNorm& params, Program& program, OtherChips others) {
  if (const int64_t rows = program.output().spec().rows(); round_up(rows, kTileSide) < program.input().spec().rows())
    throw Error("a norm's output has {} rows, and its input has {}", rows, program.input().spec().rows());
  const ShardGrid& shards = program.input().shards();
  const ShardSpec& spec = *program.input().spec().memory.shard;
  const CoreRange box = spec.bounding_box();
  for (int y = box.first.y; y <= box.last.y; ++y) {
    for (int x = box.first.x; x <= box.last.x; ++x) program.launch_on(LogicalCore{x, y});
  }
  const NormGroup flags{.arrived = &program.semaphore("arrived"),
                        .all_arrived = &program.semaphore("all arrived"),
                        .line_pooled = &program.semaphore("line pooled"),
                        .pooled = &program.semaphore("pooled"),
                        .published = &program.semaphore("published"),
                        .chips_arrived = others.worker != nullptr ? &program.semaphore("chips arrived") : nullptr,
                        .others = others};
  const int64_t block = std::min(params.subblock_for(shards.width()), program.dst_tiles());
  for (int64_t down = 0; down < shards.down(); ++down) {
    NormGroup& group = program.keep(flags);
    for (int64_t across = 0; across < shards.across(); ++across) group.cores.push_back(shards.at(down, across).core);
    group.rows = shards.at(down, 0).rows.count;
    group.span = span_of(group, spec);
    for (int64_t across = 0; across < shards.across(); ++across) {
      const auto& [core, rows, columns] = shards.at(down, across);
      launch_shard(program, program.keep(ShardedNorm{{program, params, rows, columns, block}, &group, across}), core);
    }
  }
}

}  // namespace tensim::kernels
