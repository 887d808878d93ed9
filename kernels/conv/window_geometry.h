// Which pixels of a padded image a run of output pixels needs.
#pragma once

#include "kernels/conv/window.h"
#include "kernels/core/work_split.h"

namespace tensim::kernels {

// Throws unless the window is positive and fits its padded input.
void check_window(const Window& window);

// From the first window's first pixel to the last one's last, counted through the padded images row by row.
Range padded_pixels_for(const Window& window, Range outputs);

// The most that any core needs, with `outputs_per_core` output pixels to a core.
int64_t largest_halo(const Window& window, int64_t outputs_per_core);

// Calls `visit(source, count)` for each run of those pixels. `source` is the first input pixel, or -1 for padding.
// With a `spacing` of more than 1 down or across, only every so many pixels are stored, and the rest are padding.
template <typename Visitor>
void for_each_run(const Window& window, ShapeRef spacing, Range padded, Visitor visit) {
  const WindowAxis& down = window.height;
  const WindowAxis& across = window.width;
  int64_t source = -1;
  int64_t count = 0;
  const auto add = [&](int64_t from, int64_t pixels) {
    if (pixels == 0) return;
    const bool continues = source < 0 ? from < 0 : from == source + count;
    if (!continues && count > 0) visit(source, std::exchange(count, 0));
    if (count == 0) source = from;
    count += pixels;
  };
  const int64_t width = across.padded_input();
  for (int64_t row = padded.first / width; row * width < padded.end(); ++row) {
    const Range line = padded.overlap({row * width, width});
    const int64_t y = row % down.padded_input() - down.pad_before;
    const Range image_row{row * width + across.pad_before,
                          y >= 0 && y < down.input && y % spacing[0] == 0 ? across.input : 0};
    const Range real = line.overlap(image_row);
    if (real.count == 0) {
      add(-1, line.count);
      continue;
    }
    add(-1, real.first - line.first);
    const int64_t stored_row = row / down.padded_input() * ceil_div(down.input, spacing[0]) + y / spacing[0];
    const int64_t base = stored_row * ceil_div(across.input, spacing[1]);
    const Range columns{real.first - image_row.first, real.count};
    if (spacing[1] == 1) add(base + columns.first, columns.count);
    for (int64_t x = columns.first; spacing[1] > 1 && x < columns.end(); ++x)
      add(x % spacing[1] == 0 ? base + x / spacing[1] : -1, 1);
    add(-1, line.end() - real.end());
  }
  if (count > 0) visit(source, count);
}

}  // namespace tensim::kernels
