// A program as Tenstorrent's compiler wrote it, in tt-mlir's TTNN dialect: its calls in order, with every function
// inlined. No pass runs on it, and it holds no MLIR.
#pragma once

#include <filesystem>

#include "compiler/executable.h"
#include "kernels/core/arguments.h"

namespace tensim::compiler {

// The chips that the plan was compiled for.
struct PlanSystem {
  std::string architecture;  // As a board spells it. Empty if the file has no system descriptor.
  GridSize grid;
  int chips = 1;
  int dram_channels = 0;
  MeshShape mesh;
  std::array<bool, 2> rings{};  // By axis of the mesh.
};

// What the file says of a tensor. On a mesh it is one chip's part.
struct PlanTensor : kernels::TensorHandle {
  using TensorHandle::TensorHandle;

  size_t index = 0;  // In VendorPlan::tensors.
  std::string name;
  TensorRole role = TensorRole::Intermediate;
};

struct PlanOp {
  enum class Kind : uint8_t {
    Call,        // Of the binder.
    Transfer,    // The host reads the operands, and writes the results.
    HostWork,    // The same, and it computes them.
    Allocate,    // The results hold nothing yet.
    Alias,       // The result is the operand.
    Write,       // The host writes over the operand.
    Deallocate,  // The memory goes with the last tensor that shares it.
  };
  enum class Phase : uint8_t { Once, EachIteration, Traced };

  Kind kind = Kind::Call;
  Phase phase = Phase::EachIteration;
  std::string name;  // As in the file: "ttnn.slice_static".
  Source source;
  std::string position;  // "models/plan.mlir:88", for errors.
  std::vector<size_t> operands;
  std::vector<size_t> results;
  // Of a call. Its tensors are PlanTensors, and an argument without a name goes by place.
  kernels::Invocation invocation;
  std::string approximation;
};

struct VendorPlan {
  std::string name;
  PlanSystem system;
  std::vector<std::shared_ptr<PlanTensor>> tensors;
  std::vector<size_t> arguments;
  std::vector<size_t> results;
  std::vector<PlanOp> ops;
};

// Whether the file has ops of the TTNN dialect.
bool holds_vendor_plan(const std::filesystem::path& path);

// Throws an Error that lists every op and attribute that is unknown or invalid, each with its place in the file.
VendorPlan read_vendor_plan(const std::filesystem::path& path);

}  // namespace tensim::compiler
