// Which boards serve a language model to so many users, and how fast. For `tensim capacity` and tensim.capacity.
#pragma once

#include "runtime/profile/error_range.h"
#include "runtime/profile/rates.h"
#include "runtime/simulate/run.h"

namespace tensim::analysis {

inline constexpr int64_t kMostUsers = 8192;
inline constexpr int64_t kMostContext = int64_t{1} << 24;

// What people deploy: level 2, trace, bfp8 weights and cache, HiFi2, and the fastest mesh.
runtime::RunOptions serving_options();

struct CapacityRequest {
  std::string model;
  int64_t users = 32;
  int64_t prompt = 1024;  // Tokens, of each user.
  int64_t output = 128;
  runtime::RunOptions options = serving_options();
  bool with_curves = false;

  [[nodiscard]] int64_t middle_position() const { return prompt + output / 2; }
};

// Of each chip.
struct ServedMemory {
  Bytes weights;
  Bytes cache;
  Bytes activations;  // Of the decode step or of the prefill, whichever has more.

  [[nodiscard]] Bytes total() const { return weights + cache + activations; }
};

// The most users or positions that fit, and a mesh that holds them.
struct Limit {
  int64_t most = 0;
  MeshShape mesh;
};

struct StepTime {
  runtime::Estimate time;
  runtime::Rates rates;
  double approximate_share = 0;  // Of the kernel time, what is timed as something else.
};

struct CurvePoint {
  int64_t users = 0;
  double token_ns = 0;

  [[nodiscard]] double tokens_per_s() const { return 1e9 * static_cast<double>(users) / token_ns; }
};

struct CapacityRow {
  std::string board;
  Bytes dram_size;
  std::string error;  // Why it has no figures at all.
  MeshShape mesh;     // The fastest. If none fits, the nearest to fitting.
  ServedMemory memory;
  Limit max_context;  // For the request's users.
  Limit max_users;    // At the request's context.

  // If it fits.
  StepTime first_token;
  StepTime token;
  std::string mesh_note;
  std::vector<std::string> notes;

  std::string fits_with;  // If it does not: options with which it would, such as "--weight-dtype bfp4".
  std::vector<CurvePoint> curve;

  [[nodiscard]] bool fits() const { return error.empty() && memory.total() <= dram_size; }
};

struct Capacity {
  CapacityRequest request;
  int64_t context = 0;                   // The prompt and the output, in whole blocks of the cache.
  std::optional<int64_t> max_positions;  // The model's own limit.
  std::vector<CapacityRow> rows;         // One for each board.
};

// Throws an Error if the model is no generator, has too few positions, or compiles for none of the boards.
// `progress` counts boards.
Capacity capacity(const CapacityRequest& request, const std::vector<sim::Board>& boards, const Progress& progress = {});

// "all" stands for the built-in boards, those of the fewest chips first.
std::vector<std::string> expand_boards(const std::vector<std::string>& names);

}  // namespace tensim::analysis
