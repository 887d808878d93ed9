// The device of tensim.ttnn.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "runtime/script_device.h"

namespace nb = nanobind;

namespace tensim {

void define_script_device(nb::module_& module) {
  using kernels::DataType;
  using runtime::ScriptDevice;
  nb::class_<ScriptDevice>(module, "ScriptDevice")
      .def("__init__",
           [](ScriptDevice* device, nb::handle options) {
             new (device) ScriptDevice(board_of(options), options_of(options).parallelism);
           })
      .def("facts",
           [](const ScriptDevice& device) {
             const sim::Board& board = device.board();
             nb::dict facts;
             facts["architecture"] = board.architecture;
             facts["grid"] = std::vector{board.grid.x, board.grid.y};
             facts["banks"] = board.dram.banks.size();
             facts["dram"] = board.dram_size().count;
             facts["l1"] = board.l1_size.count;
             facts["l1_reserved"] = board.l1_reserved.count;
             return facts;
           })
      .def("plan", &ScriptDevice::plan)
      .def("choices", &ScriptDevice::choices)
      .def("footprint",
           [](const ScriptDevice& device, const std::string& tensor) { return device.footprint(tensor).count; })
      .def("profile", &ScriptDevice::profile);
  module.def("evaluate_call",
             [](const std::string& call, const std::string& details, const std::vector<Given>& inputs) {
               return to_numpy(ScriptDevice::evaluate(call, details, borrowed(inputs)));
             });
  module.def("rounded", [](const Given& array, nb::handle dtype) {
    return to_numpy(ScriptDevice::rounded(borrowed(array), *named<DataType>(dtype)));
  });
  module.def(
      "prepared_weights", [](const Given& weights, int64_t groups, bool transposed, bool mirrored, nb::handle dtype) {
        return to_numpy(
            ScriptDevice::prepared_weights(borrowed(weights), {groups, transposed, mirrored}, *named<DataType>(dtype)));
      });
}

}  // namespace tensim
