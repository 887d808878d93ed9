// Works out how much DRAM an Executable needs, from when each buffer is first and last used.
#include <fmt/format.h>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>

#include "base/error.h"
#include "base/unit_text.h"
#include "compiler/emit/emit.h"
#include "compiler/outline.h"
#include "kernels/core/choices.h"

namespace tensim::compiler {
namespace {

// The memory behind a tensor and all views of it.
struct Buffer {
  const Tensor* tensor = nullptr;
  // In steps, both included.
  size_t first = SIZE_MAX;
  size_t last = 0;
  bool is_state = false;
  bool is_weight = false;

  // No chip comes near the cap, which keeps sums of these from overflowing.
  [[nodiscard]] Bytes size() const { return std::min(tensor->spec.size(), Bytes(int64_t{1} << 44)); }
};

// Only those that a step or a result uses: a raw weight is freed once it has been prepared.
std::vector<Buffer> live_buffers(const Executable& executable) {
  const std::vector<Tensor>& tensors = executable.tensors;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS> views(tensors.size());
  for (const Step& step : executable.steps) {
    if (step.device_ops.empty() && !step.inputs.empty() && !step.outputs.empty() &&
        tensors[step.inputs[0]].spec.size() == tensors[step.outputs[0]].spec.size()) {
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
      buffer.is_state |= role == TensorRole::State;
      buffer.is_weight |= role == TensorRole::Parameter || role == TensorRole::Constant;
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

// The block formats that are narrower than most of these buffers' bytes, and than what the option is set to.
std::string narrower_than(const std::vector<Buffer>& buffers, bool Buffer::* kind,
                          std::optional<kernels::DataType> option) {
  using enum kernels::DataType;
  std::map<kernels::DataType, Bytes> by_format;
  for (const Buffer& buffer : buffers) {
    if (buffer.*kind) by_format[buffer.tensor->spec.dtype] += buffer.size();
  }
  if (by_format.empty()) return "";
  const auto most = std::ranges::max_element(by_format, {}, [](const auto& entry) { return entry.second; })->first;
  if (most == Bfp4 || option == Bfp4) return "";
  return most == Bfp8 || option == Bfp8 ? "bfp4" : "bfp8 or bfp4";
}

std::string ways_to_shrink(std::vector<Buffer> buffers, const CompileOptions& options) {
  // A graph that does not mark its weights has them among its inputs.
  if (llvm::none_of(buffers, [](const Buffer& buffer) { return buffer.is_weight; })) {
    for (Buffer& buffer : buffers) buffer.is_weight = buffer.tensor->role == TensorRole::Input;
  }
  const std::string weights =
      narrower_than(buffers, &Buffer::is_weight, options.weight_dtype ? options.weight_dtype : options.block_format());
  const std::string caches = narrower_than(buffers, &Buffer::is_state, options.kv_dtype);
  return fmt::format("Use {}{}a smaller batch, fewer layers, or a board with more DRAM.",
                     weights.empty() ? "" : "--weight-dtype " + weights + ", ",
                     caches.empty() ? "" : "--kv-dtype " + caches + ", ");
}

struct Peak {
  Bytes size;
  size_t step = 0;
};

Peak peak_of(const Executable& executable, const std::vector<Buffer>& buffers) {
  std::vector<Bytes> change(executable.steps.size() + 2);
  for (const Buffer& buffer : buffers) {
    change[buffer.first] += buffer.size();
    change[buffer.last + 1] += buffer.size() * -1;
  }
  Bytes in_use;
  Peak peak;
  for (size_t step = 0; step <= executable.steps.size(); ++step) {
    in_use += change[step];
    const Bytes needed = in_use + (step < executable.steps.size() ? scratch_of(executable.steps[step]) : Bytes());
    if (needed > peak.size) peak = {needed, step};
  }
  return peak;
}

void split_peak(Executable& executable, const std::vector<Buffer>& buffers) {
  Bytes state;
  Bytes weights;
  for (const Buffer& buffer : buffers) {
    if (buffer.is_state || buffer.is_weight) (buffer.is_state ? state : weights) += buffer.size();
  }
  executable.dram_state = std::min(state, executable.dram_peak);
  executable.dram_weights = std::min(weights, executable.dram_peak - executable.dram_state);
}

}  // namespace

void measure_dram(Executable& executable) {
  const std::vector<Buffer> buffers = live_buffers(executable);
  executable.dram_peak = peak_of(executable, buffers).size;
  split_peak(executable, buffers);
}

void split_dram_peak(Executable& executable) { split_peak(executable, live_buffers(executable)); }

void check_dram(const Executable& executable, const sim::Board& board, const CompileOptions& options) {
  const Bytes need = executable.dram_peak;
  if (need <= board.dram_size()) return;
  std::vector<Buffer> alive = live_buffers(executable);
  // The ops on a tensor that is larger than DRAM were never planned, so their scratch is unknown.
  const bool is_exact = alive.at(0).size() <= board.dram_size();
  const size_t step = peak_of(executable, alive).step;
  std::erase_if(alive, [&](const Buffer& buffer) { return buffer.first > step || buffer.last < step; });
  constexpr size_t kShown = 5;
  std::string largest;
  for (const Buffer& buffer : ArrayRef(alive).take_front(kShown)) {
    const kernels::TensorSpec& spec = buffer.tensor->spec;
    largest += fmt::format("  {:>10}  {} {}  {}\n", size_text(spec.size()), kernels::to_string(spec.shape),
                           kernels::to_string(spec.dtype), buffer.tensor->name);
  }
  const Bytes resident = executable.dram_weights + executable.dram_state;
  const std::string parts =
      resident == Bytes()
          ? ""
          : fmt::format(" Weights take {}, state {} and activations {}.", size_text(executable.dram_weights),
                        size_text(executable.dram_state), size_text(need - resident));
  const int chips = executable.mesh.chips();
  throw Error(
      "{} needs {}{} of DRAM{}, and {} has {}: {} too little.{}\nIts largest tensors, with tile padding:\n{}{}{}",
      executable.name, is_exact ? "" : "at least ", size_text(need),
      chips > 1 ? fmt::format(" on each of {} chips", chips) : "", board.name, size_text(board.dram_size()),
      size_text(need - board.dram_size()), parts, largest, ways_to_shrink(alive, options),
      meshes_that_fit(executable, board, need));
}

// An op may skip most of a resident tensor, as a lookup does, and may find its other operands in L1. So each counts
// for the lesser of its own bound and the reading of those tensors.
double least_ns(const Executable& executable, const sim::Board& board) {
  double total = 0;
  for (const Step& step : executable.steps) {
    Bytes resident;
    for (const TensorId id : step.inputs) {
      const Tensor& tensor = executable.tensors[id];
      if (tensor.role != TensorRole::Intermediate && tensor.spec.in_dram()) resident += tensor.spec.size();
    }
    double own = 0;
    for (const kernels::DeviceOp& op : step.device_ops) {
      if (resident > Bytes() && op.traits().is_product) own += kernels::least_ns(op, board);
    }
    total += std::min(own, static_cast<double>(resident.count) / board.dram_gb_per_s());
  }
  return total;
}

}  // namespace tensim::compiler
