// One scan along both the height and the width of the image.

#include "kernels/core/passes.h"
#include "kernels/reduction/integral_image/op.h"
#include "kernels/reduction/scan.h"

namespace tensim::kernels {
namespace {

// The running sum goes back to L1 after every tile.
Kernel accumulate(ComputeEngine& core, CircularBuffer& in, CircularBuffer& sum, CircularBuffer& out, int64_t tiles,
                  Cycles sfpu) {
  core.cb_push_back(sum, 1);
  for (int64_t tile = 0; tile < tiles; ++tile) {
    co_await run_pass(core, {.op = TileOp::Add, .a = &in, .b = &sum, .b_use = Use::Consume, .sfpu = sfpu, .out = &sum},
                      1, 1);
    co_await run_pass(core, {.a = &sum, .a_use = Use::Keep, .out = &out}, 1, 1);
  }
}

}  // namespace

// A core for each tile of channels, which also sums down the rows within each tile.
void build(const IntegralImage& /*params*/, Program& program) {
  program.set_compute(compute_for_formats(program.op()));
  for (const auto& [core, in, out, lines, length] : stream_lines(program, {-3, -2})) {
    program.compute(core, accumulate, in, program.buffer(core, "sum", 2, program.input().spec().dtype), out,
                    lines * length, sfpu_cost(program.board(), "cumsum"));
  }
}

}  // namespace tensim::kernels
