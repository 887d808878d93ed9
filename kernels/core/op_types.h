// What the generic code asks of any op, and the list of them all. op_concept.h answers from each op's own functions.
#pragma once

#include "kernels/core/choices.h"
#include "kernels/core/description.h"

namespace tensim::kernels {

class Expansion;
class Workload;
class Values;
struct Evaluation;
struct Invocation;
struct LineOfChips;
struct Signature;
struct Site;

class CallType : public OpType {
 public:
  using OpType::OpType;

  [[nodiscard]] virtual const ChipGroup* group(const Call& call) const = 0;
  virtual void expand(Expansion& expansion) const = 0;

  // Each gives the rule that is broken, if one is.
  [[nodiscard]] virtual const char* refusal(const Call& call) const = 0;
  [[nodiscard]] virtual std::optional<std::string> integer_refusal(const Call& call) const = 0;
  [[nodiscard]] virtual std::optional<std::string> placement_refusal(const Call& call) const = 0;

  [[nodiscard]] virtual std::vector<Call> choices(const Call& call, const sim::Board& board,
                                                  const ChoiceContext& context) const = 0;
  [[nodiscard]] virtual ProgramConfig config_of(const Call& call) const = 0;
  virtual void apply_settings(Call& call, std::span<const Setting> settings, const sim::Board& board) const = 0;

  // A list for each output, or for a collective one for each chip of the line.
  [[nodiscard]] virtual std::vector<Values> compute(const Evaluation& evaluation) const = 0;
  [[nodiscard]] virtual std::vector<Values> exchange(const LineOfChips& line) const = 0;

  [[nodiscard]] virtual std::vector<Signature> signatures() const = 0;
  [[nodiscard]] virtual Invocation invocation(const Site& site) const = 0;
};

class DeviceOpType : public OpType {
 public:
  using OpType::OpType;

  [[nodiscard]] virtual const ChipGroup* group(const DeviceOp& op) const = 0;
  virtual void build(Workload& workload) const = 0;
  [[nodiscard]] virtual Description describe(const DeviceOp& op) const = 0;
  [[nodiscard]] virtual std::string approximation(const DeviceOp& op, const sim::Board& board) const = 0;
  [[nodiscard]] virtual double least_ns(const DeviceOp& op, const sim::Board& board) const = 0;
  virtual void forget_values(DeviceOp& op) const = 0;
};

template <typename Type>
const Type& type_of(const OpOf<Type>& op) {
  return static_cast<const Type&>(*op.params.type());
}

// In the order of their folders' names.
const std::vector<const CallType*>& call_types();
const std::vector<const DeviceOpType*>& device_op_types();

}  // namespace tensim::kernels
