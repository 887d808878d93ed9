// What the binders of the elementwise functions share: where a result goes, and calls of other functions.
#pragma once

#include "kernels/core/script.h"

namespace tensim::kernels {

// Each part is unset unless the call gave it, or gave a tensor to write.
struct Destination {
  std::optional<DataType> dtype;
  std::optional<MemoryConfig> memory;
  TensorRef tensor;
  int cores = 0;  // Of sub_core_grids. 0: all.
};

// From the keywords dtype, memory_config, output_tensor and sub_core_grids. A function that works in place writes
// `own_tensor`.
Destination destination_of(const Arguments& given, Script& script, const TensorRef& own_tensor = nullptr);

// `result` is what the op would allocate, if the destination has no tensor.
TensorRef run_to(const Destination& to, Script& script, Params<CallType> params, const std::vector<TensorRef>& operands,
                 TensorSpec result);

// How many of the keywords about its result a function takes. Each includes those before it.
enum class ResultKeywords : uint8_t { Memory, OutputTensor, SubCoreGrids };
std::vector<Parameter> with_result_keywords(std::vector<Parameter> parameters, ResultKeywords keywords);

// Calls other functions, as TTNN's composite ones do. Each result goes to one memory, unless its call names another.
class Composer {
 public:
  explicit Composer(Script& script, std::optional<MemoryConfig> memory = std::nullopt)
      : script_(&script), memory_(std::move(memory)) {}

  TensorRef operator()(std::string_view function, std::vector<Argument> by_place,
                       std::vector<NamedArgument> by_name = {}) const;
  // The last step, which writes the output tensor that the composite was given, if any.
  [[nodiscard]] TensorRef last(const Arguments& given, std::string_view function, std::vector<Argument> by_place) const;

  // Launches nothing for a tensor that has the format.
  [[nodiscard]] TensorRef in_format(const TensorRef& tensor, DataType dtype) const;
  // TTNN's full_like: the SFPU fills tiles of floats, and the host all else.
  [[nodiscard]] TensorRef filled_like(const TensorRef& tensor, double value) const;

 private:
  Script* script_;
  std::optional<MemoryConfig> memory_;
};

// Whether the number was written as a float, even a whole one. TTNN's overloads tell 2 from 2.0.
inline bool is_written_as_float(const Given& number) { return number.value().as<double>() != nullptr; }

// The `rounding_mode` of a division, numbered as TTNN's RDIV numbers it.
enum class RoundingMode : uint8_t { Exact, Trunc, Floor };
RoundingMode rounding_mode_of(const Arguments& given);

}  // namespace tensim::kernels
