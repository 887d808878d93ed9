// Attention on each chip's own queries, against its own keys and then against each other chip's as they arrive.
// A few cores in the grid's last column relay the keys and values. Causal attention skips those of later chips.

#include <algorithm>

#include "kernels/attention/flash_attention.h"
#include "kernels/attention/sdpa/op.h"
#include "kernels/collectives/relay.h"
#include "kernels/collectives/ring_attention/op.h"
#include "kernels/core/expansion.h"
#include "kernels/core/streams.h"
#include "kernels/core/workload.h"

namespace tensim::kernels {
namespace {

// One chip's keys and values.
struct Source {
  int chip = 0;
  int64_t key_chunks = 0;                         // Those that are attended to.
  std::vector<std::pair<Semaphore*, int>> waits;  // Until they are here.
};

// What the attending cores of one chip share.
struct ChipPlan {
  const RingAttention* params;
  Program* program;
  std::array<Relay::Cargo, 2> cargo;  // Keys, and values.
  std::vector<Source> sources;        // Its own first.
  int64_t chunks;                     // Of queries, in each head.
  std::vector<Share> shares;          // Of all heads' chunks.
  Semaphore* wanted;
  Semaphore* passed;
};

struct AttendingCore {
  const ChipPlan& plan;
  size_t index;
  FlashAttention flash;
  TensorPages* later_results;

  [[nodiscard]] Range chunks() const { return plan.shares[index].units; }
  [[nodiscard]] bool is_own(const Source& source) const { return &source == plan.sources.data(); }

  // Neighbours that are at work on the same head pass its keys and values on, so only the first reads them.
  [[nodiscard]] std::optional<LogicalCore> partner(size_t other, int64_t turn) const {
    if (other >= plan.shares.size() || turn >= plan.shares[other].units.count) return std::nullopt;
    const bool same_head =
        (plan.shares[other].units.first + turn) / plan.chunks == (chunks().first + turn) / plan.chunks;
    return same_head ? std::optional(plan.shares[other].core) : std::nullopt;
  }

  Kernel fetch(DataMover& core, const Source& source, int operand, int64_t turn, int64_t key_chunk) const {
    const Relay::Cargo& cargo = plan.cargo.at(operand);
    const TensorSpec& own = cargo.part->spec();
    CircularBuffer& buffer = operand == 0 ? *flash.k : *flash.v;
    const int64_t tiles = flash.k_rows * own.width_tiles();
    if (const std::optional<LogicalCore> before = partner(index - 1, turn)) {
      co_await core.cb_reserve_back(buffer, tiles);
      core.noc_semaphore_inc(*plan.wanted, *before);
      co_await core.noc_semaphore_wait(*plan.passed, 1);
      core.cb_push_back(buffer, tiles);
    } else {
      const int64_t head =
          (chunks().first + turn) / plan.chunks * own.batches() / plan.program->input().spec().batches();
      TileMatrix matrix = nth_matrix(*cargo.part, head);
      if (!is_own(source))
        std::tie(matrix.tensor, matrix.base) = std::pair(cargo.whole, cargo.parts(source.chip, matrix.base));
      co_await flash.read(core, matrix, buffer, {key_chunk * flash.k_rows, flash.k_rows}, std::ssize(plan.shares));
    }
    if (const std::optional<LogicalCore> after = partner(index + 1, turn)) {
      co_await core.noc_semaphore_wait(*plan.wanted, 1);
      core.noc_async_write(core.l1_of(*after), buffer.page_size() * tiles);
      core.noc_semaphore_inc(*plan.passed, *after);
      co_await core.noc_async_writes_flushed();
    }
  }

  [[nodiscard]] int64_t first_row(int64_t chunk) const {
    return chunk / plan.chunks * plan.program->input().spec().height_tiles() + chunk % plan.chunks * flash.q_rows;
  }

  Kernel read(DataMover& core) const {
    for (const Source& source : plan.sources) {
      for (const auto& [semaphore, count] : source.waits) co_await core.noc_semaphore_wait(*semaphore, count);
      for (int64_t turn = 0; turn < chunks().count && source.key_chunks > 0; ++turn) {
        const int64_t chunk = chunks().first + turn;
        co_await flash.read(core, nth_matrix(plan.program->input(), chunk / plan.chunks), *flash.q,
                            {chunk % plan.chunks * flash.q_rows, flash.q_rows}, std::ssize(plan.shares));
        for (int64_t step = 0; step < 2 * source.key_chunks; ++step)
          co_await fetch(core, source, static_cast<int>(step % 2), turn, step / 2);
      }
    }
  }

  // The chunks of a head move through the cores in step, so those above the diagonal are masked and not skipped.
  [[nodiscard]] bool masked(const Source& source, int64_t chunk, int64_t key_chunk) const {
    return plan.params->attention.causal && is_own(source) &&
           (key_chunk + 1) * flash.k_rows > chunk % plan.chunks * flash.q_rows;
  }

  // Each source's result is folded into that of the earlier ones.
  Kernel compute(ComputeEngine& core) const {
    for (const Source& source : plan.sources) {
      for (int64_t chunk = chunks().first; chunk < chunks().end() && source.key_chunks > 0; ++chunk) {
        for (int64_t key_chunk = 0; key_chunk < source.key_chunks; ++key_chunk)
          co_await flash.attend(core, key_chunk == 0, masked(source, chunk, key_chunk));
        if (!is_own(source)) co_await flash.rescale(core);
        co_await flash.finish(core);
      }
    }
  }

  Kernel write(DataMover& core) const {
    Program& program = *plan.program;
    const int64_t rows = program.input().spec().height_tiles();
    for (const Source& source : plan.sources) {
      for (int64_t chunk = chunks().first; chunk < chunks().end() && source.key_chunks > 0; ++chunk) {
        for (int64_t key_chunk = 0; key_chunk < source.key_chunks; ++key_chunk) {
          if (masked(source, chunk, key_chunk)) co_await flash.make_mask(core);
        }
        co_await core.cb_wait_front(*flash.out, flash.q_rows * flash.value_width);
        // Later results overwrite the first.
        TileMatrix{is_own(source) ? &program.output() : later_results, chunk / plan.chunks * rows * flash.value_width,
                   rows, flash.value_width}
            .write(core, {chunk % plan.chunks * flash.q_rows, flash.q_rows}, {0, flash.value_width});
        co_await core.noc_async_write_barrier();
        core.cb_pop_front(*flash.out, flash.q_rows * flash.value_width);
      }
    }
  }
};

// In the order of their arrival, from each side in turn.
std::vector<Source> sources_of(const RingAttention& params, int chip, int64_t key_chunks,
                               const std::array<Semaphore*, 2>& arrived, int workers) {
  const int chips = params.group.chips();
  std::vector<Source> sources = {{chip, key_chunks}};
  for (int hop = 1; hop < chips; ++hop) {
    for (const Direction way : sim::kDirections) {
      const int behind = params.group.ring ? chips - 1 : way == Direction::Forward ? chip : chips - 1 - chip;
      if (hop > Relay::arrivals(behind, params.group.ring)) continue;
      const int other = (chip - hop * sign(way) + chips) % chips;
      const bool is_causal = params.attention.causal;
      const int64_t attended = is_causal && params.balanced ? ceil_div(key_chunks, 2)
                               : is_causal && other > chip  ? 0
                                                            : key_chunks;
      if (sources.back().chip != other) sources.push_back({other, attended});
      sources.back().waits.emplace_back(arrived.at(static_cast<size_t>(way)), workers);
    }
  }
  return sources;
}

}  // namespace

void build(const RingAttention& params, Workload& workload) {
  const ChipGroup& group = params.group;
  const Sdpa& attention = params.attention;
  const GridSize room{workload.board().grid.x - 1, workload.board().grid.y};
  const GridSize grid = attention.grid.value_or(room);
  const std::vector<TensorSpec>& inputs = workload.op().inputs;
  if (inputs.size() != 3 || !std::ranges::all_of(inputs, &TensorSpec::tiled) || attention.q_chunk < 1 ||
      attention.k_chunk < 1)
    throw Error("ring attention needs a tiled query, key and value, and chunks of at least 1");
  const TensorSpec& query = workload.op().input(RingAttention::Query);
  const TensorSpec& key = workload.op().input(RingAttention::Key);
  const GridSize used{std::min(grid.x, room.x), std::min(grid.y, room.y)};
  if (used.x < 1 || used.y < 1) throw Error("ring attention needs a grid of at least two columns");
  workload.open(group, !attention.causal || params.balanced);

  const int64_t q_rows = std::min(ceil_div(attention.q_chunk, kTileSide), query.height_tiles());
  const int64_t k_rows = std::min(ceil_div(attention.k_chunk, kTileSide), key.height_tiles());
  const int64_t chunks = ceil_div(query.height_tiles(), q_rows);
  const std::vector<Worker> workers = make_workers(workload, group, 1, /*apart=*/true);
  std::vector<ChipPlan*> plans;
  std::vector<std::array<Semaphore*, 2>> arrivals;
  for (Program& program : workload.programs()) {
    const auto cargo = [&](RingAttention::OperandName operand) {
      const TensorSpec& part = workload.op().input(operand);
      const TensorSpec whole = with_shape(part, {part.batches(), part.padded_height() * group.chips(), part.dim(-1)});
      return Relay::Cargo{&program.input(operand), &program.scratch(whole), nullptr,
                          Parts(part, whole, static_cast<int>(part.shape.size()) - 2, group.chips())};
    };
    arrivals.push_back({&program.semaphore("from ahead"), &program.semaphore("from behind")});
    plans.push_back(
        &program.keep(ChipPlan{&params,
                               &program,
                               {cargo(RingAttention::Key), cargo(RingAttention::Value)},
                               sources_of(params, static_cast<int>(plans.size()), ceil_div(key.height_tiles(), k_rows),
                                          arrivals.back(), workers[0].count),
                               chunks,
                               split_work(query.batches() * chunks, used, CoreOrder::AlongRows),
                               &program.semaphore("wanted"),
                               &program.semaphore("passed")}));
    TensorPages& later_results = program.scratch(program.output().spec());
    for (size_t index = 0; index < plans.back()->shares.size(); ++index) {
      const LogicalCore core = plans.back()->shares[index].core;
      const auto& attending = program.keep(AttendingCore{
          *plans.back(), index,
          FlashAttention(program, core, q_rows, k_rows, attention.causal, attention.approximate_exp), &later_results});
      program.reader(core, &AttendingCore::read, attending);
      program.compute(core, &AttendingCore::compute, attending);
      program.writer(core, &AttendingCore::write, attending);
    }
    program.set_l1_advice("Use smaller chunks.");
  }

  const sim::GlobalSemaphore& started = workload.fabric().semaphore("started");
  const sim::GlobalSemaphore& landed = workload.fabric().semaphore("landed");
  for (const Worker& worker : workers) {
    std::vector cargo(plans[worker.position]->cargo.begin(), plans[worker.position]->cargo.end());
    for (size_t operand = 0; operand < cargo.size(); ++operand)
      cargo[operand].next_whole = plans[worker.next_position]->cargo.at(operand).whole;
    worker.program->make<Relay>(worker, cargo, started, landed)
        .start(/*keeps_own=*/false, arrivals[worker.position].at(static_cast<size_t>(worker.way)),
               {{0, 0}, {used.x - 1, used.y - 1}});
  }
}

}  // namespace tensim::kernels
