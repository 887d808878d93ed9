// The ops that the vendor's CI holds to a time: each row's board, and the launch that it names.
#include "calibration/vendor_ci.h"

#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "base/error.h"
#include "calibration/cases.h"
#include "kernels/core/ops.h"
#include "sim/board/board_changes.h"
#include "sim/board/compute_grid.h"

namespace tensim::calibration {

using namespace kernels;

namespace vendor_ci {
namespace {

TensorSpec sharded(TensorSpec tensor, MemoryLayout layout, int down, int across, GridSize grid) {
  const ShardSpec shard{first_cores(down * across, grid), tensor.rows() / down, tensor.padded_width() / across};
  tensor.memory = {BufferType::L1, layout, shard};
  return tensor;
}

SharedBoard board_of(const Row& row) {
  if (row.text("board") != "galaxy") return shared_board(row.text("board"));
  // The 4U Galaxy's clock stops at 900 MHz (tt-umd issue 1268).
  const std::array slower{sim::BoardChange{"clock_mhz", 900}};
  const sim::Board chip = row.text("case").ends_with("_4u") ? sim::load_board("galaxy", slower) : board("galaxy");
  return std::make_shared<const sim::Board>(sim::with_dispatch_cores(chip, sim::DispatchCores::Column));
}

DeviceOp named_launch(const Test& test, const Row& row, const sim::Board& chip) {
  if (const auto* launch = std::get_if<DeviceOp>(&test)) return *launch;
  const std::string name = row.text("op") == "ReshapeView" ? "Reshape" : row.text("op");
  for (const DeviceOp& op : device_ops(std::get<Call>(test), chip)) {
    if (boost::iequals(op_name(op), name)) return op;
  }
  throw Error("{} launches no {}", row.text("case"), row.text("op"));
}

}  // namespace

TensorSpec by_height(TensorSpec tensor, int cores, GridSize grid) {
  return sharded(std::move(tensor), MemoryLayout::HeightSharded, cores, 1, grid);
}

TensorSpec by_width(TensorSpec tensor, int cores, GridSize grid) {
  return sharded(std::move(tensor), MemoryLayout::WidthSharded, 1, cores, grid);
}

TensorSpec by_block(TensorSpec tensor, GridSize grid) {
  return sharded(std::move(tensor), MemoryLayout::BlockSharded, grid.y, grid.x, grid);
}

}  // namespace vendor_ci

Cases vendor_ci_cases() {
  vendor_ci::Tests tests = vendor_ci::large_op_tests();
  tests.merge(vendor_ci::deepseek_tests());
  tests.merge(vendor_ci::llama_tests());

  Cases cases = vendor_conv_cases();
  for (const Row& row : read_table("single_ops/vendor_ci_2026_06.csv")) {
    if (row.text("op") == "Conv2d") continue;
    const auto test = tests.find(row.text("case"));
    if (test == tests.end()) throw Error("the vendor's test {} is not known", row.text("case"));
    const SharedBoard chip = vendor_ci::board_of(row);
    // DeepSeek's tests repeat one op in a trace, yet their cores do not start late as with Queue::Full: some of their
    // ops take less time in all than that delay. Llama's tests have no trace.
    const DeviceOp op = vendor_ci::named_launch(test->second, row, *chip);
    cases.push_back(op_case(row.text("board") + " " + test->first, op, chip, 1e3 * row.number("kernel_us")));
  }
  return cases;
}

}  // namespace tensim::calibration
