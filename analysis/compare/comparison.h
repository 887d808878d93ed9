// Simulated times beside those that a device measured, and the errors between them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/device_profile/ops_csv.h"
#include "runtime/profile/profile.h"

namespace tensim::analysis {

enum class RowStatus : uint8_t {
  Simulated,
  NotModelled,
  HostOp,
  Differs,      // Beside a model, which has the op with another fidelity, format, layout or config.
  Extra,        // Beside a model, which does not have the op.
  StaleShapes,  // It is simulated with the shapes that the profiler printed, which may be another op's.
};

struct ComparedRow {
  size_t row = 0;   // Among the file's data rows, from 0.
  size_t line = 0;  // In the file, from 1.
  int chip = 0;
  std::string name;
  std::string detail;
  std::string tensors;
  std::optional<std::string> fidelity;
  compiler::Source source;  // Beside a model.

  RowStatus status = RowStatus::Simulated;
  std::string remark;   // The reason for the status. For a simulated row, in what way it is an approximation.
  bool absurd = false;  // The measurement cannot be true.

  std::optional<size_t> op;  // In Comparison::profile.
  std::optional<double> simulated_ns;
  runtime::RiscTimes simulated_risc_ns;
  int simulated_cores = 0;
  runtime::Measurement measured;
  int measured_cores = 0;

  // Whether the row's times count towards the error.
  [[nodiscard]] bool scored() const { return status == RowStatus::Simulated && measured.kernel_ns && !absurd; }
};

// An op of the model that the device run does not have.
struct MissingOp {
  std::string name;
  std::string tensors;
  compiler::Source source;
  double simulated_ns = 0;
};

struct Comparison {
  std::string file;
  std::string model;  // Empty without one.
  runtime::BoardSummary board;
  std::vector<std::string> notes;
  std::vector<ComparedRow> rows;  // Without signposts.
  std::vector<MissingOp> missing;
  runtime::Profile profile;  // The model's. Without one, the simulated rows as if they ran from a trace.
};

struct ErrorSums {
  size_t rows = 0;
  double simulated_ns = 0;
  double measured_ns = 0;
  double absolute_ns = 0;

  void add(const ComparedRow& row);  // A row that is not modelled adds no simulated time.
  // Unset if nothing was measured.
  [[nodiscard]] std::optional<double> total_error() const;   // Signed.
  [[nodiscard]] std::optional<double> per_op_error() const;  // Sum of absolute errors over sum of measured.
};

struct KindErrors {
  std::string name;
  ErrorSums sums;
};

struct Accuracy {
  ErrorSums scored;
  ErrorSums with_unmodelled;        // Those rows count as taking no time.
  std::vector<KindErrors> by_kind;  // Of the scored rows, the most measured time first.
};

Accuracy accuracy(const Comparison& comparison);

}  // namespace tensim::analysis
