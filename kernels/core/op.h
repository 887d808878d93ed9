// The two waists, as plain hashable values. A Call is one TTNN function on its operands: what a script or a compiler
// asks for. A DeviceOp is one launch: what a row of a device profile describes, and what the kernels run.
#pragma once

#include <any>
#include <string_view>
#include <tuple>

#include "kernels/core/compute_config.h"
#include "kernels/core/shapes.h"
#include "kernels/core/traits.h"

namespace tensim::kernels {

class OpType;

// Makes a struct an op, and names its operands in their order. The last name may stand for several.
// The two functions are defined by TENSIM_REGISTER_OP, which the build puts after the files of the op's folder.
#define TENSIM_OP_WITH_OPERANDS(...)                \
  static const OpType& call_type();                 \
  static const OpType& device_op_type();            \
  enum class OperandName : uint8_t { __VA_ARGS__ }; \
  using enum OperandName;                           \
  static constexpr std::string_view kOperandNames = #__VA_ARGS__

template <typename Name>
concept NamesOperand = std::is_enum_v<Name>;

// What the generic code knows of an op's struct. op_concept.h derives the rest from the op's folder.
class OpType {
 public:
  OpType(std::string_view family, std::string_view name, std::string_view operand_names, const Traits& traits);
  OpType(const OpType&) = delete;
  OpType& operator=(const OpType&) = delete;
  virtual ~OpType() = default;

  [[nodiscard]] virtual bool equal(const std::any& a, const std::any& b) const = 0;
  [[nodiscard]] virtual size_t hash(const std::any& params) const = 0;

  std::string_view family;  // The folder above its own.
  std::string_view name;
  std::vector<std::string> operand_names;
  Traits traits;
};

class CallType;
class DeviceOpType;

template <typename Type, typename Op>
const OpType& type_of_op() {
  if constexpr (std::same_as<Type, CallType>) {
    return Op::call_type();
  } else {
    return Op::device_op_type();
  }
}

template <typename Op, typename Type>
concept HasRole = (std::same_as<Type, CallType> ? Op::kTraits.is_call() : Op::kTraits.is_device_op());

// Any op's struct.
template <typename Type>
class Params {
 public:
  Params() = default;
  template <HasRole<Type> Op>
  Params(Op op) : type_(&type_of_op<Type, Op>()), value_(std::move(op)) {}

  // Null for another op.
  template <HasRole<Type> Op>
  [[nodiscard]] const Op* as() const {
    return type_ == &type_of_op<Type, Op>() ? std::any_cast<Op>(&value_) : nullptr;
  }
  template <HasRole<Type> Op>
  [[nodiscard]] Op* as() {
    return type_ == &type_of_op<Type, Op>() ? std::any_cast<Op>(&value_) : nullptr;
  }

  // Null until it is given an op.
  [[nodiscard]] const OpType* type() const { return type_; }

  // A NaN among the fields equals itself.
  bool operator==(const Params& other) const {
    return type_ == other.type_ && (type_ == nullptr || type_->equal(value_, other.value_));
  }
  [[nodiscard]] size_t hash() const { return type_ == nullptr ? 0 : type_->hash(value_); }

 private:
  const OpType* type_ = nullptr;
  std::any value_;
};

// The tensors of a call or a launch, and its compute config.
struct OpTensors {
  std::vector<TensorSpec> inputs;  // The operands that are there, in the order of their names.
  std::vector<TensorSpec> outputs;
  ComputeConfig compute;
  uint16_t omitted = 0;  // A bit for each operand that is absent although a later one is there.

  // In `inputs`. Unset for an operand that is absent.
  [[nodiscard]] std::optional<size_t> place_of(int operand) const;
  [[nodiscard]] std::optional<size_t> place_of(NamesOperand auto name) const {
    return place_of(static_cast<int>(name));
  }
  [[nodiscard]] bool has(NamesOperand auto name) const { return place_of(name).has_value(); }
  // How many of the inputs come before this operand.
  [[nodiscard]] size_t places_before(int operand) const;

  // These throw an Error for an operand that is absent.
  [[nodiscard]] size_t needed_place(int operand) const;
  [[nodiscard]] const TensorSpec& input(NamesOperand auto name) const {
    return inputs[needed_place(static_cast<int>(name))];
  }

  // Each operand in the order of their names, unset where it is absent.
  void set_inputs(const std::vector<std::optional<TensorSpec>>& operands);
  // Drops this operand and those after it.
  void drop_from(NamesOperand auto name) { drop_from(static_cast<int>(name)); }
  void drop_from(int operand);

  bool operator==(const OpTensors&) const = default;
};

size_t hash_value(const OpTensors& tensors);

// The dispatcher's queue when a launch reaches it. A trace keeps it full. A row of a profile may not say.
BOOST_DEFINE_FIXED_ENUM_CLASS(Queue, uint8_t, Empty, Full, Unknown)

template <typename Type>
struct OpOf : OpTensors {
  OpOf() = default;
  OpOf(Params<Type> params, std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs, ComputeConfig compute = {})
      : OpTensors{std::move(inputs), std::move(outputs), compute}, params(std::move(params)) {}
  OpOf(OpTensors tensors, Params<Type> params) : OpTensors(std::move(tensors)), params(std::move(params)) {}

  Params<Type> params;
  Queue queue = Queue::Empty;  // Of a device op.

  [[nodiscard]] const Traits& traits() const { return params.type()->traits; }

  // Null for another op.
  template <typename Op>
  [[nodiscard]] const Op* as() const {
    return params.template as<Op>();
  }
  template <typename Op>
  [[nodiscard]] Op* as() {
    return params.template as<Op>();
  }
  template <typename... Ops>
  [[nodiscard]] bool is() const {
    return ((as<Ops>() != nullptr) || ...);
  }

  bool operator==(const OpOf&) const = default;
  friend size_t hash_value(const OpOf& op) { return hash_value(static_cast<const OpTensors&>(op)) ^ op.params.hash(); }
};

using Call = OpOf<CallType>;
using DeviceOp = OpOf<DeviceOpType>;

struct OpHash {
  template <typename Type>
  size_t operator()(const OpOf<Type>& op) const {
    return hash_value(op);
  }
};

// The chips along one axis of a mesh. Each such line of it does the same, apart from the others.
struct ChipGroup {
  MeshShape mesh;
  int axis = 1;
  int links = 1;  // Between neighbours.
  bool ring = false;

  [[nodiscard]] int chips() const { return mesh.size(axis); }
  bool operator==(const ChipGroup&) const = default;
};
BOOST_DESCRIBE_STRUCT(ChipGroup, (), (mesh, axis, links, ring))

// Null unless the op works across chips.
const ChipGroup* group_of(const Call& call);
const ChipGroup* group_of(const DeviceOp& op);

}  // namespace tensim::kernels
