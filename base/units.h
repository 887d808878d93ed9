// Units and coordinates, as types that cannot be mixed up.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace tensim {

constexpr int64_t ceil_div(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
constexpr int64_t round_up(int64_t value, int64_t multiple) { return ceil_div(value, multiple) * multiple; }

// Tensix clock cycles. Fractional, because DRAM and PCIe run on other clocks.
struct Cycles {
  double count = 0;

  constexpr Cycles() = default;
  template <typename Number>
  constexpr explicit Cycles(Number cycles) : count(static_cast<double>(cycles)) {}

  friend constexpr bool operator==(Cycles a, Cycles b) { return a.count == b.count; }
  friend constexpr bool operator<(Cycles a, Cycles b) { return a.count < b.count; }
  friend constexpr bool operator>(Cycles a, Cycles b) { return a.count > b.count; }
  friend constexpr bool operator<=(Cycles a, Cycles b) { return a.count <= b.count; }
  friend constexpr bool operator>=(Cycles a, Cycles b) { return a.count >= b.count; }
  friend constexpr Cycles operator+(Cycles a, Cycles b) { return Cycles(a.count + b.count); }
  friend constexpr Cycles operator-(Cycles a, Cycles b) { return Cycles(a.count - b.count); }
  friend constexpr double operator/(Cycles a, Cycles b) { return a.count / b.count; }
  template <typename Number>
  constexpr Cycles operator*(Number times) const {
    return Cycles(count * static_cast<double>(times));
  }
  constexpr Cycles& operator+=(Cycles other) { return *this = *this + other; }
};

struct Bytes {
  int64_t count = 0;

  constexpr Bytes() = default;
  constexpr explicit Bytes(int64_t bytes) : count(bytes) {}

  constexpr auto operator<=>(const Bytes&) const = default;
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return Bytes(a.count + b.count); }
  friend constexpr Bytes operator-(Bytes a, Bytes b) { return Bytes(a.count - b.count); }
  friend constexpr Bytes operator*(Bytes a, int64_t times) { return Bytes(a.count * times); }
  friend constexpr int64_t operator/(Bytes a, Bytes b) { return a.count / b.count; }
  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
};

constexpr Bytes round_up(Bytes size, Bytes alignment) { return Bytes(round_up(size.count, alignment.count)); }

struct BytesPerCycle {
  double count = 0;

  friend constexpr Cycles operator/(Bytes size, BytesPerCycle rate) {
    return Cycles(static_cast<double>(size.count) / rate.count);
  }
};

// "1,397,984 B"
std::string to_string(Bytes size);

// A position in the NoC grid, in NoC0's physical coordinates.
struct NocCoord {
  int x = 0;
  int y = 0;
  auto operator<=>(const NocCoord&) const = default;
};

// A worker core, counted densely from (0, 0) over the rows and columns that survive harvesting.
struct LogicalCore {
  int x = 0;
  int y = 0;
  auto operator<=>(const LogicalCore&) const = default;
};

struct GridSize {
  int x = 0;
  int y = 0;
  [[nodiscard]] int cores() const { return x * y; }
  auto operator<=>(const GridSize&) const = default;
};

// A rectangle of cores, both corners included.
struct CoreRange {
  LogicalCore first;
  LogicalCore last;
  [[nodiscard]] GridSize size() const { return {last.x - first.x + 1, last.y - first.y + 1}; }
  [[nodiscard]] bool contains(LogicalCore core) const {
    return first.x <= core.x && core.x <= last.x && first.y <= core.y && core.y <= last.y;
  }
  auto operator<=>(const CoreRange&) const = default;
};

// Chips in a grid, numbered row by row. Axis 0 runs down a column, and axis 1 along a row.
struct MeshShape {
  int rows = 1;
  int columns = 1;
  [[nodiscard]] int chips() const { return rows * columns; }
  [[nodiscard]] int size(int axis) const { return axis == 0 ? rows : columns; }
  [[nodiscard]] int stride(int axis) const { return axis == 0 ? columns : 1; }
  [[nodiscard]] int position(int chip, int axis) const { return chip / stride(axis) % size(axis); }
  auto operator<=>(const MeshShape&) const = default;
};

// "2x4"
std::string to_string(MeshShape mesh);

enum class NocId : uint8_t { Noc0, Noc1 };

}  // namespace tensim
