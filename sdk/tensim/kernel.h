// Write a reader, a compute and a writer kernel, and get their results and their time. docs/kernels.md is the guide.
//
// The calls are those of tensim's own ops, and have TT-Metalium's names. Each that can block is awaited.
// A misuse or a hang throws a std::runtime_error that names the core, the thread, the buffer and the source line.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "base/units.h"
#include "sim/core/kernel.h"

#pragma GCC visibility push(default)
namespace tensim::kernel {

using sim::Kernel;
using Place = std::source_location;

enum class Format : uint8_t { Float32, BFloat16, Bfp8, Bfp4 };
enum class Memory : uint8_t { Dram, L1 };  // Both are interleaved.
enum class Fidelity : uint8_t { LoFi, HiFi2, HiFi3, HiFi4 };
// Of the second operand: its first row for every row, its first column for every column, or its first element.
enum class Broadcast : uint8_t { None, Row, Column, Scalar };
enum class Reduce : uint8_t { Sum, Max };
enum class Along : uint8_t { Rows, Columns };  // The result is the first column, or the first row.

// A page is a tile of 32 x 32, and a tensor's pages are numbered row by row.
struct Tensor {
  int index = 0;
  int height_tiles = 0;
  int width_tiles = 0;
  [[nodiscard]] int pages() const { return height_tiles * width_tiles; }
};

// Each core has its own of these two.
struct CircularBuffer {
  int index = 0;
};
struct Semaphore {
  int index = 0;
};

class Execution;

class Thread {
 public:
  explicit Thread(Execution& execution) : execution_(&execution) {}

  [[nodiscard]] LogicalCore core() const;

  Kernel cb_reserve_back(CircularBuffer buffer, int pages, Place place = Place::current());
  void cb_push_back(CircularBuffer buffer, int pages, Place place = Place::current());
  Kernel cb_wait_front(CircularBuffer buffer, int pages, Place place = Place::current());
  void cb_pop_front(CircularBuffer buffer, int pages, Place place = Place::current());

 protected:
  Execution* execution_;
};

// A `slot` counts through the pages that the thread has reserved, or has waited for.
class DataMover : public Thread {
 public:
  using Thread::Thread;

  void noc_async_read_tile(int page, Tensor from, CircularBuffer to, int slot = 0, Place place = Place::current());
  void noc_async_write_tile(int page, Tensor to, CircularBuffer from, int slot = 0, Place place = Place::current());
  // From this core's pages to those that each of the others has reserved in the same buffer.
  void noc_async_write_multicast(CircularBuffer buffer, int pages, CoreRange receivers, Place place = Place::current());
  Kernel noc_async_read_barrier(Place place = Place::current());
  Kernel noc_async_write_barrier(Place place = Place::current());
  Kernel noc_async_writes_flushed(Place place = Place::current());

  void noc_semaphore_inc(Semaphore semaphore, LogicalCore on, Place place = Place::current());
  void noc_semaphore_inc_multicast(Semaphore semaphore, CoreRange receivers, Place place = Place::current());
  // Until this core's word reaches `value`. It takes that much off, so there is nothing to reset.
  Kernel noc_semaphore_wait(Semaphore semaphore, int value, Place place = Place::current());
};

// A tile's number counts through the pages that the thread has waited for. `dst` is a tile of the Dst register.
class Compute : public Thread {
 public:
  using Thread::Thread;

  // Takes a cleared Dst, which holds 8 tiles, or 4 of 32 bits.
  void tile_regs_acquire(Place place = Place::current());
  // Packs its first tiles to the next reserved pages, and gives it back.
  void pack_tiles(CircularBuffer to, int tiles, Place place = Place::current());

  void copy_tile(CircularBuffer from, int tile, int dst, Place place = Place::current());
  void transpose_tile(CircularBuffer from, int tile, int dst, Place place = Place::current());
  void add_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst,
                 Broadcast broadcast = Broadcast::None, Place place = Place::current());
  void sub_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst,
                 Broadcast broadcast = Broadcast::None, Place place = Place::current());
  void mul_tiles(CircularBuffer a, CircularBuffer b, int a_tile, int b_tile, int dst,
                 Broadcast broadcast = Broadcast::None, Place place = Place::current());
  // Adds the product of [height x depth] by [depth x width] tiles, each stored row by row, to Dst's first tiles.
  void matmul_block(CircularBuffer a, CircularBuffer b, int height, int width, int depth, int a_first = 0,
                    int b_first = 0, Place place = Place::current());
  // Folds the tile into what earlier calls left in `dst`.
  void reduce_tile(Reduce how, Along along, CircularBuffer from, int tile, int dst, Place place = Place::current());
  // A function without parameters, by its name among the board's sfpu_cycles: "exp", "reciprocal", "gelu".
  void sfpu_tile(const std::string& function, int dst, Place place = Place::current());
};

struct Options {
  std::string board = "n150";  // A name, or a JSON file.
  Fidelity fidelity = Fidelity::HiFi4;
  bool fp32_dest_acc = false;
};

class Program {
 public:
  explicit Program(const std::string& name, const Options& options = {});
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  [[nodiscard]] GridSize grid() const;

  // `values` are row-major, and are rounded to the format. Tiles are padded with zeros.
  Tensor input(const std::string& name, int rows, int columns, std::span<const float> values,
               Format format = Format::BFloat16, Memory memory = Memory::Dram);
  Tensor output(const std::string& name, int rows, int columns, Format format = Format::BFloat16,
                Memory memory = Memory::Dram);
  CircularBuffer circular_buffer(const std::string& name, int pages, Format format = Format::BFloat16);
  Semaphore semaphore(const std::string& name);

  // The program keeps the function, so a lambda's captures last as long as its kernel. A reader uses NoC0, and a writer
  // NoC1.
  void reader(LogicalCore core, std::function<Kernel(DataMover&)> kernel);
  void writer(LogicalCore core, std::function<Kernel(DataMover&)> kernel);
  void compute(LogicalCore core, std::function<Kernel(Compute&)> kernel);

  // Once. The rest need it to have run.
  void run();
  [[nodiscard]] double kernel_ns() const;
  [[nodiscard]] std::vector<float> values(Tensor tensor) const;
  // As `tensim kernel` prints it, with advice.
  [[nodiscard]] std::string report() const;
  // For `tensim view`, `diff` and `export`, and for an override that lets the kernel stand in for a model's ops.
  void save_profile(const std::filesystem::path& path) const;
  void save_npy(Tensor tensor, const std::filesystem::path& path) const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace tensim::kernel
#pragma GCC visibility pop
