// The PJRT plugin lives in this module's library, so that Python and the plugin's client see the same executions.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "runtime/pjrt/plugin.h"
#include "sim/error.h"

namespace nb = nanobind;
namespace pjrt = tensim::runtime::pjrt;

extern "C" [[gnu::visibility("default")]] const PJRT_Api* GetPjrtApi() { return pjrt::api(); }

namespace tensim {
namespace {

pjrt::Translation translate(const pjrt::Submission& submission) {
  const nb::gil_scoped_acquire python;
  try {
    const nb::object read = nb::module_::import_("tensim.xla.submissions").attr("translate");
    const auto [name, text, options] = nb::cast<std::tuple<std::string, std::string, nb::object>>(read(
        nb::bytes(submission.code.data(), submission.code.size()), std::string(submission.format), submission.options));
    return {name, text, board_of(options), options_of(options)};
  } catch (const nb::python_error& error) {
    throw Error("{}", nb::str(error.value()).c_str());
  }
}

}  // namespace

void define_plugin(nb::module_& module) {
  pjrt::set_reader(translate);
  module.def("last_plugin_profile", &pjrt::last_profile, nb::call_guard<nb::gil_scoped_release>());
  module.def("forget_plugin_profile", &pjrt::forget_last_profile);
  module.def("shut_down_plugin", &pjrt::shut_down, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace tensim
