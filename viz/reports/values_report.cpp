#include "viz/reports/values_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "viz/reports/table.h"

namespace tensim::viz {
namespace {

using runtime::OpPcc;

std::string pcc_text(double pcc) { return fmt::format("{:.6f}", pcc); }

}  // namespace

std::string outputs_report(std::span<const kernels::HostArray> outputs, size_t width) {
  constexpr size_t kMostListed = 10;
  Table table({{"Output"}, {"Shape", Content::Text}, {"Type", Content::Text}, {"Least"}, {"Greatest"}, {"Not finite"}});
  for (size_t index = 0; index < std::min(outputs.size(), kMostListed); ++index) {
    const kernels::HostArray& output = outputs[index];
    const kernels::Values values = upload(output, kernels::DataType::Float32, kernels::Rounding::None);
    float least = INFINITY;
    float greatest = -INFINITY;
    int64_t not_finite = 0;
    for (const float value : std::span(values.words(), values.size())) {
      least = std::min(least, value);
      greatest = std::max(greatest, value);
      not_finite += !std::isfinite(value);
    }
    table.add({std::to_string(index), kernels::to_string(output.shape), to_string(output.type),
               fmt::format("{:.5g}", least), fmt::format("{:.5g}", greatest), count_text(not_finite)});
  }
  const std::string more =
      outputs.size() > kMostListed ? fmt::format("  and {} more\n", outputs.size() - kMostListed) : "";
  return "Outputs, in the device's arithmetic\n" + table.render(width) + more;
}

std::string pcc_report(const runtime::PccReport& report, size_t top, size_t width) {
  std::string text;
  if (!report.results.empty()) {
    const auto worst = std::ranges::min_element(report.results);
    text = fmt::format("PCC against float32 on the CPU: {}", pcc_text(*worst));
    if (report.results.size() > 1) {
      text += fmt::format(" for output {}, the worst of {}", worst - report.results.begin(), report.results.size());
    }
    text += "\n\n";
  }
  std::vector<const OpPcc*> ops;
  ops.reserve(report.ops.size());
  for (const OpPcc& op : report.ops) ops.push_back(&op);
  std::ranges::sort(ops, {}, [](const OpPcc* op) { return std::pair(-op->lost, op); });
  ops.resize(std::min(ops.size(), top));
  std::ranges::sort(ops);
  Table table({{"Step"}, {"Lost"}, {"So far"}, {"Alone"}, {"Op", Content::Text}, {"Source", Content::Path}});
  for (const OpPcc* op : ops) {
    table.add({count_text(op - report.ops.data()), pcc_text(op->lost), pcc_text(op->so_far), pcc_text(op->alone),
               op->ttnn_op, op->source.name},
              fmt::format("{} {}  {}", kernels::to_string(op->shape), to_string(op->dtype), op->source.location));
  }
  if (ops.empty()) return text;
  return text + "Where PCC drops most, in order\n" + table.render(width) +
         paragraph("Alone is the op against float32 on the same inputs. Near 1, the op only magnifies earlier errors.",
                   width);
}

}  // namespace tensim::viz
