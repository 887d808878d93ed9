#include "compiler/window_sizes.h"

#include <algorithm>

#include "base/units.h"

namespace tensim::compiler {
namespace {

using kernels::WindowAxis;

// From the start of the first of `windows` to the end of the last.
int64_t reach(const WindowAxis& axis, int64_t windows) { return (windows - 1) * axis.stride + axis.span(); }

}  // namespace

int64_t window_count(const WindowAxis& axis, bool ceil_mode) {
  const int64_t room = axis.padded_input() - axis.span();
  const int64_t whole = room >= 0 ? axis.output() : 1 - ceil_div(-room, axis.stride);
  return ceil_mode && room % axis.stride != 0 && ceil_mode_overhang(axis) > 0 ? whole + 1 : whole;
}

int64_t covering_padding(const WindowAxis& axis, bool ceil_mode) {
  return std::max<int64_t>(reach(axis, window_count(axis, ceil_mode)) - axis.pad_before - axis.input, 0);
}

int64_t same_padding(const WindowAxis& axis) {
  return std::max<int64_t>(reach(axis, ceil_div(axis.input, axis.stride)) - axis.input, 0);
}

int64_t transposed_size(const WindowAxis& axis) { return reach(axis, axis.input) - axis.pad_before - axis.pad_after; }

}  // namespace tensim::compiler
