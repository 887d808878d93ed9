// What the other folders ask of an op: the device ops behind a TTNN call, their names and their times.
#pragma once

#include <string>
#include <vector>

#include "kernels/op_spec.h"
#include "sim/board/board.h"
#include "sim/statistics/timeline.h"

namespace tensim::kernels {

// The device ops that TTNN's host code launches for one call, in order, with their program configs chosen: none for a
// view, one for most calls, and several for a convolution or for a layout that the op's kernels cannot take.
// Throws an Error if TTNN would refuse the call.
std::vector<OpSpec> device_ops(const OpSpec& call, const sim::Board& board);

struct SimulationOptions {
  // Off for an op that is known to have run on a device, where its buffers did fit.
  bool check_l1 = true;
  // Past the turns of a long loop, once it is periodic.
  bool skip_ahead = true;
};

// Runs one device op on an idle chip. Throws an Error for an illegal op, an L1 overflow or a deadlock.
sim::RunStats simulate(const OpSpec& op, const sim::Board& board, SimulationOptions options = {});

// The same run, moment by moment. It does not check L1.
sim::Timeline record(const OpSpec& op, const sim::Board& board, const sim::TimelineRequest& request);

// The most L1 that the device op needs on a core, for its buffers and tensors.
Bytes l1_needed(const OpSpec& op, const sim::Board& board);
// The same for its circular buffers alone.
Bytes l1_buffers(const OpSpec& op, const sim::Board& board);
// If the first is too much: the core, each occupant, the need, the limit and a fix.
std::optional<std::string> l1_overflow(const OpSpec& op, const sim::Board& board);

// The device op's name in a profile, less "DeviceOperation": "Matmul", "TilizeWithValPadding".
std::string op_name(const OpSpec& op);

// What sets the op apart from others of its name, for a table: "add", "gelu", "2D multicast". May be empty.
std::string op_detail(const OpSpec& op);

// Whether the kernels that run this op have been compared with a measurement on a chip of the board's architecture.
bool checked_against_silicon(const OpSpec& op, const sim::Board& board);

}  // namespace tensim::kernels
