#include "runtime/model/compiled_program.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "kernels/core/ops.h"
#include "runtime/model/fastest_mesh.h"
#include "runtime/simulate/launches.h"

namespace tensim::runtime {
namespace {

using compiler::Statement;
using kernels::HostArray;
using Block = std::vector<Statement>;
using enum Statement::Kind;

constexpr size_t kMostSteps = 1'000'000;

void add_graph(ControlPath& path, size_t graph) {
  if (path.graphs.size() <= kMostSteps) path.graphs.push_back(static_cast<uint32_t>(graph));
}

void note_host_work(const Block& block, const ControlPath& path, bool has_values, std::vector<compiler::HostOp>& ops) {
  for (const Statement& statement : block) {
    const auto count = path.counts.find(&statement);
    if (count == path.counts.end()) continue;
    if (statement.kind == Branch) {
      ops.push_back({has_values ? "case (the host chooses)" : "case (needs values; timed for its longest branch)",
                     statement.source});
    } else if (statement.kind == While && !has_values) {
      ops.push_back({"while (needs values; timed for one trip)", statement.source});
    } else {
      ops.push_back({fmt::format("while (the host runs {} trips)", count->second), statement.source});
    }
    for (const Block& inner : statement.blocks) note_host_work(inner, path, has_values, ops);
  }
}

// For each graph within a loop or a branch that needs values, what was assumed in their place.
void note_assumptions(const Block& block, const std::string& around, std::map<size_t, std::string>& notes) {
  for (const Statement& statement : block) {
    if (statement.kind == Run && !around.empty()) notes[statement.graph] = around;
    std::string within = around;
    if (statement.kind == While) kernels::add_approximation(within, "its loop needs values, and is timed for one trip");
    if (statement.kind == Branch)
      kernels::add_approximation(within, "the choice of its branch needs values, so the longest is timed");
    for (const Block& inner : statement.blocks) note_assumptions(inner, within, notes);
  }
}

// Only the program's own arguments and results cross PCIe.
void declare(const std::vector<compiler::HostValue>& values, compiler::Executable& all,
             std::vector<compiler::TensorId>& ids, std::vector<compiler::Declared>& declared) {
  using kernels::DataType;
  ids.clear();
  for (const compiler::HostValue& value : values) {
    const compiler::Declared& own = value.declared;
    const bool is_half = own.type == kernels::HostType::Bool || (is_float(own.type) && element_bytes(own.type) == 2);
    ids.push_back(all.tensors.size());
    all.tensors.push_back(
        {{kernels::local_shape(own.shape, all.mesh, own.sharding), is_half              ? DataType::BFloat16
                                                                   : is_float(own.type) ? DataType::Float32
                                                                                        : DataType::Int32},
         value.role,
         value.name});
    declared.push_back(own);
  }
}

}  // namespace

class CompiledProgram::Runner {
 public:
  Runner(CompiledProgram& compiled, ControlPath& path, const std::atomic<bool>& stop)
      : slots(compiled.program_.slots), compiled_(compiled), path_(path), stop_(stop) {}

  void run(const Block& block) {
    if (stop_) throw Error("{} was stopped", compiled_.program_.name);
    for (const Statement& statement : block) run(statement);
  }

  std::vector<HostArray> slots;

 private:
  [[nodiscard]] std::vector<HostArray> read(const std::vector<compiler::Slot>& from) const {
    std::vector<HostArray> arrays;
    arrays.reserve(from.size());
    for (const compiler::Slot slot : from) arrays.push_back(slots[slot]);
    return arrays;
  }

  void write(const std::vector<compiler::Slot>& to, std::vector<HostArray> arrays) {
    for (size_t index = 0; index < to.size(); ++index) slots[to[index]] = std::move(arrays[index]);
  }

  [[nodiscard]] int64_t decision(const Statement& statement) const {
    return upload(slots[statement.from[0]], kernels::DataType::Int32, kernels::Rounding::None).integer(0);
  }

  void run(const Statement& statement) {
    const std::vector<Block>& blocks = statement.blocks;
    switch (statement.kind) {
      case Run:
        if (const compiler::HostGraph& graph = compiled_.program_.graphs[statement.graph]; !graph.outputs.empty()) {
          write(graph.outputs, compiled_.runners_[statement.graph].run(read(graph.inputs), statement.graph));
          add_graph(path_, statement.graph);
        }
        break;
      case Copy: write(statement.to, read(statement.from)); break;
      case Repeat:
        path_.counts[&statement] += statement.count;
        for (int64_t trip = 0; trip < statement.count; ++trip) run(blocks[0]);
        break;
      case While:
        run(blocks[0]);
        for (int64_t& trips = path_.counts[&statement]; decision(statement) != 0; ++trips) {
          run(blocks[1]);
          run(blocks[0]);
        }
        break;
      case Branch:
        ++path_.counts[&statement];
        run(blocks[std::min(static_cast<size_t>(decision(statement)), blocks.size() - 1)]);
        break;
    }
  }

  CompiledProgram& compiled_;
  ControlPath& path_;
  const std::atomic<bool>& stop_;
};

CompiledProgram::CompiledProgram(compiler::HostProgram program, Simulations& simulations, const RunOptions& options,
                                 bool explaining)
    : program_(std::move(program)), graphs_(program_.graphs.size()) {
  for (size_t index = 0; index < graphs_.size(); ++index) {
    compiler::HostGraph& graph = program_.graphs[index];
    if (!graph.outputs.empty()) graphs_[index] = compile_graph(graph.text, simulations, options, explaining);
    graph.text = {};
    runners_.emplace_back(graphs_[index], simulations.board(), options);
  }
  if (!program_.is_one_graph() || graphs_[0].mesh != program_.mesh) return;
  for (size_t index = 0; index < program_.results.size(); ++index) {
    compiler::HostValue& result = program_.results[index];
    if (!result.has_sharding) result.declared.sharding = graphs_[0].declared_results[index].sharding;
  }
}

std::vector<HostArray> CompiledProgram::run(std::span<const HostArray> arguments, ControlPath& path,
                                            const std::atomic<bool>& stop) {
  if (arguments.size() != program_.arguments.size())
    throw Error("{} takes {} tensors, and got {}", program_.name, program_.arguments.size(), arguments.size());
  Runner runner(*this, path, stop);
  for (size_t index = 0; index < arguments.size(); ++index)
    runner.slots[program_.arguments[index].slot] = arguments[index];
  runner.run(program_.body);
  std::vector<HostArray> results;
  results.reserve(program_.results.size());
  for (const compiler::HostValue& result : program_.results) {
    const auto& [type, shape, sharding] = result.declared;
    const kernels::HostType widened = type == kernels::HostType::BFloat16 ? kernels::HostType::Float32 : type;
    results.push_back(kernels::volume(shape) == 0 ? HostArray{shape, widened} : runner.slots[result.slot]);
  }
  return results;
}

void CompiledProgram::assume(const Block& block, ControlPath& path) const {
  const auto steps_of = [&](const Block& branch) {
    ControlPath own;
    assume(branch, own);
    size_t steps = 0;
    for (const uint32_t graph : own.graphs) steps += graphs_[graph].steps.size();
    return steps;
  };
  for (const Statement& statement : block) {
    if (statement.kind == Run && !program_.graphs[statement.graph].outputs.empty()) add_graph(path, statement.graph);
    if (statement.kind == Run || statement.kind == Copy) continue;
    path.counts[&statement] += std::max<int64_t>(statement.count, 1);
    if (statement.kind == Branch) assume(*std::ranges::max_element(statement.blocks, {}, steps_of), path);
    for (size_t part = 0; statement.kind == While && part < 3; ++part) assume(statement.blocks[part % 2], path);
    for (int64_t trip = 0; trip < statement.count && path.graphs.size() <= kMostSteps; ++trip)
      assume(statement.blocks[0], path);
  }
}

compiler::Executable CompiledProgram::along(const ControlPath* path) const {
  if (program_.is_one_graph()) return graphs_[0];
  ControlPath assumed;
  std::map<size_t, compiler::Executable> approximated;
  if (path == nullptr) {
    assume(program_.body, assumed);
    std::map<size_t, std::string> notes;
    note_assumptions(program_.body, "", notes);
    for (const auto& [graph, note] : notes) {
      approximated[graph] = graphs_[graph];
      for (compiler::Step& step : approximated[graph].steps) kernels::add_approximation(step.approximation, note);
    }
  }
  const ControlPath& taken = path != nullptr ? *path : assumed;
  std::vector<const compiler::Executable*> graphs;
  size_t steps = 0;
  const compiler::Executable none;
  const compiler::Executable* fullest = &none;
  for (const uint32_t graph : taken.graphs) {
    graphs.push_back(approximated.contains(graph) ? &approximated[graph] : &graphs_[graph]);
    steps += std::max<size_t>(graphs_[graph].steps.size(), 1);
    if (graphs_[graph].dram_peak > fullest->dram_peak) fullest = &graphs_[graph];
  }
  if (steps > kMostSteps)
    throw Error("the loops of {} make more than {} calls, which is too many for a profile. Time fewer trips",
                program_.name, kMostSteps);
  compiler::Executable all = graphs.empty() ? compiler::Executable() : in_sequence(graphs);
  all.name = program_.name;
  all.batch = 0;
  all.dram_peak = fullest->dram_peak;
  all.dram_weights = fullest->dram_weights;
  all.dram_state = fullest->dram_state;
  all.graph.reset();
  declare(program_.arguments, all, all.arguments, all.declared_arguments);
  declare(program_.results, all, all.results, all.declared_results);
  note_host_work(program_.body, taken, path != nullptr, all.host_ops);
  return all;
}

}  // namespace tensim::runtime
