#include "kernels/core/arguments.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace tensim::kernels {
namespace {

const Argument kNone;

UnaryFunction function_named(std::string_view name) {
  if (const std::optional<UnaryFunction> function = function_of_op_type(name)) return *function;
  throw Error("there is no activation '{}'", boost::to_lower_copy(std::string(name)));
}

}  // namespace

Argument::Argument() = default;
Argument::Argument(TensorRef tensor) : held(tensor ? Held(std::move(tensor)) : None()) {}

List integer_list(ShapeRef values, std::string cpp_type) {
  return {{values.begin(), values.end()}, std::move(cpp_type)};
}

Argument number_for(double value, DataType dtype) {
  if (!is_integer(dtype)) return value;
  const double most = dtype == DataType::Int32 ? INT32_MAX : UINT32_MAX;
  return static_cast<int64_t>(std::clamp<double>(value, INT32_MIN, most));
}

void Given::refuse(std::string_view expected) const { throw ArgumentError("{} must be {}", name_, expected); }

template <typename Value>
const Value& Given::needed(std::string_view expected) const {
  if (const auto* value = value_->as<Value>()) return *value;
  refuse(expected);
}

template <typename Value>
std::optional<Value> Given::optional(std::string_view expected) const {
  return *this ? std::optional(needed<Value>(expected)) : std::nullopt;
}

bool Given::flag() const {
  const auto* whole = value_->as<int64_t>();
  return whole != nullptr ? *whole != 0 : *this && needed<bool>("True or False");
}

int64_t Given::integer() const {
  // TTNN's sizes have 32 bits. Within this, no product of two can overflow.
  constexpr int64_t kLargest = kLongestDimension;
  const int64_t value = needed<int64_t>("an integer");
  if (value < -kLargest - 1 || value > kLargest) throw Error("{} is {}, which does not fit 32 bits", name_, value);
  return value;
}

int64_t Given::positive() const {
  if (integer() < 1) throw Error("{} must be positive, not {}", name_, integer());
  return integer();
}

double Given::number() const {
  if (const auto* whole = value_->as<int64_t>()) return static_cast<double>(*whole);
  if (const auto* truth = value_->as<bool>()) return static_cast<double>(*truth);
  return needed<double>("a number");
}

const std::string& Given::text() const { return needed<std::string>("a string"); }
const TensorRef& Given::tensor() const { return needed<TensorRef>("a ttnn.Tensor"); }

std::vector<Given> Given::items() const {
  std::vector<Given> all;
  if (!*this) return all;
  for (const Argument& item : needed<List>("a list").items) all.emplace_back(name_, item);
  return all;
}

Shape Given::integers() const {
  Shape all;
  for (const Argument& item : needed<List>("a list of integers").items) {
    if (item.as<int64_t>() == nullptr) refuse("a list of integers");
    all.push_back(Given(name_, item).integer());
  }
  return all;
}

Shape Given::integers(size_t count) const {
  Shape all = integers();
  if (all.size() != count) refuse(fmt::format("a list of {} integers", count));
  return all;
}

int Given::axis(const TensorRef& tensor) const { return axis_of(with_rank(tensor->spec.shape, 1), integer()); }

std::string_view Given::symbol() const {
  if (!*this) return "";
  const auto* record = value_->as<Record>();
  const std::string_view name = (record != nullptr ? record->type : needed<Symbol>("one of TTNN's constants")).python;
  return name.substr(name.rfind('.') + 1);
}

Given Given::operator[](std::string_view field) const {
  if (!*this) return {field, kNone};
  const std::vector<NamedArgument>& fields = needed<Record>("one of TTNN's configs").fields;
  const auto found = std::ranges::find(fields, field, &NamedArgument::name);
  return {field, found == fields.end() ? kNone : found->value};
}

std::optional<double> Given::optional_number() const { return *this ? std::optional(number()) : std::nullopt; }
std::optional<int64_t> Given::optional_integer() const { return *this ? std::optional(integer()) : std::nullopt; }
std::optional<DataType> Given::dtype() const { return optional<DataType>("a ttnn.DataType"); }
std::optional<Layout> Given::layout() const { return optional<Layout>("a ttnn.Layout"); }
std::optional<MemoryLayout> Given::sharding() const { return optional<MemoryLayout>("a ttnn.TensorMemoryLayout"); }
std::optional<MemoryConfig> Given::memory() const { return optional<MemoryConfig>("a ttnn.MemoryConfig"); }
std::optional<ComputeConfig> Given::compute() const { return optional<ComputeConfig>("a compute kernel config"); }

std::optional<GridSize> Given::grid() const {
  std::optional<GridSize> grid;
  if (value_->as<List>() != nullptr) {
    const Shape sides = integers(2);
    grid = GridSize{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  } else {
    grid = optional<GridSize>("a grid's size");
  }
  constexpr int kLongestSide = 1024;
  if (grid && (std::min(grid->x, grid->y) < 1 || std::max(grid->x, grid->y) > kLongestSide))
    throw Error("{} is {}x{}, which is no grid of cores", name_, grid->x, grid->y);
  return grid;
}

// TTNN takes a name, a UnaryOpType, a UnaryWithParam, or a list of that class's arguments.
std::optional<Activation> Given::activation() const {
  if (const auto* name = value_->as<std::string>()) {
    const std::string upper = boost::to_upper_copy(*name);
    const bool is_fast = upper.ends_with("_APPROX");
    const UnaryFunction function = function_named(is_fast ? upper.substr(0, upper.rfind('_')) : upper);
    return activation_of(function, std::vector<double>(is_fast ? 1 : 0, 1));
  }
  if (value_->as<Symbol>() != nullptr) return activation_of(function_named(symbol()), {});
  std::vector<Given> parts;
  if (value_->as<Record>() != nullptr) {
    parts = (*this)["params"].items();
    parts.insert(parts.begin(), (*this)["op_type"]);
  } else if (value_->as<List>() != nullptr) {
    parts = items();
  }
  if (parts.empty()) return optional<Activation>("an activation");
  std::vector<double> parameters;
  for (const Given& part : std::span(parts).subspan(1)) parameters.push_back(part.number());
  return activation_of(function_named(parts[0].symbol()), parameters);
}

std::vector<Activation> Given::activations() const {
  std::vector<Activation> chain;
  for (const Given& item : items()) {
    if (!item) refuse("a list of activations");
    chain.push_back(*item.activation());
  }
  return chain;
}

}  // namespace tensim::kernels
