// The ways in which one TTNN call can be run: where its tensors lie, and with which grid and program config.
#pragma once

#include <span>

#include "kernels/core/op.h"
#include "sim/board/board.h"

namespace tensim::kernels {

// What the graph around a call allows one of its tensors.
enum class Freedom : uint8_t {
  Dram,    // It comes from the host or goes there, or it stays from one iteration to the next.
  Weight,  // It is prepared once, so it may lie in DRAM in whatever form suits.
  Any,
};

struct ChoiceContext {
  std::vector<Freedom> inputs;
  Freedom output = Freedom::Any;
  GridSize grid;
  bool thorough = false;              // Also the choices that a cheap estimate would drop.
  std::vector<MemoryConfig> offered;  // Shardings that other ops use for tensors of the output's size.
};

// The call as it is comes first. Some of the rest may not fit L1.
std::vector<Call> choices(const Call& call, const sim::Board& board, const ChoiceContext& context);

// Why TTNN would refuse the call, if it would.
std::optional<std::string> broken_rule(const Call& call, const sim::Board& board);

// One number of a program config.
struct Setting {
  std::string name;
  int64_t value = 0;
  bool operator==(const Setting&) const = default;
};
BOOST_DESCRIBE_STRUCT(Setting, (), (name, value))

// A call's program config, under the names that TTNN gives its numbers. Empty for an op without one.
struct ProgramConfig {
  std::vector<Setting> settings;
  std::optional<GridSize> grid;
  std::string variant;  // Where the op has several kinds of config, as an overrides file spells it.
};
ProgramConfig config_of(const Call& call);
inline std::vector<Setting> settings_of(const Call& call) { return config_of(call).settings; }

// The call with these settings, which must be among its own. Sizes that follow from them are worked out again.
Call with_settings(Call call, std::span<const Setting> settings, const sim::Board& board);

// The cores that the program config, or else the output's shards, span.
std::optional<GridSize> grid_of(const Call& call);

std::string to_string(const MemoryConfig& memory);  // "dram", "l1" or "l1 block 8x4"

// "l1 -> l1 block 8x8, 2d 8x8, in0_block_w=4"
std::string choice_text(const Call& call);

// No device op is faster than this, and it is found without simulating.
double least_ns(const DeviceOp& op, const sim::Board& board);

// What a tensor takes of each core's L1. It has the same address on them all.
Bytes l1_per_core(const TensorSpec& tensor, const sim::Board& board);

}  // namespace tensim::kernels
