#include "kernels/ops.h"

#include "kernels/attention/attention.h"
#include "kernels/audit.h"
#include "kernels/collectives/collectives.h"
#include "kernels/conv/conv.h"
#include "kernels/custom/custom.h"
#include "kernels/eltwise/eltwise.h"
#include "kernels/indexing/indexing.h"
#include "kernels/layout/layout.h"
#include "kernels/matmul/matmul.h"
#include "kernels/memory/memory.h"
#include "kernels/normalization/normalization.h"
#include "kernels/reduction/reduction.h"
#include "kernels/shape/shape.h"

// Each family overloads three functions on its params: `build` puts kernels on cores, `describe` names the op, and
// `expand`, where a call is not simply one device op, lists what it launches.
namespace tensim::kernels {
namespace {

// Tensors without elements occur as outputs that an op was told to leave out.
void check_tensors(const OpSpec& op) {
  if (op.inputs.empty() || op.outputs.empty()) throw Error("an op needs an input and an output");
  for (const TensorSpec* tensor : {op.inputs.data(), op.outputs.data()}) {
    if (std::ranges::any_of(tensor->shape, [](int64_t size) { return size < 1; })) {
      throw Error("the tensor {} is empty", to_string(tensor->shape));
    }
  }
}

Description description(const OpSpec& op) {
  check_tensors(op);
  return std::visit([&](const auto& params) { return describe(params, op); }, op.params);
}

std::unique_ptr<Workload> make_workload(const OpSpec& op, const sim::Board& board,
                                        Purpose purpose = Purpose::EveryTransfer) {
  check_tensors(op);
  auto workload = std::make_unique<Workload>(op, board, purpose);
  std::visit(
      [&](const auto& params) {
        if constexpr (requires { build(params, *workload); }) {
          build(params, *workload);
        } else if constexpr (requires { build(params, workload->open_alone()); }) {
          build(params, workload->open_alone());
        } else {
          throw Error("{} is a call, and only what it launches can run", op_name(op));
        }
      },
      op.params);
  return workload;
}

sim::RunStats run(Workload& workload, SimulationOptions options) {
  if (const std::optional<std::string> overflow = workload.fullest().l1_overflow(); overflow && options.check_l1) {
    const OpSpec& op = workload.op();
    throw Error("{} of {} does not fit: {}", op_name(op), to_string(op.inputs[0].shape), *overflow);
  }
  return workload.run();
}

}  // namespace

std::vector<OpSpec> device_ops(const OpSpec& call, const sim::Board& board) {
  check_tensors(call);
  Expansion expansion(call, board);
  std::visit(
      [&](const auto& params) {
        if constexpr (requires { expand(params, expansion); }) {
          expand(params, expansion);
        } else {
          expansion.launch(call);
        }
      },
      call.params);
  return expansion.take();
}

sim::RunStats simulate(const OpSpec& op, const sim::Board& board, SimulationOptions options) {
  return run(*make_workload(op, board, options.skip_ahead ? Purpose::Time : Purpose::EveryTransfer), options);
}

sim::Timeline record(const OpSpec& op, const sim::Board& board, const sim::TimelineRequest& request) {
  return make_workload(op, board)->run_recorded(request);
}

Bytes l1_needed(const OpSpec& op, const sim::Board& board) { return make_workload(op, board)->fullest().l1_used(); }

Bytes l1_buffers(const OpSpec& op, const sim::Board& board) { return make_workload(op, board)->fullest().l1_buffers(); }

std::optional<std::string> l1_overflow(const OpSpec& op, const sim::Board& board) {
  return make_workload(op, board)->fullest().l1_overflow();
}

Audit audit(const OpSpec& op, const sim::Board& board) {
  const std::unique_ptr<Workload> built = make_workload(op, board, Purpose::Audit);
  Audit result{.stats = run(*built, {})};
  Program& program = built->programs()[built->programs().size() / 2];
  for (size_t i = 0; i < op.inputs.size(); ++i) result.read.push_back(program.input(i).traffic());
  for (size_t i = 0; i < op.outputs.size(); ++i) result.written.push_back(program.output(i).traffic());
  return result;
}

std::string op_name(const OpSpec& op) { return description(op).name; }
std::string op_detail(const OpSpec& op) { return description(op).detail; }

bool checked_against_silicon(const OpSpec& op, const sim::Board& board) {
  const CheckedOn checked = description(op).checked;
  const auto on = [&](CheckedOn chip, std::string_view name) {
    return board.architecture == name && (checked == chip || checked == CheckedOn::Both);
  };
  return on(CheckedOn::Wormhole, "wormhole_b0") || on(CheckedOn::Blackhole, "blackhole");
}

}  // namespace tensim::kernels
