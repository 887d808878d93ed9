// The halves of a norm over several chips, on an interleaved tensor. Their readers wait for each tile.

#include "kernels/normalization/layer_norm/norm_core.h"

namespace tensim::kernels {
namespace {

struct HalfNorm : NormCore {
  CircularBuffer* gathered = nullptr;
  CircularBuffer* factor = nullptr;

  [[nodiscard]] int64_t width() const { return columns.count; }
  [[nodiscard]] int64_t gathered_width() const { return program.input(LayerNorm::Statistics).spec().width_tiles(); }

  Kernel read_for_statistics(DataMover& core) const {
    core.spend(program.step("scaler_tile"));
    for (int64_t page = rows.first * width(); page < rows.end() * width(); ++page) {
      co_await core.cb_reserve_back(*in, 1);
      program.input().read(core, page);
      if (residual != nullptr) {
        co_await core.cb_reserve_back(*residual, 1);
        program.input(LayerNorm::Residual).read(core, page);
      }
      co_await core.noc_async_read_barrier();
      core.cb_push_back(*in, 1);
      if (residual != nullptr) core.cb_push_back(*residual, 1);
    }
  }

  // The sum of squares, and for a layer norm then the sum.
  Kernel compute_statistics(ComputeEngine& core) const {
    for (int64_t row = 0; row < rows.count; ++row) {
      co_await add_residual(core, width());
      co_await run_pass(core, {.op = TileOp::Multiply, .a = &x(), .a_use = Use::Keep, .b = &x(), .out = squares},
                        width(), 1);
      core.reconfigure();
      co_await run_reduction(core, {.in = squares, .out = out}, width(), width());
      if (params.rms) {
        core.cb_pop_front(x(), width());
      } else {
        co_await run_reduction(core, {.in = &x(), .out = out}, width(), width());
      }
    }
  }

  Kernel read_with_statistics(DataMover& core) const {
    core.spend(program.step("scaler_tile") * 2);
    TensorPages& statistics = program.input(LayerNorm::Statistics);
    const int64_t count = gathered_width();
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      co_await read_pages(core, {statistics, {row * count % statistics.spec().pages(), count}, *gathered, count});
      co_await read_pages(core, {program.input(), {row * width(), width()}, *in});
      for (CircularBuffer* affine : {weight, bias}) {
        for (int64_t tile = 0; tile < width() && row == rows.first; ++tile)
          co_await read_affine(core, affine, {tile, 1});
      }
    }
  }

  // Each pass covers the whole row, and follows the weight and the bias as they arrive.
  Kernel compute_from_statistics(ComputeEngine& core) const {
    for (int64_t row = 0; row < rows.count; ++row) {
      co_await run_reduction(core, {.in = gathered, .out = statistic}, gathered_width(), 1);
      if (!params.rms) {
        co_await run_pass(core, {.op = TileOp::Multiply, .a = statistic, .b = statistic, .out = statistic}, 1, 1);
        co_await centre(core, *statistic, width());
      }
      co_await invert(core, *statistic, *factor, 1);
      CircularBuffer* const last = bias != nullptr ? bias : weight != nullptr ? weight : factor;
      for (CircularBuffer* operand : {factor, weight, bias}) {
        if (operand == nullptr) continue;
        core.reconfigure();
        const Pass pass{.op = operand == bias ? TileOp::AddBroadcast : TileOp::MultiplyBroadcast,
                        .a = operand == factor ? &deviation() : scratch,
                        .b = operand,
                        .b_use = operand == factor ? Use::Hold : Use::Keep,
                        .out = operand == last ? out : scratch};
        co_await run_pass(core, pass, width(), block);
      }
      core.cb_pop_front(*factor, 1);
    }
  }
};

void launch_statistics(Program& program, HalfNorm& plan, LogicalCore core) {
  const int64_t width = plan.width();
  const DataType between = program.intermediate_type();
  plan.block = 1;
  plan.in = &program.buffer(core, "in", 2 * width, program.input().spec().dtype);
  if (program.op().has(LayerNorm::Residual)) {
    plan.residual = &program.buffer(core, "residual", 2, program.input(LayerNorm::Residual).spec().dtype);
    plan.sum = &program.buffer(core, "sum", width, between);
  }
  plan.squares = &program.buffer(core, "squares", width, between);
  TensorPages& output = program.output();
  const int64_t count = plan.params.rms ? 1 : 2;
  plan.out = &program.buffer(core, "out", count, output.spec().dtype);
  program.reader(core, &HalfNorm::read_for_statistics, plan);
  program.compute(core, &HalfNorm::compute_statistics, plan);
  const Range pages{plan.rows.first * count, plan.rows.count * count};
  program.writer(core, write_pages,
                 Stream{output, pages, *plan.out, 1, IndexMap({{pages.end(), 1, output.spec().pages()}})});
}

void launch_from_statistics(Program& program, HalfNorm& plan, LogicalCore core) {
  const int64_t width = plan.width();
  const DataType between = program.intermediate_type();
  const auto of_operand = [&](const char* name, LayerNorm::OperandName operand, int64_t tiles) {
    return program.op().has(operand) ? &program.buffer(core, name, tiles, program.op().input(operand).dtype) : nullptr;
  };
  plan.in = of_operand("in", LayerNorm::Input, width);
  plan.weight = of_operand("weight", LayerNorm::Weight, width);
  plan.bias = of_operand("bias", LayerNorm::Bias, width);
  plan.gathered = of_operand("statistics", LayerNorm::Statistics, plan.gathered_width());
  plan.statistic = &program.buffer(core, "variance", 1, between);
  plan.factor = &program.buffer(core, "factor", 1, between);
  plan.scratch = &program.buffer(core, "scratch", width, between);
  if (!plan.params.rms) plan.centred = &program.buffer(core, "centred", width, between);
  plan.out = &program.buffer(core, "out", width, program.output().spec().dtype);
  program.reader(core, &HalfNorm::read_with_statistics, plan);
  program.compute(core, &HalfNorm::compute_from_statistics, plan);
  program.writer(core, &HalfNorm::write_tiles, plan);
}

}  // namespace

void build_distributed_norm(const LayerNorm& params, Program& program) {
  const TensorSpec& input = program.input().spec();
  for (const auto& [core, rows] : program.deal(input.rows() / kTileSide, CoreOrder::AlongRows)) {
    auto& plan = program.keep(HalfNorm{{program, params, rows, {0, input.width_tiles()}, program.dst_tiles()}});
    if (params.stage == NormStage::BeforeGather) {
      launch_statistics(program, plan, core);
    } else {
      launch_from_statistics(program, plan, core);
    }
  }
}

}  // namespace tensim::kernels
