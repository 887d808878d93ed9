// Each core takes whole lines of tiles along the dimension, and every step takes one tile through Dst.

#include "kernels/normalization/softmax/general.h"

#include "kernels/core/passes.h"
#include "kernels/core/streams.h"

namespace tensim::kernels {
namespace {

struct SoftmaxLines {
  Program& program;
  Range lines;
  int64_t length = 1;
  int64_t stride = 1;                   // In pages, along a line.
  std::optional<sim::ReduceAxis> axis;  // Unset for a dimension outside the tiles.
  bool streams = false;                 // A line is read three times, a tile at a time.
  CircularBuffer* in = nullptr;
  CircularBuffer* shifted = nullptr;
  CircularBuffer* exps = nullptr;
  CircularBuffer* maximum = nullptr;
  CircularBuffer* total = nullptr;
  CircularBuffer* out = nullptr;

  [[nodiscard]] Cycles exact(UnaryFunction function) const {
    return sfpu_cost(program.board(), function, false, program.compute_config().fp32_dest_acc) +
           program.step("sfpu_init");
  }
  [[nodiscard]] TileOp subtract() const { return axis ? TileOp::AddBroadcast : TileOp::Add; }
  [[nodiscard]] TileOp multiply() const { return axis ? TileOp::MultiplyBroadcast : TileOp::Multiply; }

  [[nodiscard]] Stream stream(TensorPages& tensor, CircularBuffer& buffer, int64_t line) const {
    const IndexMap page_of({{length, stride}}, line / stride * length * stride + line % stride);
    return {tensor, {0, length}, buffer, streams ? 1 : length, page_of};
  }

  Kernel read(DataMover& core) const {
    // Two scalers, and a mask for the last tile that is stored by elements.
    if (axis) core.spend(program.step("scaler_tile") * 2 + program.step("element_store") * (kTileSide * kTileSide));
    for (int64_t line = lines.first; line < lines.end(); ++line) {
      for (int pass = 0; pass < (streams ? 3 : 1); ++pass)
        co_await read_pages(core, stream(program.input(), *in, line));
    }
  }

  Kernel write(DataMover& core) const {
    for (int64_t line = lines.first; line < lines.end(); ++line)
      co_await write_pages(core, stream(program.output(), *out, line));
  }

  static Kernel step(ComputeEngine& core, Pass pass, int64_t tiles = 1) {
    core.reconfigure();
    co_await run_pass(core, pass, tiles, 1);
  }

  Kernel find_maximum(ComputeEngine& core) const {
    if (!axis) {
      const Cycles larger = sfpu_cost(program.board(), "binary_maximum") + program.step("sfpu_init");
      co_await step(core, {.a = in, .out = maximum});
      for (int64_t tile = 1; tile < length; ++tile)
        co_await step(core, {.a = in, .b = maximum, .b_use = Use::Consume, .sfpu = larger, .out = maximum});
      co_return;
    }
    const Use use = streams ? Use::Consume : Use::Keep;
    co_await run_reduction(core, {.op = sim::ReduceOp::Max, .axis = *axis, .in = in, .use = use, .out = shifted},
                           length, streams ? 1 : length);
    // The last tile is masked, and reduced apart.
    co_await step(core, {.a = shifted, .sfpu = exact(UnaryFunction::WhereScalars), .out = shifted});
    co_await run_reduction(core, {.op = sim::ReduceOp::Max, .axis = *axis, .in = shifted, .out = maximum}, 1, 1);
  }

  Kernel exponentiate(ComputeEngine& core, int64_t tiles) const {
    co_await step(core, {.op = subtract(), .a = in, .b = maximum, .out = shifted}, tiles);
    co_await step(core, {.a = shifted, .sfpu = exact(UnaryFunction::Exp), .out = exps}, tiles);
  }

  Kernel compute_held(ComputeEngine& core) const {
    co_await exponentiate(core, length);
    const Reduction sum{.axis = axis.value_or(sim::ReduceAxis::Width),
                        .in = exps,
                        .use = Use::Keep,
                        .sfpu = exact(UnaryFunction::Reciprocal),
                        .out = total};
    co_await run_reduction(core, sum, length, length);
    co_await step(core, {.op = multiply(), .a = exps, .b = total, .out = out}, length);
  }

  Kernel compute_streamed(ComputeEngine& core) const {
    for (int64_t tile = 0; tile < length; ++tile) {
      co_await exponentiate(core, 1);
      const Pass add{.op = TileOp::Add, .a = exps, .b = total, .b_use = Use::Consume, .out = total};
      const Pass copy{.a = exps, .out = total};
      co_await step(core, tile == 0 ? copy : add);
    }
    if (axis) co_await run_reduction(core, {.axis = *axis, .in = total, .out = total}, 1, 1);
    co_await step(core, {.a = total, .sfpu = exact(UnaryFunction::Reciprocal), .out = total});
    for (int64_t tile = 0; tile < length; ++tile) {
      co_await exponentiate(core, 1);
      co_await step(core, {.op = multiply(), .a = exps, .b = total, .out = out});
    }
  }

  Kernel compute(ComputeEngine& core) const {
    for (int64_t line = lines.first; line < lines.end(); ++line) {
      co_await find_maximum(core);
      co_await (streams ? compute_streamed(core) : compute_held(core));
      core.cb_pop_front(*maximum, 1);
      core.cb_pop_front(*total, 1);
    }
  }
};

}  // namespace

void build_general_softmax(const Softmax& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  const Shape pages = page_shape(input);
  const int64_t from_end = std::clamp<int64_t>(std::ssize(input.shape) - params.dim, 1, std::ssize(pages));
  const int64_t length = pages[pages.size() - from_end];
  const int64_t stride = strides_of(pages)[pages.size() - from_end];
  std::optional<sim::ReduceAxis> axis;
  if (from_end <= 2) axis = from_end == 1 ? sim::ReduceAxis::Width : sim::ReduceAxis::Height;

  // A line is held only if the buffers end within the first 512 KiB of L1.
  constexpr Bytes kMostForLine{int64_t{512} * 1024};
  const DataType between = program.intermediate_type();
  const Bytes needed = input.page_size() * (2 * length + 3) + tile_size(between) * (2 * length + 3);
  const bool streams = !axis || program.board().l1_reserved + needed > kMostForLine;
  const int64_t held = streams ? 2 : length;
  for (const auto& [core, lines] : program.deal(input.pages() / length)) {
    auto& plan = program.keep(SoftmaxLines{program, lines, length, stride, axis, streams});
    plan.in = &program.buffer(core, "in", held, input.dtype);
    plan.out = &program.buffer(core, "out", held, program.output().spec().dtype);
    plan.shifted = &program.buffer(core, "shifted", streams ? 1 : length + 1, between);
    plan.exps = &program.buffer(core, "exps", axis ? held : 1, between);
    plan.maximum = &program.buffer(core, "maximum", 1, between);
    plan.total = &program.buffer(core, "total", streams ? 2 : 1, between);
    program.buffer(core, "constants", axis ? 3 : 1, input.dtype);
    program.reader(core, &SoftmaxLines::read, plan);
    program.compute(core, &SoftmaxLines::compute, plan);
    program.writer(core, &SoftmaxLines::write, plan);
  }
}

}  // namespace tensim::kernels
