// What lies behind the public classes: the op that is being recorded, and the values in its tensors and buffers.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <unordered_map>

#include "kernels/custom/custom/op.h"
#include "kernels/custom/player.h"
#include "kernels/custom/steps.h"
#include "runtime/profile/profile.h"
#include "tensim/kernel.h"

namespace tensim::kernel {

inline constexpr int kSide = kernels::kTileSide;
using Tile = std::array<float, size_t{kSide} * kSide>;

struct Program::State {
  struct Stored {
    std::string name;
    kernels::TensorSpec spec;
    bool is_output = false;
    std::vector<Tile> tiles;
    int operand = 0;  // Its place among the op's inputs and outputs.
  };

  sim::Board board;
  kernels::DeviceOp op;
  std::vector<Stored> tensors;
  std::vector<kernels::DataType> buffer_formats;
  std::vector<std::function<Kernel(Execution&)>> bodies;           // For each of the op's threads.
  std::map<std::pair<LogicalCore, int>, std::vector<Tile>> pages;  // By core and buffer.
  std::unordered_map<kernels::KernelCall, int32_t, boost::hash<kernels::KernelCall>> call_numbers;
  int64_t steps = 0;
  bool has_started = false;
  std::optional<runtime::Profile> profile;

  kernels::Custom& custom() { return *op.as<kernels::Custom>(); }
};

// One thread while it runs. Values move when a call is made: the checks ensure that nobody could tell.
class Execution {
 public:
  Execution(Program::State& state, kernels::Player& player) : state(state), player(player) {}

  static kernels::KernelCall call_at(const Place& place, kernels::KernelCall call);
  // Each records the call. `act` gives false if its values must not move, since a hang is being explained.
  Kernel wait(const kernels::KernelCall& call);
  bool act(const kernels::KernelCall& call, int page = 0);

  // Each fails unless the pages have been reserved on that core, or waited for here.
  Tile& reserved(const kernels::KernelCall& call, LogicalCore core, int buffer, int64_t slot);
  const Tile& front(const kernels::KernelCall& call, int buffer, int64_t slot);
  Tile& dst(const kernels::KernelCall& call, int index);

  Program::State& state;
  kernels::Player& player;
  std::vector<kernels::KernelStep> steps;
  std::vector<Tile> registers;    // Empty unless acquired.
  std::vector<bool> reduced;      // For each of them.
  std::map<int, int64_t> packed;  // By buffer, the pages that have been packed in all.
  DataMover mover{*this};
  Compute compute{*this};

 private:
  void record(const kernels::KernelCall& call, int page);
  Tile& page_of(LogicalCore core, int buffer, int64_t number);
};

// As the packer would write it.
Tile rounded(const Tile& tile, kernels::DataType format);

}  // namespace tensim::kernel
