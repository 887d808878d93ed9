// A Profile: where one iteration of a model spends its time on a board.
#pragma once

#include <string>
#include <vector>

#include "compiler/compile.h"
#include "runtime/profile/bottleneck.h"

namespace tensim::runtime {

struct BoardSummary {
  std::string name;
  std::string architecture;
  GridSize grid;
  double clock_mhz = 0;
  Bytes dram_size;
  std::string config;  // As in sim::Board.
  int chips = 1;
};

// One distinct device op, and what it did on the chip.
struct Simulation {
  kernels::DeviceOp spec;
  std::string name;
  std::string detail;
  bool checked_against_silicon = false;  // On a chip of this architecture.
  double kernel_ns = 0;
  sim::RunStats stats;
};

// One launch of a device op.
struct ProfiledOp {
  size_t simulation = 0;  // An index into Profile::simulations.
  std::string ttnn_op;
  compiler::Source source;
  double start_ns = 0;
  double gap_ns = 0;  // The idle time before it.
  Bound bound = Bound::Compute;
  std::string id;                            // As in compiler::Step.
  std::vector<size_t> reads;                 // The earlier ops whose results it takes.
  std::vector<std::string> fusions;          // Those that made its call.
  std::optional<Bytes> l1_scratch;           // As in compiler::L1Plan. Unset unless ops were placed.
  std::optional<std::string> approximation;  // In what way it is timed as something else.
};

// A tensor's place in every core's L1, from one op to another, both included.
struct HeldTensor {
  std::string name;
  Bytes address;
  Bytes size;
  size_t first = 0;
  size_t last = 0;
};

// What crosses PCIe in one direction in each iteration, as unpadded row-major bytes.
struct HostTransfer {
  Bytes size;
  double ns = 0;
};

// What the first iteration does before the steady state's work.
struct FirstIteration {
  HostTransfer upload;       // Parameters, constants and state, in the device's formats.
  double const_eval_ns = 0;  // The device ops that depend only on those, with their dispatch.
  int64_t device_ops = 0;
  std::vector<compiler::HostOp> host_ops;  // Making constants, and preparing a convolution's weights. Not timed.

  [[nodiscard]] double extra_ns() const { return upload.ns + const_eval_ns; }
};

struct Profile {
  std::string model;
  compiler::PlanAuthor author = compiler::PlanAuthor::Tensim;
  BoardSummary board;
  MeshShape mesh;  // The chips that it runs on. Its ops and sizes are those of each one.
  compiler::CompileOptions options;
  bool traced = false;

  double total_ns = 0;   // One steady-state iteration with its tensors on the device: kernels and the gaps between.
  double kernel_ns = 0;  // The kernels alone.
  HostTransfer inputs;   // Not in total_ns.
  HostTransfer outputs;
  int64_t batch = 0;  // 0 where the graph does not say.
  int64_t ops_evaluated_once = 0;
  Bytes dram_peak;
  Bytes dram_weights;  // As in compiler::Executable.
  Bytes dram_state;
  Bytes planned_l1_peak;                          // With the tensors that wait in L1. 0 unless ops were placed.
  std::optional<double> pcc;                      // Of the worst output, if values were checked.
  std::optional<FirstIteration> first_iteration;  // Unset if it was not simulated.

  std::vector<Simulation> simulations;
  std::vector<ProfiledOp> ops;
  std::vector<compiler::HostOp> host_ops;
  std::vector<HeldTensor> l1_tensors;
  std::optional<compiler::GraphText> graph;  // To compile it again. Unset for a model of several graphs.
  std::vector<std::string> notes;            // As in compiler::Executable.

  [[nodiscard]] Bytes l1_peak() const;  // On the fullest core.
  // Unset if the plan does not tell weights and state from the rest, as a script's does not.
  [[nodiscard]] std::optional<Bytes> dram_activations() const;
  // The kernels that only move data between chips, or sum it.
  [[nodiscard]] double communication_ns() const;
  // The kernels that are timed as something else.
  [[nodiscard]] double approximate_ns() const;
  [[nodiscard]] const Simulation& simulation_of(const ProfiledOp& op) const { return simulations.at(op.simulation); }
};

// The board that it ran on. Throws an Error if the profile is damaged.
sim::Board board_of(const Profile& profile);

// An op's number, or a pattern for its id, module path or name. Of several, the costliest. Throws an Error.
size_t find_op(const Profile& profile, const std::string& wanted);

// Whether a fusion's record is of this op.
bool concerns(const compiler::FusionDecision& decision, const compiler::Source& source);

}  // namespace tensim::runtime
