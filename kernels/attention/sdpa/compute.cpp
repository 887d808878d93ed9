// Each step multiplies queries with keys, finds each row's max, takes exponentials, multiplies with values, and scales
// what the earlier steps found by the change of the max. With a 32-bit Dst each of these goes through the whole chunk.
// The streaming form interleaves them, and runs the SFPU from the packer's thread while the matrix unit multiplies.

#include "kernels/attention/sdpa/compute.h"

namespace tensim::kernels {
namespace {

class PrefillCompute {
 public:
  using Step = PrefillChunks::Step;

  PrefillCompute(ComputeEngine& core, Program& program, const PrefillChunks& chunks, const PrefillBuffers& buffers)
      : core_(core),
        chunks_(chunks),
        in_(buffers),
        block_(program.step("attention_block")),
        exp_(program.step("attention_exp")),
        column_exp_(on_column(program, program.op().as<Sdpa>()->approximate_exp ? "exp_approximate" : "exp")),
        column_reciprocal_(on_column(program, "reciprocal")),
        unpack_(buffers.scores->page_size() / program.board().compute.unpack_rate),
        add_to_sum_(buffers.sum->page_size() / program.board().compute.accumulating_pack_rate +
                    program.board().compute.pack_overhead) {}

  Kernel stream(Step step) {
    const int64_t height = chunks_.scores.height;
    const int64_t keys = keys_in_reach(step);
    const int64_t width = largest_divisor(keys, chunks_.scores.width);
    co_await core_.cb_wait_front(*in_.k, chunks_.k_rows * chunks_.key_width);
    for (int64_t row = 0; row < chunks_.q_rows; row += height) {
      co_await core_.cb_wait_front(*in_.q, (row + height) * chunks_.key_width);
      if (row > 0) wait_for_packer();
      for (int64_t column = 0; column < keys; column += width) {
        if (row > 0) exponentiate(height, width);
        multiply(*in_.q, *in_.k, *in_.scores, {height, width}, chunks_.key_width);
      }
      if (chunks_.has_mask) {
        co_await core_.cb_wait_front(*in_.mask, height * chunks_.k_rows);
        for (int64_t done = 0; done < height; ++done) add_mask(keys, chunks_.dst_tiles);
        core_.cb_pop_front(*in_.mask, height * chunks_.k_rows);
      }
      const int64_t stamped = stamp(step, {row, height}, keys);
      find_max(height, keys, step.first, /*starts_early=*/keys > width && stamped == 0 && !chunks_.has_mask);
    }
    core_.cb_pop_front(*in_.k, chunks_.k_rows * chunks_.key_width);
    if (step.last) core_.cb_pop_front(*in_.q, chunks_.q_rows * chunks_.key_width);
    co_await stream_values(step, keys, width);
  }

  Kernel take_whole(Step step) {
    const int64_t rows = chunks_.q_rows;
    const int64_t keys = chunks_.k_rows;
    co_await core_.cb_wait_front(*in_.k, keys * chunks_.key_width);
    for (int64_t row = 0; row < rows; row += chunks_.scores.height) {
      co_await core_.cb_wait_front(*in_.q, (row + chunks_.scores.height) * chunks_.key_width);
      for (int64_t column = 0; column < keys; column += chunks_.scores.width)
        multiply(*in_.q, *in_.k, *in_.scores, chunks_.scores, chunks_.key_width);
    }
    core_.cb_pop_front(*in_.k, keys * chunks_.key_width);
    if (chunks_.has_mask || chunks_.makes_mask(step)) {
      co_await core_.cb_wait_front(*in_.mask, rows * keys);
      combine(sim::FpuOp::Add, *in_.scores, *in_.mask, rows * keys);
      core_.cb_pop_front(*in_.mask, rows * keys);
    }
    stamp(step, {0, rows}, keys);
    wait_for_packer();
    for (int64_t row = 0; row < rows; ++row) find_row_max(keys, step.first);
    wait_for_packer();
    const int64_t width = largest_divisor(keys, chunks_.dst_tiles);
    for (int64_t done = 0; done < rows * keys; done += width) exponentiate(1, width);
    wait_for_packer();
    co_await core_.cb_wait_front(*in_.v, keys * chunks_.value_width);
    for (int64_t row = 0; row < rows; row += chunks_.values.height) weigh_values(chunks_.values.height, keys);
    core_.cb_pop_front(*in_.v, keys * chunks_.value_width);
    if (!step.first) correct_whole();
    if (step.last) co_await finish_whole();
  }

 private:
  // The statistics are in a tile's first column, which lies in a quarter of the SFPU's rows.
  static Cycles on_column(const Program& program, std::string_view function) {
    return sfpu_cost(program.board(), function) * 0.25 + program.step("sfpu_init");
  }

  // For a result that is read back from L1.
  void wait_for_packer() {
    const auto [unpack, math, pack] = core_.clocks();
    unpack->wait_until(pack->now(), sim::Clock::kInput);
  }

  void acquire() {
    core_.spend(block_);
    core_.tile_regs_acquire();
  }

  // Work on the half of Dst that math has just filled, before the pack that gives it back.
  void on_packer(Cycles time) {
    const auto [unpack, math, pack] = core_.clocks();
    pack->wait_until(math->now(), sim::Clock::kInput);
    pack->spend(time);
  }

  // The streaming form leaves the math thread free to go on with the other half of Dst.
  void sfpu(Cycles each, int64_t tiles) {
    core_.sfpu_tiles(chunks_.streams ? Cycles() : each, tiles);
    if (chunks_.streams) on_packer(each * tiles);
  }

  void multiply(const CircularBuffer& in0, const CircularBuffer& in1, const CircularBuffer& to,
                PrefillChunks::Subblock block, int64_t depth, bool adds = false) {
    acquire();
    core_.matmul_block(in0, in1, block.height, block.width, depth);
    const int64_t tiles = block.height * block.width;
    adds ? core_.pack_tiles_accumulating(to, tiles) : core_.pack_tiles(to, tiles);
  }

  void weigh_values(int64_t rows, int64_t keys, bool adds = false) {
    for (int64_t column = 0; column < chunks_.value_width; column += chunks_.values.width)
      multiply(*in_.scores, *in_.v, *in_.partial, {rows, chunks_.values.width}, keys, adds);
  }

  // In place, a tile at a time.
  void combine(sim::FpuOp op, const CircularBuffer& a, const CircularBuffer& b, int64_t tiles) {
    wait_for_packer();
    for (int64_t done = 0; done < tiles; ++done) {
      core_.tile_regs_acquire();
      core_.binary_tiles(op, a, b, 1);
      core_.pack_tiles(a, 1);
    }
  }

  // The packer adds it to the scores.
  void add_mask(int64_t tiles, int64_t together) {
    for (int64_t done = 0; done < tiles; done += together) {
      const int64_t count = std::min(together, tiles - done);
      core_.tile_regs_acquire();
      core_.copy_tiles(*in_.mask, count);
      core_.pack_tiles_accumulating(*in_.scores, count);
    }
  }

  // Adds a pattern to each tile of these rows that is not wholly in view, and returns how many those are.
  int64_t stamp(Step step, Range rows, int64_t keys) {
    if (chunks_.mask_patterns() == 0) return 0;
    const int64_t whole_keys = chunks_.key_rows - (chunks_.pads && chunks_.ends_in_a_tile ? 1 : 0);
    const int64_t reach = (chunks_.causal ? chunks_.window : chunks_.window / 2) / kTileSide;
    int64_t stamped = 0;
    for (int64_t query = step.query + rows.first; query < step.query + rows.end(); ++query) {
      const int64_t first = chunks_.window > 0 ? query - reach + 1 : 0;
      const int64_t end = chunks_.causal ? query : chunks_.window > 0 ? query + reach : whole_keys;
      stamped += keys - Range{step.key, keys}.overlap({first, std::min(end, whole_keys) - first}).count;
    }
    add_mask(stamped, 1);
    return stamped;
  }

  // The streaming form leaves out the end of the last chunk, if no query sees it.
  [[nodiscard]] int64_t keys_in_reach(Step step) const {
    if (!step.last || chunks_.has_mask) return chunks_.k_rows;
    int64_t end = chunks_.causal ? step.query + chunks_.q_rows : chunks_.key_rows;
    if (chunks_.window > 0) end = std::min(end, step.query + chunks_.q_rows + chunks_.reach_ahead());
    return std::clamp<int64_t>(end - step.key, 1, chunks_.k_rows);
  }

  // A row's tiles are pooled into one, and only that is transposed. It may start on the half that was packed first.
  void find_max(int64_t rows, int64_t keys, bool first, bool starts_early) {
    acquire();
    if (!first) core_.copy_tiles(*in_.max, rows);
    const int64_t early = starts_early ? keys / 2 : 0;
    unpack_scores(early);
    wait_for_packer();
    unpack_scores(rows * (keys - 1) - early);
    core_.reduce_tiles(sim::ReduceOp::Max, sim::ReduceAxis::Width, *in_.scores, rows);
    core_.pack_tiles(*in_.max, rows);
  }

  // Attention's own routines take a row of tiles in one call, and keep pace with the unpacker.
  void unpack_scores(int64_t tiles) {
    const auto [unpack, math, pack] = core_.clocks();
    unpack->wait_until(math->now() - unpack_, sim::Clock::kSpace);
    unpack->spend(unpack_ * tiles);
    math->spend(unpack_ * tiles);
    math->wait_until(unpack->now(), sim::Clock::kInput);
  }

  // With the library's reduction, which transposes each tile.
  void find_row_max(int64_t keys, bool first) {
    acquire();
    core_.reduce_tiles(sim::ReduceOp::Max, sim::ReduceAxis::Width, *in_.scores, keys);
    if (!first) core_.copy_tiles(*in_.max, 1);
    core_.pack_tiles(*in_.max, 1);
  }

  // Dst is packed twice: over the scores, and onto the rows' sums.
  void exponentiate(int64_t height, int64_t width) {
    const int64_t tiles = height * width;
    acquire();
    core_.binary_tiles(sim::FpuOp::Add, *in_.scores, *in_.max, chunks_.streams ? height : tiles, /*broadcast=*/true);
    if (chunks_.streams) unpack_scores(tiles - height);
    sfpu(exp_, tiles);
    on_packer(add_to_sum_ * tiles);
    core_.pack_tiles(*in_.scores, tiles);
  }

  void find_correction(int64_t rows) {
    acquire();
    core_.binary_tiles(sim::FpuOp::Add, *in_.max, *in_.max, rows);
    sfpu(column_exp_, rows);
    core_.pack_tiles(*in_.correction, rows);
  }

  // By a column, into `to` or added to it.
  void scale(int64_t tiles, const CircularBuffer& to, bool adds) {
    for (int64_t done = 0; done < tiles; done += chunks_.dst_tiles) {
      const int64_t count = std::min(chunks_.dst_tiles, tiles - done);
      acquire();
      core_.binary_tiles(sim::FpuOp::Multiply, *in_.partial, *in_.correction, count, /*broadcast=*/true);
      adds ? core_.pack_tiles_accumulating(to, count) : core_.pack_tiles(to, count);
    }
  }

  // The last rows' exponentials alternate with the first rows' products. Each later product has those before it
  // corrected in its shadow.
  Kernel stream_values(Step step, int64_t keys, int64_t width) {
    const int64_t height = chunks_.value_rows;
    wait_for_packer();
    for (int64_t column = 0; column < keys; column += width) {
      exponentiate(chunks_.scores.height, width);
      if (column == 0) co_await core_.cb_wait_front(*in_.v, chunks_.k_rows * chunks_.value_width);
      if (chunks_.q_rows - chunks_.scores.height < height) wait_for_packer();
      weigh_values(height, width, column > 0);
    }
    wait_for_packer();
    if (step.last && in_.sink != nullptr) co_await core_.cb_wait_front(*in_.sink, 1);
    for (int64_t row = 0; row < chunks_.q_rows; row += height) {
      const int64_t rows = std::min(height, chunks_.q_rows - row);
      const int64_t next = std::min(height, chunks_.q_rows - row - rows);
      if (!step.first) find_correction(rows);
      if (next > 0) weigh_values(next, keys);
      if (!step.first && row == 0 && next == 0) wait_for_packer();
      if (!step.first) scale(rows * (chunks_.value_width + 1), *in_.partial, /*adds=*/true);
      if (step.last) co_await normalize(rows);
    }
    if (step.last && in_.sink != nullptr) core_.cb_pop_front(*in_.sink, 1);
    core_.cb_pop_front(*in_.v, chunks_.k_rows * chunks_.value_width);
  }

  // A product with a column of ones adds up each row of the sums.
  Kernel normalize(int64_t rows) {
    wait_for_packer();
    for (int64_t row = 0; row < rows; ++row) {
      acquire();
      core_.matmul_block(*in_.sum, *in_.constants, 1, 1, 1);
      if (in_.sink != nullptr) {
        core_.binary_tiles(sim::FpuOp::Add, *in_.max, *in_.sink, 1, /*broadcast=*/true);
        core_.sfpu_tiles(column_exp_, 1);
      }
      core_.sfpu_tiles(column_reciprocal_, 1);
      core_.pack_tiles(*in_.correction, 1);
      wait_for_packer();
      co_await core_.cb_reserve_back(*in_.out, chunks_.value_width);
      scale(chunks_.value_width, *in_.out, /*adds=*/false);
      core_.cb_push_back(*in_.out, chunks_.value_width);
    }
  }

  void correct_whole() {
    for (int64_t row = 0; row < chunks_.q_rows; ++row) find_correction(1);
    combine(sim::FpuOp::Multiply, *in_.sum, *in_.correction, chunks_.q_rows);
    combine(sim::FpuOp::Add, *in_.sum, *in_.sum, chunks_.q_rows);
    for (int64_t row = 0; row < chunks_.q_rows; ++row) scale(chunks_.value_width, *in_.partial, /*adds=*/true);
  }

  // A sink is one more score in each row.
  Kernel finish_whole() {
    const int64_t rows = chunks_.q_rows;
    wait_for_packer();
    const int64_t height = largest_divisor(rows, chunks_.dst_tiles);
    for (int64_t row = 0; row < rows; row += height) multiply(*in_.sum, *in_.constants, *in_.sum, {height, 1}, 1);
    if (in_.sink != nullptr) {
      co_await core_.cb_wait_front(*in_.sink, rows);
      for (int64_t row = 0; row < rows; ++row) find_row_max(1, /*first=*/false);
      for (int64_t row = 0; row < rows; ++row) exponentiate(1, 1);
      correct_whole();
      core_.cb_pop_front(*in_.sink, rows);
    }
    wait_for_packer();
    for (int64_t row = 0; row < rows; ++row) {
      acquire();
      core_.copy_tiles(*in_.sum, 1);
      core_.sfpu_tiles(column_reciprocal_, 1);
      core_.pack_tiles(*in_.sum, 1);
    }
    wait_for_packer();
    co_await core_.cb_reserve_back(*in_.out, rows * chunks_.value_width);
    for (int64_t row = 0; row < rows; ++row) scale(chunks_.value_width, *in_.out, /*adds=*/false);
    core_.cb_push_back(*in_.out, rows * chunks_.value_width);
    core_.cb_pop_front(*in_.q, rows * chunks_.key_width);
  }

  ComputeEngine& core_;
  const PrefillChunks& chunks_;
  const PrefillBuffers& in_;
  Cycles block_;
  Cycles exp_;
  Cycles column_exp_;
  Cycles column_reciprocal_;
  Cycles unpack_;      // For a tile of scores.
  Cycles add_to_sum_;  // To pack one tile onto a row's sum.
};

}  // namespace

PrefillBuffers::PrefillBuffers(Program& program, LogicalCore core, const PrefillChunks& chunks, int64_t queries) {
  const auto input = [&](const char* name, int64_t tiles, Sdpa::OperandName operand) {
    return &program.buffer(core, name, tiles, program.op().input(operand).dtype);
  };
  const int64_t rows = chunks.q_rows;
  q = input("q", queries * rows * chunks.key_width, Sdpa::Query);
  k = input("k", 2 * chunks.k_rows * chunks.key_width, Sdpa::Key);
  v = input("v", 2 * chunks.k_rows * chunks.value_width, Sdpa::Value);
  constants = &program.buffer(core, "constants", 2, DataType::BFloat16);
  out = &program.buffer(core, "out", (chunks.streams ? 2 * chunks.value_rows : rows) * chunks.value_width,
                        program.output().spec().dtype);
  if (chunks.has_mask) mask = input("mask", 2 * rows * chunks.k_rows, Sdpa::Mask);
  if (chunks.makes_masks()) mask = &program.buffer(core, "mask", 2 * rows * chunks.k_rows, DataType::Bfp4);
  if (chunks.mask_patterns() > 0) mask = &program.buffer(core, "mask", chunks.mask_patterns(), DataType::BFloat16);
  if (program.op().has(Sdpa::Sink)) sink = input("sink", chunks.streams ? 1 : rows, Sdpa::Sink);
  scores = &program.buffer(core, "scores", rows * chunks.k_rows, program.intermediate_type());
  correction = &program.buffer(core, "correction", rows + (chunks.streams ? 1 : 0), DataType::BFloat16);
  max = &program.buffer(core, "max", 2 * rows, DataType::BFloat16);
  sum = &program.buffer(core, "sum", 2 * rows, program.intermediate_type());
  partial = &program.buffer(core, "partial", 2 * rows * chunks.value_width, DataType::BFloat16);
}

Kernel compute_prefill(ComputeEngine& core, Program& program, const PrefillChunks& chunks,
                       const PrefillBuffers& buffers, std::span<const PrefillChunks::Visit> visits) {
  PrefillCompute compute(core, program, chunks, buffers);
  if (chunks.streams || chunks.mask_patterns() > 0) co_await core.cb_wait_front(*buffers.constants, 2);
  if (chunks.mask_patterns() > 0) co_await core.cb_wait_front(*buffers.mask, chunks.mask_patterns());
  for (const PrefillChunks::Visit visit : visits) {
    for (int64_t key_chunk = visit.keys.first; key_chunk < visit.keys.end(); ++key_chunk) {
      const PrefillChunks::Step step = chunks.step(visit, key_chunk);
      co_await (chunks.streams ? compute.stream(step) : compute.take_whole(step));
    }
  }
}

}  // namespace tensim::kernels
