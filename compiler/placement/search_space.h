// The choices that each step of an Executable is given, by the level and the user's overrides.
#pragma once

#include <functional>
#include <list>

#include "compiler/executable.h"
#include "compiler/options.h"

namespace tensim::compiler {

// "layers.0.mlp.up_proj:matmul", with "#2" and so on for repeats.
std::vector<std::string> step_ids(const Executable& executable);

bool pins_arithmetic(const Override& pin);

// By its module path or its location.
bool is_named(const Source& source, const std::string& pattern);
// By its id, its module path or its location. A view never is.
bool is_named(const Step& step, const std::string& id, const std::string& pattern);

// For each step, the overrides that match it, merged. Each part goes only to the ops that `takes` it.
// Throws an Error for an override that matches no op, or none that takes it.
using Takes = std::function<bool(size_t step, const Override& part)>;
std::vector<Override> overrides_by_step(const Executable& executable, const std::vector<Override>& overrides,
                                        const Takes& takes);

class SearchSpace {
 public:
  // Throws an Error that names the rule which a pin breaks, and the nearest legal choice.
  SearchSpace(const Executable& executable, const std::vector<Override>& pins, int level, const sim::Board& board);

  // As Planner takes them.
  [[nodiscard]] const std::vector<const std::vector<kernels::Call>*>& choices() const { return choices_; }
  [[nodiscard]] const std::vector<bool>& movable() const { return movable_; }
  // Null unless the step's choice is all the compiler's: at level 2, and not pinned.
  [[nodiscard]] const kernels::ChoiceContext* free_context(size_t step) const {
    return contexts_[step] ? &*contexts_[step] : nullptr;
  }

 private:
  std::list<std::vector<kernels::Call>> lists_;
  std::vector<const std::vector<kernels::Call>*> choices_;
  std::vector<bool> movable_;
  std::vector<std::optional<kernels::ChoiceContext>> contexts_;
};

// For each step, what the graph around it allows its tensors.
std::vector<kernels::ChoiceContext> choice_contexts(const Executable& executable, const sim::Board& board);

// The override, without its match, that asks for this choice.
Override pin_for(const kernels::Call& call);

// The legal calls that meet a pin. Throws an Error as SearchSpace does.
std::vector<kernels::Call> pinned_choices(const kernels::Call& call, kernels::ChoiceContext context,
                                          const Override& pin, const std::string& id, const sim::Board& board);

}  // namespace tensim::compiler
