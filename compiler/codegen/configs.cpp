#include "compiler/codegen/configs.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string.hpp>
#include <boost/describe/enum_to_string.hpp>

namespace tensim::compiler::codegen {
namespace {

using namespace kernels;

constexpr std::array kShardings = {"INTERLEAVED", "HEIGHT_SHARDED", "WIDTH_SHARDED", "BLOCK_SHARDED"};

Code core(int x, int y) { return call(name("ttnn.CoreCoord"), {integer(x), integer(y)}); }

}  // namespace

Code dtype(DataType type) {
  static constexpr std::array kNames = {"float32", "bfloat16", "bfloat8_b", "bfloat4_b",
                                        "int32",   "uint32",   "uint16",    "uint8"};
  const std::string word = kNames.at(static_cast<size_t>(type));
  return {"ttnn." + word, "ttnn::DataType::" + boost::to_upper_copy(word)};
}

Code layout(Layout layout) {
  return layout == Layout::Tile ? name("ttnn.TILE_LAYOUT", "ttnn::Layout::TILE")
                                : name("ttnn.ROW_MAJOR_LAYOUT", "ttnn::Layout::ROW_MAJOR");
}

Code sharding(MemoryLayout layout) {
  return name(std::string("ttnn.TensorMemoryLayout.") + kShardings.at(static_cast<size_t>(layout)));
}

Code sharding_code(kernels::Sharding dims) { return integers(kernels::Shape{dims[0], dims[1]}, "Sizes"); }

Code grid_size(GridSize grid) { return core(grid.x, grid.y); }

Code activation(const Activation& activation) {
  const std::string type = op_type_name(activation.function);
  std::vector<Code> parts = {name("ttnn.UnaryOpType." + type, "ttnn::operations::unary::UnaryOpType::" + type)};
  for (const double argument : op_type_parameters(activation)) parts.push_back(real(argument));
  return call(name("ttnn.UnaryWithParam", "ttnn::operations::unary::UnaryWithParam"), parts);
}

Code Configs::named(const std::string& stem, const Code& value) {
  const auto [entry, is_new] = names_.try_emplace(value.python);
  if (is_new) {
    const int count = ++counts_[stem];
    entry->second = count == 1 ? stem : fmt::format("{}_{}", stem, count);
    definitions_.push_back({fmt::format("{} = {}", entry->second, value.python),
                            fmt::format("const auto {} = {};", entry->second, value.cpp)});
  }
  return both(entry->second);
}

Code Configs::memory(const MemoryConfig& memory) {
  const std::string buffer = memory.buffer == BufferType::Dram ? "DRAM" : "L1";
  std::vector<Code> parts = {sharding(memory.layout), name("ttnn.BufferType." + buffer)};
  std::string stem = "IN_" + buffer;
  if (const std::optional<ShardSpec>& shard = memory.shard) {
    const std::string order = shard->column_major ? "COL_MAJOR" : "ROW_MAJOR";
    parts.push_back(call(
        name("ttnn.ShardSpec", "tt::tt_metal::ShardSpec"),
        {cores(*shard), integers(std::array{shard->height, shard->width}), name("ttnn.ShardOrientation." + order)}));
    stem = fmt::format("{}_{}", buffer, kShardings.at(static_cast<size_t>(memory.layout)));
  }
  return named(stem, call(name("ttnn.MemoryConfig"), parts));
}

Code Configs::cores(const ShardSpec& shards) {
  std::vector<Code> ranges;
  ranges.reserve(shards.grid.size());
  for (const auto& [first, last] : shards.grid)
    ranges.push_back(call(name("ttnn.CoreRange"), {core(first.x, first.y), core(last.x, last.y)}));
  return named(fmt::format("ON_{}_CORES", shards.cores().size()),
               call(name("ttnn.CoreRangeSet"), {list(ranges, "std::vector")}));
}

Code Configs::compute(const ComputeConfig& config) {
  const std::string fidelity = boost::describe::enum_to_string(config.fidelity, "");
  return named(
      boost::to_upper_copy(fidelity),
      record(name("ttnn.WormholeComputeKernelConfig"),
             {{"math_fidelity", name("ttnn.MathFidelity." + fidelity, "tt::tt_metal::MathFidelity::" + fidelity)},
              {"math_approx_mode", flag(config.approximate)},
              {"fp32_dest_acc_en", flag(config.fp32_dest_acc)},
              {"packer_l1_acc", flag(config.packer_l1_acc)},
              {"dst_full_sync_en", flag(config.dst_full_sync)}}));
}

}  // namespace tensim::compiler::codegen
