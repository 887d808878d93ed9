// The compiler's sizes of sliding windows, for the importers.
#include <stdexcept>

#include "bindings.h"
#include "compiler/window_sizes.h"

namespace nb = nanobind;

namespace tensim {
namespace {

using kernels::WindowAxis;

// The numbers come from a model's file. Within 31 bits, no size that follows from them overflows.
void construct_axis(WindowAxis* axis, int64_t input, int64_t kernel, int64_t stride, int64_t dilation, int64_t before,
                    int64_t after) {
  const auto [least, most] = std::minmax({input, kernel, stride, dilation, before, after});
  if (least < INT32_MIN || most > INT32_MAX || stride < 1)
    throw std::invalid_argument("a window's stride must be positive, and its sizes less than 2^31");
  new (axis) WindowAxis{input, kernel, stride, dilation, before, after};
}

}  // namespace

void define_windows(nb::module_& module) {
  nb::class_<WindowAxis>(module, "WindowAxis")
      .def("__init__", &construct_axis)
      .def("span", &WindowAxis::span)
      .def("padded_input", &WindowAxis::padded_input)
      .def("count", &compiler::window_count)
      .def("covering_padding", &compiler::covering_padding)
      .def("same_padding", &compiler::same_padding)
      .def("transposed_size", &compiler::transposed_size);
}

}  // namespace tensim
