// What the other folders ask of an op: the device ops behind a TTNN call, their names and their times.
#pragma once

#include <string>
#include <vector>

#include "kernels/core/description.h"
#include "sim/statistics/timeline.h"

namespace tensim::kernels {

// What TTNN's host code launches for one call, in order, with the program configs chosen: nothing for a view, one op
// for most calls, and several for a convolution or for a layout that the op's kernels cannot take.
struct Launches {
  std::vector<DeviceOp> ops;
  std::string approximation;  // In what way the call as a whole is timed as something else, if it is.
};

// Each throws an Error if TTNN would refuse the call.
Launches launches_of(const Call& call, const sim::Board& board);
inline std::vector<DeviceOp> device_ops(const Call& call, const sim::Board& board) {
  return launches_of(call, board).ops;
}

// The op without what only its values depend on. Ops with equal keys take equal times, so they simulate once.
DeviceOp timing_key(DeviceOp op);

// HiFi4, unless the chip gets that wrong with this Dst.
MathFidelity highest_fidelity(bool fp32_dest_acc, const sim::Board& board);
// What TTNN takes for a call without a compute config.
MathFidelity usual_fidelity(const Traits& traits, std::span<const TensorSpec> inputs, bool fp32_dest_acc,
                            const sim::Board& board);

struct SimulationOptions {
  // Off for an op that is known to have run on a device, where its buffers did fit.
  bool check_l1 = true;
  // Past the turns of a long loop, once it is periodic.
  bool skip_ahead = true;
};

// Runs one device op on an idle chip. Throws an Error for an illegal op, an L1 overflow or a deadlock.
sim::RunStats simulate(const DeviceOp& op, const sim::Board& board, SimulationOptions options = {});

// The same run, moment by moment. It does not check L1.
sim::Timeline record(const DeviceOp& op, const sim::Board& board, const sim::TimelineRequest& request);

// The most L1 that the device op needs on a core, for its buffers and tensors.
Bytes l1_needed(const DeviceOp& op, const sim::Board& board);

// The same for its circular buffers alone.
Bytes l1_buffers(const DeviceOp& op, const sim::Board& board);

// If the first is too much: the core, each occupant, the need, the limit and a fix.
std::optional<std::string> l1_overflow(const DeviceOp& op, const sim::Board& board);

// The device op's name in a profile, less "DeviceOperation": "Matmul", "TilizeWithValPadding".
std::string op_name(const DeviceOp& op);

// What sets the op apart from others of its name, for a table: "add", "gelu", "2D multicast". May be empty.
std::string op_detail(const DeviceOp& op);

// Whether the kernels that run this op have been compared with a measurement on a chip of the board's architecture.
bool checked_against_silicon(const DeviceOp& op, const sim::Board& board);

// Says which of a profile row's kernel files are not those simulated for its op. Empty if there are none.
std::string other_kernels(const DeviceOp& op, const std::string& sources);
// Where the op is timed as something other than what the device does. Empty if nowhere.
std::string approximation_of_launch(const DeviceOp& op, const sim::Board& board);

}  // namespace tensim::kernels
