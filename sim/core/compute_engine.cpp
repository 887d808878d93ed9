#include "sim/core/compute_engine.h"

namespace tensim::sim {

void ComputeEngine::transpose_tiles(const CircularBuffer& from, int64_t tiles) {
  use(Routine::Transpose);
  stream(tiles, std::max(unpack_time(from.page_size()), costs_.transpose), costs_.eltwise_phase + costs_.math_overhead);
}

void ComputeEngine::tilize_tiles(const CircularBuffer& from, int64_t tiles) {
  use(Routine::Tilize);
  stream(tiles, costs_.tilize_unpack * relative_size(from), costs_.eltwise_phase + costs_.math_overhead);
}

void ComputeEngine::binary_tiles(FpuOp op, const CircularBuffer& a, const CircularBuffer& b, int64_t tiles,
                                 bool broadcast) {
  const bool multiply = op == FpuOp::Multiply;
  if (broadcast) {
    use(multiply ? Routine::MultiplyBroadcast : Routine::AddBroadcast);
  } else {
    use(multiply ? Routine::Multiply : Routine::Add);
  }
  stream(tiles, unpack_time(a.page_size(), b.page_size()) + costs_.unpack_overhead,
         costs_.eltwise_phase * (multiply ? mode_.fidelity_phases : 1) + costs_.math_overhead);
  tiles_.fpu += tiles;
}

// The matrix unit reduces a face a cycle, down its columns. Along rows it has to transpose before and after.
void ComputeEngine::reduce_tiles(ReduceOp op, ReduceAxis axis, const CircularBuffer& from, int64_t tiles) {
  use(op == ReduceOp::Sum ? Routine::Sum : Routine::Max);
  const Cycles pooling = costs_.eltwise_phase * (0.5 * (op == ReduceOp::Sum ? mode_.fidelity_phases : 1));
  const Cycles transposes = axis == ReduceAxis::Width ? costs_.reduce_row * (mode_.fp32_dst ? 2 : 1) : Cycles();
  stream(tiles, unpack_time(from.page_size()), pooling + transposes + costs_.math_overhead);
  tiles_.fpu += tiles;
}

void ComputeEngine::tilize_and_reduce_faces(ReduceOp op, int64_t faces) {
  use(op == ReduceOp::Sum ? Routine::Sum : Routine::Max);
  stream(faces, costs_.tilize_face, Cycles(op == ReduceOp::Sum ? mode_.fidelity_phases : 1));
  tiles_.fpu += ceil_div(faces, 4);
}

// One operand's tile stays in its register while a row or column of the other's streams past it, whichever is longer.
void ComputeEngine::matmul_block(const CircularBuffer& in0, const CircularBuffer& in1, int64_t height, int64_t width,
                                 int64_t depth) {
  use(Routine::Matmul);
  const bool hold_in0 = width >= height;
  const int64_t held = hold_in0 ? height : width;
  const int64_t streamed = hold_in0 ? width : height;
  const Bytes for_each_held = (hold_in0 ? in0 : in1).page_size() + (hold_in0 ? in1 : in0).page_size() * streamed;
  const Cycles unpack = std::max(for_each_held / costs_.matmul_unpack_rate, costs_.matmul_issue) * held;
  const int64_t products = height * width;
  stream(depth * products, unpack * (1.0 / static_cast<double>(products)),
         costs_.matmul_phase * mode_.fidelity_phases + costs_.matmul_overhead);
  tiles_.matmul += depth * products;
}

void ComputeEngine::pack_untilize_tiles(const CircularBuffer& to, int64_t tiles) {
  pack(tiles, costs_.untilize_pack * (relative_size(to) * static_cast<double>(tiles)) + costs_.untilize_block);
}

}  // namespace tensim::sim
