#include "script_arguments.h"

#include "script_structs.h"

namespace nb = nanobind;

namespace tensim {
namespace {

using kernels::Argument;
using kernels::ArgumentError;
using kernels::Symbol;

bool is_instance(nb::handle object, const char* module, const char* type) {
  return nb::isinstance(object, nb::module_::import_(module).attr(type));
}

std::string class_name(nb::handle object) { return nb::cast<std::string>(object.type().attr("__name__")); }

// One that needs more than 64 bits can only be meant as a number.
Argument from_integer(nb::handle object) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  return overflow == 0 ? Argument(value) : Argument(static_cast<double>(nb::float_(object)));
}

bool is_small_numpy(nb::handle object) {
  return is_instance(object, "numpy", "generic") ||
         (is_instance(object, "numpy", "ndarray") && nb::cast<int>(object.attr("ndim")) <= 1);
}

}  // namespace

bool ScriptArguments::is(nb::handle object, const char* type) const { return nb::isinstance(object, ttnn_.attr(type)); }

runtime::script::Device* ScriptArguments::note_device(nb::handle device) {
  runtime::script::Device* const native = nb::cast<const NativeDevice&>(device.attr("native")).device.get();
  objects_[native] = nb::borrow(device);
  return native;
}

Argument ScriptArguments::from_tensor(nb::handle object) {
  const kernels::TensorRef tensor = nb::cast<const NativeTensor&>(object.attr("native")).tensor;
  objects_[tensor.get()] = nb::borrow(object);
  if (tensor->on_device) {
    runtime::script::Device* const own = note_device(object.attr("device")());
    if (device_ == nullptr) device_ = own;
  }
  return tensor;
}

Argument ScriptArguments::from_enum(nb::handle object, std::string_view name) const {
  const nb::object value = object.attr("value");
  if (is(object, "DataType")) return from_python<kernels::DataType>(value, name);
  if (is(object, "Layout")) return from_python<kernels::Layout>(value, name);
  if (is(object, "TensorMemoryLayout")) return from_python<kernels::MemoryLayout>(value, name);
  return Symbol{class_name(object) + "." + nb::cast<std::string>(object.attr("name"))};
}

Argument ScriptArguments::from_object(nb::handle object, std::string_view name, int depth) {
  constexpr int kDeepest = 8;
  if (depth > kDeepest) throw ArgumentError("{} is nested too deeply", name);
  if (object.is_none()) return {};
  if (is(object, "Tensor")) return from_tensor(object);
  if (is_instance(object, "enum", "Enum")) return from_enum(object, name);
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) return from_integer(object);
  if (nb::isinstance<nb::float_>(object)) return PyFloat_AsDouble(object.ptr());
  if (nb::isinstance<nb::str>(object)) return from_python<std::string>(object, name);
  if (is_instance(object, "collections.abc", "Sequence")) {
    kernels::List list;
    for (const nb::handle item : object) list.items.push_back(from_object(item, name, depth + 1));
    return list;
  }
  if (is(object, "MemoryConfig")) return from_python<kernels::MemoryConfig>(object.attr("fields")(), name);
  if (is(object, "WormholeComputeKernelConfig"))
    return from_python<kernels::ComputeConfig>(object.attr("fields")(), name);
  if (is(object, "CoreRangeSet")) return from_python<kernels::Cores>(object.attr("corners")(), name);
  if (is(object, "CoreCoord") || is(object, "CoreGrid")) return from_python<GridSize>(object.attr("__dict__"), name);
  if (is(object, "MeshDevice")) {
    device_ = note_device(object);
    return Symbol{"device"};
  }
  if (object.is(ttnn_.attr("Conv2dL1FullSliceConfig"))) return Symbol{"Conv2dL1FullSliceConfig"};
  if (is_instance(object, "tensim.ttnn.configs", "Config")) {
    kernels::Record record{{class_name(object)}};
    for (const auto [key, value] : nb::cast<nb::dict>(object.attr("__dict__"))) {
      const auto field = nb::cast<std::string>(key);
      record.fields.push_back({field, from_object(value, field, depth + 1)});
    }
    return record;
  }
  if (is_small_numpy(object)) return from_object(object.attr("tolist")(), name, depth + 1);
  throw ArgumentError("{} cannot be a {}", name, nb::inst_name(object).c_str());
}

nb::object ScriptArguments::to_tensor(const kernels::TensorRef& tensor) const {
  if (const auto given = objects_.find(tensor.get()); given != objects_.end()) return given->second;
  const auto own = std::static_pointer_cast<runtime::script::Tensor>(tensor);
  const nb::object device = own->on_device ? objects_.at(own->device.get()) : nb::none();
  return ttnn_.attr("Tensor").attr("of")(NativeTensor{own}, device);
}

nb::object ScriptArguments::to_object(const Argument& argument) const {
  const auto convert = [&]<typename Value>(const Value& value) -> nb::object {
    if constexpr (std::same_as<Value, kernels::None>) {
      return nb::none();
    } else if constexpr (std::same_as<Value, kernels::TensorRef>) {
      return to_tensor(value);
    } else if constexpr (std::same_as<Value, kernels::List>) {
      nb::list items;
      for (const Argument& item : value.items) items.append(to_object(item));
      return value.python_type == "tuple" ? nb::object(nb::tuple(items)) : nb::object(items);
    } else if constexpr (std::same_as<Value, kernels::DataType>) {
      return ttnn_.attr("DataType")(to_python(value));
    } else if constexpr (std::same_as<Value, kernels::Layout>) {
      return ttnn_.attr("Layout")(to_python(value));
    } else if constexpr (std::same_as<Value, kernels::MemoryConfig>) {
      return ttnn_.attr("MemoryConfig").attr("of")(to_python(value));
    } else if constexpr (std::is_arithmetic_v<Value> || std::same_as<Value, std::string>) {
      return nb::cast(value);
    } else {
      return nb::ellipsis();  // No result is anything else, and a signature shows such a default as "...".
    }
  };
  return std::visit(convert, argument.held);
}

}  // namespace tensim
