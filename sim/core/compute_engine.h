// A Tensix's compute pipeline, with the calls that compute kernels make: unpack into SrcA and SrcB, math into Dst, and
// pack back to L1. One kernel drives all three processors, and each keeps its own clock.
#pragma once

#include "sim/board/board.h"
#include "sim/core/circular_buffer.h"

namespace tensim::sim {

struct ComputeMode {
  int fidelity_phases = 4;
  bool fp32_dst = false;
  bool dst_full_sync = false;
};

enum class FpuOp : uint8_t { Add, Multiply };  // Subtraction costs what addition does.
enum class ReduceOp : uint8_t { Sum, Max };
enum class ReduceAxis : uint8_t { Width, Height };

class ComputeEngine {
 public:
  ComputeEngine(const Board& board, Thread::ReadyList& ready, ComputeMode mode, Cycles start)
      : costs_(board.compute), mode_(mode), thread_(ready), unpack_(start), math_(start), pack_(start) {}

  // Tiles that one acquire can hold.
  static int64_t dst_capacity(const Board& board, ComputeMode mode) {
    return board.compute.dst_tiles / (mode.fp32_dst ? 2 : 1) / (mode.dst_full_sync ? 1 : 2);
  }

  auto cb_wait_front(CircularBuffer& buffer, int64_t pages) {
    return TokenQueue::Awaiter{buffer.filled(), pages, thread_, unpack_, Clock::kInput, costs_.buffer_call};
  }
  void cb_pop_front(CircularBuffer& buffer, int64_t pages) {
    unpack_.spend(costs_.buffer_call);
    buffer.pop(pages, unpack_.now());
  }
  auto cb_reserve_back(CircularBuffer& buffer, int64_t pages) {
    return TokenQueue::Awaiter{buffer.free(), pages, thread_, pack_, Clock::kSpace, costs_.buffer_call};
  }
  void cb_push_back(CircularBuffer& buffer, int64_t pages) {
    pack_.spend(costs_.buffer_call);
    buffer.push(pages, pack_.now());
  }

  // Math takes a half of Dst. The pack that follows hands it over and gives it back.
  void tile_regs_acquire() { math_.wait_until(dst_free_at_[dst_half_], Clock::kSpace); }

  void copy_tiles(const CircularBuffer& from, int64_t tiles) {
    use(Routine::Copy);
    stream(tiles, unpack_time(from.page_size()), costs_.eltwise_phase + costs_.math_overhead);
  }
  void transpose_tiles(const CircularBuffer& from, int64_t tiles);
  void tilize_tiles(const CircularBuffer& from, int64_t tiles);
  // With `broadcast`, b is a row, a column or a scalar.
  void binary_tiles(FpuOp op, const CircularBuffer& a, const CircularBuffer& b, int64_t tiles, bool broadcast = false);
  void reduce_tiles(ReduceOp op, ReduceAxis axis, const CircularBuffer& from, int64_t tiles);
  // Pooling: tilizes faces of row-major data on the way in, and reduces down their columns.
  void tilize_and_reduce_faces(ReduceOp op, int64_t faces);
  // Adds a [height x depth] by [depth x width] product to Dst.
  void matmul_block(const CircularBuffer& in0, const CircularBuffer& in1, int64_t height, int64_t width, int64_t depth);
  // `per_tile` comes from the board's table of SFPU functions.
  void sfpu_tiles(Cycles per_tile, int64_t tiles) {
    first_use(Routine::Sfpu);
    math_.spend(per_tile * tiles);
    tiles_.sfpu += tiles;
  }

  void pack_tiles(const CircularBuffer& to, int64_t tiles) {
    pack(tiles, (packed_size(to) / costs_.pack_rate + costs_.pack_overhead) * tiles);
  }
  // Adds Dst to what the buffer already holds.
  void pack_tiles_accumulating(const CircularBuffer& to, int64_t tiles) {
    // The packer's own overhead overlaps the longer wait for L1.
    const Cycles plain = packed_size(to) / costs_.pack_rate + costs_.pack_overhead;
    pack(tiles, std::max(packed_size(to) / costs_.accumulating_pack_rate, plain) * tiles);
  }
  void pack_untilize_tiles(const CircularBuffer& to, int64_t tiles);
  // Only the first row of each tile.
  void pack_untilize_row(int64_t tiles) { pack(tiles, costs_.untilize_row + costs_.pack_overhead * tiles); }

  // Software that all three processors run, such as an init call that changes nothing.
  void spend(Cycles time) {
    unpack_.spend(time);
    math_.spend(time);
    pack_.spend(time);
  }
  void reconfigure() { spend(costs_.reconfigure); }

  [[nodiscard]] Cycles now() const { return math_.now(); }

  Thread& thread() { return thread_; }
  [[nodiscard]] const Thread& thread() const { return thread_; }
  std::array<Clock*, 3> clocks() { return {&unpack_, &math_, &pack_}; }
  [[nodiscard]] std::array<TimeSplit, 3> splits() const { return {unpack_.split(), math_.split(), pack_.split()}; }
  [[nodiscard]] const TileCounts& tiles() const { return tiles_; }

 private:
  // The library routines that a kernel switches between.
  enum class Routine : uint8_t {
    None,
    Copy,
    Transpose,
    Tilize,
    Add,
    Multiply,
    AddBroadcast,
    MultiplyBroadcast,
    Sum,
    Max,
    Matmul,
    Sfpu
  };

  void use(Routine routine) {
    if (routine == routine_) return;
    routine_ = routine;
    unpack_.spend(costs_.reconfigure);
    math_.spend(costs_.reconfigure);
    first_use(routine);
  }
  void first_use(Routine routine) {
    const unsigned bit = 1U << static_cast<unsigned>(routine);
    if ((used_ & bit) != 0) return;
    used_ |= bit;
    if (routine != Routine::Sfpu) unpack_.spend(costs_.first_use);
    math_.spend(costs_.first_use);
  }

  // Block formats are no quicker to pack than bfloat16, because as many values leave Dst.
  static constexpr Bytes kBfloat16Tile{2048};
  static Bytes packed_size(const CircularBuffer& buffer) { return std::max(buffer.page_size(), kBfloat16Tile); }
  static double relative_size(const CircularBuffer& buffer) {
    return static_cast<double>(packed_size(buffer).count) / kBfloat16Tile.count;
  }

  [[nodiscard]] Cycles unpack_time(Bytes size) const { return size / costs_.unpack_rate + costs_.unpack_overhead; }
  [[nodiscard]] Cycles unpack_time(Bytes a, Bytes b) const {
    return std::max(std::max(a, b) / costs_.unpack_rate, (a + b) / costs_.dual_unpack_rate);
  }

  // `steps` equal steps through the source registers. Their two banks let unpacking run one step ahead of math.
  void stream(int64_t steps, Cycles unpack_each, Cycles math_each) {
    unpack_.wait_until(source_free_at_, Clock::kSpace);
    const Cycles previous_math_end = math_.now();
    math_.wait_until(unpack_.now() + unpack_each, Clock::kInput);
    unpack_.spend(unpack_each * steps);
    math_.spend(math_each * steps);
    math_.wait_until(unpack_.now() + math_each, Clock::kInput);
    if (steps > 2) unpack_.wait_until(math_.now() - math_each * 2 + unpack_each, Clock::kSpace);
    source_free_at_ = steps > 1 ? math_.now() - math_each : previous_math_end;
  }

  void pack(int64_t tiles, Cycles duration) {
    math_.spend(costs_.dst_handover);
    pack_.wait_until(math_.now(), Clock::kInput);
    pack_.spend(duration + costs_.dst_handover);
    dst_free_at_[dst_half_] = pack_.now();
    if (!mode_.dst_full_sync) dst_half_ ^= 1;
    tiles_.packed += tiles;
  }

  const ComputeEngineConfig& costs_;
  ComputeMode mode_;
  Thread thread_;
  Clock unpack_;
  Clock math_;
  Clock pack_;
  Cycles source_free_at_;
  std::array<Cycles, 2> dst_free_at_;
  int dst_half_ = 0;
  Routine routine_ = Routine::None;
  unsigned used_ = 0;
  TileCounts tiles_;
};

}  // namespace tensim::sim
