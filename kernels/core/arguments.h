// The arguments of a TTNN function, as a script gives them and as generated code spells them.
#pragma once

#include <memory>
#include <variant>

#include "base/error.h"
#include "kernels/core/activation.h"
#include "kernels/core/op.h"

namespace tensim::kernels {

// A tensor of whoever makes the call.
struct TensorHandle {
  explicit TensorHandle(TensorSpec spec, bool on_device = true) : spec(std::move(spec)), on_device(on_device) {}
  TensorHandle(const TensorHandle&) = delete;
  TensorHandle& operator=(const TensorHandle&) = delete;
  virtual ~TensorHandle() = default;

  TensorSpec spec;
  bool on_device;
  bool is_prepared = false;  // A convolution's weights, in the form that it reads.
};
using TensorRef = std::shared_ptr<TensorHandle>;

struct Argument;
struct NamedArgument;

// An enumerator or a constant: "ttnn.Topology.Ring". C++ has the same with "::", unless `cpp` is given.
struct Symbol {
  std::string python;
  std::string cpp;
};

struct List {
  std::vector<Argument> items;
  std::string cpp_type;     // Where braces alone would be ambiguous.
  std::string python_type;  // Where a list alone would be.
};

// A config object. Fields without names are its constructor's arguments.
struct Record {
  Symbol type;
  std::vector<NamedArgument> fields;
  std::string constant;  // If set, generated code defines it once, under a name that starts so.
};

// A function on its arguments. One that is None, or is not listed, is left to its default.
struct Invocation {
  std::string function;  // As its Signature is named.
  std::vector<NamedArgument> arguments;
};

using Cores = std::vector<CoreRange>;
using None = std::monostate;

struct Argument {
  using Held = std::variant<None, bool, int64_t, double, std::string, Symbol, List, Record, Invocation, TensorRef,
                            DataType, Layout, MemoryLayout, MemoryConfig, ComputeConfig, Activation, GridSize, Cores>;

  Argument();
  template <typename Value>
    requires(!std::same_as<std::decay_t<Value>, Argument> && std::constructible_from<Held, Value>)
  Argument(Value&& value) : held(std::forward<Value>(value)) {}
  Argument(TensorRef tensor);  // None if it is null.
  template <typename Value>
  Argument(const std::optional<Value>& value);

  template <typename Value>
  [[nodiscard]] const Value* as() const {
    return std::get_if<Value>(&held);
  }

  Held held;
};

struct NamedArgument {
  std::string name;
  Argument value;
};

template <typename Value>
Argument::Argument(const std::optional<Value>& value) : Argument(value ? Argument(*value) : Argument()) {}

List integer_list(ShapeRef values, std::string cpp_type = "");
inline List pair_list(int64_t first, int64_t second) { return integer_list(std::array{first, second}); }
// A number beside a tensor of this format.
Argument number_for(double value, DataType dtype);
// The value, or else None.
inline Argument only_if(bool is_wanted, Argument value) { return is_wanted ? std::move(value) : Argument(); }

// An argument is missing or unknown, or has the wrong type. Python raises it as a TypeError.
struct ArgumentError : Error {
  using Error::Error;
};

// One argument of a call, or a part of one. Each reader throws an ArgumentError that names it, if it is something else.
class Given {
 public:
  Given(std::string_view name, const Argument& value) : name_(name), value_(&value) {}

  explicit operator bool() const { return value_->as<None>() == nullptr; }
  [[nodiscard]] const Argument& value() const { return *value_; }
  [[nodiscard]] bool is_tensor() const { return value_->as<TensorRef>() != nullptr; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] int64_t integer() const;
  [[nodiscard]] int64_t positive() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const TensorRef& tensor() const;
  [[nodiscard]] std::vector<Given> items() const;
  [[nodiscard]] Shape integers() const;
  [[nodiscard]] Shape integers(size_t count) const;
  // A dimension of the tensor, counted from the outermost.
  [[nodiscard]] int axis(const TensorRef& tensor) const;
  // "Ring" for ttnn.Topology.Ring, and a config's class. Empty for None.
  [[nodiscard]] std::string_view symbol() const;
  // A config's field. It is None if the config is, or has no such field.
  Given operator[](std::string_view field) const;

  // These are unset for None.
  [[nodiscard]] std::optional<double> optional_number() const;
  [[nodiscard]] std::optional<int64_t> optional_integer() const;
  [[nodiscard]] std::optional<DataType> dtype() const;
  [[nodiscard]] std::optional<Layout> layout() const;
  [[nodiscard]] std::optional<MemoryLayout> sharding() const;
  [[nodiscard]] std::optional<MemoryConfig> memory() const;
  [[nodiscard]] std::optional<ComputeConfig> compute() const;
  [[nodiscard]] std::optional<GridSize> grid() const;
  [[nodiscard]] std::optional<Activation> activation() const;
  [[nodiscard]] std::vector<Activation> activations() const;

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  template <typename Value>
  const Value& needed(std::string_view expected) const;
  template <typename Value>
  std::optional<Value> optional(std::string_view expected) const;

  std::string_view name_;
  const Argument* value_;
};

}  // namespace tensim::kernels
