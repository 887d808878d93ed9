// The PJRT plugin lives in this module's library, so that Python and the plugin's client see the same executions.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/error.h"
#include "bindings.h"
#include "runtime/pjrt/calls.h"
#include "runtime/pjrt/plugin.h"
#include "settings.h"

namespace nb = nanobind;
namespace pjrt = tensim::runtime::pjrt;

extern "C" [[gnu::visibility("default")]] const PJRT_Api* GetPjrtApi() { return pjrt::api(); }

namespace tensim {
namespace {

// Those of tensim.set_compile_options. They are never destroyed, because a client may use them until the process ends.
std::atomic<std::shared_ptr<LiveSettings>>& global_settings() {
  static auto* const settings = new std::atomic<std::shared_ptr<LiveSettings>>;
  return *settings;
}

pjrt::Translation translate(const pjrt::Submission& submission) {
  const nb::gil_scoped_acquire python;
  try {
    const nb::object read = nb::module_::import_("tensim.xla.submissions").attr("translate");
    const auto [name, text, options] = nb::cast<std::tuple<std::string, std::string, nb::object>>(read(
        nb::bytes(submission.code.data(), submission.code.size()), std::string(submission.format), submission.options));
    if (options.is_none()) return {name, text, [] { return global_settings().load()->current(); }};
    return {name, text, [own = std::make_shared<LiveSettings>(options)] { return own->current(); }};
  } catch (const nb::python_error& error) {
    throw Error("{}", nb::str(error.value()).c_str());
  }
}

}  // namespace

void define_plugin(nb::module_& module) {
  pjrt::set_reader(translate);
  pjrt::set_user_thread_test([] { return PyGILState_GetThisThreadState() != nullptr; });
  nb::class_<pjrt::Call>(module, "PluginCall")
      .def("failure", &pjrt::Call::failure, nb::call_guard<nb::gil_scoped_release>())
      .def("profile", &pjrt::Call::profile, nb::call_guard<nb::gil_scoped_release>())
      .def("hash", &pjrt::Call::hash)
      .def("program", [](const pjrt::Call& call) {
        return program_of(call.executable(), call.settings().board, call.settings().options);
      });
  module.def("take_plugin_calls", &pjrt::take_calls);
  module.def("claim_plugin_calls", &pjrt::claim_all_calls);
  module.def("set_plugin_options",
             [](nb::handle options) { global_settings() = std::make_shared<LiveSettings>(options); });
  module.def("shut_down_plugin", &pjrt::shut_down, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace tensim
