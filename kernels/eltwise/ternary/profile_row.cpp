// Rows of the ops of three operands.

#include <map>

#include "kernels/eltwise/ternary/op.h"
#include "kernels/eltwise/where/op.h"
#include "runtime/device_profile/row_reader.h"

namespace tensim::runtime {

using namespace kernels;

namespace {

void read_ternary(Row& row) {
  using enum TernaryFunction;
  static const std::map<std::string_view, TernaryFunction> kFunctions = {
      {"ADDCMUL", Addcmul}, {"ADDCDIV", Addcdiv}, {"LERP", Lerp}, {"MAC", Mac}, {"SNAKE_BETA", SnakeBeta}};
  // The variant spells which operands are tensors and which are scalars: "TTS".
  const std::string_view variant = row.attributes.any({"ternary_variant", "where_variant"}).word();
  Where where;
  if (variant == "TST" || variant == "TSS")
    where.if_true = row.attributes.any({"scalar_input_a", "value_true_scalar"}).number().value_or(0);
  if (variant == "TTS" || variant == "TSS")
    where.if_false = row.attributes.any({"scalar_input_b", "value_false_scalar"}).number().value_or(0);
  row.keep_inputs(3 - where.if_true.has_value() - where.if_false.has_value());
  const std::string_view type = row["ternary_op_type"].word();
  if (const auto known = kFunctions.find(type); known != kFunctions.end()) {
    row.op.params = Ternary{known->second, where.if_true, where.if_false};
    return;
  }
  if (!type.empty() && type != "WHERE") row.approximation = fmt::format("{:.40} is timed as a where", type);
  row.op.params = where;
}

}  // namespace

std::vector<RowReader> row_readers(const Ternary& /*op*/) { return {{{"Ternary", "Where"}, read_ternary}}; }

}  // namespace tensim::runtime
