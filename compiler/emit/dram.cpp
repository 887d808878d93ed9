// Works out how much DRAM an Executable needs, from when each buffer is first and last used.
#include <fmt/format.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

#include "base/error.h"
#include "compiler/emit/emit.h"

namespace tensim::compiler {
namespace {

// The memory behind a tensor and all views of it.
struct Buffer {
  const Tensor* tensor = nullptr;
  // In steps, both included.
  size_t first = SIZE_MAX;
  size_t last = 0;

  [[nodiscard]] Bytes size() const { return tensor->spec.size(); }
};

// Only those that a step or a result uses: a raw weight is freed once it has been prepared.
std::vector<Buffer> live_buffers(const Executable& executable) {
  const std::vector<Tensor>& tensors = executable.tensors;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> views(tensors.size());
  for (const Step& step : executable.steps) {
    if (step.device_ops.empty() && tensors[step.inputs[0]].spec.size() == tensors[step.outputs[0]].spec.size()) {
      boost::add_edge(step.inputs[0], step.outputs[0], views);
    }
  }
  std::vector<size_t> buffer_of(tensors.size());
  std::vector<Buffer> buffers(boost::connected_components(views, buffer_of.data()));

  const size_t end = executable.steps.size();
  const auto use = [&](const std::vector<TensorId>& ids, size_t step) {
    for (const TensorId id : ids) {
      Buffer& buffer = buffers[buffer_of[id]];
      if (buffer.tensor == nullptr) buffer.tensor = &tensors[id];
      const TensorRole role = tensors[id].role;
      buffer.first = std::min(buffer.first, role == TensorRole::Intermediate ? step : 0);
      buffer.last = std::max(buffer.last, role == TensorRole::Intermediate ? step : end);
    }
  };
  for (size_t step = 0; step < end; ++step) {
    use(executable.steps[step].inputs, step);
    use(executable.steps[step].outputs, step);
  }
  use(executable.results, end);
  std::erase_if(buffers,
                [](const Buffer& buffer) { return buffer.tensor == nullptr || !buffer.tensor->spec.in_dram(); });
  std::ranges::sort(buffers, {}, [](const Buffer& buffer) { return std::pair(-buffer.size().count, buffer.tensor); });
  return buffers;
}

// What a call's device ops hand to each other in DRAM.
Bytes scratch_of(const Step& step) {
  Bytes most;
  for (const kernels::DeviceOp& op : step.device_ops) {
    Bytes held;
    for (const kernels::TensorSpec& tensor : llvm::concat<const kernels::TensorSpec>(op.inputs, op.outputs)) {
      const auto is_it = [&](const kernels::TensorSpec& own) {
        return own.tiled() == tensor.tiled() && own.size() == tensor.size();
      };
      if (tensor.in_dram() && llvm::none_of(step.call.inputs, is_it) && llvm::none_of(step.call.outputs, is_it)) {
        held += tensor.size();
      }
    }
    most = std::max(most, held);
  }
  return most;
}

std::string size_text(Bytes size) {
  const auto mebibytes = static_cast<double>(size.count) / (1 << 20);
  if (mebibytes < 1) return fmt::format("{} B", size.count);
  return mebibytes < 1024 ? fmt::format("{:.2f} MiB", mebibytes) : fmt::format("{:.2f} GiB", mebibytes / 1024);
}

// It takes all of the need to shrink with the weights' parts, and leaves a tenth spare for what does not.
std::string meshes_that_fit(const Executable& executable, const sim::Board& board, Bytes need) {
  const MeshShape mesh = executable.mesh;
  std::vector<sim::Board> boards = {board};
  for (const std::string& name : sim::board_names()) {
    if (name != board.name) boards.push_back(sim::load_board(name));
  }
  std::vector<std::string> fitting;
  for (const sim::Board& other : boards) {
    MeshShape wider = mesh;
    while (wider.chips() <= other.mesh.shape.chips() &&
           1.1 * static_cast<double>(need.count) * mesh.columns >
               static_cast<double>(other.dram_size().count) * wider.columns)
      wider.columns *= 2;
    if (wider.chips() > other.mesh.shape.chips()) wider.rows = 1;
    if (wider.chips() > 1 && wider.chips() <= other.mesh.shape.chips())
      fitting.push_back(fmt::format("{} --mesh {}", other.name, to_string(wider)));
  }
  return fitting.empty() ? ""
                         : fmt::format("\nWith its weights split evenly, it would fit: {}.", fmt::join(fitting, ", "));
}

[[noreturn]] void refuse(const Executable& executable, const sim::Board& board, Bytes need, bool is_exact,
                         const std::vector<Buffer>& alive) {
  constexpr size_t kShown = 5;
  std::string largest;
  for (const Buffer& buffer : ArrayRef(alive).take_front(kShown)) {
    const kernels::TensorSpec& spec = buffer.tensor->spec;
    largest += fmt::format("  {:>10}  {} {}  {}\n", size_text(buffer.size()), kernels::to_string(spec.shape),
                           kernels::to_string(spec.dtype), buffer.tensor->name);
  }
  const int chips = executable.mesh.chips();
  throw Error(
      "{} needs {}{} of DRAM{}, and {} has {}. Its largest tensors, with tile padding:\n{}"
      "Use --weight-dtype bfp8 or bfp4, a smaller batch, fewer layers, or a board with more DRAM.{}",
      executable.name, is_exact ? "" : "at least ", size_text(need),
      chips > 1 ? fmt::format(" on each of {} chips", chips) : "", board.name, size_text(board.dram_size()), largest,
      meshes_that_fit(executable, board, need));
}

}  // namespace

Bytes fit_in_dram(const Executable& executable, const sim::Board& board) {
  std::vector<Buffer> buffers = live_buffers(executable);
  // This also keeps the sums below from overflowing.
  if (!buffers.empty() && buffers[0].size() > board.dram_size()) {
    refuse(executable, board, buffers[0].size(), false, buffers);
  }
  std::vector<Bytes> change(executable.steps.size() + 2);
  for (const Buffer& buffer : buffers) {
    change[buffer.first] += buffer.size();
    change[buffer.last + 1] += buffer.size() * -1;
  }
  Bytes in_use;
  Bytes peak;
  size_t peak_step = 0;
  for (size_t step = 0; step <= executable.steps.size(); ++step) {
    in_use += change[step];
    const Bytes needed = in_use + (step < executable.steps.size() ? scratch_of(executable.steps[step]) : Bytes());
    if (needed > peak) std::tie(peak, peak_step) = std::pair(needed, step);
  }
  if (peak <= board.dram_size()) return peak;
  std::erase_if(buffers, [&](const Buffer& buffer) { return buffer.first > peak_step || buffer.last < peak_step; });
  refuse(executable, board, peak, true, buffers);
}

}  // namespace tensim::compiler
