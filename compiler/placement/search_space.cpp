#include "compiler/placement/search_space.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <unordered_map>

#include "compiler/placement/allocate.h"

namespace tensim::compiler {
namespace {

using kernels::Call;
using kernels::ChoiceContext;
using kernels::Freedom;
using kernels::MemoryConfig;

std::vector<bool> movable_tensors(const Executable& executable) {
  const std::vector<TensorId> roots = view_roots(executable);
  std::vector<bool> movable(roots.size());
  for (const Step& step : executable.steps) {
    for (const TensorId id : step.outputs) {
      const kernels::TensorSpec& spec = executable.tensors[id].spec;
      const kernels::TensorSpec& root = executable.tensors[roots[id]].spec;
      if (roots[id] == id) movable[id] = executable.tensors[id].role == TensorRole::Intermediate;
      // Shards are cut from the matrix of all rows.
      if (spec.rows() != root.rows() || spec.padded_width() != root.padded_width()) movable[roots[id]] = false;
    }
  }
  for (const Step& step : executable.steps) {
    if (step.inputs[0] == step.outputs[0]) movable[roots[step.inputs[0]]] = false;
  }
  for (const TensorId id : executable.results) movable[roots[id]] = false;
  for (TensorId id = 0; id < roots.size(); ++id) movable[id] = movable[roots[id]];
  return movable;
}

ChoiceContext context_of(const Step& step, const Executable& executable, const std::vector<bool>& movable,
                         GridSize grid) {
  ChoiceContext context{.grid = grid};
  for (const TensorId id : step.inputs) {
    const TensorRole role = executable.tensors[id].role;
    const bool is_weight = role == TensorRole::Parameter || role == TensorRole::Constant;
    context.inputs.push_back(movable[id] ? Freedom::Any : is_weight ? Freedom::Weight : Freedom::Dram);
  }
  if (!std::ranges::all_of(step.outputs, [&](TensorId id) { return movable[id]; })) context.output = Freedom::Dram;
  return context;
}

std::pair<int64_t, int64_t> matrix_of(const kernels::TensorSpec& tensor) {
  return {tensor.rows(), tensor.padded_width()};
}

// Without level 2 an op keeps its own choice, but reads a pinned neighbour's result where it lies if it can.
std::vector<Call> only_reading(const Call& call, const std::vector<bool>& from_pinned) {
  Call in_l1 = call;
  for (size_t place = 0; place < call.places_before(call.traits().first_in_dram); ++place) {
    if (from_pinned[place]) in_l1.inputs[place].memory = {kernels::BufferType::L1};
  }
  if (in_l1 == call) return {call};
  return {call, in_l1};
}

}  // namespace

std::vector<ChoiceContext> choice_contexts(const Executable& executable, const sim::Board& board) {
  const std::vector<bool> movable = movable_tensors(executable);
  std::vector<ChoiceContext> contexts;
  contexts.reserve(executable.steps.size());
  for (const Step& step : executable.steps) contexts.push_back(context_of(step, executable, movable, board.grid));
  return contexts;
}

SearchSpace::SearchSpace(const Executable& executable, const std::vector<Override>& pins, int level,
                         const sim::Board& board)
    : choices_(executable.steps.size(), &lists_.emplace_back()),
      movable_(movable_tensors(executable)),
      contexts_(executable.steps.size()) {
  const std::vector<std::string> ids = step_ids(executable);
  const std::vector<TensorId> roots = view_roots(executable);
  std::vector<bool> is_pinned(roots.size());
  // The ops with program configs come first, and the others are offered the shardings that those use.
  std::map<std::pair<int64_t, int64_t>, std::vector<MemoryConfig>> offered;
  for (const bool offers : {true, false}) {
    using Key = std::tuple<Call, std::vector<Freedom>, Freedom>;
    std::unordered_map<Key, const std::vector<Call>*, boost::hash<Key>> known;
    for (size_t index = 0; index < executable.steps.size(); ++index) {
      const Step& step = executable.steps[index];
      if (is_view(step)) continue;
      ChoiceContext context = context_of(step, executable, movable_, board.grid);
      if (!offers) context.offered = offered[matrix_of(step.call.outputs[0])];
      const bool is_new =
          level > 1 && !pins[index].pins_placement() && !known.contains({step.call, context.inputs, context.output});
      if (pins[index].pins_placement()) {
        if (offers)
          choices_[index] = &lists_.emplace_back(pinned_choices(step.call, context, pins[index], ids[index], board));
        for (const TensorId id : step.outputs) is_pinned[roots[id]] = movable_[id];
      } else if (level > 1) {
        const auto*& list = known[{step.call, context.inputs, context.output}];
        if (is_new) list = &lists_.emplace_back(kernels::choices(step.call, board, context));
        choices_[index] = list;
        contexts_[index] = context;
      } else if (!offers) {
        std::vector<bool> from_pinned;
        from_pinned.reserve(step.inputs.size());
        for (const TensorId id : step.inputs) from_pinned.push_back(is_pinned[roots[id]]);
        choices_[index] = &lists_.emplace_back(only_reading(step.call, from_pinned));
      }
      if (!offers || !(is_new || pins[index].pins_placement())) continue;
      for (const Call& call : *choices_[index]) {
        for (const kernels::TensorSpec* tensor : {call.inputs.data(), call.outputs.data()}) {
          std::vector<MemoryConfig>& memories = offered[matrix_of(*tensor)];
          if (tensor->in_l1_shards() && tensor->tiled() && std::ranges::count(memories, tensor->memory) == 0)
            memories.push_back(tensor->memory);
        }
      }
    }
  }
}

}  // namespace tensim::compiler
