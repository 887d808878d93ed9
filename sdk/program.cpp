// Sets a program up, runs it, and gives what came of it.
#include "analysis/kernel_advice.h"
#include "base/files.h"
#include "kernels/core/workload.h"
#include "runtime/profile/profile_file.h"
#include "runtime/values/npy.h"
#include "state.h"
#include "viz/reports/kernel_report.h"
#include "viz/text.h"

namespace tensim::kernel {
namespace {

using kernels::DataType;
using kernels::TensorSpec;
using State = Program::State;

DataType data_type(Format format) {
  return std::array{DataType::Float32, DataType::BFloat16, DataType::Bfp8, DataType::Bfp4}.at(
      static_cast<size_t>(format));
}

State& unstarted(State& state) {
  if (state.has_started) throw Error("{} has been run, and cannot be changed or run again", state.custom().name);
  return state;
}

const runtime::Profile& profile_of(State& state) {
  if (!state.profile) throw Error("{} has not run to its end", state.custom().name);
  return *state.profile;
}

// Calls `visit` with each element in the tiles, and its place in row-major order.
template <typename Visit>
void for_each_element(State::Stored& tensor, Visit visit) {
  const int64_t columns = tensor.spec.dim(1);
  const int64_t width_tiles = tensor.spec.width_tiles();
  for (int64_t at = 0, end = tensor.spec.volume(); at < end; ++at) {
    const int64_t row = at / columns;
    const int64_t column = at % columns;
    visit(tensor.tiles[row / kSide * width_tiles + column / kSide][row % kSide * kSide + column % kSide], at);
  }
}

Tensor add_tensor(State& state, const std::string& name, TensorSpec spec, Memory memory, bool is_output) {
  spec.memory.buffer = memory == Memory::L1 ? kernels::BufferType::L1 : kernels::BufferType::Dram;
  if (name.empty() || std::ranges::min(spec.shape) < 1 || spec.volume() > int64_t{1} << 31)
    throw Error("tensor '{}' of {} needs a name, and from 1 to 2^31 elements", name, kernels::to_string(spec.shape));
  state.tensors.push_back({name, spec, is_output, std::vector<Tile>(spec.pages())});
  return {static_cast<int>(state.tensors.size()) - 1, static_cast<int>(spec.height_tiles()),
          static_cast<int>(spec.width_tiles())};
}

void add_thread(State& state, kernels::KernelThread thread, std::function<Kernel(Execution&)> body) {
  state.custom().threads.push_back(std::move(thread));
  state.bodies.push_back(std::move(body));
}

void list_operands(State& state) {
  for (const bool outputs : {false, true}) {
    std::vector<TensorSpec>& list = outputs ? state.op.outputs : state.op.inputs;
    for (State::Stored& tensor : state.tensors) {
      if (tensor.is_output != outputs) continue;
      tensor.operand = static_cast<int>(state.custom().tensors.size());
      state.custom().tensors.push_back(tensor.name);
      list.push_back(tensor.spec);
    }
    if (!list.empty()) continue;
    state.custom().tensors.emplace_back();
    list.push_back({{kSide, kSide}});
  }
}

// With values, and leaves each thread's steps in the op.
void execute(State& state) {
  std::deque<Execution> executions;
  kernels::Workload workload(state.op, state.board);
  kernels::Program& program = workload.open_alone();
  std::vector<kernels::KernelThread>& threads = state.custom().threads;
  auto& stage = program.make<kernels::Stage>(state.custom(), program);
  for (size_t index = 0; index < threads.size(); ++index)
    stage.start(threads[index],
                [&](kernels::Player& player) { return state.bodies[index](executions.emplace_back(state, player)); });
  workload.run();
  for (size_t index = 0; index < threads.size(); ++index)
    threads[index].steps = pack_steps(std::move(executions[index].steps));
}

}  // namespace

Program::Program(const std::string& name, const Options& options)
    : state_(std::make_unique<State>(sim::load_board(options.board))) {
  state_->op = {
      kernels::Custom{name}, {}, {}, {static_cast<kernels::MathFidelity>(options.fidelity), options.fp32_dest_acc}};
}

Program::~Program() = default;

GridSize Program::grid() const { return state_->board.grid; }

Tensor Program::input(const std::string& name, int rows, int columns, std::span<const float> values, Format format,
                      Memory memory) {
  if (std::ssize(values) != int64_t{rows} * columns)
    throw Error("tensor '{}' of {}x{} is given {} values", name, rows, columns, values.size());
  const Tensor tensor =
      add_tensor(unstarted(*state_), name, {{rows, columns}, data_type(format)}, memory, /*is_output=*/false);
  const kernels::Values uploaded = upload({{rows, columns}, kernels::HostType::Float32, std::as_bytes(values)},
                                          data_type(format), kernels::Rounding::Host);
  for_each_element(state_->tensors.back(), [&](float& element, int64_t at) { element = uploaded.words()[at]; });
  return tensor;
}

Tensor Program::output(const std::string& name, int rows, int columns, Format format, Memory memory) {
  return add_tensor(unstarted(*state_), name, {{rows, columns}, data_type(format)}, memory, /*is_output=*/true);
}

CircularBuffer Program::circular_buffer(const std::string& name, int pages, Format format) {
  unstarted(*state_).custom().buffers.push_back({name, pages, tile_size(data_type(format)).count});
  state_->buffer_formats.push_back(data_type(format));
  return {static_cast<int>(state_->buffer_formats.size()) - 1};
}

Semaphore Program::semaphore(const std::string& name) {
  unstarted(*state_).custom().semaphores.push_back(name);
  return {static_cast<int>(state_->custom().semaphores.size()) - 1};
}

void Program::reader(LogicalCore core, std::function<Kernel(DataMover&)> kernel) {
  add_thread(unstarted(*state_), {core, kernels::ThreadRole::Reader, "reader"},
             [kernel = std::move(kernel)](Execution& own) { return kernel(own.mover); });
}

void Program::writer(LogicalCore core, std::function<Kernel(DataMover&)> kernel) {
  add_thread(unstarted(*state_), {core, kernels::ThreadRole::Writer, "writer"},
             [kernel = std::move(kernel)](Execution& own) { return kernel(own.mover); });
}

void Program::compute(LogicalCore core, std::function<Kernel(Compute&)> kernel) {
  add_thread(unstarted(*state_), {core, kernels::ThreadRole::Compute, "compute"},
             [kernel = std::move(kernel)](Execution& own) { return kernel(own.compute); });
}

void Program::run() {
  State& state = unstarted(*state_);
  const std::string& name = state.custom().name;
  if (state.bodies.empty()) throw Error("{} has no kernels", name);
  state.has_started = true;
  list_operands(state);
  execute(state);
  compiler::Executable executable{.name = name};
  compiler::Step& step = executable.steps.emplace_back(
      compiler::Step{"ttnn.generic_op", {name, "", {name}}, {state.op, state.custom()}, {}, {}, {state.op}, name});
  for (const State::Stored& tensor : state.tensors) {
    (tensor.is_output ? step.outputs : step.inputs).push_back(executable.tensors.size());
    executable.tensors.push_back({tensor.spec,
                                  tensor.is_output ? compiler::TensorRole::Intermediate : compiler::TensorRole::Input,
                                  tensor.name});
    if (tensor.spec.in_dram()) executable.dram_peak += tensor.spec.size();
  }
  std::tie(executable.arguments, executable.results) = std::pair(step.inputs, step.outputs);
  state.profile = runtime::run(executable, state.board, {.traced = true});
}

double Program::kernel_ns() const { return profile_of(*state_).kernel_ns; }

std::vector<float> Program::values(Tensor tensor) const {
  State::Stored& stored = state_->tensors.at(tensor.index);
  if (stored.is_output) profile_of(*state_);
  std::vector<float> all(stored.spec.volume());
  for_each_element(stored, [&](float element, int64_t at) { all[at] = element; });
  return all;
}

std::string Program::report() const {
  const runtime::Profile& profile = profile_of(*state_);
  return viz::kernel_report(profile, analysis::kernel_advice(profile, {}, /*exact=*/true), 1, viz::terminal_width());
}

void Program::save_profile(const std::filesystem::path& path) const {
  OutputFile(path).write(runtime::serialize(profile_of(*state_)));
}

void Program::save_npy(Tensor tensor, const std::filesystem::path& path) const {
  const std::vector<float> all = values(tensor);
  OutputFile(path).write(runtime::npy_contents(
      {state_->tensors[tensor.index].spec.shape, kernels::HostType::Float32, std::as_bytes(std::span(all))}));
}

}  // namespace tensim::kernel
