// Convolutions that were timed alone. Each goes through the host's planning, and the time is that of Conv2d.
#include <fmt/core.h>

#include <sstream>

#include "base/error.h"
#include "calibration/cases.h"
#include "kernels/conv/conv2d/op.h"
#include "kernels/core/ops.h"

namespace tensim::calibration {
namespace {

using namespace kernels;

// From a row with the columns of conv_n150.csv. The image is in DRAM.
Call convolution(const Row& row) {
  const auto flag = [&](const std::string& name) { return row.cells.contains(name) && row.text(name) == "True"; };
  const auto format = [&](const std::string& name) {
    return row.text(name) == "bfloat8_b" ? DataType::Bfp8 : DataType::BFloat16;
  };
  const auto axis = [&](const std::string& side) {
    const int64_t padding = row.integer("padding");
    return WindowAxis{row.integer(side), row.integer("kernel_size"), row.integer("stride"), 1, padding, padding};
  };
  static const std::map<std::string, MemoryLayout> kSchemes = {{"HEIGHT_SHARDED", MemoryLayout::HeightSharded},
                                                               {"BLOCK_SHARDED", MemoryLayout::BlockSharded},
                                                               {"WIDTH_SHARDED", MemoryLayout::WidthSharded}};
  static const std::map<std::string, MathFidelity> kFidelities = {
      {"LoFi", MathFidelity::LoFi}, {"HiFi2", MathFidelity::HiFi2}, {"HiFi4", MathFidelity::HiFi4}};
  const Window window{row.integer("batch_size"), axis("input_height"), axis("input_width")};
  const auto cores = [&] {
    if (!row.cells.contains("cores_x")) return std::vector<CoreRange>();
    const GridSize grid{static_cast<int>(row.integer("cores_x")), static_cast<int>(row.integer("cores_y"))};
    return first_cores(grid.cores(), grid);
  }();
  const ConvOptions options{.act_block_h = row.integer("act_block_h_override") / kTileSide,
                            .act_double_buffer = flag("enable_act_double_buffer"),
                            .weights_double_buffer = flag("enable_weights_double_buffer"),
                            .activation_reuse = flag("enable_activation_reuse"),
                            .scheme = kSchemes.at(row.text("shard_layout")),
                            .cores = cores,
                            .output_on_cores = !cores.empty(),
                            .tables_in_dram = flag("config_tensors_in_dram"),
                            .slicing = flag("sliced") ? std::nullopt : std::optional(Slicing())};
  const int64_t inputs = row.integer("in_channels");
  const int64_t outputs = row.integer("out_channels");
  Call call{Conv2d{.window = window, .groups = row.integer("groups"), .options = options},
            {{{1, 1, window.input_pixels(), inputs},
              DataType::BFloat16,
              row.text("input_layout") == "TILE" ? Layout::Tile : Layout::RowMajor},
             {conv_weight_shape(window, inputs, outputs), format("weights_dtype")}},
            {{{1, 1, window.output_pixels(), outputs}, format("output_dtype")}},
            {.fidelity = kFidelities.at(row.text("math_fidelity")),
             .fp32_dest_acc = flag("fp32_dest_acc_en"),
             .packer_l1_acc = flag("packer_l1_acc")}};
  if (flag("has_bias")) call.inputs.push_back({{1, 1, 1, outputs}, format("weights_dtype")});
  return call;
}

// The vendor's config as such a row. Its tests give the image in tiles. Two are in prose, and what that leaves out has
// TTNN's default, but for the UNet's cores and the VAE's fidelity, which are from their tests in test_conv2d.py.
Row vendor_config(const Row& test) {
  static const std::map<std::string, std::string> kFromProse = {
      {"sdxl_conv",
       "input_channels=2560 output_channels=1280 input_height=32 input_width=32 act_block_h_override=64 "
       "math_fidelity=HiFi2 packer_l1_acc=True enable_act_double_buffer=True enable_weights_double_buffer=True "
       "cores_x=5 cores_y=8"},
      {"sdxl_vae_conv_sliced",
       "input_channels=512 output_channels=512 input_height=256 input_width=256 act_block_h_override=256 "
       "math_fidelity=LoFi sliced=True"}};
  static const std::string kInBoth =
      " batch_size=1 kernel_h=3 stride_h=1 pad_h=1 groups=1 weights_dtype=bfloat8_b output_dtype=bfloat16 "
      "shard_layout=BLOCK_SHARDED";
  static const std::map<std::string, std::string> kColumns = {{"input_channels", "in_channels"},
                                                              {"output_channels", "out_channels"},
                                                              {"kernel_h", "kernel_size"},
                                                              {"stride_h", "stride"},
                                                              {"pad_h", "padding"},
                                                              {"fp32_accum", "fp32_dest_acc_en"}};
  const auto prose = kFromProse.find(test.text("case"));
  std::istringstream settings(prose != kFromProse.end() ? prose->second + kInBoth : test.text("config"));
  Row row{{{"has_bias", "True"}, {"input_layout", "TILE"}}};
  for (std::string setting; settings >> setting;) {
    const std::string name = setting.substr(0, setting.find('='));
    row.cells[kColumns.contains(name) ? kColumns.at(name) : name] = setting.substr(name.size() + 1);
  }
  return row;
}

// Its time is the mean over its slices. This throws if the call is refused, or if any of its ops does not fit L1.
Case conv_case(const std::string& label, const Row& config, const SharedBoard& chip, double measured_ns) {
  std::vector<DeviceOp> slices;
  for (const DeviceOp& op : device_ops(convolution(config), *chip)) {
    if (const std::optional<std::string> overflow = l1_overflow(op, *chip)) throw Error("{}: {}", label, *overflow);
    if (op.is<DeviceConv2d>()) slices.push_back(op);
  }
  Case whole = op_case(label, slices.at(0), chip, measured_ns);
  whole.simulate = [slices](const sim::Board& on) {
    double total = 0;
    for (const DeviceOp& slice : slices) total += on.to_ns(simulate(slice, on).duration);
    return total / static_cast<double>(slices.size());
  };
  return whole;
}

}  // namespace

Cases conv_cases(const std::string& board_name) {
  const SharedBoard chip = shared_board(board_name);
  Cases cases;
  for (const Row& row : read_table(fmt::format("single_ops/conv_{}.csv", board_name))) {
    const std::string label =
        fmt::format("{} {}->{} {}x{}/{} {}", row.text("model"), row.text("in_channels"), row.text("out_channels"),
                    row.text("input_height"), row.text("input_width"), row.text("stride"), row.text("shard_layout"));
    cases.push_back(conv_case(label, row, chip, row.number("kernel_ns")));
  }
  return cases;
}

Cases vendor_conv_cases() {
  Cases cases;
  for (const Row& test : read_table("single_ops/vendor_ci_2026_06.csv")) {
    if (test.text("op") != "Conv2d") continue;
    cases.push_back(conv_case(test.text("board") + " " + test.text("case"), vendor_config(test),
                              shared_board(test.text("board")), 1e3 * test.number("kernel_us")));
  }
  return cases;
}

}  // namespace tensim::calibration
