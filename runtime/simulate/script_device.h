// The simulated chip as a TTNN script drives it, one call at a time. tensim.ttnn is the other side, and speaks JSON.
#pragma once

#include "runtime/simulate/run.h"

namespace tensim::runtime {

class ScriptDevice {
 public:
  ScriptDevice(const sim::Board& board, const Parallelism& parallelism) : simulations_(board, parallelism) {}

  [[nodiscard]] const sim::Board& board() const { return simulations_.board(); }

  // For an OpSpec: {"launches": its device ops, "scratch": the L1 that they need beside its tensors}.
  // Throws an Error if TTNN would refuse it.
  [[nodiscard]] std::string plan(const std::string& call) const;
  // Simulates a device op at once. Throws an Error if it hangs, or cannot run.
  void check(const std::string& op);
  // The same call in each of its shardings.
  [[nodiscard]] std::string choices(const std::string& call) const;
  // What a TensorSpec takes of each core's L1, or of all DRAM.
  [[nodiscard]] Bytes footprint(const std::string& tensor) const;

  // Each tensor has an array for each chip, or one for all.
  using OnChips = std::vector<kernels::HostArray>;
  static std::vector<OnChips> evaluate(const std::string& call, const std::string& details,
                                       std::span<const OnChips> inputs);
  // As the host converts them for an upload. Floats come back as float32, and integers as int64.
  static kernels::HostArray rounded(const kernels::HostArray& array, kernels::DataType dtype);
  static kernels::HostArray prepared_weights(const kernels::HostArray& weights, kernels::PrepareConvWeights how,
                                             kernels::DataType dtype);

  // Of a Recording, which script_device.cpp describes.
  Profile profile(const std::string& recording);

 private:
  Simulations simulations_;
};

}  // namespace tensim::runtime
