// The device of tensim.ttnn.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.h"
#include "kernels/custom/steps.h"
#include "runtime/simulate/script_device.h"
#include "sim/board/compute_grid.h"
#include "sim/board/mesh.h"

namespace nb = nanobind;

namespace tensim {

void define_script_device(nb::module_& module) {
  using kernels::DataType;
  using runtime::ScriptDevice;
  nb::class_<ScriptDevice>(module, "ScriptDevice")
      .def("__init__",
           [](ScriptDevice* device, nb::handle options, const std::string& dispatch_cores) {
             const sim::Board board = board_of(options);
             const auto cores = sim::parse_dispatch_cores(dispatch_cores);
             new (device)
                 ScriptDevice(cores ? sim::with_dispatch_cores(board, *cores) : board, options_of(options).parallelism);
           })
      .def("facts",
           [](const ScriptDevice& device) {
             const sim::Board& board = device.board();
             nb::dict facts;
             facts["architecture"] = board.architecture;
             facts["hifi4_erratum"] = board.compute.hifi4_erratum;
             facts["grid"] = std::vector{board.grid.x, board.grid.y};
             facts["banks"] = board.dram.banks.size();
             facts["dram"] = board.dram_size().count;
             facts["l1"] = board.l1_size.count;
             facts["l1_reserved"] = board.l1_reserved.count;
             facts["dispatch_cores"] = std::string(to_string(sim::dispatch_cores(board)));
             facts["links"] = board.mesh.links;
             return facts;
           })
      .def("rings",
           [](const ScriptDevice& device, int rows, int columns) {
             const auto closed = sim::fit_mesh(device.board(), {rows, columns}).closed;
             return std::vector<bool>(closed.begin(), closed.end());
           })
      .def("plan", &ScriptDevice::plan)
      .def("check", &ScriptDevice::check)
      .def("choices", &ScriptDevice::choices)
      .def("footprint",
           [](const ScriptDevice& device, const std::string& tensor) { return device.footprint(tensor).count; })
      .def("profile", &ScriptDevice::profile);
  module.def("evaluate_call",
             [](const std::string& call, const std::string& details, const std::vector<std::vector<Given>>& inputs) {
               std::vector<ScriptDevice::OnChips> arrays;
               arrays.reserve(inputs.size());
               for (const std::vector<Given>& chips : inputs) arrays.push_back(borrowed(chips));
               nb::list results;
               for (const ScriptDevice::OnChips& chips : ScriptDevice::evaluate(call, details, arrays))
                 results.append(to_numpy(chips));
               return results;
             });
  module.attr("MOST_KERNEL_STEPS") = kernels::kMostKernelSteps;
  module.def("pack_steps", [](const nb::bytes& pairs) {
    const auto* const first = static_cast<const kernels::KernelStep*>(pairs.data());
    const std::span steps(first, pairs.size() / sizeof(kernels::KernelStep));
    return kernels::pack_steps({steps.begin(), steps.end()});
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
