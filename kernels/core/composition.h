// What binders share when they call other TTNN functions, or take keywords that generated code never passes.
#pragma once

#include <algorithm>

#include "kernels/core/script.h"

namespace tensim::kernels {

// As Script::call, with keywords.
TensorRef call_with(Script& script, std::string_view function, std::vector<Argument> by_place,
                    std::vector<NamedArgument> by_name);

// The elements from `first` to before `end` along one dimension.
TensorRef slice_along(Script& script, const TensorRef& tensor, int dim, int64_t first, int64_t end,
                      const std::optional<MemoryConfig>& memory = {});

// For a function that writes its result into `target`. It launches nothing, and gives `result` if there is no target.
TensorRef stored_in(Script& script, const TensorRef& target, const TensorRef& result);

inline List list_of(const std::vector<TensorRef>& tensors) { return {{tensors.begin(), tensors.end()}}; }
inline List tuple_of(const std::vector<TensorRef>& tensors) { return {{tensors.begin(), tensors.end()}, "", "tuple"}; }
// Null for None.
inline TensorRef optional_tensor(const Given& given) { return given ? given.tensor() : nullptr; }

inline Parameter python_keyword(std::string name, Argument usual = {}) {
  return keyword(std::move(name), std::move(usual)).in_python();
}

// Throws an Error for each of these arguments that is not None, False or 0.
void expect_unset(const Arguments& given, std::initializer_list<std::string_view> names);
// Says so if the call is given `sub_core_grids`, which its kernels do not heed.
void note_sub_core_grids(const Arguments& given, Script& script);

// The `invocation` of an op that the compiler never makes.
[[noreturn]] void refuse_to_generate(const Site& site);

inline std::vector<Signature> with_signatures(std::vector<Signature> all, std::vector<Signature> more) {
  std::ranges::move(more, std::back_inserter(all));
  return all;
}

}  // namespace tensim::kernels
