#include "compiler/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace tensim::compiler {

std::vector<std::string> fidelity_choices() {
  std::vector<std::string> choices;
  for (const auto& [name, fidelity] : kernels::named_fidelities()) choices.push_back(name);
  choices.emplace_back("ttnn_default");
  return choices;
}

void set_fidelity(CompileOptions& options, const std::string& choice) {
  if (std::ranges::count(fidelity_choices(), choice) == 0)
    throw Error("the fidelity '{}' is none of {}", choice, fmt::join(fidelity_choices(), ", "));
  kernels::MathFidelity fidelity{};
  options.ttnn_fidelity = !boost::describe::enum_from_string(choice.c_str(), fidelity);
  options.fidelity = options.ttnn_fidelity ? std::nullopt : std::optional(fidelity);
}

}  // namespace tensim::compiler
