// The elementwise ops of ttnn-performance-dashboard.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "calibration/cases.h"
#include "generated/all_ops.h"
#include "kernels/core/costs.h"

namespace tensim::calibration {
namespace {

using namespace kernels;

std::optional<DeviceOp> op_named(const std::string& name, const TensorSpec& x) {
  static const std::map<std::string, BinaryFunction> kBinary = {{"add", BinaryFunction::Add},
                                                                {"subtract", BinaryFunction::Subtract},
                                                                {"multiply", BinaryFunction::Multiply},
                                                                {"divide", BinaryFunction::Divide},
                                                                {"maximum", BinaryFunction::Maximum},
                                                                {"minimum", BinaryFunction::Minimum},
                                                                {"pow", BinaryFunction::Power},
                                                                {"atan2", BinaryFunction::Atan2},
                                                                {"eq", BinaryFunction::Equal},
                                                                {"lt", BinaryFunction::Less},
                                                                {"remainder", BinaryFunction::Remainder},
                                                                {"logical_and", BinaryFunction::LogicalAnd}};
  if (kBinary.contains(name)) return DeviceOp{Binary{kBinary.at(name)}, {x, x}, {x}};
  if (name == "where") return DeviceOp{Where{}, {x, x, x}, {x}};
  if (name == "assign") return DeviceOp{ToMemory{}, {x}, {x}};
  for (int i = 0; i <= static_cast<int>(UnaryFunction::LogicalNot); ++i) {
    const auto function = static_cast<UnaryFunction>(i);
    if (to_string(function) == name) return DeviceOp{Unary{{{function}}}, {x}, {x}};
  }
  return std::nullopt;
}

}  // namespace

Cases eltwise_cases(const std::string& board_name, int64_t side) {
  const SharedBoard chip = shared_board(board_name);
  std::ifstream file(
      data_path(fmt::format("eltwise/latest_{}_{}.json", board_name, side == kTileSide ? "small" : "large")));
  const nlohmann::json results = nlohmann::json::parse(file).at("results");
  Cases cases;
  for (const nlohmann::json& result : results) {
    if (const std::optional<DeviceOp> op = op_named(result.at("operation_name"), {{side, side}, DataType::BFloat16}))
      cases.push_back(op_case(result.at("operation_name"), *op, chip, result.at("average_duration_ns")));
  }
  return cases;
}

}  // namespace tensim::calibration
