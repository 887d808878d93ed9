// Elementwise ops in DRAM. One tile shows the launch and the SFPU; a thousand show DRAM and the NoCs under mixed load.
#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "../kernels/specs.h"
#include "generated/all_ops.h"
#include "kernels/core/costs.h"
#include "published.h"

namespace tensim::accuracy {
namespace {

using namespace kernels;
using kernels::testing::tiles;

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

double median_error(const std::string& board_name, const std::string& size) {
  const sim::Board chip = board(board_name);
  const int64_t side = size == "small" ? 32 : 1024;
  Score score(fmt::format("{} elementwise {}x{}", board_name, side, side));
  std::ifstream file(data_path(fmt::format("eltwise/latest_{}_{}.json", board_name, size)));
  const nlohmann::json results = nlohmann::json::parse(file).at("results");
  for (const nlohmann::json& result : results) {
    const std::optional<DeviceOp> op = op_named(result.at("operation_name"), tiles({side, side}));
    if (op)
      score.add(result.at("operation_name"), chip.to_ns(simulate(*op, chip).duration),
                result.at("average_duration_ns"));
  }
  return score.median();
}

using Elementwise = PublishedData;

TEST_F(Elementwise, OneTile) {
  EXPECT_LE(median_error("n150", "small"), 0.10);
  EXPECT_LE(median_error("p100a", "small"), 0.10);
}

TEST_F(Elementwise, AThousandTiles) {
  EXPECT_LE(median_error("n150", "large"), 0.10);
  EXPECT_LE(median_error("p100a", "large"), 0.10);
}

}  // namespace
}  // namespace tensim::accuracy
