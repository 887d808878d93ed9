// What the examples share. Each takes a folder for its profile and its tensors, and a board.
#pragma once

#include <tensim/kernel.h>

#include <iostream>
#include <random>

namespace example {

using namespace tensim::kernel;
using tensim::CoreRange;
using tensim::LogicalCore;

inline Tensor random_input(Program& program, const std::string& name, int rows, int columns) {
  std::seed_seq seed(name.begin(), name.end());
  std::mt19937 random(seed);
  std::normal_distribution<float> normal;
  std::vector<float> values(static_cast<size_t>(rows) * columns);
  for (float& value : values) value = normal(random);
  return program.input(name, rows, columns, values);
}

// Reads a rectangle of tiles into the buffer's reserved pages.
inline void read_block(DataMover& core, Tensor from, int row, int column, int height, int width, CircularBuffer to) {
  for (int slot = 0; slot < height * width; ++slot)
    core.noc_async_read_tile((row + slot / width) * from.width_tiles + column + slot % width, from, to, slot);
}

inline Kernel write_block(DataMover& core, Tensor to, int row, int column, int height, int width, CircularBuffer from) {
  co_await core.cb_wait_front(from, height * width);
  for (int slot = 0; slot < height * width; ++slot)
    core.noc_async_write_tile((row + slot / width) * to.width_tiles + column + slot % width, to, from, slot);
  co_await core.noc_async_write_barrier();
  core.cb_pop_front(from, height * width);
}

// Gives Dst's first tiles to the buffer's consumer.
inline Kernel pack(Compute& core, CircularBuffer to, int tiles) {
  co_await core.cb_reserve_back(to, tiles);
  core.pack_tiles(to, tiles);
  core.cb_push_back(to, tiles);
}

// Puts the plan's three kernels on a core. Each keeps a copy of the plan.
template <typename Plan>
void start(Program& program, LogicalCore core, const Plan& plan) {
  program.reader(core, std::bind_front(&Plan::read, plan));
  program.compute(core, std::bind_front(&Plan::compute, plan));
  program.writer(core, std::bind_front(&Plan::write, plan));
}

// `build` puts the kernels on the cores, and gives the tensors. They are saved as 0.npy and on.
inline int run(const char* name, int argc, char** argv, const std::function<std::vector<Tensor>(Program&)>& build) try {
  Program program(name, {.board = argc > 2 ? argv[2] : "n150"});
  const std::vector<Tensor> tensors = build(program);
  program.run();
  std::cout << program.report();
  if (argc < 2) return 0;
  const std::filesystem::path folder = argv[1];
  program.save_profile(folder / "profile.json");
  for (const Tensor& tensor : tensors) program.save_npy(tensor, folder / (std::to_string(tensor.index) + ".npy"));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace example
