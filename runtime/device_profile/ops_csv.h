// The rows of an ops_perf_results CSV, which tt-metal's profiler writes, in any of its three generations.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/op.h"
#include "runtime/device_profile/shared_list.h"
#include "sim/statistics/run_stats.h"

namespace tensim::runtime {

inline constexpr const char* kBoardColumn = "TENSIM BOARD";
// That column holds a built-in board's name. Any other board is written out as JSON once, and the other rows say this.
inline constexpr const char* kBoardOfFirstRow = "as in the first row";
inline constexpr const char* kSpecColumn = "TENSIM OP SPEC";
inline constexpr const char* kApproximationColumn = "TENSIM APPROXIMATION";

enum class RowKind : uint8_t { DeviceOp, HostOp, Signpost };

// What a row says was run. Predictions are made from this alone.
struct OpRecord {
  RowKind kind = RowKind::DeviceOp;
  std::string code;  // The op's name, or the signpost's label.
  int chip = 0;
  std::string architecture;  // Empty in older files.
  int available_cores = 0;   // 0 in older files.
  int cores = 0;
  std::optional<kernels::MathFidelity> fidelity;
  std::string attributes;
  std::string kernel_sources;
  bool traced = false;
  std::string program_hash;                 // Empty in older files.
  std::vector<kernels::TensorSpec> inputs;  // Of rank 4, and without shard specs.
  std::vector<kernels::TensorSpec> outputs;
  std::string fault;  // Why the tensors could not be read.
  std::string board;  // These three are only in a file that tensim exported.
  std::string spec;
  std::string approximation;

  bool operator==(const OpRecord&) const = default;
};
BOOST_DESCRIBE_STRUCT(OpRecord, (),
                      (kind, code, chip, architecture, available_cores, cores, fidelity, attributes, kernel_sources,
                       traced, program_hash, inputs, outputs, fault, board, spec, approximation))
using OpRecords = SharedList<OpRecord>;

using RiscTimes = std::array<std::optional<double>, sim::kRiscCount>;  // In ns, by sim::Risc.

struct Measurement {
  std::optional<double> kernel_ns;
  std::optional<double> gap_ns;
  RiscTimes risc_ns;
};

// One entry in each list for each data row.
struct OpsCsv {
  OpRecords records;
  std::vector<Measurement> measurements;
  std::vector<size_t> lines;
};

// The path itself, or the one ops_perf_results CSV under a folder. Throws an Error if there are none or several.
std::filesystem::path find_ops_csv(const std::filesystem::path& path);

// Throws an Error, with the file and line, for a file that is not such a CSV or has no device ops.
OpsCsv read_ops_csv(const std::filesystem::path& path);

// "Matmul" for "MatmulDeviceOperation".
std::string_view short_op_name(std::string_view code);

// The OP CODE of an op that kernels::op_name calls `name`.
std::string op_code(const std::string& name);

}  // namespace tensim::runtime
