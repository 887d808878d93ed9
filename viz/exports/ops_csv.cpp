#include "runtime/device_profile/ops_csv.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/conv/halo/op.h"
#include "kernels/matmul/matmul/op.h"
#include "runtime/profile/op_text.h"
#include "runtime/profile/profile_file.h"
#include "viz/exports/exports.h"
#include "viz/text.h"

namespace tensim::viz {
namespace {

using namespace kernels;
using Cells = std::vector<std::string>;

constexpr std::array kTensorColumns = {"W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]", "X_PAD[LOGICAL]",
                                       "LAYOUT",         "DATATYPE",       "MEMORY"};
constexpr std::array kRiscs = {"BRISC", "NCRISC", "TRISC0", "TRISC1", "TRISC2"};

// Outer dimensions are folded into the first.
std::array<int64_t, 4> four_sizes(const Shape& shape) {
  std::array<int64_t, 4> sizes = {1, 1, 1, 1};
  for (int64_t index = 0; index < std::ssize(shape); ++index)
    sizes.at(std::max<int64_t>(index + 4 - std::ssize(shape), 0)) *= shape[index];
  return sizes;
}

void add_tensors(Cells& cells, const std::vector<TensorSpec>& tensors, size_t count) {
  static constexpr std::array kTypes = {"FLOAT32", "BFLOAT16", "BFLOAT8_B", "BFLOAT4_B",
                                        "INT32",   "UINT32",   "UINT16",    "UINT8"};
  static constexpr std::array kLayouts = {"INTERLEAVED", "HEIGHT_SHARDED", "WIDTH_SHARDED", "BLOCK_SHARDED"};
  const size_t end = cells.size() + count * kTensorColumns.size();
  for (const TensorSpec& tensor : tensors) {
    const std::array<int64_t, 4> padded = four_sizes(tensor.padded_shape());
    const std::array<int64_t, 4> logical = four_sizes(tensor.shape);
    for (size_t axis = 0; axis < padded.size(); ++axis)
      cells.push_back(fmt::format("{}[{}]", padded[axis], logical[axis]));
    cells.emplace_back(tensor.tiled() ? "TILE" : "ROW_MAJOR");
    cells.emplace_back(kTypes.at(static_cast<size_t>(tensor.dtype)));
    cells.push_back(fmt::format("DEV_0_{}_{}", tensor.in_dram() ? "DRAM" : "L1",
                                kLayouts.at(static_cast<size_t>(tensor.memory.layout))));
  }
  cells.resize(end);
}

// The profiler writes semicolons for commas.
std::string config_text(const MatmulConfig& config) {
  static constexpr std::array kClasses = {
      "", "Reuse", "ReuseMultiCast", "ReuseMultiCast1D", "ReuseMultiCast1D", "ReuseMultiCastDRAMSharded"};
  const std::string name =
      fmt::format("MatmulMultiCore{}ProgramConfig", kClasses.at(static_cast<size_t>(config.variant)));
  if (config.variant == MatmulVariant::MultiCore) return name + "()";
  if (config.variant == MatmulVariant::DramSharded)
    return fmt::format("{}(in0_block_w={};per_core_M={};per_core_N={})", name, config.in0_block_w, config.per_core_m,
                       config.per_core_n);
  return fmt::format(
      "{}(compute_with_storage_grid_size=(x={};y={});in0_block_w={};out_subblock_h={};out_subblock_w={};out_block_h={};"
      "out_block_w={};per_core_M={};per_core_N={};transpose_mcast={:d};fuse_batch={:d};mcast_in0={:d})",
      name, config.grid.x, config.grid.y, config.in0_block_w, config.out_subblock_h, config.out_subblock_w,
      config.out_block_h, config.out_block_w, config.per_core_m, config.per_core_n, config.transpose_mcast,
      config.fuse_batch, config.variant == MatmulVariant::MulticastIn0);
}

std::string window_text(const Window& window) {
  const auto& [batch, height, width] = window;
  return fmt::format(
      "SlidingWindowConfig(batch_size={}; input_hw=({};{}); window_hw=({};{}); stride_hw=({};{}); "
      "padding=(({};{});({};{})); dilation_hw=({};{}); )",
      batch, height.input, width.input, height.kernel, width.kernel, height.stride, width.stride, height.pad_before,
      height.pad_after, width.pad_before, width.pad_after, height.dilation, width.dilation);
}

std::string attributes(const DeviceOp& op, GridSize grid) {
  std::string text = "{";
  if (const auto* matmul = op.as<Matmul>(); matmul != nullptr && matmul->config)
    text += fmt::format("'program_config': '{}'; ", config_text(*matmul->config));
  if (const Window* window = op.is<Halo>() ? &op.as<Halo>()->window : window_of(op))
    text += fmt::format("'sliding_window_config': '{}'; ", window_text(*window));
  return text + fmt::format("'worker_grid': '{{[(x=0;y=0) - (x={};y={})]}}'}}", grid.x - 1, grid.y - 1);
}

bool is_built_in(const runtime::BoardSummary& board) {
  if (std::ranges::count(sim::board_names(), board.name) == 0) return false;
  const sim::Board stock = sim::load_board(board.name);
  return board.config == stock.config && board.grid == stock.grid;
}

std::string joined(Cells cells) {
  for (std::string& cell : cells) cell = csv_cell(cell);
  return fmt::format("{}", fmt::join(cells, ","));
}

std::string time_cell(double ns) { return fmt::format("{:.2f}", ns); }

}  // namespace

std::string ops_csv(const runtime::Profile& profile) {
  // tt-perf-report looks at a second input whether or not an op has one.
  size_t inputs = 2;
  size_t outputs = 1;
  for (const runtime::Simulation& simulation : profile.simulations) {
    inputs = std::max(inputs, simulation.spec.inputs.size());
    outputs = std::max(outputs, simulation.spec.outputs.size());
  }
  Cells header = {"OP CODE",
                  "OP TYPE",
                  "GLOBAL CALL COUNT",
                  "SOURCE",
                  "LOCATION",
                  "OP TO OP LATENCY [ns]",
                  "DEVICE KERNEL DURATION [ns]",
                  "DEVICE ID",
                  "DEVICE ARCH",
                  "AVAILABLE WORKER CORE COUNT",
                  "CORE COUNT",
                  "MATH FIDELITY",
                  "ATTRIBUTES"};
  for (const char* risc : kRiscs) header.push_back(fmt::format("DEVICE {} KERNEL DURATION [ns]", risc));
  for (size_t index = 0; index < inputs + outputs; ++index) {
    for (const char* column : kTensorColumns) {
      header.push_back(index < inputs ? fmt::format("INPUT_{}_{}", index, column)
                                      : fmt::format("OUTPUT_{}_{}", index - inputs, column));
    }
  }
  header.insert(header.end(), {runtime::kSpecColumn, runtime::kApproximationColumn, runtime::kBoardColumn});

  const runtime::BoardSummary& board = profile.board;
  Cells shared;  // For each simulation, the cells that all its launches have.
  for (const runtime::Simulation& simulation : profile.simulations) {
    Cells cells = {time_cell(simulation.kernel_ns),
                   "0",
                   board.architecture,
                   std::to_string(board.grid.cores()),
                   std::to_string(simulation.stats.launched_cores()),
                   runtime::fidelity_text(simulation.spec).value_or(""),
                   attributes(simulation.spec, board.grid)};
    for (int risc = 0; risc < sim::kRiscCount; ++risc) {
      const std::optional<Cycles> duration = runtime::risc_duration(simulation.stats, static_cast<sim::Risc>(risc));
      cells.push_back(duration ? time_cell(duration->count * 1000 / board.clock_mhz) : "");
    }
    add_tensors(cells, simulation.spec.inputs, inputs);
    add_tensors(cells, simulation.spec.outputs, outputs);
    cells.push_back(runtime::serialize(simulation.spec));
    shared.push_back(joined(cells));
  }

  std::string text = joined(header) + '\n';
  int64_t calls = 0;
  const bool is_named = is_built_in(board);
  std::string board_cell = csv_cell(is_named ? board.name : board.config);
  for (const runtime::ProfiledOp& op : profile.ops) {
    text += joined({runtime::op_code(profile.simulation_of(op).name), "tt_dnn_device", std::to_string(calls++),
                    op.source.name, op.source.location, time_cell(op.gap_ns)});
    text += ',' + shared[op.simulation] + ',' + csv_cell(op.approximation.value_or("")) + ',' + board_cell + '\n';
    if (!is_named) board_cell = runtime::kBoardOfFirstRow;
  }
  for (const compiler::HostOp& op : profile.host_ops) {
    Cells cells = {op.ttnn_op + " (torch)", "python_fallback", std::to_string(calls++), op.source.name,
                   op.source.location};
    cells.resize(header.size());
    text += joined(cells) + '\n';
  }
  return text;
}

}  // namespace tensim::viz
