// How the viewer starts.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/units.h"

namespace tensim::viz {

enum class Panel : uint8_t { Chip, Graph, Memory, Roofline, Decisions, Compare, Mesh, Measured };
inline constexpr std::array kPanelWords = {"chip",      "graph",   "memory", "roofline",
                                           "decisions", "compare", "mesh",   "measured"};

enum class Colouring : uint8_t { Stalls, Utilization, L1, Shards };
inline constexpr std::array kColouringWords = {"stalls", "utilization", "l1", "shards"};

struct ViewOptions {
  std::optional<std::string> screenshot;
  std::optional<Panel> panel;
  Colouring colouring = Colouring::Stalls;
  std::optional<std::string> op;  // As runtime::find_op takes it.
  std::optional<LogicalCore> core;
  int chip = 0;
  std::optional<double> moment;  // A share of the op's time.
  std::optional<GridSize> size;  // In pixels.
  std::optional<double> scale;
};

}  // namespace tensim::viz
