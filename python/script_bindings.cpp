// The device, the tensors and the functions of tensim.ttnn.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "kernels/custom/steps.h"
#include "runtime/script/function_call.h"
#include "runtime/script/tensor_file.h"
#include "script_arguments.h"
#include "script_structs.h"
#include "sim/board/compute_grid.h"

namespace nb = nanobind;

namespace tensim {
namespace {

namespace script = runtime::script;
using kernels::Parameter;
using kernels::TensorSpec;
using script::Caller;

bool takes_by_place(const Parameter& parameter) {
  return parameter.languages != Parameter::Languages::Cpp && parameter.passing != Parameter::Passing::ByName;
}

nb::object call_function(const std::string& function, const nb::tuple& args, const nb::dict& kwargs,
                         const Caller& caller) {
  try {
    ScriptArguments arguments;
    auto places = std::views::filter(kernels::signature_of(function).parameters, takes_by_place);
    auto place = places.begin();
    std::vector<kernels::Argument> by_place;
    // The binder refuses those that are too many.
    for (const nb::handle given : args)
      by_place.push_back(place == places.end() ? kernels::Argument() : arguments.from_object(given, (place++)->name));
    std::vector<kernels::NamedArgument> by_name;
    for (const auto [key, given] : kwargs) {
      const auto name = from_python<std::string>(key, "a keyword");
      by_name.push_back({name, arguments.from_object(given, name)});
    }
    script::FunctionCall call(caller, arguments.device());
    return arguments.to_object(bind_call(function, std::move(by_place), std::move(by_name), call));
  } catch (const kernels::ArgumentError& error) {
    throw nb::type_error(fmt::format("{}: {}", caller.ttnn_op, error.what()).c_str());
  }
}

// For each function that a script can call, its parameters: the name, whether it has a place, and any default.
nb::dict signatures() {
  const ScriptArguments arguments;
  nb::dict all;
  for (const auto& [name, signature] : kernels::all_signatures()) {
    if (!signature.bind) continue;
    nb::list parameters;
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.languages == Parameter::Languages::Cpp) continue;
      nb::list usual;
      if (parameter.usual) usual.append(arguments.to_object(*parameter.usual));
      parameters.append(nb::make_tuple(parameter.name, takes_by_place(parameter), usual));
    }
    all[name.c_str()] = parameters;
  }
  return all;
}

std::vector<script::TensorPtr> tensors_of(const std::vector<NativeTensor>& natives) {
  std::vector<script::TensorPtr> tensors;
  std::ranges::transform(natives, std::back_inserter(tensors), &NativeTensor::tensor);
  return tensors;
}

void open_device(NativeDevice* self, nb::handle options, const std::string& dispatch_cores, nb::handle mesh,
                 int64_t l1_small_size, bool has_fabric, bool wants_rings) {
  sim::Board board = board_of(options);
  if (const auto cores = sim::parse_dispatch_cores(dispatch_cores)) board = sim::with_dispatch_cores(board, *cores);
  const script::Opening opening{from_python<MeshShape>(mesh, "a mesh"), Bytes(l1_small_size), has_fabric, wants_rings};
  const runtime::RunOptions run = options_of(options);
  new (self) NativeDevice{std::make_shared<script::Device>(board, run.parallelism, opening, run.exact)};
}

nb::dict facts_of(const NativeDevice& self) {
  const sim::Board& board = self.device->board();
  nb::dict facts;
  facts["architecture"] = board.architecture;
  facts["grid"] = std::vector{board.grid.x, board.grid.y};
  facts["banks"] = board.dram.banks.size();
  facts["dispatch_cores"] = std::string(to_string(sim::dispatch_cores(board)));
  facts["clock_mhz"] = board.clock_mhz;
  facts["mesh"] = std::vector{board.mesh.shape.rows, board.mesh.shape.columns};
  facts["host_chips"] = board.mesh.host_chips;
  return facts;
}

// The names of the device ops of a call since the last signpost, and the L1 that they need beside its tensors.
std::pair<std::vector<std::string>, int64_t> plan_of_step(const NativeDevice& self, size_t step) {
  const script::Device::Plan& plan = self.device->plan(self.device->recording().latest_steps().at(step).call);
  std::vector<std::string> names;
  names.reserve(plan.launches.size());
  for (const kernels::DeviceOp& op : plan.launches) names.emplace_back(op.params.type()->name);
  return {names, plan.scratch.count};
}

void define_device(nb::module_& module) {
  using Self = const NativeDevice&;
  using namespace nb::literals;
  nb::class_<NativeDevice>(module, "ScriptDevice")
      .def("__init__", open_device, "options"_a, "dispatch_cores"_a, "mesh"_a = nb::make_tuple(1, 1),
           "l1_small_size"_a = 0, "has_fabric"_a = false, "wants_rings"_a = false)
      .def("facts", facts_of)
      .def("is_open", [](Self self) { return self.device->is_open(); })
      .def("close", [](Self self) { self.device->close(); })
      .def("footprint",
           [](Self self, const NativeTensor& tensor) { return self.device->footprint(tensor.tensor->spec).count; })
      .def("launch_kernels",
           [](Self self, nb::handle record, const std::vector<NativeTensor>& read,
              const std::vector<NativeTensor>& written, nb::handle compute, const Caller& caller) {
             self.device->launch_kernels(from_python<kernels::Custom>(record, "a kernel's call"), tensors_of(read),
                                         tensors_of(written), from_python<kernels::ComputeConfig>(compute, "a config"),
                                         caller);
           })
      .def("begin_capture", [](Self self) { return self.device->begin_capture(); })
      .def("end_capture", [](Self self, int64_t trace) { self.device->end_capture(trace); })
      .def("execute_trace",
           [](Self self, int64_t trace, bool computes_values) { self.device->execute_trace(trace, computes_values); })
      .def("release_trace", [](Self self, int64_t trace) { self.device->release_trace(trace); })
      .def("signpost", [](Self self) { self.device->recording().signpost(); })
      .def("steps", [](Self self) { return self.device->recording().latest_steps().size(); })
      .def("all_steps", [](Self self) { return self.device->recording().step_count(); })
      .def("is_capturing", [](Self self) { return self.device->is_capturing(); })
      .def("note_host_op",
           [](Self self, const Caller& caller) {
             self.device->recording().note_host_op({caller.ttnn_op, caller.source});
           })
      .def("profile_between", [](Self self, const std::string& name, size_t first,
                                 size_t end) { return self.device->profile_between(name, first, end); })
      .def("plan_of_step", plan_of_step)
      .def("profile", [](Self self, const std::string& name) { return self.device->profile(name); });
}

// On the host. There is an array for each chip or one for all, and none for a tensor without values.
void make_tensor(NativeTensor* self, nb::handle fields, const std::vector<Given>& arrays, int chips, bool rounds) {
  const auto spec = from_python<TensorSpec>(fields, "a tensor's shape");
  std::vector<kernels::Values> values;
  values.reserve(arrays.size());
  const kernels::Rounding rounding = rounds ? kernels::Rounding::Host : kernels::Rounding::None;
  for (const Given& array : arrays) {
    // Chips that are given one array share its values, so that their work is done once.
    const auto first = static_cast<size_t>(std::ranges::find(arrays, array.data(), &Given::data) - arrays.begin());
    values.push_back(first < values.size() ? values[first] : upload(borrowed(array), spec.dtype, rounding));
  }
  new (self) NativeTensor{script::host_tensor(spec, kernels::MeshValues(std::move(values)), chips)};
}

// Floats as float32, and integers as int64.
nb::list arrays_of(const NativeTensor& self, bool computes_values) {
  using enum kernels::HostType;
  const kernels::MeshValues values = self.tensor->read(computes_values);
  nb::list arrays;
  for (const kernels::Values& own : values.all())
    arrays.append(to_numpy(download(own, own.holds_integers() ? Int64 : Float32)));
  return arrays;
}

// The tensor on the host, and the memory that the file gives it on a device.
nb::tuple load_tensor(const std::filesystem::path& path, bool computes_values) {
  script::TensorFile file = script::read_tensor_file(path, computes_values);
  return nb::make_tuple(NativeTensor{script::host_tensor(file.spec, std::move(file.values), file.chips)},
                        to_python(file.spec.memory));
}

void dump_tensor(const NativeTensor& self, const std::filesystem::path& path, nb::handle mesh) {
  script::write_tensor_file(path, self.tensor->spec, self.tensor->read(true), from_python<MeshShape>(mesh, "a mesh"));
}

void define_tensor(nb::module_& module) {
  using Self = const NativeTensor&;
  nb::class_<NativeTensor>(module, "ScriptTensor")
      .def("__init__", make_tensor)
      .def("spec", [](Self self) { return to_python(self.tensor->spec); })
      .def("padded_shape", [](Self self) { return self.tensor->spec.padded_shape(); })
      .def("chips", [](Self self) { return self.tensor->chips; })
      .def("is_allocated", [](Self self) { return self.tensor->is_allocated(); })
      .def("check_live", [](Self self) { std::ignore = self.tensor->live_device(); })
      .def("deallocate", [](Self self, bool force) { self.tensor->deallocate(force); })
      .def("arrays", arrays_of)
      .def_static("load", load_tensor)
      .def("dump", dump_tensor)
      .def("to_device",
           [](Self self, const NativeDevice& device, nb::handle memory, const Caller& caller) {
             const auto config = from_python<kernels::MemoryConfig>(memory, "memory_config");
             return NativeTensor{to_device(self.tensor, *device.device, config, caller.source)};
           })
      .def("from_device",
           [](Self self, bool computes_values) { return NativeTensor{from_device(*self.tensor, computes_values)}; })
      .def("copy_to", [](Self self, const NativeTensor& to) { copy_to_device(*self.tensor, *to.tensor); });
}

void define_names(nb::module_& module) {
  nb::dict op_types;
  for (const kernels::UnaryFunction function : kernels::named_unary_functions())
    op_types[op_type_name(function).c_str()] = to_python(function);
  module.attr("UNARY_OP_TYPES") = op_types;
  nb::list fidelities;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<kernels::MathFidelity>>(
      [&](auto enumerator) { fidelities.append(to_python(enumerator.value)); });
  module.attr("MATH_FIDELITIES") = fidelities;
}

}  // namespace

void define_script_device(nb::module_& module) {
  nb::class_<Caller>(module, "Caller")
      .def("__init__", [](Caller* self, const std::string& ttnn_op, const std::string& name,
                          const std::string& location, const std::string& approximation, bool computes_values) {
        new (self) Caller{ttnn_op, {name, location}, approximation, computes_values};
      });
  define_device(module);
  define_tensor(module);
  define_names(module);
  module.def("tile_size",
             [](nb::handle dtype) { return tile_size(from_python<kernels::DataType>(dtype, "dtype")).count; });
  module.def("signatures", signatures);
  module.def("call_function", call_function);
  module.attr("MOST_KERNEL_STEPS") = kernels::kMostKernelSteps;
  module.def("pack_steps", [](const nb::bytes& pairs) {
    const auto* const first = static_cast<const kernels::KernelStep*>(pairs.data());
    const std::span steps(first, pairs.size() / sizeof(kernels::KernelStep));
    return kernels::pack_steps({steps.begin(), steps.end()});
  });
}

}  // namespace tensim
