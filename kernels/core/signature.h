// One signature for each TTNN function. The binder reads a call's arguments by it, and generated code is printed by it.
#pragma once

#include <functional>

#include "kernels/core/arguments.h"
#include "sim/board/board.h"

namespace tensim::kernels {

class Script;

struct Parameter {
  enum class Passing : uint8_t {
    ByPlace,        // Python also takes it by name.
    ByPlaceOrName,  // The same, and generated code names it.
    ByName,
  };
  enum class Languages : uint8_t { Both, Python, Cpp };

  std::string name;
  Passing passing = Passing::ByName;
  std::optional<Argument> usual;  // Unset: it must be given.
  Languages languages = Languages::Both;
  std::optional<int> operand;  // Of the op.
  bool may_be_number = false;

  [[nodiscard]] Parameter of(NamesOperand auto name) && {
    operand = static_cast<int>(name);
    return std::move(*this);
  }
  [[nodiscard]] Parameter or_number() && {
    may_be_number = true;
    return std::move(*this);
  }
  // C++ has it elsewhere, or only in another overload.
  [[nodiscard]] Parameter in_python() && {
    languages = Languages::Python;
    return std::move(*this);
  }
};

Parameter positional(std::string name);
Parameter positional(std::string name, Argument usual);
Parameter either(std::string name);
Parameter either(std::string name, Argument usual);
Parameter keyword(std::string name);
Parameter keyword(std::string name, Argument usual);
// Generated code fills these two in from the Call.
inline Parameter memory_config() { return keyword("memory_config", None()); }
inline Parameter compute_config(std::string name = "compute_kernel_config") { return keyword(std::move(name), None()); }
// Arguments that are not modelled, and whose places C++ must fill.
Parameter cpp_filler(std::string text = "std::nullopt");
// The place in C++ of an argument that is `in_python` elsewhere.
Parameter cpp_place(std::string name);

class Arguments;

struct Signature {
  std::string name;                   // "transformer.concatenate_heads"
  std::string header;                 // Below ttnn/operations/.
  std::vector<Parameter> parameters;  // In the order of C++, which for those that it takes by place is Python's too.
  // Makes the function's calls, and gives its result. Unset for one that only generated code has.
  std::function<Argument(const Arguments& given, Script& script)> bind;
  Symbol spelling;                // Where that is not the name within ttnn.
  std::string cpp_result = "{}";  // Takes the tensors out of what C++ returns.
};

// Those of every op, by name.
const std::map<std::string, Signature, std::less<>>& all_signatures();
// Throws an Error if there is none.
const Signature& signature_of(std::string_view function);

// What a function was given, with its defaults.
class Arguments {
 public:
  // Throws an ArgumentError for one that is missing, unknown or given twice.
  Arguments(const Signature& signature, std::vector<Argument> by_place, std::vector<NamedArgument> by_name);

  Given operator[](std::string_view name) const;
  [[nodiscard]] std::optional<MemoryConfig> memory() const { return (*this)["memory_config"].memory(); }
  [[nodiscard]] std::optional<ComputeConfig> compute() const { return (*this)["compute_kernel_config"].compute(); }

  // In the order of the op's names, and null where one is absent.
  [[nodiscard]] std::vector<TensorRef> operands() const;
  [[nodiscard]] TensorRef operand(NamesOperand auto name) const { return operands().at(static_cast<size_t>(name)); }
  [[nodiscard]] TensorRef input() const { return operands().at(0); }

 private:
  const Signature* signature_;
  std::vector<std::optional<Argument>> values_;  // For each parameter.
};

// The binder: from a function's name and arguments to the Calls that it makes in `script`, and its result.
Argument bind_call(std::string_view function, std::vector<Argument> by_place, std::vector<NamedArgument> by_name,
                   Script& script);

// A Call on its way to generated code.
struct Site {
  std::string function;  // Which of the op's the compiler chose.
  const Call& call;
  std::vector<TensorRef> inputs;  // One for each of the call's.
  const sim::Board& board;

  [[nodiscard]] const TensorSpec& output() const { return call.outputs[0]; }
  // Null if it is absent.
  [[nodiscard]] TensorRef operand(NamesOperand auto name) const {
    const std::optional<size_t> place = call.place_of(name);
    return place ? inputs[*place] : nullptr;
  }

  // The function with these arguments. The signature supplies the operands, and the memory and compute configs.
  [[nodiscard]] Invocation with(std::vector<NamedArgument> arguments = {}) const {
    return as(function, std::move(arguments));
  }
  [[nodiscard]] Invocation as(std::string other_function, std::vector<NamedArgument> arguments = {}) const;
};

// Throws an Error for a call that TTNN does not have.
Invocation invocation_of(const Site& site);

}  // namespace tensim::kernels
