// What an op's folder must provide. The build joins the folder's files into one, and ends it with TENSIM_REGISTER_OP,
// so a part that is missing does not compile. docs/extending.md says what each part is for.
#pragma once

#include <boost/container_hash/hash.hpp>

#include "kernels/core/expansion.h"
#include "kernels/core/op_lists.h"
#include "kernels/core/op_types.h"
#include "kernels/core/rules.h"
#include "kernels/core/script.h"
#include "kernels/core/shardings.h"
#include "kernels/core/workload.h"
#include "kernels/values/evaluation.h"
#include "kernels/values/line_of_chips.h"

namespace tensim::kernels {

template <typename Op>
concept Described = std::regular<Op> && boost::describe::has_describe_members<Op>::value &&
                    (Op::kTraits.role != Role::Unstated) && requires { Op::kOperandNames; };

template <typename Op>
concept Plans = (Op::kTraits.integers != Integers::Unstated) && (Op::kTraits.placement != Placement::Unstated) &&
                requires(const Op& op, const Call& call, Expansion& expansion) {
                  expand(op, expansion);
                  { refusal(op, call) } -> std::same_as<Refusal>;
                };

template <typename Op>
concept SaysWhichIntegers = (Op::kTraits.integers != Integers::Some) || requires(const Op& op, const Call& call) {
  { integer_refusal(op, call) } -> std::same_as<std::optional<std::string>>;
};

template <typename Op>
concept ListsChoices = (Op::kTraits.placement != Placement::Own) ||
                       requires(const Op& op, const Call& call, const sim::Board& board, const ChoiceContext& context) {
                         { choices(op, call, board, context) } -> std::same_as<std::vector<Call>>;
                         { placement_refusal(op, call) } -> std::same_as<std::optional<std::string>>;
                       };

template <typename Op>
concept Configures = (!Op::kTraits.has_program_config) ||
                     requires(Op& op, Call& call, std::span<const Setting> settings, const sim::Board& board) {
                       { config_of(op) } -> std::same_as<ProgramConfig>;
                       apply_settings(op, call, settings, board);
                     };

template <typename Op>
concept HasValues =
    (Op::kTraits.collective && requires(const Op& op, const LineOfChips& line) { exchange(op, line); }) ||
    (!Op::kTraits.collective && requires(const Op& op, const Evaluation& evaluation) { compute(op, evaluation); });

template <typename Op>
concept HasSignatures = requires(const Op& op, const Site& site) {
  { signatures(op) } -> std::same_as<std::vector<Signature>>;
  { invocation(op, site) } -> std::same_as<Invocation>;
};

template <typename Op>
concept IsWholeCall = Described<Op> && Plans<Op> && SaysWhichIntegers<Op> && ListsChoices<Op> && Configures<Op> &&
                      HasValues<Op> && HasSignatures<Op>;

template <typename Op>
concept HasKernels = requires(const Op& op, std::conditional_t<Op::kTraits.collective, Workload, Program>& target) {
  build(op, target);
};

template <typename Op>
concept Reports = requires(const Op& op, const DeviceOp& launch, const sim::Board& board) {
  { describe(op, launch) } -> std::same_as<Description>;
  { approximation(op, launch, board) } -> std::same_as<std::string>;
};

template <typename Op>
concept BoundsItsTime = (Op::kTraits.least_time != LeastTime::Own) ||
                        requires(const Op& op, const DeviceOp& launch, const sim::Board& board) {
                          { least_ns(op, launch, board) } -> std::same_as<double>;
                        };

template <typename Op>
concept IsWholeDeviceOp = Described<Op> && HasKernels<Op> && Reports<Op> && BoundsItsTime<Op>;

// A member function would hide the op's free function of the same name.
namespace op_parts {
#define TENSIM_FORWARD(name) inline constexpr auto name##_of_op = [](auto&&... arguments) { return name(arguments...); }
TENSIM_FORWARD(apply_settings);
TENSIM_FORWARD(approximation);
TENSIM_FORWARD(build);
TENSIM_FORWARD(choices);
TENSIM_FORWARD(compute);
TENSIM_FORWARD(config_of);
TENSIM_FORWARD(describe);
TENSIM_FORWARD(exchange);
TENSIM_FORWARD(expand);
TENSIM_FORWARD(integer_refusal);
TENSIM_FORWARD(invocation);
TENSIM_FORWARD(least_ns);
TENSIM_FORWARD(placement_refusal);
TENSIM_FORWARD(refusal);
TENSIM_FORWARD(signatures);
#undef TENSIM_FORWARD
}  // namespace op_parts

template <typename Type, typename Op>
class TypeOfStruct : public Type {
 public:
  TypeOfStruct(std::string_view family, std::string_view name) : Type(family, name, Op::kOperandNames, Op::kTraits) {}

  [[nodiscard]] bool equal(const std::any& a, const std::any& b) const override {
    const auto& own = std::any_cast<const Op&>(a);
    const bool has_nan = std::not_equal_to()(own, own);
    return has_nan ? hash(a) == hash(b) : own == std::any_cast<const Op&>(b);
  }

  [[nodiscard]] size_t hash(const std::any& params) const override {
    return boost::hash_value(std::tie(this->name, std::any_cast<const Op&>(params)));
  }

  [[nodiscard]] const ChipGroup* group([[maybe_unused]] const OpOf<Type>& op) const override {
    if constexpr (Op::kTraits.collective) return &own(op).group;
    return nullptr;
  }

 protected:
  static const Op& own(const OpOf<Type>& op) { return *op.template as<Op>(); }
};

template <IsWholeCall Op>
class TypeOfCall final : public TypeOfStruct<CallType, Op> {
  using TypeOfStruct<CallType, Op>::own;

 public:
  using TypeOfStruct<CallType, Op>::TypeOfStruct;

  void expand(Expansion& expansion) const override { op_parts::expand_of_op(own(expansion.call()), expansion); }

  [[nodiscard]] const char* refusal(const Call& call) const override {
    return op_parts::refusal_of_op(own(call), call);
  }

  [[nodiscard]] std::optional<std::string> integer_refusal(const Call& call) const override {
    if constexpr (Op::kTraits.integers == Integers::Some) return op_parts::integer_refusal_of_op(own(call), call);
    return unless_taken(call, Op::kTraits.integers == Integers::All);
  }

  [[nodiscard]] std::optional<std::string> placement_refusal([[maybe_unused]] const Call& call) const override {
    if constexpr (Op::kTraits.placement == Placement::Own) return op_parts::placement_refusal_of_op(own(call), call);
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Call> choices(const Call& call, const sim::Board& board,
                                          const ChoiceContext& context) const override {
    if constexpr (Op::kTraits.placement == Placement::Own)
      return op_parts::choices_of_op(own(call), call, board, context);
    return Op::kTraits.placement == Placement::Fixed ? std::vector<Call>() : interleaved_choices(call, board, context);
  }

  [[nodiscard]] ProgramConfig config_of([[maybe_unused]] const Call& call) const override {
    if constexpr (Op::kTraits.has_program_config) return op_parts::config_of_of_op(own(call));
    return {};
  }

  void apply_settings([[maybe_unused]] Call& call, [[maybe_unused]] std::span<const Setting> settings,
                      [[maybe_unused]] const sim::Board& board) const override {
    if constexpr (Op::kTraits.has_program_config) op_parts::apply_settings_of_op(*call.as<Op>(), call, settings, board);
  }

  [[nodiscard]] std::vector<Values> compute([[maybe_unused]] const Evaluation& evaluation) const override {
    if constexpr (!Op::kTraits.collective) return listed(op_parts::compute_of_op(own(evaluation.op), evaluation));
    throw Error("{} runs on a line of chips", this->name);
  }

  [[nodiscard]] std::vector<Values> exchange([[maybe_unused]] const LineOfChips& line) const override {
    if constexpr (Op::kTraits.collective) return op_parts::exchange_of_op(own(line.call), line);
    throw Error("{} runs on one chip", this->name);
  }

  [[nodiscard]] std::vector<Signature> signatures() const override { return op_parts::signatures_of_op(Op()); }

  [[nodiscard]] Invocation invocation(const Site& site) const override {
    return op_parts::invocation_of_op(own(site.call), site);
  }
};

template <IsWholeDeviceOp Op>
class TypeOfDeviceOp final : public TypeOfStruct<DeviceOpType, Op> {
  using TypeOfStruct<DeviceOpType, Op>::own;

 public:
  using TypeOfStruct<DeviceOpType, Op>::TypeOfStruct;

  void build(Workload& workload) const override {
    if constexpr (Op::kTraits.collective) {
      op_parts::build_of_op(own(workload.op()), workload);
    } else {
      op_parts::build_of_op(own(workload.op()), workload.open_alone());
    }
  }

  [[nodiscard]] Description describe(const DeviceOp& op) const override {
    return op_parts::describe_of_op(own(op), op);
  }

  [[nodiscard]] std::string approximation(const DeviceOp& op, const sim::Board& board) const override {
    return op_parts::approximation_of_op(own(op), op, board);
  }

  [[nodiscard]] double least_ns(const DeviceOp& op, const sim::Board& board) const override {
    if constexpr (Op::kTraits.least_time == LeastTime::Own) return op_parts::least_ns_of_op(own(op), op, board);
    return Op::kTraits.least_time == LeastTime::AllBytes ? least_dram_ns(op.inputs, op.outputs, board) : 0;
  }

  // An op lists as `kValuesOnly` the fields that its kernels never read.
  void forget_values([[maybe_unused]] DeviceOp& op) const override {
    if constexpr (requires { Op::kValuesOnly; })
      std::apply([own = op.as<Op>()](auto... field) { ((own->*field = Op().*field), ...); }, Op::kValuesOnly);
  }
};

// `type_of_op` is never asked for a role that the op does not have.
template <typename Type, typename Op>
const OpType& make_type([[maybe_unused]] std::string_view family, std::string_view name) {
  if constexpr (!HasRole<Op, Type>) {
    throw Error("{} has no such role", name);
  } else if constexpr (std::same_as<Type, CallType>) {
    static const TypeOfCall<Op> kType(family, name);
    return kType;
  } else {
    static const TypeOfDeviceOp<Op> kType(family, name);
    return kType;
  }
}

#define TENSIM_REGISTER_OP(family, Op)                                            \
  using Launched##Op = LaunchedBy<Op>;                                            \
  const OpType& Op::call_type() { return make_type<CallType, Op>(#family, #Op); } \
  const OpType& Launched##Op::device_op_type() { return make_type<DeviceOpType, Launched##Op>(#family, #Op); }

}  // namespace tensim::kernels
